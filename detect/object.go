package detect

import (
	"bytes"
	"debug/elf"
	"debug/pe"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/detect/dynamic"
	"github.com/cudapin/cudapin/detect/fspath"
)

// object is what one look at a shared library tells, without running it.
type object struct {
	path    string
	info    fs.FileInfo
	dynamic dynamic.Object // zero unless the file is ELF, and undamaged
	version cuda.Version   // the constant in libcudart
	stub    bool           // a libcuda whose functions only say that they are stubs
	foreign bool           // for another processor, so the loader passes it over
	defect  error          // why it must not be loaded
	answers map[Call]outcome
}

var (
	errNotLibrary = errors.New("the file is not a library, or is cut short")
	errCutShort   = errors.New("the file is cut short")
)

// inspect reads a regular file, once however many paths point to it.
func (d *disk) inspect(path string) *object {
	if o := d.objects[path]; o != nil {
		return o
	}
	info := d.stat(path)
	for _, o := range d.objects {
		// A hard link elsewhere, as in another conda prefix, is another library.
		if os.SameFile(o.info, info) && (filepath.Dir(o.path) == filepath.Dir(path) || o.resolved() == fspath.Real(path)) {
			d.objects[path] = o
			return o
		}
	}
	o := &object{path: path, info: info, answers: map[Call]outcome{}}
	d.objects[path] = o
	o.read()
	return o
}

func (o *object) read() {
	f, err := os.Open(o.path)
	if err != nil {
		o.defect = errors.Unwrap(err)
		return
	}
	defer f.Close()

	name := filepath.Base(o.path)
	if strings.HasSuffix(name, ".dll") {
		o.readPE(f)
	} else if o.info != nil {
		o.readELF(f, o.info.Size(), name)
	}
}

func isRuntime(filename string) bool { return strings.HasPrefix(filename, "libcudart.") }

func isDriver(filename string) bool { return strings.HasPrefix(filename, "libcuda.") }

// Dynamic returns what the loader reads of the library at path. It is zero unless that is an ELF file which can be read.
func (m *Machine) Dynamic(path string) *dynamic.Object {
	if !m.disk.isFile(path) {
		return &dynamic.Object{}
	}
	return &m.disk.inspect(path).dynamic
}

func (o *object) resolved() string { return fspath.Real(o.path) }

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
	if err == nil {
		o.dynamic = *header
	}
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
	if !slices.Contains([]elf.SectionType{elf.SHT_DYNSYM, elf.SHT_STRTAB, elf.SHT_GNU_VERSYM, elf.SHT_GNU_VERNEED, elf.SHT_GNU_VERDEF}, s.Type) {
		return false
	}
	return s.Size > limit || s.Flags&elf.SHF_COMPRESSED != 0
}

// function returns the address and code of an exported function.
func function(f *elf.File, name Call) (address uint64, body []byte) {
	symbols, _ := f.DynamicSymbols()
	for _, symbol := range symbols {
		if symbol.Name == string(name) && symbol.Section != elf.SHN_UNDEF {
			return symbol.Value, code(f, symbol.Value, min(symbol.Size, 4096))
		}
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
