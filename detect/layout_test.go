//go:build linux && amd64

package detect_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/testdata/fixture"
)

// machine makes a tree, and a machine whose whole world it is. In env, $R is its root.
func machine(t *testing.T, tree, env string, tweak ...func(*detect.Options)) (*detect.Machine, string) {
	t.Helper()
	root := t.TempDir()
	fixture.Tree(t, root, tree)
	opts := detect.Options{Env: map[string]string{}, Dir: root, SysRoot: root}
	for pair := range strings.FieldsSeq(strings.ReplaceAll(env, "$R", root)) {
		name, value, _ := strings.Cut(pair, "=")
		opts.Env[name] = value
	}
	for _, change := range tweak {
		change(&opts)
	}
	return detect.New(opts), root
}

// under puts a prefix before each word.
func under(prefix, words string) string {
	return " " + prefix + "/" + strings.Join(strings.Fields(words), " "+prefix+"/")
}

func TestLayouts(t *testing.T) {
	const (
		lib   = "targets/x86_64-linux/lib"
		nvvm  = " nvvm/lib64/libnvvm.so.4 nvvm/libdevice/libdevice.10.bc "
		usual = " bin/ptxas lib64/libcudart.so.12=12.4 lib64/libcublas.so.12 lib64/libcudadevrt.a" + nvvm
		sdk   = "opt/nvidia/hpc_sdk/Linux_x86_64/24.5"
		wheel = "venv/lib/python3.12/site-packages/nvidia"
		dlls  = "NVIDIA/CUDA/v13.0"
	)
	nvhpc := under(sdk, `compilers/bin/nvcc cuda/11.8/lib64/libcudart.so.11.0=11.8 cuda/12.4/lib64/libcudart.so.12=12.4 cuda/12.4/bin/ptxas
		cuda/12.4/extras/CUPTI/lib64/libcupti.so.12 math_libs/11.8/lib64/libcufft.so.10 math_libs/12.4/`+lib+`/libcublas.so.12
		profilers/Nsight_Compute/ncu profilers/Nsight_Systems/bin/nsys`)
	pip := under(wheel, `cuda_runtime/lib/libcudart.so.12=12.4 cuda_runtime/lib/libcudadevrt.a cublas/lib/libcublas.so.12
		cuda_nvcc/bin/ptxas cuda_nvcc/nvvm/lib64/libnvvm.so cuda_nvcc/nvvm/libdevice/libdevice.10.bc`)
	const all = "cudart ptxas nvvm libdevice cudadevrt cublas"
	for _, c := range []struct{ layout, tree, env, root, via, version, components string }{
		{"nvidia", under("usr/local/cuda-12.4", "bin/ptxas lib64->"+lib+" "+lib+"/libcudart.so.12=12.4 "+lib+"/libcublas.so.12 "+lib+"/libcudadevrt.a "+
			"extras/CUPTI/lib64/libcupti.so.12 nsight-systems-2024.1/bin/nsys"+nvvm) + " usr/local/cuda->cuda-12.4 opt/nvidia/nsight-compute/2024.1.1/ncu",
			"", "usr/local/cuda", "default", "12.4", all + " cupti ncu nsys"},
		{"debian", under("usr", `bin/ptxas lib/x86_64-linux-gnu/libcudart.so.12=12.4 lib/x86_64-linux-gnu/libcublas.so.12 lib/x86_64-linux-gnu/libnvvm.so.4
			lib/x86_64-linux-gnu/libcudadevrt.a lib/nvidia-cuda-toolkit/libdevice/libdevice.10.bc`), "", "usr", "default", "12.4", all},
		{"debian", "usr/lib/x86_64-linux-gnu/libcudart.so.12=12.4 usr/lib/cuda/nvvm/libdevice/libdevice.10.bc",
			"CUDA_HOME=$R/usr/lib/cuda", "usr", "CUDA_HOME", "12.4", "cudart libdevice"},
		{"debian", "lib->usr/lib usr/lib/x86_64-linux-gnu/libcudart.so.12=12.4 usr/lib/cuda/nvvm/libdevice/libdevice.10.bc",
			"LD_LIBRARY_PATH=$R/lib/x86_64-linux-gnu", "usr", "LD_LIBRARY_PATH", "12.4", "cudart libdevice"},
		{"arch", under("opt/cuda", usual+"nsight_compute/ncu nsight_systems/bin/nsys"), "CUDA_PATH=$R/opt/cuda", "opt/cuda", "CUDA_PATH", "12.4", all + " ncu nsys"},
		{"conda-cudatoolkit", under("env", "conda-meta/cudatoolkit-11.8.0-h0.json lib/libcudart.so.11.0=11.8 lib/libnvvm.so.4 lib/libdevice.10.bc lib/libcudadevrt.a"),
			"CONDA_PREFIX=$R/env", "env", "CONDA_PREFIX", "11.8", "cudart nvvm libdevice cudadevrt"},
		{"conda-forge", under("env", "conda-meta/cuda-cudart_linux-64-13.0.96-h0.json bin/ptxas "+lib+"/libcudart.so.13=13.0 "+lib+"/libcublas.so.13 "+
			lib+"/libcudadevrt.a lib/libcudart.so.13->../"+lib+"/libcudart.so.13"+nvvm), "LD_LIBRARY_PATH=$R/env/" + lib, "env", "LD_LIBRARY_PATH", "13.0", all},
		{"conda-nvidia", under("env", "conda-meta/history bin/ptxas lib/libcudart.so.12=12.0 lib/libcublas.so.12 lib/libcudadevrt.a"+nvvm),
			"PATH=$R/env/bin", "env", "PATH", "12.0", all},
		{"conda-nvidia", under("env", `conda-meta/history bin/ptxas.exe bin/cudart64_12.dll=12.0 bin/cublas64_12.dll Lib/x64/cudadevrt.lib
			nvvm/bin/nvvm64_40_0.dll nvvm/libdevice/libdevice.10.bc`), "CONDA_PREFIX=$R/env", "env", "CONDA_PREFIX", "12.0", all},
		{"conda-windows", under("env/Library", `bin/ptxas.exe bin/x64/cudart64_13.dll=13.0 bin/x64/cublas64_13.dll lib/x64/cudadevrt.lib
			nvvm/bin/x64/nvvm64_40_0.dll nvvm/libdevice/libdevice.10.bc`), "CONDA_PREFIX=$R/env", "env", "CONDA_PREFIX", "13.0", all},
		{"pip-cu12", pip, "VIRTUAL_ENV=$R/venv", wheel, "VIRTUAL_ENV", "12.4", all},
		{"pip-cu12", pip, "LD_LIBRARY_PATH=$R/" + wheel + "/cuda_runtime/lib", wheel, "LD_LIBRARY_PATH", "12.4", all},
		{"pip-cu12", pip, "CUDA_HOME=$R/" + wheel + "/cuda_nvcc", wheel, "CUDA_HOME", "12.4", all},
		{"pip-cu13", under(wheel+"/cu13", "bin/ptxas lib/libcudart.so.13=13.0 lib/libcublas.so.13 lib/libcudadevrt.a lib/libnvvm.so.4 nvvm/libdevice/libdevice.10.bc"),
			"PYTHONPATH=$R/" + filepath.Dir(wheel), wheel + "/cu13", "PYTHONPATH", "13.0", all},
		{"nix-split", under("nix/store", `aa-cuda_cudart-12.4.99/lib/libcudart.so.12=12.4 aa-cuda_cudart-12.4.99/lib/libcudadevrt.a bb-cuda_nvcc-12.4.99/bin/ptxas
			bb-cuda_nvcc-12.4.99/nvvm/lib/libnvvm.so bb-cuda_nvcc-12.4.99/nvvm/libdevice/libdevice.10.bc cc-libcublas-12.4.5-lib/lib/libcublas.so.12
			dd-libcufft-11.2-lib/lib/libcufft.so.11`),
			"PATH=$R/nix/store/bb-cuda_nvcc-12.4.99/bin LD_LIBRARY_PATH=$R/nix/store/cc-libcublas-12.4.5-lib/lib:$R/nix/store/aa-cuda_cudart-12.4.99/lib",
			"nix/store/aa-cuda_cudart-12.4.99", "LD_LIBRARY_PATH", "12.4", all},
		{"nix-merged", under("nix/store", "aa-cuda_cudart-12.4.99/lib/libcudart.so.12=12.4 ee-cuda-merged-12.4/lib/libcudart.so.12->../../aa-cuda_cudart-12.4.99/lib/libcudart.so.12"),
			"CUDA_PATH=$R/nix/store/ee-cuda-merged-12.4", "nix/store/ee-cuda-merged-12.4", "CUDA_PATH", "12.4", "cudart"},
		{"nvhpc", nvhpc, "NVHPC_ROOT=$R/" + sdk, sdk + "/cuda/12.4", "NVHPC_ROOT", "12.4", "cudart ptxas cublas cupti ncu nsys"},
		{"nvhpc", nvhpc, "PATH=$R/" + sdk + "/compilers/bin", sdk + "/cuda/12.4", "PATH", "12.4", "cudart ptxas cublas cupti ncu nsys"},
		{"nvhpc", nvhpc, "CRAY_CUDATOOLKIT_DIR=$R/" + sdk + "/cuda/11.8", sdk + "/cuda/11.8", "CRAY_CUDATOOLKIT_DIR", "11.8", "cudart cufft ncu nsys"},
		{"cray", under("opt/nvidia/cudatoolkit/12.4", usual), "CUDATOOLKIT_HOME=$R/opt/nvidia/cudatoolkit/12.4", "opt/nvidia/cudatoolkit/12.4", "CUDATOOLKIT_HOME", "12.4", all},
		{"spack", under("spack/cuda-12.4.1-abc", usual+".spack/spec.json"), "NVHPC_CUDA_HOME=$R/spack/cuda-12.4.1-abc", "spack/cuda-12.4.1-abc", "NVHPC_CUDA_HOME", "12.4", all},
		{"easybuild", under("sw/CUDA/12.4.0", usual+"easybuild/log stubs/lib64/libcufft.so"), "EBROOTCUDA=$R/sw/CUDA/12.4.0", "sw/CUDA/12.4.0", "EBROOTCUDA", "12.4", all},
		{"jetson", "usr/local/cuda-12.2/targets/aarch64-linux/lib/libcudart.so.12.2.140", "", "usr/local/cuda-12.2", "default", "12.2", "cudart"},
		{"windows", under(dlls, `bin/ptxas.exe bin/x64/cudart64_13.dll=13.0 bin/x64/cublas64_13.dll lib/x64/cudadevrt.lib nvvm/bin/x64/nvvm64_40_0.dll
			nvvm/libdevice/libdevice.10.bc extras/CUPTI/lib64/cupti64_2025.3.0.dll`), "CUDA_PATH=$R/" + dlls, dlls, "CUDA_PATH", "13.0", all + " cupti"},
		{"plain", under("cuda", usual), "CUDA_HOME=cuda/lib64", "cuda", "CUDA_HOME", "12.4", all},
		{"plain", under("cuda", usual) + " home/bin/ptxas->../../cuda/bin/ptxas", "PATH=$R/home/bin", "cuda", "PATH", "12.4", all},
	} {
		t.Run(c.layout+" via "+c.via, func(t *testing.T) {
			m, root := machine(t, c.tree, c.env)
			tk := m.Toolkit()
			if tk == nil {
				t.Fatalf("no toolkit; searched %v", m.Searched())
			}
			var names []string
			for _, component := range tk.Components() {
				names = append(names, component.Name)
			}
			got := []string{tk.Layout, strings.TrimPrefix(tk.Root, root+"/"), tk.FoundVia, tk.Version.String()}
			want := []string{c.layout, c.root, c.via, c.version}
			if !slices.Equal(got, want) || !slices.Equal(slices.Sorted(slices.Values(names)), slices.Sorted(strings.FieldsSeq(c.components))) {
				t.Errorf("got %v with %v\nwant %v with %s", got, names, want, c.components)
			}
		})
	}
}

