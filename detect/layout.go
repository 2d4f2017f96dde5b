package detect

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/detect/cuda"
)

// A layout is one way in which toolkits are packaged. The first row that fits names a toolkit.
type layout struct {
	name string
	at   string // a pattern for the end of the root's path
	has  string // a pattern for something beneath the root
	// parts are the paths from the root to the toolkit's other prefixes; $V is the root's own name.
	parts []string
	// gather marks a store, whose packages know nothing of each other: the
	// toolkit is those of them that the environment points to.
	gather bool
}

// The patterns come from the packages themselves for conda-forge, and otherwise
// from the source named.
var layouts = []layout{
	{name: "cudapin-link", has: ".cudapin-link.json"},
	// nixpkgs, pkgs/development/cuda-modules.
	{name: "nix-merged", at: "*-cuda-merged-*"},
	{name: "nix-merged", at: "*-cudatoolkit-*"},
	{name: "nix-split", at: "*-cuda_cudart-*", gather: true},
	// cuda-pathfinder's search of site-packages.
	{name: "pip-cu13", at: "nvidia/cu[0-9][0-9]", parts: []string{"../cudnn", "../nccl", "../../cutensor", "../../cuquantum"}},
	{name: "pip-cu12", has: "cuda_runtime", parts: []string{"*", "../cutensor", "../cuquantum"}},
	// CUDA_Runtime_Discovery.jl and users' listings. Cray's cudatoolkit modules point into this tree.
	{name: "nvhpc", at: "cuda/" + versionPattern, has: "../../math_libs", parts: []string{"../../math_libs/$V", "../../profilers"}},
	{name: "nvhpc", at: "cuda", has: "../math_libs", parts: []string{"../math_libs", "../profilers"}},
	{name: "nvhpc", at: "cuda/" + versionPattern, has: "../../compilers", parts: []string{"../../profilers"}},
	{name: "cray", at: "nvidia/cudatoolkit*/*"},
	{name: "spack", has: ".spack"},
	{name: "easybuild", has: "easybuild"},
	// Numba's cuda_paths.py, for NVIDIA's channel, Windows and Debian.
	{name: "conda-windows", has: "Library/bin", parts: []string{"Library"}},
	{name: "conda-cudatoolkit", has: "conda-meta/cudatoolkit-[0-9]*"},
	{name: "conda-forge", has: "conda-meta/cuda-cudart_*"},
	{name: "conda-nvidia", has: "conda-meta"},
	{name: "debian", at: "usr", has: "lib/*-linux-gnu", parts: []string{"lib/nvidia-cuda-toolkit", "lib/cuda", "lib"}},
	{name: "windows", at: "CUDA/v" + versionPattern},
	// Arch's PKGBUILD.
	{name: "arch", at: "opt/cuda"},
	// NVIDIA's installer and packages, of which the debs keep Nsight in /opt/nvidia.
	{name: "jetson", has: "targets/aarch64-linux"},
	{name: "nvidia", at: "usr/local/cuda*", parts: []string{"../../../opt/nvidia"}},
	{name: "nvidia", has: "targets"},
	{name: "plain"},
}

// versionPattern matches a directory such as 12.4.
const versionPattern = "[0-9]*.[0-9]*"

// A route is the path from a directory that a search finds to the root of a toolkit.
type route struct {
	at string // a pattern for the end of that directory's path
	to string // a pattern for the way from there
}

// ascents are the routes from a part of a toolkit to its root.
var ascents = []route{
	{at: "nvidia/cuda_runtime", to: ".."},
	{at: "nvidia/cuda_nvcc", to: ".."},
	{at: "lib/nvidia-cuda-toolkit", to: "../.."},
	{at: "usr/lib/cuda", to: "../.."},
	{at: "targets/*-linux", to: "../.."},
	{at: "Library", to: ".."},
}

// descents are the routes from a directory without libcudart to the toolkits that it holds or belongs to.
var descents = []route{
	{at: "*", to: "cuda/" + versionPattern},
	{at: "cuda", to: versionPattern},
	{at: "compilers", to: "../cuda/" + versionPattern},
	{at: "nvidia", to: "cu[0-9][0-9]"},
	{at: "*", to: "nvidia/cu[0-9][0-9]"},
	{at: "*", to: "nvidia"},
}

// sitePackages is the path from a Python environment to its wheels.
var sitePackages = []string{"lib/python3*/site-packages", "Lib/site-packages"}

// Target is NVIDIA's directory for this kind of machine. A toolkit with cross compilers has several.
var Target = "targets/" + host.target + "-linux"

