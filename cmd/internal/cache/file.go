package cache

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"strings"

	"github.com/cudapin/cudapin/detect/fspath"
)

const (
	// sizeLimit is far above the 1 MiB that the real JLLs reach. CUDA.jl's own file may be larger, and only its header is read.
	sizeLimit   = 64 << 20
	headerLimit = 1 << 20
)

// fatalError is a fault on which Julia throws instead of skipping the file.
type fatalError struct {
	cause error
	julia preamble
}

func (e *fatalError) Error() string { return e.cause.Error() }

func (f *File) hasImage() bool { return f.header != nil && f.header.hasImage }

// imagePath returns the native image that belongs to the file.
func (f *File) imagePath() string {
	extensions := map[string]string{"Darwin": ".dylib", "NT": ".dll", "WINNT": ".dll"}
	return strings.TrimSuffix(f.Path, ".ji") + cmp.Or(extensions[f.header.os], ".so")
}

func (f *File) readHeader(julia juliaVersion) (*header, error) {
	if !julia.readable() {
		return nil, fmt.Errorf("the caches of Julia %d.%d have a format that is not known", julia.major, julia.minor)
	}
	data, err := readStart(f.Path, min(f.size, headerLimit))
	if err != nil {
		return nil, err
	}
	h, err := parseHeader(data)
	if f.size > headerLimit && errors.Is(err, errCutOff) {
		return nil, errors.New("its header is too large")
	}
	if err == nil && f.size <= headerLimit && h.sourceListCutOff(data) {
		err = errCutOff
	}

	switch {
	case err == nil:
		return h, nil
	case h == nil:
		return nil, err
	case h.julia.tested():
		return nil, &fatalError{cause: err, julia: h.preamble}
	default:
		return nil, fmt.Errorf("it is damaged, or Julia %q has another format", h.juliaText)
	}
}

// content returns the whole .ji file, if the CRC at its end is right.
func (f *File) content() ([]byte, error) {
	if f.size > sizeLimit {
		return nil, fmt.Errorf("it is larger than %d MiB", sizeLimit>>20)
	}
	data, err := readStart(f.Path, f.size)
	if err != nil {
		return nil, err
	}
	end := len(data) - 4
	if checksum(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return nil, errors.New("its checksum is wrong")
	}
	return data, nil
}

// image returns the native image, if it has the CRC that the .ji file records.
func (f *File) image(ji []byte) ([]byte, error) {
	info, err := os.Stat(f.imagePath())
	switch {
	case err != nil:
		return nil, fmt.Errorf("its native image cannot be read: %w", fspath.Cause(err))
	case !info.Mode().IsRegular():
		return nil, errors.New("its native image is not a regular file")
	case info.Size() > sizeLimit:
		return nil, fmt.Errorf("its native image is larger than %d MiB", sizeLimit>>20)
	}

	image, err := readStart(f.imagePath(), info.Size())
	if err != nil {
		return nil, fmt.Errorf("its native image: %w", err)
	}
	if checksum(image) != binary.LittleEndian.Uint32(ji[len(ji)-8:]) {
		return nil, errors.New("the checksum of its native image is wrong")
	}
	return image, nil
}

// readStart returns the first n bytes of a regular file.
func readStart(path string, n int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("it cannot be read: %w", fspath.Cause(err))
	}
	defer file.Close()

	data := make([]byte, n)
	if _, err := io.ReadFull(file, data); err != nil {
		return nil, fmt.Errorf("it cannot be read: %w", fspath.Cause(err))
	}
	return data, nil
}

// checksum is the CRC-32C, which Julia uses throughout.
func checksum(data []byte) uint32 {
	return crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli))
}
