package release

import (
	"fmt"
	"slices"
	"strings"
)

// Search is what one release of CUDA_Runtime_Discovery requires of a toolkit,
// and where its search differs from that of other releases. The source is
// src/CUDA_Runtime_Discovery.jl at the commits that set each version.
type Search struct {
	// Needs lists the components without which CUDA.jl is not functional.
	// The libraries among them stand in the order in which they are loaded.
	Needs []string
	// VersionedNames reports whether, on Linux, it also tries names such as libcudart.so.12.
	VersionedNames bool
	// ReadsNVHPCRoot reports whether NVHPC_ROOT names a root.
	ReadsNVHPCRoot bool
	// LooksInTargets reports whether it looks for libraries in targets/ARCH-linux/lib.
	LooksInTargets bool
	// NvperfInExtras reports whether it looks for the nvperf libraries in extras/CUPTI.
	NvperfInExtras bool
	// SanitizerInRoot reports whether it looks in a root's directory compute-sanitizer.
	SanitizerInRoot bool
	// LibdeviceBesideNVCC reports whether it also looks for libdevice beside the real file of nvcc.
	LibdeviceBesideNVCC bool
	// Releases lists the X.Y, oldest first, for which it tries /usr/local/cuda-X.Y and /opt/cuda-X.Y.
	Releases []string
	// NewerThanTable reports a release that gets the newest rules because the table has none for it.
	NewerThanTable bool
}

// discoveryNeeds lists what Discovery requires, each for the releases from
// first up to but not including end. An empty bound is open.
var discoveryNeeds = []struct {
	components string
	first, end string
}{
	{components: "cudart cufft cublas"},
	{components: "cublasLt", first: "0.3.3"},
	{components: "cusparse cusolver"},
	{components: "cusolverMg", end: "2.1.1"},
	{components: "curand cupti"},
	{components: "nvperf_host nvperf_target", first: "0.2.1"},
	{components: "nvToolsExt", end: "0.3.2"},

	// Releases 0.3.0 and 1.0.0 leave the compiler to a JLL.
	{components: compilerComponents, end: "0.3.0"},
	{components: compilerComponents, first: "0.3.1", end: "1.0.0"},
	{components: compilerComponents, first: "1.1.0"},
	{components: "compute-sanitizer", end: "0.3.0"},
	{components: "compute-sanitizer", first: "0.3.1", end: "1.1.0"},
}

const compilerComponents = "ptxas nvdisasm nvlink cudadevrt libdevice"

// discoveryReleases is Discovery's own list of CUDA releases. It ended at 11.8 before 0.2.4.
var discoveryReleases = []string{
	"9.0", "9.1", "9.2",
	"10.0", "10.1", "10.2",
	"11.0", "11.1", "11.2", "11.3", "11.4", "11.5", "11.6", "11.7", "11.8",
	"12.0", "12.1", "12.2", "12.3", "12.4",
}

// SearchOf returns the search of a release of CUDA_Runtime_Discovery.
func SearchOf(discovery Version) Search {
	search := Search{
		VersionedNames:      discovery.since("0.2.4"),
		ReadsNVHPCRoot:      discovery.since("0.3.5"),
		LooksInTargets:      discovery.since("0.2.2"),
		NvperfInExtras:      !discovery.between("0.2.4", "0.3.4"),
		SanitizerInRoot:     discovery.since("0.1.2"),
		LibdeviceBesideNVCC: discovery.since("0.2.3"),
		Releases:            slices.Clone(discoveryReleases),
		NewerThanTable:      discovery.isPast(newest.discovery),
	}
	if !discovery.since("0.2.4") {
		search.Releases = search.Releases[:slices.Index(search.Releases, "12.0")]
	}

	for _, row := range discoveryNeeds {
		if discovery.between(row.first, row.end) {
			search.Needs = append(search.Needs, strings.Fields(row.components)...)
		}
	}
	return search
}

// Tried returns those of a library's file names that the search tries, in the
// order in which it does. The name without a version comes first. The others
// are made from CUDA's release numbers, oldest first, so libcudart.so.11.0
// comes before libcudart.so.12, and libcudnn.so.8 is never tried.
func (s Search) Tried(library string, names []string) []string {
	var tried []string
	for _, name := range s.fileNames(library) {
		if slices.Contains(names, name) && !slices.Contains(tried, name) {
			tried = append(tried, name)
		}
	}
	return tried
}

// fileNames lists the names that the search tries for a library, on Linux and on Windows.
func (s Search) fileNames(library string) []string {
	own := ownSuffixes(library)
	names := []string{"lib" + library + ".so"}
	if s.VersionedNames {
		for _, suffix := range slices.Concat(soSuffixes, own) {
			names = append(names, "lib"+library+".so."+suffix)
		}
	}
	names = append(names, library+"64.dll", library+".dll")
	for _, suffix := range slices.Concat(dllSuffixes, own) {
		for _, infix := range []string{"64_", "64", "_", ""} {
			names = append(names, library+infix+suffix+".dll")
		}
	}
	return names
}

var soSuffixes, dllSuffixes = guessedSuffixes()

// guessedSuffixes lists what may follow "libNAME.so." and "NAME64_", in order. They come from
// Discovery's list of releases, and then from those that it guesses will follow.
func guessedSuffixes() (so, dll []string) {
	releases := slices.Clone(discoveryReleases)
	for major := 12; major <= 14; major++ {
		for minor := 1; minor <= 10; minor++ {
			releases = append(releases, fmt.Sprintf("%d.%d", major, minor))
		}
	}
	for _, release := range releases {
		major, minor, _ := strings.Cut(release, ".")
		so = append(so, release+".0", release, major)
		dll = append(dll, major+minor, major)
	}
	return so, dll
}

// ownSuffixes lists the further suffixes of the two libraries that are not numbered like CUDA.
func ownSuffixes(library string) []string {
	var suffixes []string
	switch library {
	case "nvToolsExt":
		suffixes = []string{"1.0.0", "1.0", "1", "2.0.0", "2.0", "2"}
	case "cupti":
		for year := 2020; year <= 2025; year++ {
			for major := 1; major <= 5; major++ {
				for minor := 0; minor <= 3; minor++ {
					suffixes = append(suffixes, fmt.Sprintf("%d.%d.%d", year, major, minor))
				}
			}
		}
	}
	return suffixes
}
