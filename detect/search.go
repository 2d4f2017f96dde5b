package detect

import (
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// rootVariables name a toolkit's root. The first four are those of CUDA.jl, in
// its order; the others are set by Spack's, Cray's and EasyBuild's modules.
var rootVariables = []string{"CUDA_PATH", "CUDA_HOME", "CUDA_ROOT", "NVHPC_ROOT",
	"NVHPC_CUDA_HOME", "CRAY_CUDATOOLKIT_DIR", "CUDATOOLKIT_HOME", "EBROOTCUDA"}

// defaultRoots are where installers put toolkits: a directory, and a pattern beneath it.
var defaultRoots = [][2]string{
	{"/usr/local", "cuda"}, {"/opt", "cuda"}, {"/usr/local", "cuda-[0-9]*"}, {"/opt", "cuda-[0-9]*"},
	{"/opt", "nvidia/hpc_sdk/Linux_*/" + release},
}

// Toolkit returns the toolkit in effect, or nil. It is the first that has a
// libcudart among: [Options.Roots]; CUDA_PATH, CUDA_HOME, CUDA_ROOT, NVHPC_ROOT
// and the variables of Spack, Cray and EasyBuild; ptxas or nvcc on PATH;
// LD_LIBRARY_PATH; the loader's cache; the default directories; and last the
// active conda environment and Python wheels.
func (m *Machine) Toolkit() *Toolkit {
	for t := range m.search() {
		return t
	}
	return nil
}

// Toolkits returns every toolkit that the search of [Machine.Toolkit] leads to, that one first.
func (m *Machine) Toolkits() []*Toolkit {
	var list []*Toolkit
	for t := range m.search() {
		same := func(u *Toolkit) bool {
			return u.object == t.object && os.SameFile(m.disk.stat(u.Root), m.disk.stat(t.Root))
		}
		if !slices.ContainsFunc(list, same) {
			list = append(list, t)
		}
	}
	return list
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
		holdsPath := func(root string) bool {
			return path == root || strings.HasPrefix(path, root+string(filepath.Separator))
		}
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

func (m *Machine) search() iter.Seq[*Toolkit] {
	return func(yield func(*Toolkit) bool) {
		if len(m.opts.Roots) > 0 {
			if t := m.given(); t != nil {
				yield(t)
			}
			return
		}
		s := &search{Machine: m, yield: yield}
		for _, step := range []func(){s.variables, s.programs, s.loader, s.defaults, s.python} {
			if step(); s.done {
				return
			}
		}
	}
}

// search is one pass over the places. Once done is set its methods do nothing.
type search struct {
	*Machine
	yield func(*Toolkit) bool
	done  bool
}

func (s *search) note(via, path, result string) {
	if !s.done {
		s.places = append(s.places, Place{"toolkit", via, path, result})
	}
}

// try offers the toolkits that path leads to. If there are none, why says so.
func (s *search) try(via, path string, why func(string) string) {
	if s.done {
		return
	}
	found := s.arrive(path)
	if len(found) == 0 {
		s.note(via, path, why(path))
	}
	for _, t := range found {
		t.FoundVia = via
		s.note(via, path, t.summary())
		s.done = s.done || !s.yield(t)
	}
}

func (s *search) variable(name string) string {
	path := s.abs(s.opts.Env[name])
	if path == "" {
		s.note(name, "", "not set")
	}
	return path
}

func (s *search) variables() {
	for _, name := range rootVariables {
		if root := s.variable(name); root != "" {
			s.try(name, root, s.lacksToolkit)
		}
	}
}

func (s *search) programs() {
	for _, dir := range s.pathList("PATH") {
		if s.done {
			return
		}
		if path := s.programIn(dir, "ptxas", "nvcc"); path != "" {
			s.try("PATH", path, func(string) string { return "no libcudart belongs to it" })
		} else {
			s.note("PATH", dir, "no ptxas or nvcc")
		}
	}
}

func (s *search) library(via, dir string) {
	if s.done {
		return
	}
	if path := s.Find("cudart", dir); path == "" {
		s.note(via, dir, s.disk.lacksCudart(dir))
	} else if o := s.disk.inspect(path); o.foreign {
		s.note(via, path, o.defect.Error())
	} else {
		s.try(via, path, nil)
	}
}

func (s *search) loader() {
	for _, dir := range s.pathList(loaderVariable) {
		s.library(loaderVariable, dir)
	}
	if s.done {
		return
	}
	var dirs []string
	for _, path := range s.cached("libcudart.so") {
		dirs = append(dirs, filepath.Dir(path))
	}
	if len(dirs) == 0 {
		s.note("ld.so.cache", s.system(cachePath), "no libcudart")
	}
	for _, dir := range unique(dirs) {
		s.library("ld.so.cache", dir)
	}
}

func (s *search) defaults() {
	places := slices.Clone(defaultRoots)
	for i := range places {
		places[i][0] = s.system(places[i][0])
	}
	if dir := s.abs(s.opts.Env["PROGRAMFILES"]); dir != "" {
		places = append(places, [2]string{dir, "NVIDIA GPU Computing Toolkit/CUDA/v[0-9]*"})
	}
	for _, p := range places {
		if s.done {
			return
		}
		roots := s.Glob(p[0], p[1])
		if len(roots) == 0 {
			s.note("default", filepath.Join(p[0], p[1]), "no such directory")
		}
		for _, root := range roots {
			s.try("default", root, s.lacksToolkit)
		}
	}
	if !s.done {
		for _, dir := range s.systemLibraryDirs() {
			s.library("default", dir)
		}
	}
}

func (s *search) python() {
	for _, name := range []string{"CONDA_PREFIX", "VIRTUAL_ENV"} {
		prefix := s.variable(name)
		if prefix == "" {
			continue
		}
		s.try(name, prefix, s.lacksToolkit)
		for _, dir := range s.Glob(prefix, sitePackages...) {
			s.try(name, dir, s.lacksToolkit)
		}
	}
	for _, dir := range s.pathList("PYTHONPATH") {
		s.try("PYTHONPATH", dir, s.lacksToolkit)
	}
}
