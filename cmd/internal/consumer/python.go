package consumer

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/shellenv"
	"github.com/cudapin/cudapin/detect"
)

// searchNumba follows numba/cuda/cuda_paths.py of 0.61, taking CONDA_PREFIX for
// the interpreter's prefix. Numba settles on one root and looks in no other.
func searchNumba(w World) func(string) string {
	conda := slices.DeleteFunc(w.dirs("CONDA_PREFIX"), func(dir string) bool { return len(w.Machine.Glob(dir, "conda-meta")) == 0 })
	roots, nvvm, libdevice, lib := conda, "nvvm/lib64", "nvvm/libdevice", "lib"
	switch {
	case w.under(conda, "nvvm", "lib") != "":
		nvvm, libdevice = "lib", "lib"
	case w.under(conda, "nvvm", nvvm) == "":
		roots, lib = slices.Concat(w.dirs("CUDA_HOME", "CUDA_PATH"), w.system("/usr/local", "cuda")), "lib64"
		roots = roots[:min(1, len(roots))]
	}
	return func(name string) string {
		place := lib
		switch name {
		case "libdevice":
			if len(roots) == 0 {
				return w.under(w.system("/usr/lib", "nvidia-cuda-toolkit"), name, "libdevice")
			}
			return w.under(roots, name, libdevice)
		case "cudadevrt":
			return w.under(roots, name, lib)
		case "nvvm":
			place = nvvm
		}
		if path := w.under(roots, name, place); path != "" {
			return path
		}
		return w.Machine.Library("lib" + name + ".so")
	}
}

const dataDirFlag = "--xla_gpu_cuda_data_dir="

// searchXLA follows XLA's CandidateCudaRoots, and JAX, which adds CUDA_ROOT. Neither reads CUDA_HOME.
func searchXLA(w World) func(string) string {
	var roots []string
	if dir := dataDir(w.Options.Env["XLA_FLAGS"]); dir != "" {
		roots = []string{w.Abs(dir)}
	}
	roots = slices.Concat(roots, w.dirs("CUDA_ROOT"), w.system("/usr/local", "cuda"), w.system("/opt", "cuda"))
	for _, prefix := range w.dirs("VIRTUAL_ENV", "CONDA_PREFIX") {
		roots = append(roots, w.Machine.Glob(prefix, "lib/python3*/site-packages/nvidia/cuda_nvcc", "lib/python3*/site-packages/nvidia/cu[0-9][0-9]")...)
	}
	roots = append(roots, w.dirs("CONDA_PREFIX")...)
	return func(name string) string {
		if name == "libdevice" {
			return w.under(roots, name, "nvvm/libdevice")
		}
		return w.orProgram(w.under(roots, name, "bin"), name)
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

func xlaFlags(t *detect.Toolkit) []shellenv.Setting {
	dir := t.Root
	if path := t.Find("libdevice"); path != "" && strings.HasSuffix(parent(path, 2), string(os.PathSeparator)+"nvvm") {
		dir = parent(path, 3)
	}
	if strings.ContainsAny(dir, ` '"`) {
		dir = `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(dir) + `"`
	}
	return []shellenv.Setting{{Name: "XLA_FLAGS", Op: shellenv.Append, Value: dataDirFlag + dir}}
}

func xlaObjects(_ World, find func(string) string) string {
	ptxas := find("ptxas")
	var major, minor, build int
	if n, _ := fmt.Sscanf(banner(ptxas), "%d.%d, V%d.%d.%d", &major, &minor, &major, &minor, &build); n < 5 {
		return ""
	}
	if major < 11 || major == 11 && minor < 8 || major == 12 && minor == 3 && build == 103 {
		return fmt.Sprintf("XLA needs a ptxas from 11.8 on, other than 12.3.103, and %s is %d.%d.%d", ptxas, major, minor, build)
	}
	return ""
}

// banner returns what follows "release " in the text that a tool prints for --version, without running it.
func banner(path string) string {
	const label, length = "Cuda compilation tools, release ", 24
	f, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	window := make([]byte, 1<<20)
	for offset := int64(0); offset < 1<<30; offset += int64(len(window) - len(label) - length) {
		n, err := f.ReadAt(window, offset)
		if _, rest, found := bytes.Cut(window[:n], []byte(label)); found && (len(rest) >= length || err == io.EOF) {
			return string(rest[:min(len(rest), length)])
		}
		if err != nil {
			break
		}
	}
	return ""
}
