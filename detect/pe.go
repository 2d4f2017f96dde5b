package detect

import (
	"bytes"
	"debug/pe"
	"encoding/binary"
	"errors"
	"io"

	"github.com/cudapin/cudapin/detect/cuda"
)

// readPE takes the version from a DLL's VS_FIXEDFILEINFO. NVIDIA numbers
// cudart 6.14.11.12040, with the runtime's own number last.
func (o *object) readPE(r io.ReaderAt) {
	f, err := pe.NewFile(r)
	if err != nil {
		o.defect = errors.New("the file is not a DLL, or is cut short")
		return
	}
	section := f.Section(".rsrc")
	if section == nil {
		return
	}
	resources, _ := io.ReadAll(io.LimitReader(section.Open(), metadataLimit))
	signature := []byte{0xbd, 0x04, 0xef, 0xfe}
	_, info, _ := bytes.Cut(resources, signature)
	if len(info) < 12 {
		return
	}
	// After the structure's own version come two words, each with its low half first.
	part := func(offset int) int { return int(binary.LittleEndian.Uint16(info[offset:])) }
	major, minor, last := part(6), part(4), part(8)
	if major == 6 {
		o.version = cuda.Decode(last)
	} else if major >= 9 && minor < 100 {
		o.version = cuda.Decode(1000*major + 10*minor)
	}
}
