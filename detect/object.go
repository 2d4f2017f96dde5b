package detect

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// object is what one look at a shared library tells, without running it.
type object struct {
	path, real string
	info       fs.FileInfo
	soname     string
	version    Version // the constant in libcudart
	stub       bool    // a libcuda whose functions only say that they are stubs
	foreign    bool    // for another processor, so the loader passes it over
	defect     error   // why it must not be loaded
	answers    map[Call]outcome
}

type outcome struct {
	Answer
	err error
}

// inspect reads a regular file, once however many paths lead to it.
func (d *disk) inspect(path string) *object {
	info := d.stat(path)
	for _, o := range d.objects {
		// A hard link elsewhere, as in another conda prefix, is another library.
		if o.path == path || os.SameFile(o.info, info) && (filepath.Dir(o.path) == filepath.Dir(path) || o.resolved() == resolve(path)) {
			return o
		}
	}
	o := &object{path: path, info: info, answers: map[Call]outcome{}}
	d.objects = append(d.objects, o)
	f, err := os.Open(path)
	if err != nil {
		o.defect = errors.Unwrap(err)
		return o
	}
	defer f.Close()
	// Linux knows the resolved path of an open file, which spares a call for each directory.
	o.real, _ = os.Readlink(fmt.Sprint("/proc/self/fd/", f.Fd()))
	if strings.HasSuffix(path, ".dll") {
		o.readPE(f)
	} else if info != nil {
		o.readELF(f, info.Size(), filepath.Base(path))
	}
	return o
}

func (o *object) resolved() string {
	if o.real == "" {
		o.real = resolve(o.path)
	}
	return o.real
}

func resolve(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	return path
}

// probe makes a call at most once. A status other than success is an error, with the answer.
func (m *Machine) probe(o *object, call Call) (Answer, error) {
	out, asked := o.answers[call]
	switch {
	case asked:
	case o.defect != nil:
		out.err = o.defect
	case m.opts.Probe == nil:
		out.err = errors.New("this build cannot load libraries")
	default:
		if out.Answer, out.err = m.opts.Probe(o.path, call); out.err == nil && out.Status != 0 {
			out.err = fmt.Errorf("%s returned status %d%s", call, out.Status, statusNames[out.Status])
		}
	}
	o.answers[call] = out
	return out.Answer, out.err
}

const statusStub = 34

// statusNames explains the statuses of cuda.h that a misconfigured machine gives.
var statusNames = map[int]string{
	statusStub: " (the driver is a stub)",
	35:         " (no driver, or one that is too old)",
	100:        " (no GPU)",
	803:        " (libcuda does not match the kernel's driver)",
	804:        " (this GPU cannot use a forward-compatible libcuda)",
}
