package needs

import (
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/detect/dynamic"
)

// loader finds libraries as ld.so(8) says, and reads each once.
type loader struct {
	opts detect.Options
	// system has no LD_LIBRARY_PATH, since run paths come between that and the cache.
	system    *detect.Machine
	toolkit   func() *detect.Toolkit
	libraries map[string]*library // by path
	fallbacks map[string][]string // by name
}

type library struct {
	object *dynamic.Object // nil if the path is no ELF file
	size   int64
	used   bool
}

func newLoader(opts detect.Options) loader {
	m := detect.New(opts)
	return loader{
		opts:      opts,
		system:    m.WithEnv(nil),
		toolkit:   sync.OnceValue(m.Toolkit),
		libraries: map[string]*library{},
		fallbacks: map[string][]string{},
	}
}

func readObject(path string) (*dynamic.Object, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return dynamic.Read(file)
}

func (l *loader) libraryAt(path string) *library {
	if known := l.libraries[path]; known != nil {
		return known
	}
	lib := &library{}
	l.libraries[path] = lib
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return lib
	}
	if object, err := readObject(path); err == nil {
		lib.object, lib.size = object, info.Size()
	}
	return lib
}

// find returns the library that serves a name which parent needs, or nil.
func (l *loader) find(parent *dynamic.Loaded, name string) *dynamic.Loaded {
	paths := parent.Candidates(name, filepath.SplitList(l.opts.Env["LD_LIBRARY_PATH"]))
	if !strings.Contains(name, "/") {
		paths = append(paths, l.fallback(name)...)
	}
	for _, path := range paths {
		if !filepath.IsAbs(path) {
			path = filepath.Join(l.opts.Dir, path)
		}
		object := l.libraryAt(path).object
		if object != nil && object.Machine == parent.Machine && object.Class == parent.Class {
			return &dynamic.Loaded{Object: object, Path: path, Parent: parent}
		}
	}
	return nil
}

// fallback returns the system's library of a name, and then the toolkit's, which
// the loader would find once that is in use. A toolkit that the user named stands alone.
func (l *loader) fallback(name string) []string {
	paths, known := l.fallbacks[name]
	if known {
		return paths
	}
	if path := l.system.Library(name); path != "" {
		paths = []string{path}
	}
	component, isCUDA := detect.Identify(name)
	if isCUDA && l.toolkit() != nil {
		if len(l.opts.Roots) > 0 {
			paths = nil
		}
		if own := l.toolkit().Find(component.Name); own != "" {
			paths = append(paths, filepath.Join(filepath.Dir(own), name))
		}
	}
	l.fallbacks[name] = paths
	return paths
}
