package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs/release"
)

// Releases is a run of CUDA.jl's releases, from First up to but not including End. A zero End is open, and the zero value is empty.
type Releases struct{ First, End release.Version }

// NewestRun returns the newest run of CUDA.jl's releases that are all accepted.
func NewestRun(accepts func(release.CUDAJL) bool) (run Releases) {
	for _, cudaJL := range slices.Backward(release.CUDAJLs()) {
		switch {
		case accepts(cudaJL):
			run.First = cudaJL.Version
		case run.IsEmpty():
			run.End = cudaJL.Version
		default:
			return run
		}
	}
	return run
}

// IsEmpty reports whether there is no release in the run.
func (r Releases) IsEmpty() bool { return r.First.IsZero() }

// Has reports whether a release is in the run.
func (r Releases) Has(v release.Version) bool {
	return v.Compare(r.First) >= 0 && (r.End.IsZero() || v.Compare(r.End) < 0)
}

// String names the releases, or is "" if there are none.
func (r Releases) String() string {
	switch {
	case r.IsEmpty():
		return ""
	case r.End.IsZero():
		return fmt.Sprintf("CUDA.jl %s or later", r.First)
	case r.First == release.CUDAJLs()[0].Version:
		return fmt.Sprintf("a CUDA.jl older than %s", r.End)
	}
	return fmt.Sprintf("a CUDA.jl from %s on and older than %s", r.First, r.End)
}

// Range spells the run for Pkg.add.
func (r Releases) Range() string { return r.First.String() + "-" + r.last() }

// Short names the releases by their numbers alone.
func (r Releases) Short() string {
	switch {
	case r.End.IsZero():
		return r.First.String() + " or later"
	case r.End.Patch == 0:
		return r.First.String() + " to " + r.last() + ".x"
	}
	return r.First.String() + " to " + r.last()
}

// last spells the newest release of the run as a bound for Pkg, where 5.8 stands for every 5.8.x.
func (r Releases) last() string {
	switch end := r.End; {
	case end.IsZero():
		return "*"
	case end.Patch > 0:
		return fmt.Sprintf("%d.%d.%d", end.Major, end.Minor, end.Patch-1)
	case end.Minor > 0:
		return fmt.Sprintf("%d.%d", end.Major, end.Minor-1)
	default:
		return fmt.Sprint(end.Major - 1)
	}
}

// moveTo proposes the newest releases that are accepted, if there are any.
func moveTo(accepts func(release.CUDAJL) bool) Fix {
	to := NewestRun(accepts)
	if to.IsEmpty() {
		return Fix{}
	}
	return Fix{Release: to, Get: to.String(), Advice: to.String() + " would do"}
}

// Suits reports whether a release of CUDA.jl could work on the node.
func (r *Result) Suits(cudaJL release.CUDAJL) bool {
	return (&Pass{Prediction: r.Prediction}).suits(cudaJL)
}

func (p *Pass) suits(cudaJL release.CUDAJL) bool {
	return p.acceptsGPUs(cudaJL) && p.driverRefusal(cudaJL) == "" && !predict.HasFault(p.Faults(cudaJL.Version), release.NoKernel)
}

func (p *Pass) acceptsGPUs(cudaJL release.CUDAJL) bool {
	return !slices.ContainsFunc(p.Node.GPUs, func(gpu cuda.Version) bool { return gpuRefusal(cudaJL, gpu) != "" })
}

// driverRefusal says why a release refuses the node's driver, or is "".
func (p *Pass) driverRefusal(cudaJL release.CUDAJL) string {
	driver := p.Node.DriverCUDA()
	switch {
	case driver.IsZero():
	case driver.Compare(cudaJL.OldestDriver) < 0:
		return fmt.Sprintf("needs a driver for CUDA %s or later, but the driver is %s", cudaJL.OldestDriver, p.Node.Driver.Describe())
	case cudaJL.NewestDriverMajor != 0 && driver.Major > cudaJL.NewestDriverMajor:
		return fmt.Sprintf("refuses any driver newer than CUDA %d's, but the driver is %s", cudaJL.NewestDriverMajor, p.Node.Driver.Describe())
	}
	return ""
}

// gpuRefusal says why a release refuses a GPU, or is "".
func gpuRefusal(cudaJL release.CUDAJL, gpu cuda.Version) string {
	switch oldest := cudaJL.OldestGPU; {
	case gpu.Compare(oldest) < 0:
		return fmt.Sprintf("needs %s or later, but the GPU is %s", oldest.SM(), gpu.SM())
	case !cudaJL.KnowsGPU(gpu):
		return "cannot compile for " + gpu.SM()
	}
	return ""
}

// versionRefusal says why a release refuses a version, or is "".
func (p *Pass) versionRefusal(cudaJL release.CUDAJL, version cuda.Version) string {
	if version.IsZero() {
		return ""
	}
	if version.Compare(cudaJL.OldestToolkit) < 0 {
		return fmt.Sprintf("needs CUDA %s or later, but would get %s", cudaJL.OldestToolkit, version)
	}
	// Where it refuses the driver that is there, that has been said.
	needsRefusedDriver := cudaJL.NewestDriverMajor != 0 && version.Major > cudaJL.NewestDriverMajor
	if needsRefusedDriver && p.Node.DriverCUDA().Major <= cudaJL.NewestDriverMajor {
		return fmt.Sprintf("refuses every driver that can run CUDA %s", version)
	}
	for _, gpu := range p.Node.GPUs {
		if cudaJL.RefusesPair(gpu, version) {
			return fmt.Sprintf("refuses CUDA %s on %s", version, gpu.SM())
		}
	}
	return ""
}

// TheJulia is the subject of the finding that the Manifest is too old for Julia.
const TheJulia = "Julia"

// updateFor adds to a fix what lets the packages load in a newer Julia. Pkg.update alone would stop, in silence, at CUDA.jl's [compat].
func (p *Pass) updateFor(julia release.Version, fix Fix) Fix {
	// These are the first releases whose bounds allow an LLVM.jl and a GPUCompiler for each Julia.
	first := release.Parse(cmp.Or(map[int]string{11: "5.4.0", 12: "5.8.0"}[julia.Minor], "5.10.0"))
	fix.Release = NewestRun(func(cudaJL release.CUDAJL) bool { return cudaJL.Version.Compare(first) >= 0 && p.suits(cudaJL) })
	if fix.Release.IsEmpty() || p.CUDAJL.Version.IsZero() {
		fix.Release, fix.Run = Releases{}, p.commands().pkg("Pkg.update()")
	}
	return fix
}
