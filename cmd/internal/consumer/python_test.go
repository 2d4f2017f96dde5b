//go:build linux && amd64

package consumer

import (
	"testing"

	"github.com/cudapin/cudapin/detect/cuda"
)

const (
	packages     = "lib/python3.12/site-packages"
	condaNumba   = "conda-meta/history bin/python " + packages + "/numba/__init__.py "
	condaToolkit = "lib/libcudart.so.12=12.9 lib/libnvrtc.so.12 lib/libcudadevrt.a nvvm/lib64/libnvvm.so.4 nvvm/libdevice/libdevice.10.bc "
	numbaWheels  = `cuda_runtime/lib/libcudart.so.12=12.9 cuda_runtime/lib/libcudadevrt.a cuda_runtime/include/cuda_runtime.h
		cuda_nvrtc/lib/libnvrtc.so.12 cuda_nvcc/nvvm/lib64/libnvvm.so cuda_nvcc/nvvm/libdevice/libdevice.10.bc`
	jaxWheels = `cuda_runtime/lib/libcudart.so.12=12.9 nvjitlink/lib/libnvJitLink.so.12 cuda_nvcc/bin/ptxas cuda_nvcc/nvvm/libdevice/libdevice.10.bc`
)

func TestNumba(t *testing.T) {
	conda := under("env", condaNumba+condaToolkit)
	venv := under("venv", "pyvenv.cfg bin/python3 "+packages+"/numba/__init__.py") + under("venv/"+packages+"/nvidia", numbaWheels)
	numbaCUDA := " venv/" + packages + "/numba_cuda/__init__.py"

	runAudits(t, Lookup("numba"), []auditCase{
		{
			name:  "PATH alone points to the environment",
			scene: scene{tree: conda, env: "PATH=$R/env/bin"},
			loads: "12.9",
		},
		{
			name:  "a Python without Numba is passed over",
			scene: scene{tree: conda + "base/bin/python base/lib/python3.12/os.py", env: "PATH=$R/base/bin:$R/env/bin CONDA_PREFIX=$R/base"},
			loads: "12.9",
		},
		{
			name:  "a link points to the interpreter",
			scene: scene{tree: conda + "usr/local/bin/python->../../../env/bin/python", env: "PATH=$R/usr/local/bin"},
			loads: "12.9",
		},
		{
			name:  "the variable counts where no Python has Numba",
			scene: scene{tree: under("env", "conda-meta/history "+condaToolkit), env: "CONDA_PREFIX=$R/env"},
			loads: "12.9",
		},
		{
			name:   "the environment's toolkit beats CUDA_HOME",
			scene:  scene{toolkits: "cuda=12.4", tree: conda, env: "PATH=$R/env/bin CUDA_HOME=$R/cuda"},
			faults: "unreachable conflict", loads: "12.9", says: "prefers its own Python environment",
		},
		{
			name:  "CONDA_PREFIX does not count for another interpreter",
			scene: scene{toolkits: "cuda=12.4", tree: conda + venv, env: "PATH=$R/venv/bin CONDA_PREFIX=$R/env CUDA_HOME=$R/cuda"},
			loads: "12.4",
		},
		{
			name:  "numba-cuda takes wheels",
			scene: scene{tree: venv + numbaCUDA, env: "PATH=$R/venv/bin"},
		},
		{
			name:   "and does so before CUDA_HOME",
			scene:  scene{toolkits: "cuda=12.4", tree: venv + numbaCUDA, env: "PATH=$R/venv/bin CUDA_HOME=$R/cuda"},
			faults: "unreachable conflict", says: "load nvrtc and nvvm from the CUDA 12.9",
		},
		{
			name:   "the built-in target does not",
			scene:  scene{tree: venv, env: "PATH=$R/venv/bin"},
			faults: "missing:cudart missing:nvrtc missing:nvvm missing:libdevice missing:cudadevrt",
		},
	})
}

func TestNumbaNamesTheToolkitWhosePTXTheDriverGets(t *testing.T) {
	s := scene{toolkits: "cuda=12.4", tree: under("env", condaNumba+condaToolkit), env: "PATH=$R/env/bin CUDA_HOME=$R/cuda"}
	w, _ := s.build(t)
	if got := Lookup("numba").Audit(w, w.Machine.Toolkit()).PTXVersion; got.String() != "12.9" {
		t.Errorf("the PTX comes from %+v", got)
	}
	if got := Julia.Audit(w, w.Machine.Toolkit()).PTXCompiler; got != "" {
		t.Errorf("CUDA.jl compiles its own PTX, yet the audit names %+v", got)
	}

	s.env += " NUMBA_CUDA_ENABLE_PYNVJITLINK=1"
	w, _ = s.build(t)
	if got := Lookup("numba").Audit(w, w.Machine.Toolkit()).PTXCompiler; got != "" {
		t.Errorf("nvJitLink compiles the PTX, yet the audit names %+v", got)
	}
}

