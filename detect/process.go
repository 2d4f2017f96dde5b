package detect

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/detect/dynamic"
)

// Process stands for a program that loads CUDA libraries one after another. It
// runs nothing, and reads only each file's dynamic section.
type Process struct {
	machine     *Machine
	libraryPath []string
	// loaded holds the names that the loader need not search for again.
	loaded map[string]bool
}

// NewProcess returns a process that has loaded nothing yet.
func (m *Machine) NewProcess() *Process {
	return &Process{machine: m, libraryPath: m.PathList(loaderVariable), loaded: map[string]bool{}}
}

// UnresolvedError says that the loader finds no file for a name that a library needs.
type UnresolvedError struct {
	// Name is as DT_NEEDED has it, such as libnvJitLink.so.12.
	Name string
	// NeededBy is the path of the library.
	NeededBy string
}

func (e *UnresolvedError) Error() string {
	return fmt.Sprintf("%s needs %s, which the loader does not find", filepath.Base(e.NeededBy), e.Name)
}

// Load does as dlopen would with a regular file, and returns the paths of the
// dependencies that it had to find. The error is an [*UnresolvedError], or says
// which file is cut short, unreadable or for another processor. After an error
// the process is as it was.
//
// Only dependencies that are components are followed: libc and similar libraries belong to
// the program. A file that is not ELF counts by its name, and loads.
func (p *Process) Load(path string) (dependencies []string, err error) {
	first, err := p.open(path, nil)
	if err != nil {
		return nil, err
	}
	names := []string{first.Soname}
	for queue := []*dynamic.Loaded{first}; len(queue) > 0; queue = queue[1:] {
		library := queue[0]
		for _, name := range library.Needed {
			if _, isComponent := Identify(filepath.Base(name)); !isComponent || p.loaded[name] || slices.Contains(names, name) {
				continue
			}
			found := p.find(library, name)
			if found == "" {
				return nil, &UnresolvedError{Name: name, NeededBy: library.Path}
			}
			next, err := p.open(found, library)
			if err != nil {
				return nil, err
			}
			names = append(names, name, next.Soname)
			dependencies = append(dependencies, found)
			queue = append(queue, next)
		}
	}
	for _, name := range names {
		p.loaded[name] = true
	}
	return dependencies, nil
}

func (p *Process) open(path string, parent *dynamic.Loaded) (*dynamic.Loaded, error) {
	// With no dynamic section to read, the file's name stands in for its SONAME.
	library := &dynamic.Loaded{Object: &dynamic.Object{Soname: filepath.Base(path)}, Path: path, Parent: parent}
	if strings.HasSuffix(path, ".dll") {
		return library, nil
	}
	o := p.machine.disk.inspect(path)
	if errors.Is(o.defect, errNotLibrary) {
		return library, nil
	}
	if o.defect != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Base(path), o.defect)
	}
	library.Object = &o.dynamic
	return library, nil
}

// find returns the file that serves a name which parent needs, or "".
func (p *Process) find(parent *dynamic.Loaded, name string) string {
	m := p.machine
	for _, dir := range p.libraryPath {
		m.disk.list(dir) // which then answers for every name
	}
	for _, path := range parent.Candidates(name, p.libraryPath) {
		path = m.abs(path)
		if path != "" && m.isNative(path) {
			return path
		}
	}
	return m.Library(name)
}
