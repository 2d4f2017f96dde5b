// Package consumer knows what programs need of a toolkit, and follows each
// one's own search to see whether it will find that.
//
// Start with [Consumer.Audit], which compares that search with a toolkit,
// and [Consumer.Settings], which points the search to it.
package consumer

import (
	"path/filepath"
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/shell"
	"github.com/cudapin/cudapin/detect"
)

// Consumer is a program that uses a toolkit.
type Consumer struct {
	// Name is the value of --for, and Title what messages call it.
	Name, Title string

	// aliases are other values of --for.
	aliases []string
	// search follows the consumer's own search.
	search func(World) *search
	// flags, if not nil, returns what it needs set beyond the usual variables.
	flags func(World, *detect.Toolkit) []shell.Setting
}

// All lists the consumers, the default first. Each search names its source.
var All = []*Consumer{
	{Name: "cuda.jl", Title: "CUDA.jl", search: searchJulia},
	{Name: "numba", Title: "Numba", search: searchNumba},
	{Name: "xla", Title: "XLA", search: searchXLA, flags: xlaFlags, aliases: []string{"jax", "tensorflow"}},
	{Name: "nvcc", Title: "nvcc", search: searchNVCC},
}

// Julia is the default consumer.
var Julia = All[0]

// NVCC is the compiler.
var NVCC = Lookup("nvcc")

// Lookup returns the consumer that a value of --for names, or nil.
func Lookup(name string) *Consumer {
	for _, c := range All {
		if c.Name == name || slices.Contains(c.aliases, name) {
			return c
		}
	}
	return nil
}

// Names lists the values of --for.
func Names() []string {
	var names []string
	for _, c := range All {
		names = append(names, c.Name)
		names = append(names, c.aliases...)
	}
	return names
}

// programs are the components that are found through PATH.
var programs = []string{"nvcc", "ptxas", "nvdisasm", "nvlink"}

// libraries are the components that are found through the loader.
var libraries = []string{
	"cudart", "nvrtc", "nvJitLink",
	"cublas", "cublasLt", "cufft", "curand", "cusparse", "cusolver", "cusolverMg",
	"cupti", "nvperf_host", "nvperf_target",
}

// Libraries lists the components that Julia's artifacts hold and the loader finds.
func Libraries() []string { return libraries }

// search is the result of following one consumer's search in one world.
type search struct {
	// needs lists the components that it looked for. The first decides which toolkit it is using.
	needs []string
	// found maps a component to the file that it takes.
	found map[string]string

	// loaded lists the libraries that it loads, each followed by those that it depends on.
	loaded []file
	// unloadable maps a library to the first of its files that failed to load.
	unloadable map[string]loadFailure
	// process holds the libraries loaded so far, which satisfy those that follow.
	process *detect.Process

	// rejected lists the files that it skipped as unsuitable.
	rejected []string
	// objection says why it cannot work although nothing is missing, or is "".
	objection string
	// python is the environment in which it runs. It is nil unless it is a Python package.
	python *python
	// wheels is the directory of NVIDIA's wheels, if it takes its libraries from those.
	wheels string
	// compilesPTXWith is the library whose PTX it hands to the driver, or "".
	compilesPTXWith string
}

// file is a component at a path.
type file struct {
	component, path string
}

// loadFailure is a file that is there and cannot be loaded.
type loadFailure struct {
	path string
	err  error
}

func newSearch(w World, needs ...string) *search {
	return &search{
		needs:      needs,
		found:      map[string]string{},
		unloadable: map[string]loadFailure{},
		process:    w.Machine.NewProcess(),
	}
}

// load takes the file at path for a library, and reports whether it loads.
// An empty path stands for a file that was not found.
func (s *search) load(library, path string) bool {
	if path == "" {
		return false
	}
	dependencies, err := s.process.Load(path)
	if err != nil {
		if _, failedBefore := s.unloadable[library]; !failedBefore {
			s.unloadable[library] = loadFailure{path: path, err: err}
		}
		return false
	}
	s.found[library] = path
	s.loaded = appendNew(s.loaded, file{component: library, path: path})
	for _, dependency := range dependencies {
		component, _ := detect.Identify(filepath.Base(dependency))
		s.loaded = appendNew(s.loaded, file{component: component.Name, path: dependency})
	}
	return true
}

// lacking lists the needs that were not found.
func (s *search) lacking() []string {
	return slices.DeleteFunc(slices.Clone(s.needs), func(name string) bool { return s.found[name] != "" })
}

// components returns the catalog's entries for the names, in the catalog's order.
func components(names ...string) []detect.Component {
	return slices.DeleteFunc(detect.Catalog(), func(c detect.Component) bool { return !slices.Contains(names, c.Name) })
}
