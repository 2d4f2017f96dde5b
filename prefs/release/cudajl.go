package release

import (
	"cmp"

	"github.com/cudapin/cudapin/detect/cuda"
)

// CUDAJL is what one release of CUDA.jl refuses when it loads or first uses a
// GPU. It follows src/initialization.jl, src/compatibility.jl and lib/cudadrv/state.jl.
type CUDAJL struct {
	Version Version
	// ReadsPin is false for CUDA.jl 3 and older. Nothing else is known of those.
	ReadsPin bool
	// OldestDriver is the lowest CUDA version of a driver that it takes.
	OldestDriver cuda.Version
	// NewestDriverMajor is the highest CUDA major of a driver that it takes, or 0 for any.
	NewestDriverMajor int
	// OldestToolkit is the lowest toolkit that it takes.
	OldestToolkit cuda.Version
	// OldestGPU is the lowest compute capability that it takes.
	OldestGPU cuda.Version
	// NewerThanTable reports a release that gets the newest rules because the table has none for it.
	NewerThanTable bool
}

// CUDAJLOf describes a release of CUDA.jl, or from 6.0 of CUDACore.
func CUDAJLOf(v Version) CUDAJL {
	row := rowOf(v)
	release := CUDAJL{
		Version:        v,
		ReadsPin:       row.from != "",
		OldestDriver:   row.oldestDriver,
		OldestToolkit:  row.oldestToolkit,
		OldestGPU:      row.oldestGPU,
		NewerThanTable: v.isPast(newest.from),
	}
	switch {
	case v.between("5.4.0", "5.8.3"):
		release.NewestDriverMajor = 12
	case v.between("5.8.3", "5.9.2"):
		release.NewestDriverMajor = 13
	}
	return release
}

// CUDAJLs returns the first release of each row of the table, oldest first.
// The releases between two of them behave as the older one does.
func CUDAJLs() []CUDAJL {
	list := make([]CUDAJL, len(cudaJLs))
	for i, row := range cudaJLs {
		list[i] = CUDAJLOf(Parse(row.from))
	}
	return list
}

// firstToKnowGPU names, by the major of a compute capability, the first release
// that can compile for it. Code for an older major does not load on such a GPU.
var firstToKnowGPU = map[int]string{9: "4.1.0", 10: "5.9.0", 11: "5.9.0", 12: "5.7.2"}

// KnowsGPU reports whether the release can compile for a compute capability.
// One that is newer than the table counts as known.
func (c CUDAJL) KnowsGPU(gpu cuda.Version) bool {
	first, listed := firstToKnowGPU[gpu.Major]
	return !listed || c.Version.since(first)
}

// RefusesPair reports whether the release refuses a GPU together with a toolkit
// that supports it. That is only 5.9.0, which treated sm_75 as too old for CUDA 13.
func (c CUDAJL) RefusesPair(gpu, toolkit cuda.Version) bool {
	return c.Version.between("5.9.0", "5.9.1") && gpu == cuda.V(7, 5) && toolkit.Major >= 13
}

// PtxasNeeded returns the oldest CUDA whose ptxas reads the PTX that the release writes with a
// runtime. It is zero for a release that asks ptxas itself. The source is cuda_compat and cuda_ptx_db.
func (c CUDAJL) PtxasNeeded(runtime cuda.Version) cuda.Version {
	if !c.Version.between("5.9.2", "6.2.0") {
		return cuda.Version{}
	}
	// It writes the newest PTX that both the runtime and its own list have.
	listEnds := cuda.V(12, 9)
	if c.Version.since("5.11.0") {
		listEnds = cuda.V(13, 2)
	}
	if listEnds.Before(runtime) {
		return listEnds
	}
	return runtime
}

// RunsLocalCompiler reports whether, in local mode, the release runs the system's
// ptxas and not an artifact's. optsIn is its preference local_compiler, and
// compilerIsLocal is the mode of CUDA_Compiler_jll's pin.
func (c CUDAJL) RunsLocalCompiler(optsIn, compilerIsLocal bool) bool {
	switch {
	case c.Version.since("6.3.0"):
		return compilerIsLocal
	case c.Version.since("6.1.0"), c.Version.between("5.11.2", "6.0.0"):
		return optsIn
	}
	return !c.Version.since("5.8.3")
}

// Packages holds the releases that decide which CUDA a project gets. A zero
// Version is one that is not known.
type Packages struct {
	// CUDA is the release of CUDACore, else of CUDA.jl.
	CUDA                                 Version
	Runtime, Driver, Compiler, Discovery Version
}

// Inferred fills in each unknown release with the newest that CUDA.jl allows.
// Compiler stays zero where CUDA.jl does not use that package.
func (p Packages) Inferred() Packages {
	if p.CUDA.IsZero() || CUDAJLOf(p.CUDA).NewerThanTable {
		return p
	}
	row := rowOf(p.CUDA)
	return Packages{
		CUDA:      p.CUDA,
		Runtime:   cmp.Or(p.Runtime, Parse(row.runtime)),
		Driver:    cmp.Or(p.Driver, Parse(row.driver)),
		Compiler:  cmp.Or(p.Compiler, Parse(row.compiler)),
		Discovery: cmp.Or(p.Discovery, Parse(row.discovery)),
	}
}
