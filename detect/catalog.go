package detect

import (
	"slices"
	"strings"
	"sync"
)

// kind says how a component's file is named and where toolkits keep it.
type kind int

const (
	shared  kind = iota // libNAME.so.N or NAME64_N.dll
	archive             // libNAME.a or NAME.lib
	program
	support // a plain file among the programs
	bitcode
	header
)

type spec struct {
	Component
	kind kind
}

type row struct {
	group           string
	kind            kind
	redistributable bool
	nix, conda, pip string
	names           string
}

// catalog lists the components. The licence column follows Attachment A of
// NVIDIA's CUDA EULA as shipped with CUDA 13. Package names are those of
// nixpkgs' cudaPackages, of conda-forge, and of PyPI without the -cu12 suffix.
var catalog = []row{
	{"runtime", shared, true, "cuda_cudart", "cuda-cudart", "nvidia-cuda-runtime", "cudart"},
	{"runtime", shared, true, "cuda_nvrtc", "cuda-nvrtc", "nvidia-cuda-nvrtc", "nvrtc nvrtc-builtins"},
	{"runtime", shared, true, "libnvjitlink", "libnvjitlink", "nvidia-nvjitlink", "nvJitLink"},
	{"runtime", shared, false, "libnvfatbin", "libnvfatbin", "nvidia-nvfatbin", "nvfatbin"},
	{"runtime", shared, true, "libcufile", "libcufile", "nvidia-cufile", "cufile cufile_rdma"},

	{"compiler", program, false, "cuda_nvcc", "cuda-nvcc-tools", "", "nvcc cudafe++ fatbinary nvlink"},
	{"compiler", program, false, "cuda_nvcc", "cuda-nvcc-tools", "nvidia-cuda-nvcc", "ptxas"},
	{"compiler", support, false, "cuda_nvcc", "cuda-nvcc-tools", "", "nvcc.profile"},
	{"compiler", support, false, "cuda_nvcc", "cuda-crt-tools", "", "link.stub"},
	{"compiler", program, false, "cuda_nvcc", "cuda-nvvm-tools", "", "cicc"},
	{"compiler", shared, true, "cuda_nvcc", "cuda-nvvm-impl", "nvidia-cuda-nvcc", "nvvm"},
	{"compiler", bitcode, true, "cuda_nvcc", "cuda-nvvm-tools", "nvidia-cuda-nvcc", "libdevice"},
	{"compiler", program, false, "cuda_nvdisasm", "cuda-nvdisasm", "", "nvdisasm"},
	{"compiler", program, false, "cuda_cuobjdump", "cuda-cuobjdump", "", "cuobjdump"},
	{"compiler", header, false, "cuda_cudart", "cuda-cudart-dev", "nvidia-cuda-runtime", "cuda_runtime.h"},
	{"compiler", header, false, "cuda_nvcc", "cuda-nvcc-impl", "nvidia-cuda-nvcc", "host_config.h"},
	// nvcc links these two by default. Filed with the other static libraries, they leave it unable to link.
	{"compiler", archive, true, "cuda_cudart", "cuda-cudart-static", "", "cudart_static"},
	{"compiler", archive, true, "cuda_cudart", "cuda-cudart-static", "nvidia-cuda-runtime", "cudadevrt"},

	{"math", shared, true, "libcublas", "libcublas", "nvidia-cublas", "cublas cublasLt nvblas"},
	{"math", shared, true, "libcufft", "libcufft", "nvidia-cufft", "cufft cufftw"},
	{"math", shared, true, "libcurand", "libcurand", "nvidia-curand", "curand"},
	{"math", shared, true, "libcusolver", "libcusolver", "nvidia-cusolver", "cusolver"},
	{"math", shared, false, "libcusolver", "libcusolver", "nvidia-cusolver", "cusolverMg"},
	{"math", shared, true, "libcusparse", "libcusparse", "nvidia-cusparse", "cusparse"},
	{"math", shared, true, "libnpp", "libnpp", "nvidia-npp", "nppc nppial nppicc nppidei nppif nppig nppim nppist nppisu nppitc npps"},
	{"math", shared, true, "libnvjpeg", "libnvjpeg", "nvidia-nvjpeg", "nvjpeg"},

	{"static", archive, true, "cuda_cudart", "cuda-cudart-static", "", "culibos"},
	{"static", archive, true, "cuda_nvrtc", "cuda-nvrtc-static", "", "nvrtc_static nvrtc-builtins_static"},
	{"static", archive, true, "libnvjitlink", "libnvjitlink-static", "", "nvJitLink_static"},
	{"static", archive, true, "cuda_nvcc", "libnvptxcompiler-dev", "", "nvptxcompiler_static"},
	{"static", archive, true, "libcufile", "libcufile-static", "", "cufile_static cufile_rdma_static"},
	{"static", archive, true, "libcublas", "libcublas-static", "", "cublas_static cublasLt_static"},
	{"static", archive, true, "libcufft", "libcufft-static", "", "cufft_static cufftw_static"},
	{"static", archive, false, "libcufft", "libcufft-static", "", "cufft_static_nocallback"},
	{"static", archive, true, "libcurand", "libcurand-static", "", "curand_static"},
	{"static", archive, true, "libcusolver", "libcusolver-static", "", "cusolver_static"},
	{"static", archive, false, "libcusolver", "libcusolver-static", "", "cusolver_lapack_static cusolver_metis_static"},
	{"static", archive, true, "libcusparse", "libcusparse-static", "", "cusparse_static"},
	{"static", archive, true, "libnpp", "libnpp-static", "", "nppc_static nppial_static nppicc_static nppidei_static nppif_static " +
		"nppig_static nppim_static nppist_static nppisu_static nppitc_static npps_static"},
	{"static", archive, true, "libnvjpeg", "libnvjpeg-static", "", "nvjpeg_static"},
	{"static", archive, false, "cuda_cupti", "cuda-cupti-static", "", "cupti_static nvperf_host_static"},

	{"profiling", shared, true, "cuda_cupti", "cuda-cupti", "nvidia-cuda-cupti", "cupti"},
	{"profiling", shared, false, "cuda_cupti", "cuda-cupti-dev", "nvidia-cuda-cupti", "nvperf_host nvperf_target"},
	{"profiling", shared, true, "cuda_nvtx", "cuda-nvtx", "nvidia-nvtx", "nvToolsExt nvtx3interop"},
	{"profiling", program, false, "cuda_nvprof", "cuda-nvprof", "", "nvprof"},
	{"profiling", program, false, "cuda_sanitizer_api", "cuda-sanitizer-api", "", "compute-sanitizer"},

	{"nsight", program, false, "nsight_compute", "nsight-compute", "", "ncu"},
	{"nsight", program, false, "nsight_systems", "", "", "nsys"},

	// NVIDIA ships these apart from the toolkit, each under a licence of its own.
	// libcudnn and libcudss load the libraries that follow them at run time.
	{"addon", shared, false, "cudnn", "libcudnn", "nvidia-cudnn", "cudnn " +
		"cudnn_adv cudnn_cnn cudnn_ops cudnn_graph cudnn_heuristic cudnn_engines_precompiled cudnn_engines_runtime_compiled " +
		"cudnn_adv_infer cudnn_adv_train cudnn_cnn_infer cudnn_cnn_train cudnn_ops_infer cudnn_ops_train"},
	{"addon", shared, false, "libcutensor", "cutensor", "cutensor", "cutensor cutensorMg"},
	{"addon", shared, false, "cuquantum", "custatevec", "custatevec", "custatevec"},
	{"addon", shared, false, "cuquantum", "cutensornet", "cutensornet", "cutensornet"},
	{"addon", shared, false, "cuquantum", "cudensitymat", "cudensitymat", "cudensitymat"},
	{"addon", shared, false, "libcudss", "libcudss", "nvidia-cudss", "cudss cudss_mtlayer_gomp cudss_commlayer_nccl cudss_commlayer_openmpi"},
	{"addon", shared, false, "nccl", "nccl", "nvidia-nccl", "nccl"},
}

