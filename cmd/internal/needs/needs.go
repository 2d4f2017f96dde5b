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
	"sync"

	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/detect/dynamic"
	"github.com/cudapin/cudapin/detect/fspath"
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
	// Driver reports whether libcuda is linked directly.
	Driver bool  `json:"driver"`
	Size   int64 `json:"size"`
	// ToolkitSize is that of all components of the toolkit that these come from, if it is known.
	ToolkitSize *int64 `json:"toolkit_size"`
	// Monolithic reports whether a dependency or run path points into an all-in-one package.
	Monolithic bool `json:"monolithic"`
	// MonolithicPaths gives each such directory, and the first file that points there.
	MonolithicPaths []Lead `json:"monolithic_paths"`
	// Skipped lists files that were named but are not ELF, are damaged, or cannot be read.
	Skipped []Skip `json:"skipped"`
}

// Lead is a path and the file that refers to it.
type Lead struct {
	Path string `json:"path"`
	From string `json:"from"`
}

// Skip is a file that was skipped.
type Skip struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
	// Failed marks an error of I/O, as opposed to a file of the wrong kind.
	Failed bool `json:"-"`
}

// MissingComponents returns the components of Missing, each with its SONAME for a path.
func (r *Result) MissingComponents() []detect.Component {
	var components []detect.Component
	for _, soname := range r.Missing {
		component, _ := detect.Identify(soname)
		component.Path = soname
		components = append(components, component)
	}
	return components
}

// scan gathers a Result.
type scan struct {
	opts detect.Options
	// system has no LD_LIBRARY_PATH, since run paths come between that and the cache.
	system  *detect.Machine
	toolkit func() *detect.Toolkit
	// fallbacks holds the answers of fallback, which thousands of files ask for.
	fallbacks map[string][]string

	result Result
	// recorded holds the paths of the dependencies that have been met.
	recorded map[string]bool
	// components is keyed by resolved path.
	components map[string]detect.Component
	// absent holds the names that were needed and not found.
	absent map[string]bool
	// monolithic maps each directory in an all-in-one package to the first file that points there.
	monolithic map[string]string
	// examined holds the directories that have been tested for that.
	examined map[string]bool
}

// Scan reads files and whole directories, whose paths are absolute.
func Scan(opts detect.Options, paths []string) *Result {
	m := detect.New(opts)
	s := &scan{
		opts:       opts,
		system:     m.WithEnv(nil),
		toolkit:    sync.OnceValue(m.Toolkit),
		fallbacks:  map[string][]string{},
		recorded:   map[string]bool{},
		components: map[string]detect.Component{},
		absent:     map[string]bool{},
		monolithic: map[string]string{},
		examined:   map[string]bool{},
		// The lists are empty and not nil, so that the JSON has no nulls for them.
		result: Result{
			Components:      []detect.Component{},
			Missing:         []string{},
			Unresolved:      []string{},
			MonolithicPaths: []Lead{},
			Skipped:         []Skip{},
		},
	}
	for _, path := range paths {
		s.walk(path)
	}
	return s.finish()
}

func (s *scan) walk(named string) {
	top, err := filepath.EvalSymlinks(named)
	if err != nil {
		s.skip(named, err)
		return
	}
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		isNamed := path == top
		switch {
		case err != nil:
			s.skip(path, err)
		case entry.Type()&fs.ModeSymlink != 0:
			// Nix's and Spack's views are all links. Those to directories are not followed.
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				s.readFile(fspath.Real(path), isNamed)
			}
		case entry.Type().IsRegular():
			s.readFile(path, isNamed)
		case isNamed && !entry.IsDir():
			s.skip(path, dynamic.ErrNotELF)
		}
		return nil
	})
}

// readFile says nothing of a file that is not ELF, unless the user named it.
func (s *scan) readFile(path string, isNamed bool) {
	file, err := os.Open(path)
	if err != nil {
		s.skip(path, err)
		return
	}
	defer file.Close()
	object, err := dynamic.Read(file)
	switch {
	case err == nil:
		s.result.Files++
		s.load(&dynamic.Loaded{Object: object, Path: path})
	case isNamed || !errors.Is(err, dynamic.ErrNotELF):
		s.skip(path, err)
	}
}

func (s *scan) skip(path string, err error) {
	cause := cmp.Or(errors.Unwrap(err), err) // a PathError would repeat the path
	wrongKind := errors.Is(err, dynamic.ErrNotELF) || errors.Is(err, dynamic.ErrDamaged)
	s.result.Skipped = append(s.result.Skipped, Skip{Path: path, Reason: cause.Error(), Failed: !wrongKind})
}

// load goes breadth first and loads each name once, as one process would.
func (s *scan) load(first *dynamic.Loaded) {
	seen := map[string]bool{}
	for queue := []*dynamic.Loaded{first}; len(queue) > 0; queue = queue[1:] {
		current := queue[0]
		for _, dir := range current.Expand(slices.Concat(current.Rpath, current.Runpath)) {
			s.examineDir(dir, current.Path)
		}
		for _, name := range current.Needed {
			if seen[name] {
				continue
			}
			seen[name] = true
			if strings.HasPrefix(name, "libcuda.so") {
				s.result.Driver = true // it belongs to the machine that runs the program
				continue
			}
			next := s.find(current, name)
			if next == nil {
				s.absent[filepath.Base(name)] = true
				continue
			}
			s.record(next)
			queue = append(queue, next)
		}
	}
}

