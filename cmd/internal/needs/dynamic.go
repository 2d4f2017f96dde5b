package needs

import (
	"bytes"
	"debug/elf"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
)

// object is what the loader reads of an ELF file.
type object struct {
	machine        elf.Machine
	class          elf.Class
	needed         []string
	rpath, runpath []string
}

var (
	errNotELF  = errors.New("not an ELF file")
	errDamaged = errors.New("a damaged ELF file")
)

// readObject goes by the program headers, as the loader does: sections may be stripped.
func readObject(path string) (*object, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return parseObject(file)
}

func parseObject(r io.ReaderAt) (*object, error) {
	header := make([]byte, 64)
	if n, _ := r.ReadAt(header, 0); !bytes.HasPrefix(header[:n], []byte(elf.ELFMAG)) {
		return nil, errNotELF
	}
	f, err := elf.NewFile(withoutSections{r, header})
	if err != nil {
		return nil, errDamaged
	}
	o := &object{machine: f.Machine, class: f.Class}
	i := slices.IndexFunc(f.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_DYNAMIC })
	if i < 0 {
		return o, nil
	}
	table := make([]byte, min(f.Progs[i].Filesz, 64<<10))
	if _, err := f.Progs[i].ReadAt(table, 0); err != nil && len(table) > 0 {
		return nil, errDamaged
	}
	size, word := 8, f.ByteOrder.Uint64
	if f.Class == elf.ELFCLASS32 {
		size, word = 4, func(b []byte) uint64 { return uint64(f.ByteOrder.Uint32(b)) }
	}
	values := map[elf.DynTag][]uint64{}
	for ; len(table) >= 2*size && word(table) != uint64(elf.DT_NULL); table = table[2*size:] {
		tag := elf.DynTag(word(table))
		values[tag] = append(values[tag], word(table[size:]))
	}
	texts := func(tag elf.DynTag) (list []string) {
		for _, offset := range values[tag] {
			text, ok := stringAt(f, append(values[elf.DT_STRTAB], 0)[0]+offset)
			if list = append(list, text); !ok {
				err = errDamaged
			}
		}
		return list
	}
	dirs := func(tag elf.DynTag) []string {
		return strings.FieldsFunc(strings.Join(texts(tag), ":"), func(r rune) bool { return r == ':' })
	}
	o.needed, o.rpath, o.runpath = texts(elf.DT_NEEDED), dirs(elf.DT_RPATH), dirs(elf.DT_RUNPATH)
	return o, err
}

func stringAt(f *elf.File, address uint64) (string, bool) {
	for _, p := range f.Progs {
		if p.Type != elf.PT_LOAD || address < p.Vaddr || address-p.Vaddr >= p.Filesz {
			continue
		}
		// Nix's run paths are long, and all else is short.
		for _, size := range []int{256, 64 << 10} {
			buffer := make([]byte, size)
			n, _ := p.ReadAt(buffer, int64(address-p.Vaddr))
			if text, _, ended := bytes.Cut(buffer[:n], []byte{0}); ended {
				return string(text), true
			}
		}
	}
	return "", false
}

// withoutSections shows a file whose header names no sections, so that debug/elf does not read them.
type withoutSections struct {
	io.ReaderAt
	header []byte
}

func (w withoutSections) ReadAt(p []byte, offset int64) (int, error) {
	n, err := w.ReaderAt.ReadAt(p, offset)
	// e_shoff, and e_shnum with e_shstrndx.
	fields := [][2]int64{{40, 48}, {60, 64}}
	if elf.Class(w.header[elf.EI_CLASS]) == elf.ELFCLASS32 {
		fields = [][2]int64{{32, 36}, {48, 52}}
	}
	for _, field := range fields {
		if from, to := max(field[0]-offset, 0), min(field[1]-offset, int64(n)); from < to {
			clear(p[from:to])
		}
	}
	return n, err
}
