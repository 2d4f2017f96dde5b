package consumer

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// nvccPrograms are the programs that nvcc starts.
var nvccPrograms = []string{"cudafe++", "ptxas", "fatbinary", "nvlink", "cicc"}

// searchNVCC follows the nvcc on PATH, which ignores CUDA_HOME and finds
// everything through the nvcc.profile beside the name that it was called by.
func searchNVCC(w World) *search {
	others := []string{"link.stub", "cuda_runtime.h", "host_config.h", "cudadevrt", "cudart_static"}
	s := newSearch(w, slices.Concat([]string{"nvcc", "nvcc.profile"}, nvccPrograms, others)...)
	s.objection = hostCompilerProblem(w)

	nvcc := w.Machine.Program("nvcc")
	if nvcc == "" {
		return s
	}
	s.found["nvcc"] = nvcc

	bin := filepath.Dir(nvcc)
	if w.isSystem(bin) {
		// Debian's is a script that calls the real one.
		if debian := w.system("/usr/lib", "nvidia-cuda-toolkit/bin"); len(debian) > 0 {
			bin = debian[0]
		}
	}
	s.found["nvcc.profile"] = w.Machine.Find("nvcc.profile", bin)
	s.found["link.stub"] = w.under([]string{bin}, "link.stub", "crt")

	dirs := nvccDirsOf(w, bin, readProfile(w, bin, s.found["nvcc.profile"]))
	for _, name := range nvccPrograms {
		s.found[name] = w.Machine.Find(name, dirs.programs...)
		if s.found[name] == "" {
			s.found[name] = w.Machine.Program(name)
		}
	}
	s.found["cuda_runtime.h"] = w.Machine.Find("cuda_runtime.h", dirs.headers...)
	s.found["host_config.h"] = w.under(dirs.headers, "host_config.h", "crt")
	s.found["cudadevrt"] = w.Machine.Find("cudadevrt", dirs.archives...)
	s.found["cudart_static"] = w.Machine.Find("cudart_static", dirs.archives...)
	return s
}

// nvccDirs are the directories in which nvcc and the host's compiler look.
type nvccDirs struct {
	programs, headers, archives []string
}

func nvccDirsOf(w World, bin string, p profile) nvccDirs {
	top := filepath.Dir(bin)
	headers := p.flagValues("INCLUDES", "-I")
	archives := p.flagValues("LIBRARIES", "-L")
	if len(p) == 0 {
		// A profile that sets nothing is taken to mean NVIDIA's layout.
		headers = w.Machine.Glob(top, "include", "targets/*/include")
		archives = w.Machine.Glob(top, "lib64", "lib", "lib/x64", "targets/*/lib")
	}

	return nvccDirs{
		programs: slices.Concat(
			[]string{bin},
			filepath.SplitList(p["CICC_PATH"]),
			filepath.SplitList(p["PATH"]),
			w.Machine.Glob(top, "nvvm/bin"),
		),
		headers: slices.Concat(
			headers,
			w.pathList("CPATH"),
			w.pathList("CPLUS_INCLUDE_PATH"),
			w.system("/usr", "include", "local/include"),
		),
		archives: slices.Concat(
			archives,
			w.pathList("LIBRARY_PATH"),
			w.system("/usr", "lib/*-linux-gnu", "lib64", "local/lib"),
		),
	}
}

// hostCompilerProblem says that nvcc will find no host compiler, or returns "".
func hostCompilerProblem(w World) string {
	env := w.Options.Env
	flags := env["NVCC_PREPEND_FLAGS"] + " " + env["NVCC_APPEND_FLAGS"]
	if env["NVCC_CCBIN"] != "" || strings.Contains(flags, "-ccbin") {
		return ""
	}

	compiler := "gcc"
	if runtime.GOOS == "windows" {
		compiler = "cl"
	}
	if w.Machine.Program(compiler) != "" {
		return ""
	}
	return "nvcc needs a host compiler, but " + compiler + " is not on PATH and NVCC_CCBIN is not set"
}