func TestSearchOrder(t *testing.T) {
	tree := "p/bin/nvcc p/lib64/libcudart.so.12=12.2 usr/local/cuda-12.5/lib64/libcudart.so.12=12.5 usr/local/cuda->cuda-12.5 " +
		"usr/local/cuda-9.2/lib64/libcudart.so.9.2=9.2 usr/local/cuda-12.10/lib64/libcudart.so.12=12.10 h/lib64/libcudart.so.12=12.1 " +
		"l/lib/libcudart.so.12=12.3 c/lib/libcudart.so.12=12.4 e/lib/libcudart.so.12=12.6 empty/README"
	m, root := machine(t, tree, "CUDA_PATH=$R/empty CUDA_HOME=$R/h CUDA_ROOT=$R/h/ PATH=$R/none:$R/p/bin LD_LIBRARY_PATH=$R/l/lib:$R/h/lib64 CONDA_PREFIX=$R/e")
	fixture.Write(t, root+"/etc/ld.so.cache", fixture.LoaderCache("libc.so.6", "/lib/libc.so.6", "libcudart.so.12", "/c/lib/libcudart.so.12"))
	var got []string
	for _, tk := range m.Toolkits() {
		got = append(got, tk.Version.String()+" "+tk.FoundVia)
	}
	want := []string{"12.1 CUDA_HOME", "12.2 PATH", "12.3 LD_LIBRARY_PATH", "12.4 ld.so.cache", "12.5 default", "12.10 default", "9.2 default", "12.6 CONDA_PREFIX"}
	if !slices.Equal(got, want) {
		t.Errorf("got %v\nwant %v", got, want)
	}
	if first := m.Searched()[0]; first != (detect.Place{For: "toolkit", Via: "CUDA_PATH", Path: root + "/empty", Result: "no libcudart"}) {
		t.Errorf("the first place is %v", first)
	}
}