var specs = sync.OnceValue(func() map[string]*spec {
	byName := map[string]*spec{}
	for _, r := range catalog {
		for name := range strings.FieldsSeq(r.names) {
			byName[name] = &spec{Component{Name: name, Group: r.group, Redistributable: r.redistributable,
				Packages: Packages{r.nix, r.conda, r.pip}}, r.kind}
		}
	}
	return byName
})

// Catalog returns every component known, without Path and Size, in the order of their groups.
func Catalog() []Component {
	var list []Component
	for _, r := range catalog {
		for name := range strings.FieldsSeq(r.names) {
			list = append(list, specs()[name].Component)
		}
	}
	return list
}

// Identify returns the component that a file of this name is, without Path and Size.
func Identify(filename string) (Component, bool) {
	if s := identify(filename); s != nil {
		return s.Component, true
	}
	return Component{}, false
}

func identify(filename string) *spec {
	is := func(name string, kinds ...kind) *spec {
		if s := specs()[name]; s != nil && slices.Contains(kinds, s.kind) {
			return s
		}
		return nil
	}
	if name, ok := strings.CutPrefix(filename, "lib"); ok {
		name, rest, _ := strings.Cut(name, ".")
		switch {
		case name == "device" && strings.HasSuffix(filename, ".bc"):
			return is("libdevice", bitcode)
		case rest == "a":
			return is(name, archive)
		case strings.TrimRight(rest, ".0123456789") == "so":
			return is(name, shared)
		}
		return nil
	}
	if name, ok := strings.CutSuffix(filename, ".dll"); ok {
		return is(strings.TrimRight(name, "._0123456789"), shared)
	}
	if name, ok := strings.CutSuffix(filename, ".lib"); ok {
		return is(name, archive)
	}
	return is(strings.TrimSuffix(filename, ".exe"), program, support, header)
}

// files returns the names that a component has here. As with a consumer, the
// unversioned name comes first, then the newest SONAME.
func (l *listing) files(component string) []string {
	if l.components == nil {
		l.components = map[string][]string{}
		for _, e := range l.entries {
			if s := identify(e.Name()); s != nil && !e.IsDir() {
				l.components[s.Name] = append(l.components[s.Name], e.Name())
			}
		}
		for _, names := range l.components {
			slices.SortStableFunc(names, byPreference)
		}
	}
	return l.components[component]
}

func byPreference(a, b string) int {
	x, y := sonameNumbers(a), sonameNumbers(b)
	if len(x) == 0 || len(y) == 0 || x[0] == y[0] {
		return len(x) - len(y)
	}
	return y[0] - x[0]
}

// sonameNumbers returns the numbers in libcudart.so.12.4.127 or cudart64_12.dll.
func sonameNumbers(name string) []int {
	if _, rest, ok := strings.Cut(name, ".so."); ok {
		return numbers(rest)
	}
	_, rest, _ := strings.Cut(name, "64_")
	n := numbers(rest)
	if len(n) == 1 && n[0] > 80 { // up to CUDA 11 a DLL's name runs major and minor together
		n[0] /= 10
	}
	return n
}

// sonameMajor returns the first of those numbers, or 0.
func sonameMajor(name string) int {
	if n := sonameNumbers(name); len(n) > 0 {
		return n[0]
	}
	return 0
}
