package release

// Addon is a Julia package that wraps a library which NVIDIA ships apart from
// the toolkit. In local mode its JLL has no artifact, so the package works only
// if it looks for the system's library itself.
type Addon struct {
	// Library is the component that it loads, and JLL the package that would supply it.
	Library, JLL string
	// Variable, if not empty, names the directory that it tries first.
	Variable string
	// VariableIsCached reports whether it reads Variable when it is precompiled, and not when it is loaded.
	VariableIsCached bool
	// UsesDiscovery reports whether it searches as CUDA_Runtime_Discovery does.
	UsesDiscovery bool
	// Digits says how many leading numbers of the library's version must equal
	// those of the JLL's. It is 0 where the JLL is numbered in another way.
	Digits int
}

// addons lists the releases that look for the system's library, from first up
// to but not including end. The source is each package's __init__. NCCL.jl has
// no row, because it takes its library from NCCL_jll alone.
var addons = []struct {
	name       string
	first, end string
	addon      Addon
}{
	{
		name: "cuDNN", first: "1.1.1",
		addon: Addon{Library: "cudnn", JLL: "CUDNN_jll", UsesDiscovery: true, Digits: 1},
	},
	{
		name: "cuTENSOR", first: "1.1.0",
		addon: Addon{Library: "cutensor", JLL: "CUTENSOR_jll", UsesDiscovery: true, Digits: 1},
	},
	{
		name: "cuStateVec", first: "1.0.5",
		addon: Addon{Library: "custatevec", JLL: "cuQuantum_jll", UsesDiscovery: true},
	},
	{
		name: "cuTensorNet", first: "1.0.5",
		addon: Addon{Library: "cutensornet", JLL: "cuQuantum_jll", UsesDiscovery: true},
	},
	{
		name: "CUDSS", first: "0.1.2", end: "0.6.6",
		addon: Addon{Library: "cudss", JLL: "CUDSS_jll", Variable: "JULIA_CUDSS_LIBRARY_PATH", VariableIsCached: true, Digits: 2},
	},
	{
		name: "CUDSS", first: "0.6.6",
		addon: Addon{Library: "cudss", JLL: "CUDSS_jll", Variable: "JULIA_CUDSS_LIBRARY_PATH", UsesDiscovery: true, Digits: 2},
	},
}

// AddonOf returns how a release of a package looks for its library in local
// mode. It returns false if that release, or that package, does not look.
func AddonOf(name string, version Version) (Addon, bool) {
	for _, row := range addons {
		if row.name == name && version.between(row.first, row.end) {
			return row.addon, true
		}
	}
	return Addon{}, false
}

// FirstOf returns the oldest release of an add-on's JLL that goes with a CUDA.jl, or "" if that does not matter.
func FirstOf(jll string, cudaJL Version) string {
	if jll == "CUDNN_jll" && cudaJL.since("5.9.0") {
		return "9.12.0"
	}
	return ""
}