func TestSystemToolkitThatTheLoadersCacheLacks(t *testing.T) {
	m, root := machine(t, "usr/lib64/libcudart.so.12=12.4", "")
	fixture.Write(t, root+"/etc/ld.so.cache", fixture.LoaderCache("libc.so.6", "/lib/libc.so.6"))
	if toolkit := m.Toolkit(); toolkit == nil || toolkit.Version.String() != "12.4" {
		t.Errorf("got %+v", toolkit)
	}
}

func TestPinChoosesWithinNVHPC(t *testing.T) {
	tree := "sdk/cuda/11.8/lib64/libcudart.so.11.0=11.8 sdk/cuda/12.4/lib64/libcudart.so.12=12.4"
	for prefer, want := range map[cuda.Version]string{cuda.V(11, 8): "11.8", cuda.V(12, 4): "12.4", cuda.V(13, 0): "12.4", {}: "12.4"} {
		m, _ := machine(t, tree, "NVHPC_ROOT=$R/sdk", func(o *detect.Options) { o.Prefer = prefer })
		if got := m.Toolkit().Version.String(); got != want || len(m.Toolkits()) != 2 {
			t.Errorf("preferring %v gave %s of %d", prefer, got, len(m.Toolkits()))
		}
	}
}

func TestRootsAreOneToolkit(t *testing.T) {
	m, root := machine(t, "a/bin/ptxas b/bin/ptxas b/bin/nvlink b/lib/libcudart.so.12=12.4 other/lib64/libcudart.so.13=13.0", "CUDA_HOME=$R/other",
		func(o *detect.Options) { o.Roots = []string{"a", "b"} })
	all := m.Toolkits()
	if len(all) != 1 || all[0].Version.String() != "12.4" || all[0].Find("ptxas") != root+"/a/bin/ptxas" || all[0].Find("nvlink") != root+"/b/bin/nvlink" {
		t.Errorf("got %+v", all[0])
	}
	if m, _ := machine(t, "a/README other/lib64/libcudart.so.13=13.0", "CUDA_HOME=$R/other", func(o *detect.Options) { o.Roots = []string{"a"} }); m.Toolkit() != nil {
		t.Error("an empty root gave a toolkit")
	}
}