// Where a prefix keeps its libraries and programs.
var (
	libraryPlaces = []string{"lib64", Target + "/lib", "lib", "targets/*/lib", "lib/*-linux-gnu"}
	dllPlaces     = []string{"bin/x64", "bin/x86_64", "bin"}
	sharedPlaces  = slices.Concat(libraryPlaces, []string{"nvvm/lib64", "nvvm/lib", "extras/CUPTI/lib64"},
		dllPlaces, []string{"nvvm/bin", "nvvm/bin/x*64", "."})
)

// dirPatterns returns the directories of a prefix that may hold the component, in any layout.
// The version is the toolkit's, and may be zero.
func (c Component) dirPatterns(version cuda.Version) []string {
	switch {
	case c.Group == "nsight":
		return []string{"[Nn]sight*", "[Nn]sight*/bin", "[Nn]sight*/[0-9]*", "[Nn]sight*/[0-9]*/bin", "bin"}
	case c.Name == "compute-sanitizer":
		return []string{"bin", "compute-sanitizer", "extras/compute-sanitizer"}
	case c.Group == "addon":
		// cuTENSOR's archive has a directory for each version of CUDA.
		return slices.Concat(sharedPlaces, []string{"lib/" + version.String(), fmt.Sprint("lib/", version.Major), "lib/[0-9]*"})
	case c.kind == shared:
		return sharedPlaces
	case c.kind == archive:
		return slices.Concat(libraryPlaces, []string{"[Ll]ib/x64", "extras/CUPTI/lib64"})
	case c.kind == bitcode:
		return []string{"nvvm/libdevice", "libdevice", "lib", "bin"}
	case c.kind == header && c.Name == "host_config.h":
		return []string{"include/crt", Target + "/include/crt", "targets/*/include/crt"}
	case c.kind == header:
		return includePlaces
	default:
		return []string{"bin", "nvvm/bin", "bin/crt"}
	}
}

var includePlaces = []string{"include", Target + "/include", "targets/*/include"}

// cutTail returns dir without its last elements, if they match pattern.
func cutTail(dir, pattern string) (string, bool) {
	for _, step := range slices.Backward(strings.Split(pattern, "/")) {
		if ok, _ := path.Match(step, filepath.Base(dir)); !ok {
			return "", false
		}
		dir = filepath.Dir(dir)
	}
	return dir, true
}

func endsWith(dir, pattern string) bool {
	_, ok := cutTail(dir, pattern)
	return ok
}

// prefixOf returns the prefix whose library or program directory is dir.
func prefixOf(dir string) string {
	for _, pattern := range slices.Concat(libraryPlaces, dllPlaces) {
		if prefix, ok := cutTail(dir, pattern); ok {
			return prefix
		}
	}
	return dir
}

// ascend returns the root of the toolkit that dir is a part of, or else dir.
func (m *Machine) ascend(dir string) string {
	if dir == m.system("/") {
		return m.system("/usr") // which the loader's cache spells as /lib, and PATH as /bin
	}
	for _, r := range ascents {
		if endsWith(dir, r.at) {
			return filepath.Join(dir, r.to)
		}
	}
	return dir
}

func (m *Machine) layoutOf(root string) *layout {
	i := slices.IndexFunc(layouts, func(l layout) bool {
		if l.at != "" && !endsWith(root, l.at) {
			return false
		}
		return l.has == "" || len(m.disk.glob(root, l.has)) > 0
	})
	return &layouts[i] // the last row fits everything
}

// prefixesOf returns root and the other prefixes that its layout joins to it.
func (m *Machine) prefixesOf(root string) []string {
	l := m.layoutOf(root)
	prefixes := []string{root}
	for _, part := range l.parts {
		prefixes = append(prefixes, m.disk.glob(root, strings.ReplaceAll(part, "$V", filepath.Base(root)))...)
	}
	if l.gather {
		prefixes = append(prefixes, m.siblings(root)...)
	}
	return unique(prefixes)
}

// siblings returns the CUDA packages that the environment points to in the store that holds root.
func (m *Machine) siblings(root string) []string {
	var found []string
	for _, name := range slices.Concat(rootVariables, []string{"PATH", "LD_LIBRARY_PATH", "LIBRARY_PATH", "CMAKE_PREFIX_PATH"}) {
		for _, dir := range m.PathList(name) {
			prefix := prefixOf(dir)
			if filepath.Dir(prefix) == filepath.Dir(root) && isNixPackageOfCUDA(prefix) {
				found = append(found, prefix)
			}
		}
	}
	return found
}

func isNixPackageOfCUDA(prefix string) bool {
	return slices.ContainsFunc(catalog, func(r row) bool {
		return strings.Contains(filepath.Base(prefix), "-"+r.packages.Nix+"-")
	})
}
