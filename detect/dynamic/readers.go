package dynamic

import (
	"debug/elf"
	"io"
)

// buffered answers small reads that lie close together with one read of the
// file. The headers lie together, and so do the names of the libraries needed.
type buffered struct {
	file   io.ReaderAt
	buffer [1 << 10]byte
	start  int64 // where in the file the buffer begins
	filled int
}

func (b *buffered) ReadAt(p []byte, offset int64) (int, error) {
	if len(p) > len(b.buffer) {
		return b.file.ReadAt(p, offset)
	}
	if offset < b.start || offset-b.start > int64(b.filled-len(p)) {
		n, err := b.file.ReadAt(b.buffer[:], offset)
		b.start, b.filled = offset, n
		if n < len(p) {
			return copy(p, b.buffer[:n]), err
		}
	}
	return copy(p, b.buffer[offset-b.start:]), nil
}

// withoutSections shows a file whose header names no sections, so that debug/elf does not read them.
type withoutSections struct {
	file  io.ReaderAt
	class elf.Class
}

func (w withoutSections) ReadAt(p []byte, offset int64) (int, error) {
	n, err := w.file.ReadAt(p, offset)

	// These are the bytes of e_shoff, and of e_shnum with e_shstrndx.
	type span struct{ from, to int64 }
	hidden := [...]span{{from: 40, to: 48}, {from: 60, to: 64}}
	if w.class == elf.ELFCLASS32 {
		hidden = [...]span{{from: 32, to: 36}, {from: 48, to: 52}}
	}
	for _, s := range hidden {
		from := max(s.from-offset, 0)
		to := min(s.to-offset, int64(n))
		if from < to {
			clear(p[from:to])
		}
	}
	return n, err
}
