// Package consumer knows what programs need of a toolkit, and follows each
// one's own search to see whether it will find that.
//
// Start with [Consumer.Audit], which compares that search with a toolkit,
// and [Consumer.Settings], which points the search to it.
package consumer

import (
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
