package release

import "github.com/cudapin/cudapin/detect/cuda"

// Compiler is what one release of CUDA_Compiler_jll makes of the preferences. It
// follows the history of that package's .pkg/platform_augmentation.jl.
type Compiler struct {
	// ReadsOwnTable is false where the runtime's pin alone decides, by its major.
	// Such a release has no local mode, and does not tell a Jetson from an Arm server.
	ReadsOwnTable bool
	// FollowsRuntime reports whether it takes the runtime's pin when it has none of its own.
	FollowsRuntime bool
	// IgnoresPin reports whether it relies on the driver alone.
	IgnoresPin bool
	// Default is the toolkit that a release with its own table takes when it knows no other, or zero if it then takes none.
	Default cuda.Version
	// Preview is a toolkit that only a pin selects, or zero.
	Preview cuda.Version
	// NewerThanTable reports a release that gets the newest rules because the table has none for it.
	NewerThanTable bool

	version Version
}

// CompilerOf describes a release of CUDA_Compiler_jll.
func CompilerOf(v Version) Compiler {
	compiler := Compiler{
		ReadsOwnTable:  v.since("0.5.0"),
		FollowsRuntime: !v.between("0.5.0", "0.5.1"),
		IgnoresPin:     !v.since("0.2.0+1"),
		NewerThanTable: v.isPast(newest.compiler),
		version:        v,
	}
	if v.between("0.5.0", "0.6.0") {
		compiler.Default = cuda.V(13, 3)
	}
	if v.between("0.5.0", "0.6.3") {
		compiler.Preview = cuda.V(13, 4)
	}
	return compiler
}

// ptxases gives the toolkit in the artifact for each major, for the releases that have no table of their own.
var ptxases = []struct {
	from    string
	toolkit cuda.Version
}{
	{from: "0.1.0", toolkit: cuda.V(11, 8)},
	{from: "0.1.0", toolkit: cuda.V(12, 9)},
	{from: "0.1.0+2", toolkit: cuda.V(13, 0)},
	{from: "0.3.0+1", toolkit: cuda.V(13, 1)},
	{from: "0.4.2", toolkit: cuda.V(13, 2)},
	{from: "0.4.4", toolkit: cuda.V(13, 3)},
}

// Ptxas returns the toolkit whose ptxas a release without its own table takes for a CUDA major, or zero.
func (c Compiler) Ptxas(major int) cuda.Version {
	var toolkit cuda.Version
	for _, row := range ptxases {
		if !c.ReadsOwnTable && row.toolkit.Major == major && c.version.since(row.from) {
			toolkit = row.toolkit
		}
	}
	return toolkit
}
