package detect

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"

	"github.com/cudapin/cudapin/detect/dynamic"
)

// processor is one that CUDA runs on.
type processor struct {
	name       string // as in Debian's directories
	target     string // as in NVIDIA's
	machine    elf.Machine
	cacheFlags uint32 // what marks its libraries in ld.so.cache
}

// host is the processor of this machine. It is zero if CUDA does not run on it.
var host = map[string]processor{
	"amd64":   {name: "x86_64", target: "x86_64", machine: elf.EM_X86_64, cacheFlags: 0x303},
	"arm64":   {name: "aarch64", target: "sbsa", machine: elf.EM_AARCH64, cacheFlags: 0xa03},
	"ppc64le": {name: "powerpc64le", target: "ppc64le", machine: elf.EM_PPC64, cacheFlags: 0x503},
}[runtime.GOARCH]

// readELF reads the dynamic section, and from libcudart and libcuda some of their code too.
func (o *object) readELF(r io.ReaderAt, size int64, filename string) {
	header, err := dynamic.Read(r)
	if errors.Is(err, dynamic.ErrNotELF) {
		o.defect = errNotLibrary
		return
	}
	if header == nil {
		o.defect = errCutShort
		return
	}
	o.dynamic = *header
	o.foreign = header.Machine != host.machine || header.Class != elf.ELFCLASS64
	switch {
	case header.End > uint64(size):
		o.defect = errCutShort // loading such a file ends in SIGBUS
		return
	case o.foreign:
		o.defect = fmt.Errorf("the file is for another processor (%s, %s)", header.Machine, header.Class)
	case err != nil:
		o.defect = errors.New("the file is damaged")
		return
	}

	if !isRuntime(filename) && !isDriver(filename) {
		return
	}
	f, err := elf.NewFile(r)
	if err != nil {
		o.defect = errCutShort // the table of sections comes last
		return
	}
	if f.Class != elf.ELFCLASS64 || slices.ContainsFunc(f.Sections, isOversized) {
		return
	}
	if isDriver(filename) {
		o.stub = isStub(f)
	} else {
		o.version = runtimeVersion(f, header.Soname)
	}
}

// isOversized reports whether a table would take much memory to read. NVIDIA's are under 100 kB.
func isOversized(s *elf.Section) bool {
	const limit = 16 << 20
	if s.Type != elf.SHT_DYNSYM && s.Type != elf.SHT_STRTAB {
		return false
	}
	return s.Size > limit || s.Flags&elf.SHF_COMPRESSED != 0
}

// function returns the address and code of an exported function. DynamicSymbols
// would make a string of every symbol, which takes a tenth of a whole check.
func function(f *elf.File, name Call) (address uint64, body []byte) {
	table := f.SectionByType(elf.SHT_DYNSYM)
	if table == nil || int(table.Link) >= len(f.Sections) || f.Sections[table.Link].Type != elf.SHT_STRTAB {
		return 0, nil
	}
	symbols, _ := table.Data()
	names, _ := f.Sections[table.Link].Data()
	wanted := []byte(name + "\x00")
	for ; len(symbols) >= elf.Sym64Size; symbols = symbols[elf.Sym64Size:] {
		nameOffset := uint64(f.ByteOrder.Uint32(symbols))
		section := elf.SectionIndex(f.ByteOrder.Uint16(symbols[6:]))
		if section == elf.SHN_UNDEF || nameOffset >= uint64(len(names)) || !bytes.HasPrefix(names[nameOffset:], wanted) {
			continue
		}
		address = f.ByteOrder.Uint64(symbols[8:])
		size := f.ByteOrder.Uint64(symbols[16:])
		return address, code(f, address, min(size, 4096))
	}
	return 0, nil
}

// code returns up to size executable bytes at an address.
func code(f *elf.File, address, size uint64) []byte {
	for _, p := range f.Progs {
		executable := p.Type == elf.PT_LOAD && p.Flags&elf.PF_X != 0
		if executable && address >= p.Vaddr && address-p.Vaddr < p.Filesz {
			data := make([]byte, size)
			n, _ := p.ReadAt(data, int64(address-p.Vaddr))
			return data[:n]
		}
	}
	return nil
}
