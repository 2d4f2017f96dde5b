package release

import (
	"slices"
	"strings"

	"github.com/cudapin/cudapin/detect/cuda"
)

// Platform is a kind of machine for which the runtime's JLL has its own toolkits.
type Platform int

// The platforms. Windows has the toolkits of X86.
const (
	X86 Platform = iota
	ArmServer
	Jetson
	Power
)

// PlatformOf returns the platform of a Julia triplet, such as aarch64-linux-gnu-cuda_platform+jetson.
func PlatformOf(triplet string) Platform {
	switch {
	case strings.Contains(triplet, "jetson"):
		return Jetson
	case strings.HasPrefix(triplet, "aarch64-linux"):
		return ArmServer
	case strings.HasPrefix(triplet, "powerpc64le"):
		return Power
	}
	return X86
}

// runtimeRow describes the releases of CUDA_Runtime_jll from its own up to the next row's.
type runtimeRow struct {
	from string
	// oldest and newest bound the toolkits that have an artifact on x86-64.
	oldest, newest cuda.Version
	// also102 adds CUDA 10.2 below the oldest.
	also102 bool
	// preview is a toolkit that only a pin selects.
	preview cuda.Version
}

// runtimes follows the Artifacts.toml of JuliaBinaryWrappers/CUDA_Runtime_jll.jl.
// The later rows come from [history].
var runtimes = withGainedRuntimes([]runtimeRow{
	{from: "0.0.1", oldest: cuda.V(10, 2), newest: cuda.V(11, 8)},
	{from: "0.3.0", oldest: cuda.V(10, 2), newest: cuda.V(12, 0)},
	{from: "0.3.0+1", oldest: cuda.V(11, 0), newest: cuda.V(12, 0)},
	{from: "0.4.0", oldest: cuda.V(11, 0), newest: cuda.V(12, 1)},
	{from: "0.7.0", oldest: cuda.V(11, 0), newest: cuda.V(12, 2)},
	{from: "0.8.0", oldest: cuda.V(11, 4), newest: cuda.V(12, 2)},
	{from: "0.10.0", oldest: cuda.V(11, 4), newest: cuda.V(12, 3)},
	{from: "0.11.0", oldest: cuda.V(11, 4), newest: cuda.V(12, 3), also102: true},
	{from: "0.12.0", oldest: cuda.V(11, 4), newest: cuda.V(12, 4), also102: true},
	{from: "0.14.0", oldest: cuda.V(11, 4), newest: cuda.V(12, 5), also102: true},
	{from: "0.15.0", oldest: cuda.V(11, 4), newest: cuda.V(12, 6), also102: true},
	{from: "0.16.0", oldest: cuda.V(11, 4), newest: cuda.V(12, 8), also102: true},
	{from: "0.17.0", oldest: cuda.V(11, 4), newest: cuda.V(12, 9), also102: true},
	{from: "0.18.0+1", oldest: cuda.V(11, 4), newest: cuda.V(13, 0), also102: true},
})

func withGainedRuntimes(rows []runtimeRow) []runtimeRow {
	for _, change := range history {
		if change.toolkit == (cuda.Version{}) {
			continue
		}
		series := Parse(change.runtime)
		next := rows[len(rows)-1]
		next.from = Version{Major: series.Major, Minor: series.Minor}.String()
		next.newest, next.preview = change.toolkit, cuda.Version{}
		if change.isPreview {
			next.preview = change.toolkit
		}
		rows = append(rows, next)
	}
	return rows
}