func TestNumbaCUDALinksWithNVJitLinkFrom016(t *testing.T) {
	venv := under("venv", "pyvenv.cfg bin/python3") + under("venv/"+packages, "numba_cuda/__init__.py") + under("venv/"+packages+"/nvidia", numbaWheels)
	const nvJitLink = " nvidia/nvjitlink/lib/libnvJitLink.so.12"
	for files, driverCompiles := range map[string]bool{
		"numba_cuda-0.16.0.dist-info/METADATA" + nvJitLink: false,
		"numba_cuda-0.9.0.dist-info/METADATA" + nvJitLink:  true,
		"numba_cuda-0.16.0.dist-info/METADATA":             true,
	} {
		w, _ := scene{tree: venv + under("venv/"+packages, files), env: "PATH=$R/venv/bin"}.build(t)
		if got := Lookup("numba").Audit(w, w.Machine.Toolkit()).PTXCompiler; (got != "") != driverCompiles {
			t.Errorf("with %s the driver gets the PTX of %q", files, got)
		}
	}
}

func TestXLA(t *testing.T) {
	wheels := under("venv/"+packages+"/nvidia", jaxWheels)
	const module = "CUDA_HOME=$R/cuda PATH=$R/cuda/bin VIRTUAL_ENV=$R/venv "

	runAudits(t, Lookup("jax"), []auditCase{
		{
			name:  "PATH comes before the default roots",
			scene: scene{toolkits: "cuda=12.4 usr/local/cuda=12.2", env: "PATH=$R/cuda/bin"},
		},
		{
			name:  "libdevice lies beside XLA's library",
			scene: scene{env: "PATH=$R/venv/bin", tree: under("venv", "pyvenv.cfg bin/python3 bin/ptxas "+packages+"/jaxlib/cuda/nvvm/libdevice/libdevice.10.bc")},
		},
		{
			name: "an unfit ptxas is passed over",
			scene: scene{toolkits: "cuda=12.3 new=12.4", env: "CUDA_ROOT=$R/cuda PATH=$R/cuda/bin:$R/new/bin",
				files: map[string][]byte{"cuda/bin/ptxas": banner("12.3.103"), "new/bin/ptxas": banner("12.4.131")}},
		},
		{
			name:   "every ptxas is unfit",
			scene:  scene{toolkits: "cuda=11.7", env: "CUDA_ROOT=$R/cuda", files: map[string][]byte{"cuda/bin/ptxas": banner("11.7.99")}},
			faults: "objection", says: "is 11.7.99",
		},
		{
			name:  "wheels need no variable",
			scene: scene{tree: wheels + "venv/bin/python venv/" + packages + "/jaxlib/x", env: "PATH=$R/venv/bin"},
		},
		{
			name:  "wheels beside a module that leaves the loader alone",
			scene: scene{toolkits: "cuda=12.2", tree: wheels, env: module},
		},
		{
			name:   "a module's libraries hide the wheels'",
			scene:  scene{toolkits: "cuda=12.2", tree: wheels, env: module + "LD_LIBRARY_PATH=$R/mpi:$R/cuda/lib64"},
			faults: "shadowed", says: "[$R/cuda/lib64]",
		},
		{
			name:   "with any pin",
			scene:  scene{toolkits: "cuda=12.2", tree: wheels, env: module + "LD_LIBRARY_PATH=$R/cuda/lib64", pin: cuda.V(12, 2)},
			faults: "shadowed",
		},
		{
			name:  "but not from behind them",
			scene: scene{toolkits: "cuda=12.2", tree: wheels, env: module + "LD_LIBRARY_PATH=$R/venv/" + packages + "/nvidia/cuda_runtime/lib:$R/cuda/lib64"},
		},
		{
			name:  "nor under the names of another major",
			scene: scene{toolkits: "cuda=11.8", tree: wheels, env: module + "LD_LIBRARY_PATH=$R/cuda/lib64"},
		},
	})
}
