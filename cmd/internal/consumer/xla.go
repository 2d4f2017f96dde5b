package consumer

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/shell"
	"github.com/cudapin/cudapin/detect"
)

const dataDirFlag = "--xla_gpu_cuda_data_dir="

// searchXLA follows XLA's FindCudaExecutable and CandidateCudaRoots, and JAX,
// which passes on CUDA_ROOT as the flag's default. Neither reads CUDA_HOME.
func searchXLA(w World) *search {
	s := newSearch(w, "ptxas", "libdevice")
	p := w.pythonWith("jax", "jaxlib", "tensorflow")
	s.python = &p
	wheels := w.wheelDirs(p)
	if i := slices.IndexFunc(wheels, func(dir string) bool { return len(w.wheelLibraries(dir)) > 0 }); i >= 0 {
		s.wheels = wheels[i]
	}

	var named []string
	if dir := dataDir(w.Options.Env["XLA_FLAGS"]); dir != "" {
		named = append(named, w.Abs(dir))
	}
	named = append(named, w.dirs("CUDA_ROOT")...)

	defaults := slices.Concat(
		w.system("/usr/local", "cuda"),
		w.system("/opt", "cuda"),
		w.globUnder(wheels, "cuda_nvcc", "cu[0-9][0-9]"),
		// The wheels have a copy of libdevice in cuda, beside XLA's own library.
		w.globUnder(p.importDirs, "jaxlib/cuda", "jax_plugins/xla_cuda*/cuda", "tensorflow/cuda", "tensorflow/python/cuda"),
	)
	if p.prefix != "" {
		defaults = append(defaults, p.prefix)
	}

	s.found["libdevice"] = w.under(slices.Concat(named, defaults), "libdevice", "nvvm/libdevice")
	findPtxas(w, s, slices.Concat(w.globUnder(named, "bin"), w.Machine.PathList("PATH"), w.globUnder(defaults, "bin")))
	return s
}

// findPtxas takes the first ptxas that XLA does not skip. If it passes
// over all of them, the first is recorded as found, with an objection.
func findPtxas(w World, s *search, dirs []string) {
	for _, dir := range dirs {
		path := w.Machine.Find("ptxas", dir)
		if path == "" {
			continue
		}
		if readPtxasVersion(path).suitsXLA() {
			s.found["ptxas"] = path
			return
		}
		s.rejected = append(s.rejected, path)
	}

	if len(s.rejected) > 0 {
		first := s.rejected[0]
		s.found["ptxas"] = first
		s.objection = fmt.Sprintf("XLA needs ptxas 11.8 or later (except 12.3.103), and %s is %s", first, readPtxasVersion(first))
	}
}

// dataDir returns the flag's last value. XLA allows single quotes, or double quotes with backslashes.
func dataDir(flags string) string {
	at := strings.LastIndex(flags, dataDirFlag)
	if at < 0 {
		return ""
	}
	value := flags[at+len(dataDirFlag):]

	if quoted, ok := strings.CutPrefix(value, "'"); ok {
		dir, _, _ := strings.Cut(quoted, "'")
		return dir
	}
	if !strings.HasPrefix(value, `"`) {
		dir, _, _ := strings.Cut(value, " ")
		return dir
	}

	var dir []byte
	for i := 1; i < len(value) && value[i] != '"'; i++ {
		if value[i] == '\\' && i+1 < len(value) {
			i++
		}
		dir = append(dir, value[i])
	}
	return string(dir)
}

// xlaFlags names the prefix of the toolkit that has nvvm/libdevice, which on
// Debian is /usr/lib/cuda. If none has, the flag is left as the user has it.
func xlaFlags(w World, t *detect.Toolkit) []shell.Setting {
	libdevice := w.under(t.Prefixes, "libdevice", "nvvm/libdevice")
	if libdevice == "" {
		return nil
	}
	dir := parent(filepath.Dir(libdevice), 2)
	if strings.ContainsAny(dir, ` '"`) {
		dir = `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(dir) + `"`
	}
	return []shell.Setting{{Name: "XLA_FLAGS", Op: shell.Append, Value: dataDirFlag + dir}}
}
