package verify

import (
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/julia"
)

// Answer is what Julia said. What it did not get to say is the zero value.
type Answer struct {
	julia.Result
	// Step is the last one that began: load, functional, gpu, kernel or cublas. Before those it is start,
	// and after them exit. One that is about a GPU counts the visible ones from 0, as in "kernel on GPU 1".
	Step string

	Julia, CUDAJL string
	// Driver and Runtime are CUDA versions, as MAJOR.MINOR.
	Driver, Runtime string
	Local           *bool
	// GPUs are compute capabilities, and Libraries the paths of the libcuda, libcudart and cuBLAS that were loaded.
	GPUs, Libraries []string
}

// take reads one fact of steps.jl's.
func (a *Answer) take(key, value string) {
	switch key {
	case "step":
		a.Step = strings.Replace(value, " ", " on GPU ", 1)
	case "done":
		a.Step = "exit"
	case "julia":
		a.Julia = value
	case "cuda_jl":
		a.CUDAJL = value
	case "driver":
		a.Driver = value
	case "runtime":
		a.Runtime = value
	case "local":
		a.Local = new(value == "true")
	case "gpu":
		a.GPUs = append(a.GPUs, value)
	case "library":
		a.Libraries = append(a.Libraries, value)
	}
}
