package release

import "github.com/cudapin/cudapin/detect/cuda"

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
	// OldestSystem is the CUDA version of the oldest system driver on which that libcuda starts, or zero for any.
	OldestSystem cuda.Version
	// ServesJetson reports whether it also ships libcudas for CUDA 12 that start on JetPack 5 and 6.
	ServesJetson bool
	// NewerThanTable reports a release that gets the newest rules because the table has none for it.
	NewerThanTable bool
}

// oldestSystemFor13 is branch 535, after the settings of NVIDIA's container images.
var oldestSystemFor13 = cuda.V(12, 2)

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
	if driver.Libcuda.Major >= 13 {
		driver.OldestSystem = oldestSystemFor13
	}
	return driver
}