func TestOddPlacesAreExplained(t *testing.T) {
	m, root := machine(t, "loop->loop file dangling/lib64/libcudart.so.12->gone fifo/lib64/README",
		"CUDA_PATH=$R/loop CUDA_HOME=$R/file CUDA_ROOT=$R/dangling NVHPC_ROOT=$R/fifo LD_LIBRARY_PATH=$R/arm:$R/pipe")
	fixture.Must(t, syscall.Mkfifo(root+"/fifo/lib64/libcudart.so.12", 0o644))
	fixture.Must(t, syscall.Mkfifo(root+"/pipe", 0o644))
	fixture.Must(t, os.Mkdir(root+"/etc", 0o755))
	fixture.Must(t, syscall.Mkfifo(root+"/etc/ld.so.cache", 0o644))
	fixture.Write(t, root+"/arm/libcudart.so.12", fixture.Cudart("foreign", "12.4"))
	if tk := m.Toolkit(); tk != nil {
		t.Fatalf("found %+v", tk)
	}
	log := ""
	for _, p := range m.Searched() {
		log += p.Via + " " + p.Result + "\n"
	}
	for _, want := range []string{"CUDA_PATH too many levels", "CUDA_HOME not a directory", "dangling/lib64: libcudart.so.12 is not a regular file",
		"fifo/lib64: libcudart.so.12 is not a regular file", "LD_LIBRARY_PATH the file is for another processor"} {
		if !strings.Contains(log, want) {
			t.Errorf("%q is not in\n%s", want, log)
		}
	}
}

