package release

import "cmp"

// cudaJLRow holds for the releases of CUDA.jl from its own up to the next row's.
// It names the newest release of each package that they allow.
type cudaJLRow struct {
	from                                 string
	runtime, driver, compiler, discovery string
}

// cudaJLs follows the [compat] of JuliaGPU/CUDA.jl's Project.toml, which from
// 6.0 is CUDACore's. A row also starts wherever [CUDAJLOf] changes its answer.
var cudaJLs = []cudaJLRow{
	{from: "4.0.0", runtime: "0.2.4+1", driver: "0.2.0", discovery: "0.1.2"},
	{from: "4.1.0", runtime: "0.4.0+2", driver: "0.4.0", discovery: "0.1.2"},
	{from: "4.1.2", runtime: "0.5.0+2", driver: "0.5.0+1", discovery: "0.2.4"},
	{from: "4.2.0", runtime: "0.6.0", driver: "0.5.0+1", discovery: "0.2.4"},
	{from: "5.0.0", runtime: "0.9.2+4", driver: "0.6.0+4", discovery: "0.2.4"},
	{from: "5.1.0", runtime: "0.10.1", driver: "0.7.0+1", discovery: "0.2.4"},
	{from: "5.2.0", runtime: "0.11.1", driver: "0.7.0+1", discovery: "0.2.4"},
	{from: "5.3.0", runtime: "0.12.1", driver: "0.8.1", discovery: "0.2.4"},
	{from: "5.4.0", runtime: "0.14.1", driver: "0.9.2", discovery: "0.3.5"},
	{from: "5.5.0", runtime: "0.15.5", driver: "0.10.4", discovery: "0.3.5"},
	{from: "5.7.0", runtime: "0.16.1", driver: "0.12.1", discovery: "0.3.5"},
	{from: "5.7.2", runtime: "0.16.1", driver: "0.12.1", discovery: "0.3.5"},
	{from: "5.8.0", runtime: "0.17.1", driver: "0.13.1", discovery: "0.3.5"},
	{from: "5.8.3", runtime: "0.19.2", driver: "13.3.0", compiler: "0.2.2", discovery: "1.0.0"},
	{from: "5.9.0", runtime: "0.19.2", driver: "13.3.0", compiler: "0.2.2", discovery: "1.0.0"},
	{from: "5.9.1", runtime: "0.19.2", driver: "13.3.0", compiler: "0.2.2", discovery: "1.0.0"},
	{from: "5.9.2", runtime: "0.19.2", driver: "13.3.0", compiler: "0.3.0+1", discovery: "1.0.0"},
	{from: "5.9.6", runtime: "0.19.2", driver: "13.3.0", compiler: "0.4.4", discovery: "1.0.0"},
	{from: "5.10.0", runtime: "0.20.1", driver: "13.3.0", compiler: "0.4.4", discovery: "1.0.0"},
	{from: "5.11.0", runtime: "0.21.0+1", driver: "13.3.0", compiler: "0.4.4", discovery: "1.0.0"},
	{from: "5.11.2", runtime: "0.21.0+1", driver: "13.3.0", compiler: "0.4.4", discovery: "2.0.0"},
	{from: "6.0.0", runtime: "0.21.0+1", driver: "13.3.0", compiler: "0.4.4", discovery: "1.0.0"},
	{from: "6.1.0", runtime: "0.21.0+1", driver: "13.3.0", compiler: "0.4.4", discovery: "2.0.0"},
	{from: "6.2.0", runtime: "0.23.0", driver: "13.3.0", compiler: "0.4.4", discovery: "2.0.0"},
	{from: "6.3.0", runtime: "0.24.1", driver: "13.3.0", compiler: "0.5.1", discovery: "2.0.0"},
}

// CUDAJL is what one release of CUDA.jl refuses when it loads or first uses a
// GPU. It follows src/initialization.jl, src/compatibility.jl and lib/cudadrv/state.jl.
type CUDAJL struct {
	Version Version
	// ReadsPin is false for CUDA.jl 3 and older. Nothing else is known of those.
	ReadsPin bool
	// OldestDriver is the lowest CUDA version of a driver that it takes.
	OldestDriver CUDA
	// NewestDriverMajor is the highest CUDA major of a driver that it takes, or 0 for any.
	NewestDriverMajor int
	// OldestToolkit is the lowest toolkit that it takes.
	OldestToolkit CUDA
	// OldestGPU is the lowest compute capability that it takes.
	OldestGPU CUDA
	// NewerThanTable reports a release that gets the newest rules for want of its own.
	NewerThanTable bool
}

// CUDAJLOf describes a release of CUDA.jl, or from 6.0 of CUDACore.
func CUDAJLOf(v Version) CUDAJL {
	release := CUDAJL{Version: v, ReadsPin: v.since("4.0.0"), NewerThanTable: v.isPast(cudaJLs[len(cudaJLs)-1].from)}
	switch {
	case v.since("5.9.0"):
		release.OldestDriver, release.OldestToolkit, release.OldestGPU = CUDA{12, 0}, CUDA{12, 0}, CUDA{5, 0}
	case v.since("4.1.0"):
		release.OldestDriver, release.OldestToolkit, release.OldestGPU = CUDA{11, 0}, CUDA{10, 2}, CUDA{3, 5}
	case v.since("4.0.0"):
		release.OldestDriver, release.OldestToolkit, release.OldestGPU = CUDA{10, 2}, CUDA{10, 2}, CUDA{3, 5}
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
func (c CUDAJL) KnowsGPU(gpu CUDA) bool {
	first, listed := firstToKnowGPU[gpu.Major]
	return !listed || c.Version.since(first)
}

// RefusesPair reports that the release refuses a GPU together with a toolkit
// that supports it. That is only 5.9.0, which took sm_75 for too old for CUDA 13.
func (c CUDAJL) RefusesPair(gpu, toolkit CUDA) bool {
	return c.Version.between("5.9.0", "5.9.1") && gpu == CUDA{7, 5} && toolkit.Major >= 13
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
	var row cudaJLRow
	for _, later := range cudaJLs {
		if p.CUDA.since(later.from) {
			row = later
		}
	}
	return Packages{
		CUDA:      p.CUDA,
		Runtime:   cmp.Or(p.Runtime, Parse(row.runtime)),
		Driver:    cmp.Or(p.Driver, Parse(row.driver)),
		Compiler:  cmp.Or(p.Compiler, Parse(row.compiler)),
		Discovery: cmp.Or(p.Discovery, Parse(row.discovery)),
	}
}
