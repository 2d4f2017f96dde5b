package consumer

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
)

// searchNumba follows the CUDA target of the first Python on PATH that has
// Numba: the package numba-cuda where that is installed, else the built-in one.
func searchNumba(w World) *search {
	p := w.pythonWith("numba", "numba_cuda")

	var s *search
	linksItself := false
	if w.imports(p, "numba_cuda") {
		s = searchNumbaCUDA(w, p)
		linksItself = linksWithNVJitLink(w, p)
	} else {
		s = searchBuiltInNumba(w, p)
	}

	s.python = &p

	// With one of these Numba compiles its PTX itself, and does not need the driver to.
	env := w.Options.Env
	if !linksItself && env["NUMBA_CUDA_ENABLE_MINOR_VERSION_COMPATIBILITY"] != "1" && env["NUMBA_CUDA_ENABLE_PYNVJITLINK"] != "1" {
		s.compilesPTXWith = s.found["nvvm"]
	}
	return s
}

// linksWithNVJitLink reports whether numba-cuda uses nvJitLink by default, as 0.16 and later do when they find one.
func linksWithNVJitLink(w World, p python) bool {
	for _, info := range w.globUnder(p.importDirs, "numba_cuda-0.*.dist-info") {
		var minor int
		if _, err := fmt.Sscanf(filepath.Base(info), "numba_cuda-0.%d", &minor); err == nil && minor < 16 {
			return false
		}
	}
	return pathfinder(w, p, "nvJitLink", "nvjitlink/lib") != ""
}

// pathfinder returns the library that cuda-pathfinder finds, or "". wheelDir is where a wheel for CUDA 12 has it.
func pathfinder(w World, p python, library, wheelDir string) string {
	// Pathfinder reads the variable, and conda's Python has its own lib on its run path.
	environments := slices.Concat(w.dirs("CONDA_PREFIX"), w.condaPrefix(p))
	return cmp.Or(
		w.under(w.wheelDirs(p), library, "cu[0-9][0-9]/lib", wheelDir),
		w.under(environments, library, "lib64", "lib"),
		w.Machine.Loadable(library),
		w.under(numbaHome(w), library, "lib64", "lib"),
	)
}

// numbaHome returns the one root that Numba takes from outside its environment,
// as a list of one, or nothing. A variable counts even if it is empty.
func numbaHome(w World) []string {
	for _, name := range []string{"CUDA_HOME", "CUDA_PATH"} {
		if dir, isSet := w.Options.Env[name]; isSet {
			return []string{w.Abs(dir)}
		}
	}
	return w.system("/usr/local", "cuda")
}

// searchBuiltInNumba follows numba/cuda/cuda_paths.py of 0.61, which settles on one root and looks in no other.
func searchBuiltInNumba(w World, p python) *search {
	conda := w.condaPrefix(p)
	root := conda
	libDir, nvvmDir, libdeviceDir := "lib", "nvvm/lib64", "nvvm/libdevice"
	switch {
	case w.under(conda, "nvvm", "lib") != "":
		// The old package cudatoolkit has everything in lib.
		nvvmDir, libdeviceDir = "lib", "lib"
	case w.under(conda, "nvvm", nvvmDir) == "":
		root = numbaHome(w)
		libDir = "lib64"
	}

	s := newSearch(w, "cudart", "nvvm", "nvrtc", "cudadevrt", "libdevice")
	load := func(library, dir string) {
		s.load(library, cmp.Or(w.under(root, library, dir), w.Machine.Library("lib"+library+".so")))
	}
	load("cudart", libDir)
	load("nvvm", nvvmDir)
	load("nvrtc", libDir)

	s.found["cudadevrt"] = w.under(root, "cudadevrt", libDir)
	s.found["libdevice"] = w.under(root, "libdevice", libdeviceDir)
	if len(root) == 0 {
		debian := w.system("/usr/lib", "nvidia-cuda-toolkit")
		s.found["libdevice"] = w.under(debian, "libdevice", "libdevice")
	}
	return s
}

// searchNumbaCUDA follows cuda_paths.py of NVIDIA/numba-cuda, which looks for each
// file by itself, and leaves libraries and headers to cuda-pathfinder.
func searchNumbaCUDA(w World, p python) *search {
	s := newSearch(w, "nvrtc", "nvvm", "cudadevrt", "libdevice", "cuda_runtime.h")
	conda := w.condaPrefix(p)
	wheels := w.wheelDirs(p)
	home := numbaHome(w)

	environments := slices.Concat(w.dirs("CONDA_PREFIX"), conda)
	s.load("nvrtc", pathfinder(w, p, "nvrtc", "cuda_nvrtc/lib"))

	// As a last resort both look in the toolkit that the loader's libraries belong to.
	var inferred []string
	if t := w.toolkitOf(s.found["nvrtc"]); t != nil {
		inferred = []string{t.Root}
	}
	s.load("nvvm", cmp.Or(
		w.under(wheels, "nvvm", "cu[0-9][0-9]/lib", "cuda_nvcc/nvvm/lib64"),
		w.under(environments, "nvvm", "nvvm/lib64", "lib"),
		w.Machine.Loadable("nvvm"),
		w.under(slices.Concat(home, inferred), "nvvm", "nvvm/lib64"),
	))
	s.found["cuda_runtime.h"] = cmp.Or(
		w.under(wheels, "cuda_runtime.h", "cu[0-9][0-9]/include", "cuda_runtime/include"),
		w.under(slices.Concat(environments, home, inferred), "cuda_runtime.h", "targets/*/include", "include"),
		w.under(w.dirs("NUMBA_CUDA_INCLUDE_PATH"), "cuda_runtime.h", "."),
	)

	s.found["libdevice"] = cmp.Or(
		w.under(conda, "libdevice", "nvvm/libdevice"),
		w.under(wheels, "libdevice", "cuda_nvcc/nvvm/libdevice", "cu[0-9][0-9]/nvvm/libdevice"),
		w.under(home, "libdevice", "nvvm/libdevice"),
	)

	// It treats nvrtc as the sign that the conda environment has the toolkit.
	if w.under(conda, "nvrtc", "lib") != "" {
		s.found["cudadevrt"] = w.under(conda, "cudadevrt", "lib")
	} else {
		s.found["cudadevrt"] = cmp.Or(
			w.under(wheels, "cudadevrt", "cuda_runtime/lib", "cu[0-9][0-9]/lib"),
			w.under(home, "cudadevrt", "lib64"),
		)
	}
	return s
}
