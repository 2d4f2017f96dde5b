// Package needs finds the CUDA components that ELF files depend on, by the
// loader's rules and without running anything.
package needs

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/detect/dynamic"
)

// Result is what a set of files needs. Libraries that they load at run time are not seen.
type Result struct {
	// Files counts the ELF files that were given or found.
	Files      int                `json:"files"`
	Components []detect.Component `json:"components"`
	// Missing lists the SONAMEs of CUDA libraries that are needed and nowhere to be found.
	Missing []string `json:"missing"`
	// Unresolved lists other such libraries, whose own needs are therefore unknown.
	Unresolved []string `json:"unresolved"`
	// Driver reports that libcuda is linked directly.
	Driver bool  `json:"driver"`
	Size   int64 `json:"size"`
	// ToolkitSize is that of all components of the toolkit that these come from, if it is known.
	ToolkitSize *int64 `json:"toolkit_size"`
	// Monolithic reports that a dependency or run path leads into an all-in-one package.
	Monolithic bool `json:"monolithic"`
	// MonolithicPaths gives each such directory, and the first file that leads there.
	MonolithicPaths []Lead `json:"monolithic_paths"`
	// Skipped lists files that were named but are not ELF, are damaged, or cannot be read.
	Skipped []Skip `json:"skipped"`
}

// Lead is a path and the file that leads to it.
type Lead struct {
	Path string `json:"path"`
	From string `json:"from"`
}

// Skip is a file that was passed over.
type Skip struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
	// Failed marks an error of I/O, as against a file of the wrong kind.
	Failed bool `json:"-"`
}

type scan struct {
	loader
	result     Result
	components map[string]detect.Component // by resolved path
	absent     map[string]bool
	monolithic map[string]string
	judged     map[string]bool // the directories that have been looked at for that
}

// Scan reads files and whole directories, whose paths are absolute.
func Scan(opts detect.Options, paths []string) *Result {
	s := &scan{loader: newLoader(opts), components: map[string]detect.Component{}, absent: map[string]bool{},
		monolithic: map[string]string{}, judged: map[string]bool{}}
	s.result = Result{Components: []detect.Component{}, Missing: []string{}, Unresolved: []string{}, MonolithicPaths: []Lead{}, Skipped: []Skip{}}
	for _, path := range paths {
		s.walk(path)
	}
	return s.finish()
}

func (s *scan) walk(top string) {
	real, err := filepath.EvalSymlinks(top)
	if err != nil {
		s.skip(top, err)
		return
	}
	_ = filepath.WalkDir(real, func(path string, e fs.DirEntry, err error) error {
		named := path == real
		if err == nil && e.Type()&fs.ModeSymlink != 0 {
			// Nix's and Spack's views are all links. Those to directories are not followed.
			if path, err = filepath.EvalSymlinks(path); err != nil || !isFile(path) {
				return nil //nolint:nilerr // a link to nothing needs nothing
			}
		} else if err == nil && !e.Type().IsRegular() {
			if !named || e.IsDir() {
				return nil
			}
			err = dynamic.ErrNotELF
		}
		var o *dynamic.Object
		if err == nil {
			o, err = readObject(path)
		}
		if err == nil {
			s.result.Files++
			s.load(&dynamic.Loaded{Object: o, Path: path})
		} else if named || !errors.Is(err, dynamic.ErrNotELF) {
			s.skip(path, err)
		}
		return nil
	})
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func (s *scan) skip(path string, err error) {
	cause := errors.Unwrap(err)
	s.result.Skipped = append(s.result.Skipped, Skip{path, cmp.Or(cause, err).Error(), !errors.Is(err, dynamic.ErrNotELF) && !errors.Is(err, dynamic.ErrDamaged)})
}

// load goes breadth first and loads each name once, as one process would.
func (s *scan) load(first *dynamic.Loaded) {
	seen := map[string]bool{}
	for queue := []*dynamic.Loaded{first}; len(queue) > 0; queue = queue[1:] {
		l := queue[0]
		for _, dir := range l.Expand(slices.Concat(l.Rpath, l.Runpath)) {
			s.judge(dir, l.Path)
		}
		for _, name := range l.Needed {
			if seen[name] {
				continue
			}
			seen[name] = true
			if strings.HasPrefix(name, "libcuda.so") {
				s.result.Driver = true // it belongs to the machine that runs the program
			} else if next := s.find(l, name); next == nil {
				s.absent[filepath.Base(name)] = true
			} else {
				s.use(next)
				queue = append(queue, next)
			}
		}
	}
}

func (s *scan) use(l *dynamic.Loaded) {
	file := s.libraryAt(l.Path)
	if file.used {
		return
	}
	file.used = true
	real, _ := filepath.EvalSymlinks(l.Path)
	s.judge(filepath.Dir(l.Path), l.Parent.Path)
	s.judge(filepath.Dir(real), l.Parent.Path)
	if c, ok := detect.Identify(filepath.Base(l.Path)); ok {
		c.Path, c.Size = l.Path, file.size
		s.components[real] = cmp.Or(s.components[real], c)
		if t := s.system.At(filepath.Dir(l.Path)); t != nil && t.Layout == "conda-cudatoolkit" {
			s.monolithic[filepath.Dir(l.Path)] = cmp.Or(s.monolithic[filepath.Dir(l.Path)], l.Parent.Path)
		}
	}
}

func (s *scan) judge(dir, from string) {
	if dir = filepath.Clean(dir); s.judged[dir] {
		return
	}
	s.judged[dir] = true
	if real, _ := filepath.EvalSymlinks(dir); isMonolithic(dir) || isMonolithic(real) {
		s.monolithic[dir] = from
	}
}

// isMonolithic holds for a path through HASH-cudatoolkit-11.8.0, HASH-cuda-merged-12.4 or the like.
func isMonolithic(path string) bool {
	for element := range strings.SplitSeq(filepath.ToSlash(path), "/") {
		for _, name := range []string{"-cudatoolkit-", "-cuda-merged-"} {
			_, rest, found := strings.Cut("-"+element+"-", name)
			if found && (rest == "" || rest[0] >= '0' && rest[0] <= '9') {
				return true
			}
		}
	}
	return false
}

func (s *scan) finish() *Result {
	r := &s.result
	r.Components = slices.AppendSeq(r.Components, maps.Values(s.components))
	slices.SortFunc(r.Components, func(a, b detect.Component) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Path, b.Path))
	})
	var toolkit *detect.Toolkit
	for _, c := range r.Components {
		r.Size += c.Size
		if toolkit == nil {
			toolkit = s.system.At(filepath.Dir(c.Path))
		}
	}
	if len(s.opts.Roots) > 0 || toolkit == nil && len(r.Components) > 0 {
		toolkit = s.toolkit()
	}
	if toolkit != nil {
		r.ToolkitSize = new(int64)
		for _, c := range toolkit.Components() {
			*r.ToolkitSize += c.Size
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.absent)) {
		if _, isCUDA := detect.Identify(name); isCUDA {
			r.Missing = append(r.Missing, name)
		} else {
			r.Unresolved = append(r.Unresolved, name)
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(s.monolithic)) {
		r.Monolithic, r.MonolithicPaths = true, append(r.MonolithicPaths, Lead{dir, s.monolithic[dir]})
	}
	return r
}
