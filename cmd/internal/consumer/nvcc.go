package consumer

import (
	"cmp"
	"io"
	"os"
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

	m := w.Machine
	nvcc := m.Program("nvcc")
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
	s.found["nvcc.profile"] = m.Find("nvcc.profile", bin)
	s.found["link.stub"] = w.under([]string{bin}, "link.stub", "crt")

	top := filepath.Dir(bin)
	p := readProfile(w, bin, s.found["nvcc.profile"])
	programs := slices.Concat([]string{bin}, filepath.SplitList(p["CICC_PATH"]), filepath.SplitList(p["PATH"]), m.Glob(top, "nvvm/bin"))
	for _, name := range nvccPrograms {
		s.found[name] = cmp.Or(m.Find(name, programs...), m.Program(name))
	}

	headers, archives := p.flagValues("INCLUDES", "-I"), p.flagValues("LIBRARIES", "-L")
	if len(p) == 0 {
		// A profile that sets nothing is taken to mean NVIDIA's layout.
		headers = m.Glob(top, "include", "targets/*/include")
		archives = m.Glob(top, "lib64", "lib", "lib/x64", "targets/*/lib")
	}
	// The host's compiler adds its own directories.
	headers = slices.Concat(headers, m.PathList("CPATH"), m.PathList("CPLUS_INCLUDE_PATH"), w.system("/usr", "include", "local/include"))
	archives = slices.Concat(archives, m.PathList("LIBRARY_PATH"), w.system("/usr", "lib/*-linux-gnu", "lib64", "local/lib"))
	s.found["cuda_runtime.h"] = m.Find("cuda_runtime.h", headers...)
	s.found["host_config.h"] = w.under(headers, "host_config.h", "crt")
	s.found["cudadevrt"] = m.Find("cudadevrt", archives...)
	s.found["cudart_static"] = m.Find("cudart_static", archives...)
	return s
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

// profile holds the variables that an nvcc.profile sets.
type profile map[string]string

// profileLimit bounds both the file and each value, which could otherwise double on every line.
const profileLimit = 64 << 10

// readProfile evaluates lines such as "PATH += $(TOP)/bin:", in which += prepends
// and =+ appends. A file that cannot be read sets nothing.
func readProfile(w World, bin, path string) profile {
	values := profile{}
	file, err := os.Open(path)
	if err != nil {
		return values
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, profileLimit))

	builtIn := builtInVariables(w, bin)
	lookUp := func(name string) string { return cmp.Or(values[name], builtIn[name], w.Options.Env[name]) }

	for line := range strings.Lines(string(text)) {
		left, right, isAssignment := strings.Cut(line, "=")
		if !isAssignment || strings.HasPrefix(strings.TrimSpace(left), "#") {
			continue
		}
		left, prepends := strings.CutSuffix(left, "+")
		right, appends := strings.CutPrefix(right, "+")
		name := strings.Trim(left, " \t?")
		value := expand(strings.TrimSpace(right), lookUp)

		switch {
		case prepends:
			values[name] = value + values[name]
		case appends:
			values[name] += value
		default:
			values[name] = value
		}
	}
	return values
}

// builtInVariables returns what nvcc defines before it reads the profile in bin.
func builtInVariables(w World, bin string) map[string]string {
	variables := map[string]string{
		"_HERE_":        bin,
		"_THERE_":       bin,
		"_SPACE_":       " ",
		"_NVVM_BRANCH_": "nvvm",
		"_TARGET_SIZE_": "64",
	}

	processor := runtime.GOARCH
	switch processor {
	case "amd64":
		processor = "x86_64"
	case "arm64":
		processor = "[as]*" // aarch64 or sbsa
	}
	if targets := w.Machine.Glob(filepath.Dir(bin), "targets/"+processor+"-linux"); len(targets) > 0 {
		variables["_TARGET_DIR_"] = "targets/" + filepath.Base(targets[0])
		variables["_TARGET_SIZE_"] = ""
	}
	return variables
}

// expand replaces each $(NAME) in text.
func expand(text string, lookUp func(name string) string) string {
	pieces := strings.Split(text, "$(")
	value := pieces[0]
	for _, piece := range pieces[1:] {
		if len(value) >= profileLimit {
			break
		}
		name, rest, _ := strings.Cut(piece, ")")
		value += lookUp(name) + rest
	}
	return value
}

// flagValues returns the directories that a flag such as -I names in a variable.
func (p profile) flagValues(variable, flag string) []string {
	var dirs []string
	for _, word := range splitFlags(p[variable]) {
		if dir, ok := strings.CutPrefix(word, flag); ok {
			dirs = append(dirs, filepath.Clean(dir))
		}
	}
	return dirs
}

// splitFlags splits at blanks outside double quotes, and drops the quotes.
func splitFlags(flags string) []string {
	quoted := false
	words := strings.FieldsFunc(flags, func(r rune) bool {
		if r == '"' {
			quoted = !quoted
		}
		return !quoted && (r == ' ' || r == '\t')
	})
	for i, word := range words {
		words[i] = strings.ReplaceAll(word, `"`, "")
	}
	return words
}
