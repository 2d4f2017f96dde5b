// Package safefile reads and replaces small files that other processes, on
// other nodes, may be reading and replacing too.
package safefile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
)

// ErrIrregular is returned for a directory, FIFO or device, which is never opened.
var ErrIrregular = errors.New("not a regular file")

// ReadFile returns the content of a regular file of up to limit bytes, or nil if there is none.
func ReadFile(path string, limit int64) ([]byte, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return Read(path, info, limit)
}

// Read returns the content of the file that info describes, up to limit bytes.
func Read(path string, info fs.FileInfo, limit int64) ([]byte, error) {
	if !info.Mode().IsRegular() {
		return nil, ErrIrregular
	}
	if info.Size() > limit {
		return nil, tooLarge(limit)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	// Allocate once: an audit reads thousands of large Manifests.
	content := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	// The file may have grown since info was taken.
	size, err := content.ReadFrom(io.LimitReader(file, limit+1))
	if err == nil && size > limit {
		return nil, tooLarge(limit)
	}
	return content.Bytes(), err
}

func tooLarge(limit int64) error { return fmt.Errorf("larger than the limit of %d MiB", limit>>20) }
