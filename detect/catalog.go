package detect

import (
	"strings"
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

// row describes components that differ only in their names.
type row struct {
	names           string // separated by blanks
	group           string
	kind            kind
	redistributable bool
	packages        Packages
}

// catalog lists the components. The licence column follows Attachment A of
// NVIDIA's CUDA EULA as shipped with CUDA 13. Package names are those of
// nixpkgs' cudaPackages, of conda-forge, and of PyPI without the -cu12 suffix.
var catalog = []row{
	{
		names: "cudart",
		group: "runtime", kind: shared, redistributable: true,
		packages: Packages{Nix: "cuda_cudart", Conda: "cuda-cudart", Pip: "nvidia-cuda-runtime"},
	},
	{
		names: "nvrtc nvrtc-builtins",
		group: "runtime", kind: shared, redistributable: true,
		packages: Packages{Nix: "cuda_nvrtc", Conda: "cuda-nvrtc", Pip: "nvidia-cuda-nvrtc"},
	},
	{
		names: "nvJitLink",
		group: "runtime", kind: shared, redistributable: true,
		packages: Packages{Nix: "libnvjitlink", Conda: "libnvjitlink", Pip: "nvidia-nvjitlink"},
	},
	{
		names: "nvfatbin",
		group: "runtime", kind: shared,
		packages: Packages{Nix: "libnvfatbin", Conda: "libnvfatbin", Pip: "nvidia-nvfatbin"},
	},
	{
		names: "cufile cufile_rdma",
		group: "runtime", kind: shared, redistributable: true,
		packages: Packages{Nix: "libcufile", Conda: "libcufile", Pip: "nvidia-cufile"},
	},

	{
		names: "nvcc cudafe++ fatbinary nvlink",
		group: "compiler", kind: program,
		packages: Packages{Nix: "cuda_nvcc", Conda: "cuda-nvcc-tools"},
	},
	{
		names: "ptxas",
		group: "compiler", kind: program,
		packages: Packages{Nix: "cuda_nvcc", Conda: "cuda-nvcc-tools", Pip: "nvidia-cuda-nvcc"},
	},
	{
		names: "nvcc.profile",
		group: "compiler", kind: support,
		packages: Packages{Nix: "cuda_nvcc", Conda: "cuda-nvcc-tools"},
	},
	{
		names: "link.stub",
		group: "compiler", kind: support,
		packages: Packages{Nix: "cuda_nvcc", Conda: "cuda-crt-tools"},
	},
	{
		names: "cicc",
		group: "compiler", kind: program,
		packages: Packages{Nix: "cuda_nvcc", Conda: "cuda-nvvm-tools"},
	},
	{
		names: "nvvm",
		group: "compiler", kind: shared, redistributable: true,
		packages: Packages{Nix: "cuda_nvcc", Conda: "cuda-nvvm-impl", Pip: "nvidia-cuda-nvcc"},
	},
	{
		names: "libdevice",
		group: "compiler", kind: bitcode, redistributable: true,
		packages: Packages{Nix: "cuda_nvcc", Conda: "cuda-nvvm-tools", Pip: "nvidia-cuda-nvcc"},
	},
	{
		names: "nvdisasm",
		group: "compiler", kind: program,
		packages: Packages{Nix: "cuda_nvdisasm", Conda: "cuda-nvdisasm"},
	},
	{
		names: "cuobjdump",
		group: "compiler", kind: program,
		packages: Packages{Nix: "cuda_cuobjdump", Conda: "cuda-cuobjdump"},
	},
	{
		names: "cuda_runtime.h",
		group: "compiler", kind: header,
		packages: Packages{Nix: "cuda_cudart", Conda: "cuda-cudart-dev", Pip: "nvidia-cuda-runtime"},
	},
	{
		names: "host_config.h",
		group: "compiler", kind: header,
		packages: Packages{Nix: "cuda_nvcc", Conda: "cuda-nvcc-impl", Pip: "nvidia-cuda-nvcc"},
	},
	// nvcc links these two by default. Filed with the other static libraries, they leave it unable to link.
	{
		names: "cudart_static",
		group: "compiler", kind: archive, redistributable: true,
		packages: Packages{Nix: "cuda_cudart", Conda: "cuda-cudart-static"},
	},
	{
		names: "cudadevrt",
		group: "compiler", kind: archive, redistributable: true,
		packages: Packages{Nix: "cuda_cudart", Conda: "cuda-cudart-static", Pip: "nvidia-cuda-runtime"},
	},

	{
		names: "cublas cublasLt nvblas",
		group: "math", kind: shared, redistributable: true,
		packages: Packages{Nix: "libcublas", Conda: "libcublas", Pip: "nvidia-cublas"},
	},
	{
		names: "cufft cufftw",
		group: "math", kind: shared, redistributable: true,
		packages: Packages{Nix: "libcufft", Conda: "libcufft", Pip: "nvidia-cufft"},
	},
	{
		names: "curand",
		group: "math", kind: shared, redistributable: true,
		packages: Packages{Nix: "libcurand", Conda: "libcurand", Pip: "nvidia-curand"},
	},
	{
		names: "cusolver",
		group: "math", kind: shared, redistributable: true,
		packages: Packages{Nix: "libcusolver", Conda: "libcusolver", Pip: "nvidia-cusolver"},
	},
	{
		names: "cusolverMg",
		group: "math", kind: shared,
		packages: Packages{Nix: "libcusolver", Conda: "libcusolver", Pip: "nvidia-cusolver"},
	},
	{
		names: "cusparse",
		group: "math", kind: shared, redistributable: true,
		packages: Packages{Nix: "libcusparse", Conda: "libcusparse", Pip: "nvidia-cusparse"},
	},
	{
		names: "nppc nppial nppicc nppidei nppif nppig nppim nppist nppisu nppitc npps",
		group: "math", kind: shared, redistributable: true,
		packages: Packages{Nix: "libnpp", Conda: "libnpp", Pip: "nvidia-npp"},
	},
	{
		names: "nvjpeg",
		group: "math", kind: shared, redistributable: true,
		packages: Packages{Nix: "libnvjpeg", Conda: "libnvjpeg", Pip: "nvidia-nvjpeg"},
	},

	{
		names: "culibos",
		group: "static", kind: archive, redistributable: true,
		packages: Packages{Nix: "cuda_cudart", Conda: "cuda-cudart-static"},
	},
	{
		names: "nvrtc_static nvrtc-builtins_static",
		group: "static", kind: archive, redistributable: true,
		packages: Packages{Nix: "cuda_nvrtc", Conda: "cuda-nvrtc-static"},
	},
	{
		names: "nvJitLink_static",
		group: "static", kind: archive, redistributable: true,
		packages: Packages{Nix: "libnvjitlink", Conda: "libnvjitlink-static"},
	},
	{
		names: "nvptxcompiler_static",
		group: "static", kind: archive, redistributable: true,
		packages: Packages{Nix: "cuda_nvcc", Conda: "libnvptxcompiler-dev"},
	},
	{
		names: "cufile_static cufile_rdma_static",
		group: "static", kind: archive, redistributable: true,
		packages: Packages{Nix: "libcufile", Conda: "libcufile-static"},
	},
	{
		names: "cublas_static cublasLt_static",
		group: "static", kind: archive, redistributable: true,
		packages: Packages{Nix: "libcublas", Conda: "libcublas-static"},
	},
	{
		names: "cufft_static cufftw_static",
		group: "static", kind: archive, redistributable: true,
		packages: Packages{Nix: "libcufft", Conda: "libcufft-static"},
	},
	{
		names: "cufft_static_nocallback",
		group: "static", kind: archive,
		packages: Packages{Nix: "libcufft", Conda: "libcufft-static"},
	},
	{
		names: "curand_static",
		group: "static", kind: archive, redistributable: true,
		packages: Packages{Nix: "libcurand", Conda: "libcurand-static"},
	},
	{
		names: "cusolver_static",
		group: "static", kind: archive, redistributable: true,
		packages: Packages{Nix: "libcusolver", Conda: "libcusolver-static"},
	},
	{
		names: "cusolver_lapack_static cusolver_metis_static",
		group: "static", kind: archive,
		packages: Packages{Nix: "libcusolver", Conda: "libcusolver-static"},
	},
	{
		names: "cusparse_static",
		group: "static", kind: archive, redistributable: true,
		packages: Packages{Nix: "libcusparse", Conda: "libcusparse-static"},
	},
	{
		names: "nppc_static nppial_static nppicc_static nppidei_static nppif_static " +
			"nppig_static nppim_static nppist_static nppisu_static nppitc_static npps_static",
		group: "static", kind: archive, redistributable: true,
		packages: Packages{Nix: "libnpp", Conda: "libnpp-static"},
	},
	{
		names: "nvjpeg_static",
		group: "static", kind: archive, redistributable: true,
		packages: Packages{Nix: "libnvjpeg", Conda: "libnvjpeg-static"},
	},
	{
		names: "cupti_static nvperf_host_static",
		group: "static", kind: archive,
		packages: Packages{Nix: "cuda_cupti", Conda: "cuda-cupti-static"},
	},

	{
		names: "cupti",
		group: "profiling", kind: shared, redistributable: true,
		packages: Packages{Nix: "cuda_cupti", Conda: "cuda-cupti", Pip: "nvidia-cuda-cupti"},
	},
	{
		names: "nvperf_host nvperf_target",
		group: "profiling", kind: shared,
		packages: Packages{Nix: "cuda_cupti", Conda: "cuda-cupti-dev", Pip: "nvidia-cuda-cupti"},
	},
	{
		names: "nvToolsExt nvtx3interop",
		group: "profiling", kind: shared, redistributable: true,
		packages: Packages{Nix: "cuda_nvtx", Conda: "cuda-nvtx", Pip: "nvidia-nvtx"},
	},
	{
		names: "nvprof",
		group: "profiling", kind: program,
		packages: Packages{Nix: "cuda_nvprof", Conda: "cuda-nvprof"},
	},
	{
		names: "compute-sanitizer",
		group: "profiling", kind: program,
		packages: Packages{Nix: "cuda_sanitizer_api", Conda: "cuda-sanitizer-api"},
	},

	{
		names: "ncu",
		group: "nsight", kind: program,
		packages: Packages{Nix: "nsight_compute", Conda: "nsight-compute"},
	},
	{
		names: "nsys",
		group: "nsight", kind: program,
		packages: Packages{Nix: "nsight_systems"},
	},

	// NVIDIA ships these apart from the toolkit, each under a licence of its own.
	// libcudnn and libcudss load the libraries that follow them at run time.
	{
		names: "cudnn " +
			"cudnn_adv cudnn_cnn cudnn_ops cudnn_graph cudnn_heuristic cudnn_engines_precompiled cudnn_engines_runtime_compiled " +
			"cudnn_adv_infer cudnn_adv_train cudnn_cnn_infer cudnn_cnn_train cudnn_ops_infer cudnn_ops_train",
		group: "addon", kind: shared,
		packages: Packages{Nix: "cudnn", Conda: "libcudnn", Pip: "nvidia-cudnn"},
	},
	{
		names: "cutensor cutensorMg",
		group: "addon", kind: shared,
		packages: Packages{Nix: "libcutensor", Conda: "cutensor", Pip: "cutensor"},
	},
	{
		names: "custatevec",
		group: "addon", kind: shared,
		packages: Packages{Nix: "cuquantum", Conda: "custatevec", Pip: "custatevec"},
	},
	{
		names: "cutensornet",
		group: "addon", kind: shared,
		packages: Packages{Nix: "cuquantum", Conda: "cutensornet", Pip: "cutensornet"},
	},
	{
		names: "cudensitymat",
		group: "addon", kind: shared,
		packages: Packages{Nix: "cuquantum", Conda: "cudensitymat", Pip: "cudensitymat"},
	},
	{
		names: "cudss cudss_mtlayer_gomp cudss_commlayer_nccl cudss_commlayer_openmpi",
		group: "addon", kind: shared,
		packages: Packages{Nix: "libcudss", Conda: "libcudss", Pip: "nvidia-cudss"},
	},
	{
		names: "nccl",
		group: "addon", kind: shared,
		packages: Packages{Nix: "nccl", Conda: "nccl", Pip: "nvidia-nccl"},
	},
}

// Catalog returns every component known, without Path and Size, in the order of their groups.
func Catalog() []Component {
	var list []Component
	for _, r := range catalog {
		for name := range strings.FieldsSeq(r.names) {
			list = append(list, Component{Name: name, Group: r.group, Redistributable: r.redistributable, Packages: r.packages, kind: r.kind})
		}
	}
	return list
}

// componentsByName indexes the catalog.
var componentsByName = func() map[string]Component {
	byName := map[string]Component{}
	for _, c := range Catalog() {
		byName[c.Name] = c
	}
	return byName
}()
