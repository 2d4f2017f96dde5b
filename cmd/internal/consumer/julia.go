package consumer

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/cudapin/cudapin/detect"
)

// searchJulia follows JuliaGPU/CUDA_Runtime_Discovery.jl.
func searchJulia(w World) func(string) string {
	roots := juliaRoots(w)
	places := []string{"lib64", "lib", "targets/x86_64-linux/lib", "targets/sbsa-linux/lib", "targets/ppc64le-linux/lib", "libx64", "."}
	if runtime.GOOS == "windows" {
		places = append(places, "bin", "bin/x64", "lib/x64")
	}
	return func(name string) string {
		switch {
		case len(roots) == 0:
			return ""
		case slices.Contains(programs, name):
			// It tries PATH first, but only presence matters here, and a long PATH is dear.
			return w.orProgram(w.under(roots, name, "bin", "."), name)
		case name == "cudadevrt":
			return w.under(roots, name, places...)
		case name == "libdevice":
			if path := w.under(roots, name, "nvvm/libdevice", "libdevice", "."); path != "" {
				return path
			}
			if nvcc := cmp.Or(w.Machine.Program("nvcc"), w.under(roots, "nvcc", "bin")); nvcc != "" {
				return w.under([]string{parent(resolve(nvcc), 2)}, name, "nvvm/libdevice")
			}
			return ""
		}
		if path := w.under(roots, name, append(places, "extras/CUPTI/lib64")...); path != "" {
			return path
		}
		return w.Machine.Loadable(name)
	}
}

func juliaRoots(w World) []string {
	absent := func(dir string) bool {
		_, err := os.Stat(dir)
		return err != nil
	}
	roots := w.dirs("CUDA_PATH", "CUDA_HOME", "CUDA_ROOT")
	for _, sdk := range w.dirs("NVHPC_ROOT") {
		// It takes the pinned version, or the only one.
		inside := w.Machine.Glob(sdk, "cuda/"+w.Options.Prefer.String())
		if len(inside) == 0 {
			inside = w.Machine.Glob(sdk, "cuda/[0-9]*.[0-9]*")
		}
		if len(inside) == 1 {
			sdk = inside[0]
		}
		roots = append(roots, sdk)
	}
	if roots = slices.DeleteFunc(slices.Compact(roots), absent); len(roots) > 0 {
		return roots
	}
	for _, path := range []string{w.Machine.Program("ptxas"), w.Machine.Library("libcudart.so")} {
		if dir := filepath.Dir(path); slices.Contains([]string{"bin", "lib", "lib64"}, filepath.Base(dir)) {
			roots = append(roots, filepath.Dir(dir))
		} else if path != "" {
			roots = append(roots, dir)
		}
	}
	for _, dir := range w.dirs("PROGRAMFILES") {
		roots = append(roots, w.Machine.Glob(dir, "NVIDIA GPU Computing Toolkit/CUDA/*")...)
	}
	// Its list of versioned directories ends at 12.4.
	return slices.Concat(roots, w.system("/usr", "share/cuda", "lib/nvidia-cuda-toolkit"), w.system("/opt", "cuda"),
		w.system("/usr/local", "cuda", "cuda-12.[0-4]", "cuda-1[01].[0-9]", "cuda-9.[0-9]"))
}

// HookVersion returns what CUDA_Runtime_jll's own hook would detect, or zero. It
// asks the loader alone, does not know libcudart.so.13, and calls the library,
// which before CUDA 12 answers only with a working driver.
func HookVersion(w World, driver *detect.Driver) detect.Version {
	names := []string{"libcudart.so", "libcudart.so.12", "libcudart.so.11.0"}
	if runtime.GOOS == "windows" {
		names = []string{"cudart64_12.dll", "cudart64_110.dll"}
	}
	for _, name := range names {
		t := w.Machine.At(w.Machine.Library(name))
		if t == nil || t.Defect != nil {
			continue
		}
		if t.Version.Major >= 12 || driver != nil && len(driver.GPUs) > 0 {
			return t.Version
		}
		break
	}
	return detect.Version{}
}
