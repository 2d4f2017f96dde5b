package verify

import (
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/julia"
)

// Step is one thing that Julia is asked to do.
type Step struct {
	// Name is load, functional, gpu, kernel or cublas. Before those it is start, and after them exit.
	Name string
	// GPU counts the visible GPUs from "0". It is "" if the step is not about one of them.
	GPU string
}

// String returns the step as in "kernel on GPU 1".
func (s Step) String() string {
	if s.GPU == "" {
		return s.Name
	}
	return s.Name + " on GPU " + s.GPU
}

// Answer is what Julia said. What it did not get to say is the zero value.
type Answer struct {
	julia.Result
	// Step is the last one that began.
	Step Step

	Julia, CUDAJL string
	// Driver and Runtime are CUDA versions, as MAJOR.MINOR.
	Driver, Runtime string
	Local           *bool
	// GPUs are compute capabilities, and Libraries the paths of the libcuda, libcudart and cuBLAS that were loaded.
	GPUs, Libraries []string
}

// take reads one fact of steps.jl's.
func (a *Answer) take(key, value string, opts Options) {
	switch key {
	case "step":
		a.Step.Name, a.Step.GPU, _ = strings.Cut(value, " ")
		opts.Step(a.Step)
	case "done":
		a.Step = Step{Name: "exit"}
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
