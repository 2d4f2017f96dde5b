package release

// Driver is what one release of CUDA_Driver_jll does. It follows that package's
// src/wrappers and Artifacts.toml.
type Driver struct {
	// ReadsCompat is false where only JULIA_CUDA_USE_COMPAT turns its own libcuda off.
	ReadsCompat bool
	// SparesOldGPUs reports that it keeps the system's driver for a GPU which the toolkits of its own major have dropped.
	SparesOldGPUs bool
	// Libcuda is the CUDA version of the forward-compatible libcuda that it ships
	// for Linux. It is zero for an unknown release.
	Libcuda CUDA
}

// libcudas gives the shipped libcuda, up to the release from which the JLL is numbered after it.
var libcudas = []struct {
	from string
	cuda CUDA
}{
	{from: "0.1.0", cuda: CUDA{11, 8}},
	{from: "0.3.0", cuda: CUDA{12, 0}},
	{from: "0.4.0", cuda: CUDA{12, 1}},
	{from: "0.6.0", cuda: CUDA{12, 2}},
	{from: "0.7.0", cuda: CUDA{12, 3}},
	{from: "0.8.0", cuda: CUDA{12, 4}},
	{from: "0.9.0", cuda: CUDA{12, 5}},
	{from: "0.9.2", cuda: CUDA{12, 6}},
	{from: "0.11.0", cuda: CUDA{12, 7}},
	{from: "0.12.0", cuda: CUDA{12, 8}},
	{from: "0.13.0", cuda: CUDA{12, 9}},
}

// DriverOf describes a release of CUDA_Driver_jll on a platform.
func DriverOf(v Version, platform Platform) Driver {
	driver := Driver{ReadsCompat: v.since("0.6.0+4"), SparesOldGPUs: v.since("13.0.0+1")}
	switch {
	case v.IsZero(), platform == Power && v.since("0.8.2"):
	case v.Major > 0:
		driver.Libcuda = CUDA{v.Major, v.Minor}
	default:
		for _, row := range libcudas {
			if v.since(row.from) {
				driver.Libcuda = row.cuda
			}
		}
	}
	return driver
}
