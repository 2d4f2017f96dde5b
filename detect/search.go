package detect

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/detect/fspath"
)

// rootVariables name a toolkit's root. The first four are those of CUDA.jl, in
// its order; the others are set by Spack's, Cray's and EasyBuild's modules.
var rootVariables = []string{"CUDA_PATH", "CUDA_HOME", "CUDA_ROOT", "NVHPC_ROOT",
	"NVHPC_CUDA_HOME", "CRAY_CUDATOOLKIT_DIR", "CUDATOOLKIT_HOME", "EBROOTCUDA"}

// installDir is where installers put toolkits: a directory, and a pattern beneath it.
type installDir struct{ dir, pattern string }

var installDirs = []installDir{
	{dir: "/usr/local", pattern: "cuda"},
	{dir: "/opt", pattern: "cuda"},
	{dir: "/usr/local", pattern: "cuda-[0-9]*"},
	{dir: "/opt", pattern: "cuda-[0-9]*"},
	{dir: "/opt", pattern: "nvidia/hpc_sdk/Linux_*/" + versionPattern},
}

// Toolkit returns the toolkit in effect, or nil. It is the first that has a
// libcudart among: [Options.Roots]; CUDA_PATH, CUDA_HOME, CUDA_ROOT, NVHPC_ROOT
// and the variables of Spack, Cray and EasyBuild; ptxas or nvcc on PATH;
// LD_LIBRARY_PATH; the loader's cache; the default directories; and last the
// active conda environment and Python wheels.
func (m *Machine) Toolkit() *Toolkit {
	return cmp.Or(m.search(false)...)
}

// Toolkits returns every toolkit that the search of [Machine.Toolkit] finds, that one first.
func (m *Machine) Toolkits() []*Toolkit { return m.search(true) }

func (m *Machine) search(all bool) []*Toolkit {
	if len(m.opts.Roots) > 0 {
		return m.toolkitFromRoots()
	}
	s := &search{Machine: m, all: all}
	for _, step := range []func(){s.tryVariables, s.tryPrograms, s.tryLibraryPath, s.tryCache, s.tryDefaults, s.trySystem, s.tryPython} {
		if !s.done() {
			step()
		}
	}
	return s.found
}

// search is one pass over the places. Once it is done its methods do nothing.
type search struct {
	*Machine
	// all asks to go on after the first toolkit.
	all   bool
	found []*Toolkit
}

func (s *search) done() bool { return !s.all && len(s.found) > 0 }

func (s *search) note(via, path, result string) {
	if !s.done() {
		s.noteToolkit(via, path, result)
	}
}

// try offers the toolkits that path points to. If there are none, it notes what whyNot says.
func (s *search) try(via, path string, whyNot func(path string) string) {
	if s.done() {
		return
	}
	found := s.toolkitsAt(path)
	if len(found) == 0 {
		s.note(via, path, whyNot(path))
	}
	for _, t := range found {
		t.FoundVia = via
		s.note(via, path, t.summary())
		same := func(u *Toolkit) bool {
			return u.object == t.object && os.SameFile(s.disk.stat(u.Root), s.disk.stat(t.Root))
		}
		if !slices.ContainsFunc(s.found, same) {
			s.found = append(s.found, t)
		}
	}
}

// pathIn returns the path that a variable holds, or "".
func (s *search) pathIn(name string) string {
	path := s.abs(s.opts.Env[name])
	if path == "" {
		s.note(name, "", "not set")
	}
	return path
}

func (s *search) tryVariables() {
	for _, name := range rootVariables {
		if root := s.pathIn(name); root != "" {
			s.try(name, root, s.whyNoToolkit)
		}
	}
}

func (s *search) tryPrograms() {
	for _, dir := range s.PathList("PATH") {
		if s.done() {
			return
		}
		if path := s.programIn(dir, "ptxas", "nvcc"); path != "" {
			s.try("PATH", path, func(string) string { return "no libcudart belongs to it" })
		} else {
			s.note("PATH", dir, "no ptxas or nvcc")
		}
	}
}