func TestComponents(t *testing.T) {
	for file, want := range map[string]string{
		"libcublasLt.so.12.4.5.8": "cublasLt math true", "libcublas.so": "cublas math true", "cublasLt64_12.dll": "cublasLt math true",
		"nvJitLink_120_0.dll": "nvJitLink runtime true", "nvrtc-builtins64_124.dll": "nvrtc-builtins runtime true", "ptxas": "ptxas compiler false",
		"libcudart_static.a": "cudart_static compiler true", "cudadevrt.lib": "cudadevrt compiler true", "libcublas_static.a": "cublas_static static true",
		"libcusolverMg.so.11": "cusolverMg math false", "libnvperf_host.so": "nvperf_host profiling false", "libdevice.10.bc": "libdevice compiler true",
		"libcuda.so.1": "", "cublas.lib": "", "libcublas.so.bak": "", "cudart": "", "libptxas.so": "", "lib": "",
	} {
		got := ""
		if c, ok := detect.Identify(file); ok {
			got = fmt.Sprintf("%s %s %t", c.Name, c.Group, c.Redistributable)
		}
		if got != want {
			t.Errorf("%s is %q, want %q", file, got, want)
		}
	}
	m, root := machine(t, "cuda/lib64/libcudart.so.12=12.4 cuda/lib64/libcufft.so->libcufft.so.11 cuda/nsight_compute/ncu", "CUDA_HOME=$R/cuda")
	fixture.Write(t, root+"/cuda/lib64/libcufft.so.11", "12345")
	fixture.Write(t, root+"/cuda/nsight_compute/host/big", "1234567")
	if got := m.Toolkit().Components(); len(got) != 3 || got[1].Size != 5 || got[2].Size != 7 {
		t.Errorf("sizes are not those of the link's target and of the Nsight tree: %+v", got)
	}
}