// Runtime is what one release of CUDA_Runtime_jll makes of the preferences. It
// follows the history of that package's .pkg/platform_augmentation.jl.
type Runtime struct {
	// ReadsLocal is false where version = "local" is the only way into local mode.
	ReadsLocal bool
	// ReadsBooleanLocal is false where the key "local" must be a string.
	ReadsBooleanLocal bool
	// ReadsLegacy reports whether version = "local" gives local mode.
	ReadsLegacy bool
	// ReadsActualVersion reports whether actual_version then gives the version.
	ReadsActualVersion bool
	// NeedsExactVersion reports whether a version must equal X.Y.0, so that "11.7.1" selects nothing.
	NeedsExactVersion bool
	// IgnoresNonString reports whether a version which is no string counts as none. Older hooks throw.
	IgnoresNonString bool
	// TakesAnyLocalVersion is false where even local mode needs a version that has an artifact.
	TakesAnyLocalVersion bool
	// LooksAtGPUs reports that, with no version, it chooses one that supports the GPUs.
	LooksAtGPUs bool
	// NeedsWorkingDriver reports whether it then asks only the system's driver, and takes no CUDA if that finds no GPU.
	// Other releases rely on the version of the driver that CUDA_Driver_jll chose, which may be the forward-compatible one.
	NeedsWorkingDriver bool
	// LooksAtLibraries reports whether it then also skips a toolkit whose libraries have no code for a Jetson's GPU.
	LooksAtLibraries bool
	// MayReadNone reports whether version = "none" may ask for no toolkit. Only CUDA.jl's NEWS.md hints at that.
	MayReadNone bool
	// Preview is a toolkit that only a pin selects, or zero. For an unknown
	// release it is one that no released CUDA.jl takes by itself.
	Preview cuda.Version
	// NewerThanTable reports a release that gets the newest rules because the table has none for it.
	NewerThanTable bool

	version Version
	row     runtimeRow
}

// RuntimeOf describes a release of CUDA_Runtime_jll.
func RuntimeOf(v Version) Runtime {
	row := runtimeRowOf(v)
	if v.IsZero() && runtimeRowOf(Parse(rowOf(v).runtime)).newest != row.newest {
		row.preview = row.newest
	}
	return Runtime{
		ReadsLocal:           v.since("0.9.0"),
		ReadsBooleanLocal:    v.since("0.9.2+2"),
		ReadsLegacy:          !v.between("0.9.0", "0.9.2"),
		ReadsActualVersion:   v.since("0.9.2"),
		NeedsExactVersion:    !v.since("0.9.0"),
		IgnoresNonString:     v.since("0.5.0+1") || v.between("0.2.4+1", "0.3.0"),
		TakesAnyLocalVersion: v.since("0.9.2+4"),
		LooksAtGPUs:          v.since("0.22.0"),
		NeedsWorkingDriver:   v.between("0.22.0", "0.24.3"),
		LooksAtLibraries:     v.since("0.24.4"),
		MayReadNone:          v.isKnownWithin("0.26.1", ""),
		Preview:              row.preview,
		NewerThanTable:       v.isPast(newest.runtime),
		version:              v,
		row:                  row,
	}
}

func runtimeRowOf(v Version) runtimeRow {
	row := runtimes[0]
	for _, later := range runtimes {
		if v.since(later.from) {
			row = later
		}
	}
	return row
}

// Toolkits lists the versions that have an artifact for a platform, oldest
// first. For an unknown release it lists all that some release has.
func (r Runtime) Toolkits(platform Platform) []cuda.Version {
	releases := []Runtime{r}
	if r.version.IsZero() {
		releases = nil
		for _, row := range runtimes {
			releases = append(releases, Runtime{version: Parse(row.from), row: row})
		}
	}
	var offered []cuda.Version
	for _, toolkit := range toolkits {
		if slices.ContainsFunc(releases, func(r Runtime) bool { return r.row.has(toolkit) && !r.lacks(platform, toolkit) }) {
			offered = append(offered, toolkit)
		}
	}
	return offered
}

// has reports whether x86-64 has an artifact for a toolkit.
func (r runtimeRow) has(toolkit cuda.Version) bool {
	return (!toolkit.Before(r.oldest) && !r.newest.Before(toolkit)) || (r.also102 && toolkit == cuda.V(10, 2))
}

// lacks reports whether a platform has no artifact for a toolkit that x86-64 has.
func (r Runtime) lacks(platform Platform, toolkit cuda.Version) bool {
	isEarly11 := toolkit.Major == 11 && toolkit.Minor < 4
	is102 := toolkit == cuda.V(10, 2)
	switch platform {
	case ArmServer:
		return isEarly11 || (is102 && r.version.since("0.14.0"))
	case Jetson:
		// Before this release a Jetson took the artifacts of an Arm server.
		if !r.version.since("0.13.0+2") {
			return isEarly11
		}
		return (toolkit.Major == 11 && toolkit.Minor < 8) || toolkit == cuda.V(12, 3)
	case Power:
		return r.version.since("0.14.0") || (is102 && !r.version.since("0.11.0"))
	case X86:
	}
	return false
}
