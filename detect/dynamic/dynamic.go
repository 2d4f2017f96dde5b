// Package dynamic reads what the system's loader reads of an ELF file, and says
// where the loader looks for the libraries that the file needs.
//
// It is public only because both detect and the needs command use it.
package dynamic

import (
	"bufio"
	"bytes"
	"debug/elf"
	"errors"
	"io"
	"path/filepath"
	"strings"
)

// The errors of [Read].
var (
	ErrNotELF  = errors.New("not an ELF file")
	ErrDamaged = errors.New("a damaged ELF file")
)

// Object is an ELF file's header and dynamic section.
type Object struct {
	Machine elf.Machine
	Class   elf.Class
	// End is how long the file must be to hold all that gets loaded.
	End uint64

	Soname         string
	Needed         []string
	Rpath, Runpath []string
}

// limit bounds the dynamic section and each of its strings.
const limit = 64 << 10

// Read relies on the program headers, as the loader does, since sections may be
// stripped. If only the dynamic section is damaged, it returns the rest of the
// Object with the error.
func Read(r io.ReaderAt) (*Object, error) {
	header := make([]byte, 1<<10) // with room for the program headers
	n, _ := r.ReadAt(header, 0)
	if !bytes.HasPrefix(header[:n], []byte(elf.ELFMAG)) {
		return nil, ErrNotELF
	}
	// With no e_shoff, e_shnum and e_shstrndx, debug/elf does not read the sections.
	offset, count := header[40:48], header[60:64]
	if elf.Class(header[elf.EI_CLASS]) == elf.ELFCLASS32 {
		offset, count = header[32:36], header[48:52]
	}
	clear(offset)
	clear(count)
	f, err := elf.NewFile(withHeader{file: r, header: header[:n]})
	if err != nil {
		return nil, ErrDamaged
	}

	o := &Object{Machine: f.Machine, Class: f.Class}
	var section *elf.Prog
	for _, p := range f.Progs {
		switch p.Type {
		case elf.PT_LOAD:
			o.End = max(o.End, p.Off+p.Filesz)
		case elf.PT_DYNAMIC:
			section = p
		}
	}
	if section == nil || section.Filesz == 0 {
		return o, nil
	}
	return o, o.readSection(f, section)
}

// withHeader answers the reads that lie within the start of a file from a copy.
type withHeader struct {
	file   io.ReaderAt
	header []byte
}

func (w withHeader) ReadAt(p []byte, offset int64) (int, error) {
	if offset >= 0 && offset <= int64(len(w.header)-len(p)) {
		return copy(p, w.header[offset:]), nil
	}
	return w.file.ReadAt(p, offset)
}

func (o *Object) readSection(f *elf.File, section *elf.Prog) error {
	data := make([]byte, min(section.Filesz, limit))
	if _, err := section.ReadAt(data, 0); err != nil {
		return ErrDamaged
	}
	entries, stringTable := parseEntries(f, data)
	for _, e := range entries {
		text, ok := stringAt(f, stringTable+e.offset)
		if !ok {
			return ErrDamaged
		}
		switch e.tag {
		case elf.DT_SONAME:
			o.Soname = text
		case elf.DT_NEEDED:
			o.Needed = append(o.Needed, text)
		case elf.DT_RPATH:
			o.Rpath = append(o.Rpath, splitDirs(text)...)
		case elf.DT_RUNPATH:
			o.Runpath = append(o.Runpath, splitDirs(text)...)
		}
	}
	return nil
}

// entry is an entry of the dynamic section that names a string.
type entry struct {
	tag    elf.DynTag
	offset uint64 // into the string table
}

// parseEntries returns the entries that matter, and the address of their string table.
func parseEntries(f *elf.File, data []byte) (entries []entry, stringTable uint64) {
	size, word := 8, f.ByteOrder.Uint64
	if f.Class == elf.ELFCLASS32 {
		size = 4
		word = func(b []byte) uint64 { return uint64(f.ByteOrder.Uint32(b)) }
	}
	for ; len(data) >= 2*size; data = data[2*size:] {
		tag, value := elf.DynTag(word(data)), word(data[size:])
		switch tag {
		case elf.DT_NULL:
			return entries, stringTable
		case elf.DT_STRTAB:
			stringTable = value
		case elf.DT_SONAME, elf.DT_NEEDED, elf.DT_RPATH, elf.DT_RUNPATH:
			entries = append(entries, entry{tag: tag, offset: value})
		}
	}
	return entries, stringTable
}

func stringAt(f *elf.File, address uint64) (string, bool) {
	for _, p := range f.Progs {
		if p.Type == elf.PT_LOAD && address >= p.Vaddr && address-p.Vaddr < p.Filesz {
			rest := io.NewSectionReader(p, int64(address-p.Vaddr), limit)
			text, err := bufio.NewReaderSize(rest, 128).ReadString(0)
			return strings.TrimSuffix(text, "\x00"), err == nil
		}
	}
	return "", false
}

func splitDirs(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ':' })
}

// Loaded is an object in a process.
type Loaded struct {
	*Object
	// Path is the one that the loader opened. Links stay unresolved, since $ORIGIN is the link's directory.
	Path string
	// Parent is the object that needed this one, or nil.
	Parent *Loaded
}

// Candidates returns the paths at which the loader tries a library that l needs,
// in the order of ld.so(8), before it turns to its cache. The directories of
// LD_LIBRARY_PATH are the caller's to give.
func (l *Loaded) Candidates(name string, libraryPath []string) []string {
	if strings.Contains(name, "/") {
		return l.Expand([]string{name})
	}
	var dirs []string
	// An RPATH serves everything loaded beneath it, but a RUNPATH turns that off.
	if len(l.Runpath) == 0 {
		for above := l; above != nil; above = above.Parent {
			if len(above.Runpath) == 0 {
				dirs = append(dirs, above.Expand(above.Rpath)...)
			}
		}
	}
	dirs = append(dirs, libraryPath...)
	dirs = append(dirs, l.Expand(l.Runpath)...)

	paths := make([]string, len(dirs))
	for i, dir := range dirs {
		paths[i] = filepath.Join(dir, name)
	}
	return paths
}

// Expand replaces $ORIGIN and $LIB in l's run paths.
func (l *Loaded) Expand(dirs []string) []string {
	origin := filepath.Dir(l.Path)
	expanded := make([]string, len(dirs))
	for i, dir := range dirs {
		dir = replaceToken(dir, "LIB", "lib64")
		expanded[i] = replaceToken(dir, "ORIGIN", origin)
	}
	return expanded
}

func replaceToken(dir, token, value string) string {
	dir = strings.ReplaceAll(dir, "${"+token+"}", "$"+token)
	return strings.ReplaceAll(dir, "$"+token, value)
}
