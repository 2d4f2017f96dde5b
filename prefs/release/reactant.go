package release

import (
	"slices"

	"github.com/cudapin/cudapin/detect/cuda"
)

// Reactant is how one release of Reactant_jll chooses its own CUDA, whatever the runtime's pin is.
type Reactant struct {
	// Key is the preference that names a build, and Variable beats it.
	Key, Variable string
	// Builds lists the CUDA versions that it is built for, oldest first. Later releases may have others.
	Builds []cuda.Version
	// OldestDriver is the CUDA version of the oldest driver for which it chooses a build by itself.
	OldestDriver cuda.Version
}

// reactants follows .pkg/platform_augmentation.jl of JuliaBinaryWrappers/Reactant_jll.jl up to 0.0.265.
// The last row is from public reports: the release that brought 13.1 may be an earlier one.
var reactants = []struct {
	from         string
	builds       []cuda.Version
	oldestDriver cuda.Version
}{
	{from: "0.0.0", builds: []cuda.Version{cuda.V(12, 1), cuda.V(12, 4), cuda.V(12, 6)}, oldestDriver: cuda.V(12, 1)},
	{from: "0.0.218+1", builds: []cuda.Version{cuda.V(12, 1), cuda.V(12, 4), cuda.V(12, 6), cuda.V(12, 8)}, oldestDriver: cuda.V(12, 1)},
	{from: "0.0.230", builds: []cuda.Version{cuda.V(12, 4), cuda.V(12, 6), cuda.V(12, 8)}, oldestDriver: cuda.V(12, 4)},
	{from: "0.0.237", builds: []cuda.Version{cuda.V(12, 4), cuda.V(12, 6), cuda.V(12, 8), cuda.V(13, 0)}, oldestDriver: cuda.V(12, 4)},
	{from: "0.0.240", builds: []cuda.Version{cuda.V(12, 6), cuda.V(12, 8), cuda.V(13, 0)}, oldestDriver: cuda.V(12, 6)},
	{from: "0.0.255", builds: []cuda.Version{cuda.V(12, 9), cuda.V(13, 0)}, oldestDriver: cuda.V(12, 0)},
	{from: "0.0.371", builds: []cuda.Version{cuda.V(12, 9), cuda.V(13, 1)}, oldestDriver: cuda.V(12, 0)},
}

// ReactantOf describes a release of Reactant_jll.
func ReactantOf(v Version) Reactant {
	reactant := Reactant{Key: "gpu_version", Variable: "REACTANT_GPU_VERSION"}
	if !v.since("0.0.258") {
		reactant = Reactant{Key: "cuda_version", Variable: "REACTANT_CUDA_VERSION"}
	}
	for _, row := range reactants {
		if v.since(row.from) {
			reactant.Builds, reactant.OldestDriver = slices.Clone(row.builds), row.oldestDriver
		}
	}
	return reactant
}

// BuildFor returns the build that it chooses for a driver's CUDA version, or zero. It does not look at the GPU.
func (r Reactant) BuildFor(driver cuda.Version) cuda.Version {
	var chosen cuda.Version
	for _, build := range r.Builds {
		isFirstOfMajor := chosen == cuda.Version{}
		if build.Major == driver.Major && !driver.Before(r.OldestDriver) && (isFirstOfMajor || !driver.Before(build)) {
			chosen = build
		}
	}
	return chosen
}
