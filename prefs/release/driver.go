package release

import (
	"slices"

	"github.com/cudapin/cudapin/detect/cuda"
)

// Driver is what one release of CUDA_Driver_jll does. It follows that package's
// src/wrappers and Artifacts.toml.
type Driver struct {
	// ReadsCompat is false where only JULIA_CUDA_USE_COMPAT turns its own libcuda off.
	ReadsCompat bool
	// SparesOldGPUs reports whether it keeps the system's driver for a GPU that toolkits of its major version no longer support.
	SparesOldGPUs bool
	// Libcuda is the CUDA version of the forward-compatible libcuda that it ships
	// for Linux. It is zero for an unknown release.
	Libcuda cuda.Version
	// ServesJetson reports whether it also ships libcudas for CUDA 12 that start on JetPack 5 and 6.
	ServesJetson bool
	// NewerThanTable reports a release that gets the newest rules because the table has none for it.
	NewerThanTable bool
}

// olderBranches lists the system drivers on which a forward-compatible libcuda starts, after the settings of
// NVIDIA's container images. A row holds up to the next, and its last branch stands for the later ones too.
var olderBranches = []struct {
	libcuda  cuda.Version
	branches []int
}{
	{libcuda: cuda.V(12, 4), branches: []int{470, 525, 535, 550}},
	{libcuda: cuda.V(12, 5), branches: []int{470, 535, 550}},
	{libcuda: cuda.V(12, 8), branches: []int{470, 535, 550, 560}},
	{libcuda: cuda.V(12, 9), branches: []int{535, 550, 560}},
	{libcuda: cuda.V(13, 0), branches: []int{535, 550, 565}},
	{libcuda: cuda.V(13, 2), branches: []int{535, 570, 580}},
}

// StartsOn reports whether its libcuda may start on a system driver, which is given by its CUDA version.
func (d Driver) StartsOn(system cuda.Version) bool {
	if system.IsZero() || system.Compare(d.Libcuda) > 0 {
		return false
	}
	for _, row := range slices.Backward(olderBranches) {
		if !d.Libcuda.Before(row.libcuda) {
			isListed := slices.ContainsFunc(row.branches, func(branch int) bool { return cuda.OfBranch(branch) == system })
			return isListed || system.Exceeds(cuda.OfBranch(slices.Max(row.branches)))
		}
	}
	return true
}

// libcudas gives the shipped libcuda, up to the release from which the JLL is numbered after it.
var libcudas = []struct {
	from string
	cuda cuda.Version
}{
	{from: "0.1.0", cuda: cuda.V(11, 8)},
	{from: "0.3.0", cuda: cuda.V(12, 0)},
	{from: "0.4.0", cuda: cuda.V(12, 1)},
	{from: "0.6.0", cuda: cuda.V(12, 2)},
	{from: "0.7.0", cuda: cuda.V(12, 3)},
	{from: "0.8.0", cuda: cuda.V(12, 4)},
	{from: "0.9.0", cuda: cuda.V(12, 5)},
	{from: "0.9.2", cuda: cuda.V(12, 6)},
	{from: "0.11.0", cuda: cuda.V(12, 7)},
	{from: "0.12.0", cuda: cuda.V(12, 8)},
	{from: "0.13.0", cuda: cuda.V(12, 9)},
}

// DriverOf describes a release of CUDA_Driver_jll on a platform.
func DriverOf(v Version, platform Platform) Driver {
	driver := Driver{
		ReadsCompat:    v.since("0.6.0+4"),
		SparesOldGPUs:  v.since("13.0.0+1") && !v.between("13.2.1+2", "13.3.0+1"),
		ServesJetson:   v.isKnownWithin("13.3.4", ""),
		NewerThanTable: v.isPast(newest.driver),
	}
	switch {
	case v.IsZero(), platform == Power && v.since("0.8.2"):
	case v.Major > 0:
		driver.Libcuda = cuda.V(v.Major, v.Minor)
	default:
		for _, row := range libcudas {
			if v.since(row.from) {
				driver.Libcuda = row.cuda
			}
		}
	}
	return driver
}
