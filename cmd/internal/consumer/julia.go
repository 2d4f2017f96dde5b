package consumer

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/detect/fspath"
	"github.com/cudapin/cudapin/prefs/release"
)

// discovery follows one release of JuliaGPU/CUDA_Runtime_Discovery.jl.
type discovery struct {
	World
	rules release.Search
	// roots are the directories that its find_toolkit returns.
	roots []string
}

func newDiscovery(w World) *discovery {
	d := &discovery{World: w, rules: release.SearchOf(w.Discovery)}
	d.roots = d.namedRoots()
	if len(d.roots) == 0 {
		d.roots = d.guessedRoots()
	}
	return d
}

func searchJulia(w World) *search {
	d := newDiscovery(w)
	s := newSearch(w, d.rules.Needs...)
	if len(d.roots) == 0 {
		return s // Discovery gives up at once, whatever the loader has
	}

	for _, name := range s.needs {
		switch name {
		case "ptxas", "nvdisasm", "nvlink", "compute-sanitizer":
			s.found[name] = d.findProgram(name)
		case "cudadevrt":
			s.found[name] = d.findCudadevrt()
		case "libdevice":
			s.found[name] = d.findLibdevice()
		default:
			d.loadLibrary(s, name)
		}
	}
	return s
}

// namedRoots returns the roots that variables name. If there is one, no other place is tried.
func (d *discovery) namedRoots() []string {
	named := d.dirs("CUDA_PATH", "CUDA_HOME", "CUDA_ROOT")
	if d.rules.ReadsNVHPCRoot {
		for _, sdk := range d.dirs("NVHPC_ROOT") {
			named = append(named, d.nvhpcRoot(sdk))
		}
	}

	var roots []string
	for _, root := range named {
		if _, err := os.Stat(root); err == nil {
			roots = appendNew(roots, root)
		}
	}
	return roots
}

// nvhpcRoot returns the SDK's toolkit of the pinned version, else its only one, else the SDK itself.
func (d *discovery) nvhpcRoot(sdk string) string {
	toolkits := d.Machine.Glob(sdk, "cuda/[0-9]*.[0-9]*")
	pinned := filepath.Join(sdk, "cuda", cmp.Or(d.PinText, d.Options.Prefer.String()))
	if slices.Contains(toolkits, pinned) {
		return pinned
	}
	if len(toolkits) == 1 {
		return toolkits[0]
	}
	return sdk
}

// guessedRoots returns the roots that it tries when no variable names one.
func (d *discovery) guessedRoots() []string {
	var roots []string
	for _, path := range []string{d.Machine.Program("ptxas"), d.Machine.Library("libcudart.so")} {
		if path == "" {
			continue
		}
		root := filepath.Dir(path)
		if slices.Contains([]string{"bin", "lib", "lib64"}, filepath.Base(root)) {
			root = filepath.Dir(root)
		}
		roots = append(roots, root)
	}

	roots = append(roots, d.globUnder(d.dirs("PROGRAMFILES"), "NVIDIA GPU Computing Toolkit/CUDA/*")...)
	roots = append(roots, d.system("/usr", "share/cuda", "lib/nvidia-cuda-toolkit")...)
	roots = append(roots, d.system("/opt", "cuda")...)
	roots = append(roots, d.system("/usr/local", "cuda")...)
	for _, version := range slices.Backward(d.rules.Releases) {
		roots = append(roots, d.system("/opt", "cuda-"+version)...)
		roots = append(roots, d.system("/usr/local", "cuda-"+version)...)
	}
	return roots
}

// findProgram looks in the roots and then on PATH. Discovery tries PATH first,
// but only presence matters here, and searching a long PATH is slow.
func (d *discovery) findProgram(name string) string {
	patterns := []string{".", "bin"}
	if name == "compute-sanitizer" {
		patterns = append(patterns, "extras/compute-sanitizer")
		if d.rules.SanitizerInRoot {
			patterns = append(patterns, "compute-sanitizer")
		}
	}
	if path := d.under(d.roots, name, patterns...); path != "" {
		return path
	}
	return d.Machine.Program(name)
}

func (d *discovery) findCudadevrt() string {
	if runtime.GOOS == "windows" {
		return d.under(d.roots, "cudadevrt", ".", "lib/x64")
	}
	patterns := append([]string{".", "lib", "lib64"}, d.targetPatterns()...)
	return d.under(d.roots, "cudadevrt", patterns...)
}

