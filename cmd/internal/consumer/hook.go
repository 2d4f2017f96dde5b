package consumer

import (
	"runtime"

	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/detect/cuda"
)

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
