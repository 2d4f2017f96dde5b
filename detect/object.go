package detect

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/detect/dynamic"
	"github.com/cudapin/cudapin/detect/fspath"
)

// object is what one look at a shared library tells, without running it.
type object struct {
	path    string
	real    string // the resolved path, once it is known
	info    fs.FileInfo
	dynamic dynamic.Object // zero unless the file is ELF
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
	info := d.stat(path)
	for _, o := range d.objects {
		if o.isAt(path, info) {
			return o
		}
	}
	o := &object{path: path, info: info}
	d.objects = append(d.objects, o)
	o.read()
	return o
}

func (o *object) isAt(path string, info fs.FileInfo) bool {
	if o.path == path {
		return true
	}
	if !os.SameFile(o.info, info) {
		return false
	}
	// A hard link elsewhere, as in another conda prefix, is another library.
	return filepath.Dir(o.path) == filepath.Dir(path) || o.resolved() == fspath.Real(path)
}

func (o *object) read() {
	// Without O_NONBLOCK, Go spends four more system calls on each file.
	f, err := os.OpenFile(o.path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		o.defect = errors.Unwrap(err)
		return
	}
	defer f.Close()

	name := filepath.Base(o.path)
	if isRuntime(name) || isDriver(name) {
		// Linux knows the resolved path of an open file, which saves a call for each directory.
		o.real, _ = os.Readlink(fmt.Sprint("/proc/self/fd/", f.Fd()))
	}
	if strings.HasSuffix(name, ".dll") {
		o.readPE(f)
	} else if o.info != nil {
		o.readELF(f, o.info.Size(), name)
	}
}

func isRuntime(filename string) bool { return strings.HasPrefix(filename, "libcudart.") }

func isDriver(filename string) bool { return strings.HasPrefix(filename, "libcuda.") }

// Soname returns the SONAME of the library at path. It is "" for a file that has none or cannot be read.
func (m *Machine) Soname(path string) string { return m.disk.inspect(path).dynamic.Soname }

func (o *object) resolved() string {
	if o.real == "" {
		o.real = fspath.Real(o.path)
	}
	return o.real
}