func (d *discovery) findLibdevice() string {
	path := d.under(d.roots, "libdevice", ".", "libdevice", "nvvm/libdevice")
	if path != "" || !d.rules.LibdeviceBesideNVCC {
		return path
	}
	nvcc := cmp.Or(d.Machine.Program("nvcc"), d.under(d.roots, "nvcc", ".", "bin"))
	if nvcc == "" {
		return ""
	}
	return d.under([]string{parent(fspath.Real(nvcc), 2)}, "libdevice", "nvvm/libdevice")
}

// targetPatterns returns this processor's directory under targets. On Arm that
// is always the one for servers, so a Jetson's aarch64-linux is not searched.
func (d *discovery) targetPatterns() []string {
	if !d.rules.LooksInTargets {
		return nil
	}
	return []string{detect.Target + "/lib"}
}

// libraryDirs returns the directories in which it looks for a library before it asks the loader.
func (d *discovery) libraryDirs(library string) []string {
	roots := d.roots
	if library == "cupti" || (strings.HasPrefix(library, "nvperf") && d.rules.NvperfInExtras) {
		roots = slices.Concat(roots, d.globUnder(roots, "extras/CUPTI"))
	}

	patterns := []string{".", "lib", "lib64", "libx64"}
	if runtime.GOOS != "windows" {
		return d.globUnder(roots, append(patterns, d.targetPatterns()...)...)
	}
	if library == "nvToolsExt" {
		installed := d.globUnder(d.dirs("PROGRAMFILES"), "NVIDIA Corporation/NvToolsExt")
		roots = slices.Concat(roots, d.dirs("NVTOOLSEXT_PATH"), installed)
	}
	return d.globUnder(roots, append(patterns, "bin", "bin/x64")...)
}

// loadLibrary takes the first file of a library that loads. As Libdl.find_library
// does, it tries each name in every directory and then in the loader before it
// goes on to the next name. So libcudart.so on LD_LIBRARY_PATH wins over
// libcudart.so.12 in the toolkit.
func (d *discovery) loadLibrary(s *search, library string) {
	dirs := d.libraryDirs(library)

	// Most toolkits have the first name, so the loader's directories need not be listed.
	unversioned := "lib" + library + ".so"
	if d.loadFromDirs(s, library, unversioned, dirs) {
		return
	}

	names := d.Machine.LoaderNames(library)
	onLoaderPath := len(names)
	for _, dir := range dirs {
		names = append(names, d.Machine.Names(library, dir)...)
	}
	for _, name := range d.rules.Tried(library, names) {
		if name != unversioned && d.loadFromDirs(s, library, name, dirs) {
			return
		}
		if slices.Contains(names[:onLoaderPath], name) && s.load(library, d.Machine.Library(name)) {
			return
		}
	}
}

// loadFromDirs reports whether a file of this name, in one of the directories, loads.
func (d *discovery) loadFromDirs(s *search, library, name string, dirs []string) bool {
	for _, dir := range dirs {
		if d.Machine.Has(dir, name) && s.load(library, filepath.Join(dir, name)) {
			return true
		}
	}
	return false
}

// triesNameIn reports whether the search tries any of the names that a library has in dir.
func triesNameIn(w World, library, dir string) bool {
	tried := release.SearchOf(w.Discovery).Tried(library, w.Machine.Names(library, dir))
	return slices.ContainsFunc(tried, func(name string) bool { return w.Machine.Has(dir, name) })
}

// HookVersion returns what CUDA_Runtime_jll's own hook would detect, or zero. It
// asks the loader alone, does not know libcudart.so.13, and calls the library,
// which before CUDA 12 answers only with a working driver.
func HookVersion(w World, driver *detect.Driver) cuda.Version {
	names := []string{"libcudart.so", "libcudart.so.12", "libcudart.so.11.0"}
	if runtime.GOOS == "windows" {
		names = []string{"cudart64_12.dll", "cudart64_110.dll"}
	}

	for _, name := range names {
		t := w.Machine.At(w.Machine.Library(name))
		if t == nil || t.Defect != nil {
			continue
		}
		driverWorks := driver != nil && len(driver.GPUs) > 0
		if t.Version.Major < 12 && !driverWorks {
			return cuda.Version{}
		}
		return t.Version
	}
	return cuda.Version{}
}
