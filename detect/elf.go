package detect

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
)

// processors describes those that CUDA runs on, by GOARCH.
var processors = map[string]struct {
	name       string
	machine    elf.Machine
	cacheFlags uint32
}{
	"amd64":   {"x86_64", elf.EM_X86_64, 0x303},
	"arm64":   {"aarch64", elf.EM_AARCH64, 0xa03},
	"ppc64le": {"powerpc64le", elf.EM_PPC64, 0x503},
}

// tableLimit bounds the symbol tables that are read. NVIDIA's are under 100 kB.
const tableLimit = 16 << 20

func (o *object) readELF(r io.ReaderAt, size int64, name string) {
	f, err := elf.NewFile(r)
	if err != nil {
		o.defect = errors.New("the file is not a library, or is cut short")
		return
	}
	if o.foreign = f.Machine != processors[runtime.GOARCH].machine || f.Class != elf.ELFCLASS64; o.foreign {
		o.defect = fmt.Errorf("the file is for another processor (%s, %s)", f.Machine, f.Class)
	}
	// Loading such a file ends in SIGBUS.
	if slices.ContainsFunc(f.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_LOAD && p.Off+p.Filesz > uint64(size) }) {
		o.defect = errors.New("the file is cut short")
		return
	}
	oversized := func(s *elf.Section) bool {
		return s.Size > tableLimit && s.Type != elf.SHT_PROGBITS && s.Type != elf.SHT_NOBITS || s.Flags&elf.SHF_COMPRESSED != 0 && s.Type != elf.SHT_PROGBITS
	}
	runtimeLibrary, driverLibrary := strings.HasPrefix(name, "libcudart."), strings.HasPrefix(name, "libcuda.")
	if !runtimeLibrary && !driverLibrary || f.Machine != elf.EM_X86_64 || f.Class != elf.ELFCLASS64 || slices.ContainsFunc(f.Sections, oversized) {
		return
	}
	if names, _ := f.DynString(elf.DT_SONAME); len(names) > 0 {
		o.soname = names[0]
	}
	if driverLibrary {
		_, body := function(f, string(DriverVersion))
		o.stub = bytes.Contains(body[:min(len(body), 16)], []byte{0xb8, statusStub, 0, 0, 0}) // mov eax, 34
	} else {
		o.version = constant(f, sonameNumbers(o.soname))
	}
}

// constant finds the number that cudaRuntimeGetVersion stores through its
// argument, with "mov dword [rdi], N" near the start of the function or of one
// that it calls. That is a habit of NVIDIA's compiler and no promise, so there
// must be exactly one such number, and its major must be the SONAME's.
func constant(f *elf.File, soname []int) Version {
	const reach, call = 96, 0xe8
	address, body := function(f, string(RuntimeVersion))
	starts := [][]byte{body[:min(len(body), reach)]}
	for i := 0; i+5 <= len(body); i++ {
		if body[i] == call {
			offset := int32(binary.LittleEndian.Uint32(body[i+1:]))
			starts = append(starts, code(f, address+uint64(i)+5+uint64(offset), reach))
		}
	}
	var found []Version
	for _, start := range starts {
		for i := 0; i+6 <= len(start); i++ {
			if v := decode(int(binary.LittleEndian.Uint32(start[i+2:]))); start[i] == 0xc7 && start[i+1] == 0x07 && v.Major >= 9 {
				found = append(found, v)
			}
		}
	}
	if found = unique(found); len(found) != 1 || len(soname) > 0 && found[0].Major != soname[0] {
		return Version{}
	}
	return found[0]
}

// function returns the address and code of an exported function. DynamicSymbols
// would make a string of every symbol, which takes a tenth of a whole check.
func function(f *elf.File, name string) (uint64, []byte) {
	table := f.SectionByType(elf.SHT_DYNSYM)
	if table == nil || int(table.Link) >= len(f.Sections) || f.Sections[table.Link].Type != elf.SHT_STRTAB {
		return 0, nil
	}
	symbols, _ := table.Data()
	names, _ := f.Sections[table.Link].Data()
	wanted, order := []byte(name+"\x00"), f.ByteOrder
	for ; len(symbols) >= elf.Sym64Size; symbols = symbols[elf.Sym64Size:] {
		at, defined := min(uint64(order.Uint32(symbols)), uint64(len(names))), order.Uint16(symbols[6:]) != uint16(elf.SHN_UNDEF)
		if address := order.Uint64(symbols[8:]); defined && bytes.HasPrefix(names[at:], wanted) {
			return address, code(f, address, min(order.Uint64(symbols[16:]), 4096))
		}
	}
	return 0, nil
}

// code returns up to size executable bytes at an address.
func code(f *elf.File, address, size uint64) []byte {
	for _, p := range f.Progs {
		if p.Type == elf.PT_LOAD && p.Flags&elf.PF_X != 0 && address >= p.Vaddr && address-p.Vaddr < p.Filesz {
			data := make([]byte, size)
			n, _ := p.ReadAt(data, int64(address-p.Vaddr))
			return data[:n]
		}
	}
	return nil
}
