package needs

import (
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/cudapin/cudapin/detect"
)

// loaded is an object in a process, with the one that asked for it.
type loaded struct {
	*object
	path   string
	parent *loaded
}

func (l *loaded) expand(dirs []string) []string {
	expanded := make([]string, len(dirs))
	for i, dir := range dirs {
		for _, pair := range [][2]string{{"ORIGIN", filepath.Dir(l.path)}, {"LIB", "lib64"}} {
			if strings.Contains(dir, "$") {
				dir = strings.ReplaceAll(strings.ReplaceAll(dir, "${"+pair[0]+"}", pair[1]), "$"+pair[0], pair[1])
			}
		}
		expanded[i] = dir
	}
	return expanded
}

// loader finds libraries as ld.so(8) says, and reads each once.
type loader struct {
	opts detect.Options
	// system has no LD_LIBRARY_PATH, since run paths come between that and the cache.
	system   *detect.Machine
	toolkit  func() *detect.Toolkit
	files    map[string]*library
	fallback map[string][]string
}

type library struct {
	*object // nil if the path is no ELF file
	size    int64
	used    bool
}

func newLoader(opts detect.Options) loader {
	m := detect.New(opts)
	return loader{opts, m.WithEnv(nil), sync.OnceValue(m.Toolkit), map[string]*library{}, map[string][]string{}}
}

func (d *loader) file(path string) *library {
	f := d.files[path]
	if f == nil {
		f = &library{}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			if o, err := readObject(path); err == nil {
				f.object, f.size = o, info.Size()
			}
		}
		d.files[path] = f
	}
	return f
}

func (d *loader) find(l *loaded, name string) *loaded {
	var paths []string
	in := func(dirs []string) {
		for _, dir := range dirs {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	if strings.Contains(name, "/") {
		paths = l.expand([]string{name})
	} else {
		// An RPATH serves everything loaded beneath it, unless the asker has a RUNPATH.
		for above := l; above != nil && len(l.runpath) == 0; above = above.parent {
			if len(above.runpath) == 0 {
				in(above.expand(above.rpath))
			}
		}
		in(filepath.SplitList(d.opts.Env["LD_LIBRARY_PATH"]))
		in(l.expand(l.runpath))
		paths = append(paths, d.elsewhere(name)...)
	}
	for _, path := range paths {
		if !filepath.IsAbs(path) {
			path = filepath.Join(d.opts.Dir, path)
		}
		if f := d.file(path); f.object != nil && f.machine == l.machine && f.class == l.class {
			return &loaded{f.object, path, l}
		}
	}
	return nil
}

// elsewhere returns the system's library of a name, and then the toolkit's, which
// the loader would find once that is in use. A toolkit that the user named comes first.
func (d *loader) elsewhere(name string) []string {
	paths, known := d.fallback[name]
	if known {
		return paths
	}
	if path := d.system.Library(name); path != "" {
		paths = []string{path}
	}
	if c, isCUDA := detect.Identify(name); isCUDA && d.toolkit() != nil {
		if len(d.opts.Roots) > 0 {
			paths = nil
		}
		if own := d.toolkit().Find(c.Name); own != "" {
			paths = append(paths, filepath.Join(filepath.Dir(own), name))
		}
	}
	d.fallback[name] = paths
	return paths
}