// record notes a dependency, the first time that any file needs it.
func (s *scan) record(dependency *dynamic.Loaded) {
	if s.recorded[dependency.Path] {
		return
	}
	s.recorded[dependency.Path] = true
	dir, neededBy := filepath.Dir(dependency.Path), dependency.Parent.Path
	resolved, _ := filepath.EvalSymlinks(dependency.Path)
	s.examineDir(dir, neededBy)
	s.examineDir(filepath.Dir(resolved), neededBy)

	component, isCUDA := detect.Identify(filepath.Base(dependency.Path))
	if !isCUDA {
		return
	}
	if info, err := os.Stat(resolved); err == nil && s.components[resolved].Path == "" {
		component.Path = dependency.Path
		component.Size = info.Size()
		s.components[resolved] = component
	}
	// conda's all-in-one package does not show in the path.
	if t := s.system.At(dir); t != nil && t.Layout == "conda-cudatoolkit" && s.monolithic[dir] == "" {
		s.monolithic[dir] = neededBy
	}
}

// examineDir notes dir if it is in an all-in-one package. The file from points there.
func (s *scan) examineDir(dir, from string) {
	dir = filepath.Clean(dir)
	if s.examined[dir] {
		return
	}
	s.examined[dir] = true
	resolved, _ := filepath.EvalSymlinks(dir)
	if isMonolithic(dir) || isMonolithic(resolved) {
		s.monolithic[dir] = from
	}
}

// isMonolithic reports whether a path goes through HASH-cudatoolkit-11.8.0, HASH-cuda-merged-12.4 or the like.
func isMonolithic(path string) bool {
	for element := range strings.SplitSeq(filepath.ToSlash(path), "/") {
		for _, name := range []string{"-cudatoolkit-", "-cuda-merged-"} {
			_, rest, found := strings.Cut("-"+element+"-", name)
			startsWithDigit := rest != "" && rest[0] >= '0' && rest[0] <= '9'
			if found && (rest == "" || startsWithDigit) {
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
	r.Size = totalSize(r.Components)
	if toolkit := s.toolkitOf(r.Components); toolkit != nil {
		r.ToolkitSize = new(totalSize(toolkit.Components()))
	}

	for _, name := range slices.Sorted(maps.Keys(s.absent)) {
		if _, isCUDA := detect.Identify(name); isCUDA {
			r.Missing = append(r.Missing, name)
		} else {
			r.Unresolved = append(r.Unresolved, name)
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(s.monolithic)) {
		r.MonolithicPaths = append(r.MonolithicPaths, Lead{Path: dir, From: s.monolithic[dir]})
	}
	r.Monolithic = len(r.MonolithicPaths) > 0
	return r
}

// toolkitOf returns the toolkit to compare the components with, or nil: the one
// that the user named, else the one that they lie in, else the one in effect.
func (s *scan) toolkitOf(components []detect.Component) *detect.Toolkit {
	if len(s.opts.Roots) > 0 {
		return s.toolkit()
	}
	if len(components) == 0 {
		return nil
	}
	for _, c := range components {
		if toolkit := s.system.At(filepath.Dir(c.Path)); toolkit != nil {
			return toolkit
		}
	}
	return s.toolkit()
}

func totalSize(components []detect.Component) (size int64) {
	for _, c := range components {
		size += c.Size
	}
	return size
}

// find returns the library that serves a name which parent needs, as ld.so(8) says, or nil.
func (s *scan) find(parent *dynamic.Loaded, name string) *dynamic.Loaded {
	paths := parent.Candidates(name, filepath.SplitList(s.opts.Env["LD_LIBRARY_PATH"]))
	if !strings.Contains(name, "/") {
		paths = append(paths, s.fallback(name)...)
	}
	for _, path := range paths {
		if !filepath.IsAbs(path) {
			path = filepath.Join(s.opts.Dir, path)
		}
		if object := s.system.Dynamic(path); object.Machine == parent.Machine && object.Class == parent.Class {
			return &dynamic.Loaded{Object: object, Path: path, Parent: parent}
		}
	}
	return nil
}

// fallback returns the system's library of a name, and then the toolkit's, which
// the loader would find once that is in use. A toolkit that the user named stands alone.
func (s *scan) fallback(name string) []string {
	paths, known := s.fallbacks[name]
	if known {
		return paths
	}
	if path := s.system.Library(name); path != "" {
		paths = []string{path}
	}
	component, isCUDA := detect.Identify(name)
	if isCUDA && s.toolkit() != nil {
		if len(s.opts.Roots) > 0 {
			paths = nil
		}
		if own := s.toolkit().Find(component.Name); own != "" {
			paths = append(paths, filepath.Join(filepath.Dir(own), name))
		}
	}
	s.fallbacks[name] = paths
	return paths
}