func (s *search) tryLibraryDir(via, dir string) {
	if s.done() {
		return
	}
	path := s.Find("cudart", dir)
	if path == "" {
		s.note(via, dir, s.disk.whyNoCudart(dir))
		return
	}
	if library := s.disk.inspect(path); library.foreign {
		s.note(via, path, library.defect.Error())
		return
	}
	s.try(via, path, s.whyNoToolkit)
}

func (s *search) tryLibraryPath() {
	for _, dir := range s.PathList(loaderVariable) {
		s.tryLibraryDir(loaderVariable, dir)
	}
}

func (s *search) tryCache() {
	var dirs []string
	for _, path := range s.cached("libcudart.so") {
		dirs = append(dirs, filepath.Dir(path))
	}
	if len(dirs) == 0 {
		s.note("ld.so.cache", s.system(cachePath), "no libcudart")
	}
	for _, dir := range unique(dirs) {
		s.tryLibraryDir("ld.so.cache", dir)
	}
}

func (s *search) tryDefaults() {
	var dirs []installDir
	for _, d := range installDirs {
		dirs = append(dirs, installDir{dir: s.system(d.dir), pattern: d.pattern})
	}
	if programFiles := s.abs(s.opts.Env["PROGRAMFILES"]); programFiles != "" {
		dirs = append(dirs, installDir{dir: programFiles, pattern: "NVIDIA GPU Computing Toolkit/CUDA/v[0-9]*"})
	}
	for _, d := range dirs {
		if s.done() {
			return
		}
		roots := s.Glob(d.dir, d.pattern)
		if len(roots) == 0 {
			s.note("default", filepath.Join(d.dir, d.pattern), "no such directory")
		}
		for _, root := range roots {
			s.try("default", root, s.whyNoToolkit)
		}
	}
}

func (s *search) trySystem() {
	for _, dir := range s.systemLibraryDirs() {
		s.tryLibraryDir("default", dir)
	}
}

func (s *search) tryPython() {
	for _, name := range []string{"CONDA_PREFIX", "VIRTUAL_ENV"} {
		prefix := s.pathIn(name)
		if prefix == "" {
			continue
		}
		s.try(name, prefix, s.whyNoToolkit)
		for _, dir := range s.Glob(prefix, sitePackages...) {
			s.try(name, dir, s.whyNoToolkit)
		}
	}
	for _, dir := range s.PathList("PYTHONPATH") {
		s.try("PYTHONPATH", dir, s.whyNoToolkit)
	}
}

// Place is one step of a search.
type Place struct {
	// For is "toolkit" or "driver".
	For string `json:"for"`
	// Via is the variable or other source that named this place.
	Via string `json:"via"`
	// Path is empty if the source named nothing.
	Path string `json:"path"`
	// Result says what was found, or why the place was skipped.
	Result string `json:"result"`
}

// Searched returns the places looked at so far, in order.
func (m *Machine) Searched() []Place { return unique(slices.Clone(m.places)) }

func (m *Machine) noteToolkit(via, path, result string) {
	m.places = append(m.places, Place{For: "toolkit", Via: via, Path: path, Result: result})
}

func (m *Machine) noteDriver(via, path, result string) {
	m.places = append(m.places, Place{For: "driver", Via: via, Path: path, Result: result})
}

// Denied returns a path that this user may not read and that may hide a toolkit
// or a part of one, or "". It is the first that has been met so far in the toolkit
// in effect, or in a root that the search tried before it. Ask for it once something
// turns out to be missing.
func (m *Machine) Denied() string {
	toolkit := m.Toolkit()
	var roots []string
	if toolkit != nil {
		roots = slices.Clone(toolkit.Prefixes)
	}
	for _, place := range m.places {
		// A list of directories may name any that is private, such as /root/bin.
		fromList := strings.HasSuffix(place.Via, "PATH") && !slices.Contains(rootVariables, place.Via)
		if place.For == "toolkit" && place.Path != "" && !fromList {
			roots = append(roots, place.Path)
		}
	}

	for _, path := range m.disk.denied {
		holdsPath := func(root string) bool { return fspath.IsWithin(path, root) }
		if !slices.ContainsFunc(roots, holdsPath) {
			continue
		}
		// A toolkit works even if its root can only be entered, and not listed.
		if toolkit == nil || !slices.Contains(toolkit.Prefixes, path) {
			return path
		}
	}
	return ""
}
