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

// searchNVCC follows the nvcc on PATH, which ignores CUDA_HOME and finds
// everything through the nvcc.profile beside the name that it was called by.
func searchNVCC(w World) func(string) string {
	nvcc := w.Machine.Program("nvcc")
	if nvcc == "" {
		return func(string) string { return "" }
	}
	here := filepath.Dir(nvcc)
	// Debian's is a script that calls the real one.
	if real := w.system("/usr/lib", "nvidia-cuda-toolkit/bin"); w.isSystem(here) && len(real) > 0 {
		here = real[0]
	}
	profile := w.Machine.Find("nvcc.profile", here)
	p := readProfile(w, here, profile)
	top := parent(here, 1)
	// A profile that names no directories is taken to mean NVIDIA's layout.
	flagged := func(variable, flag string, usual ...string) []string {
		var dirs []string
		for _, word := range words(p[variable]) {
			if dir, ok := strings.CutPrefix(word, flag); ok {
				dirs = append(dirs, filepath.Clean(dir))
			}
		}
		if len(p) == 0 {
			return w.Machine.Glob(top, usual...)
		}
		return dirs
	}
	lists := func(values ...string) []string {
		return filepath.SplitList(strings.Join(values, string(os.PathListSeparator)))
	}
	env := w.Options.Env
	tools := slices.Concat([]string{here}, lists(p["CICC_PATH"], p["PATH"]), w.Machine.Glob(top, "nvvm/bin"))
	includes := slices.Concat(flagged("INCLUDES", "-I", "include", "targets/*/include"),
		lists(env["CPATH"], env["CPLUS_INCLUDE_PATH"]), w.system("/usr", "include", "local/include"))
	archives := slices.Concat(flagged("LIBRARIES", "-L", "lib64", "lib", "lib/x64", "targets/*/lib"),
		lists(env["LIBRARY_PATH"]), w.system("/usr", "lib/*-linux-gnu", "lib64", "local/lib"))
	return func(name string) string {
		switch name {
		case "nvcc":
			return nvcc
		case "nvcc.profile":
			return profile
		case "link.stub":
			return w.under([]string{here}, name, "crt")
		case "cuda_runtime.h":
			return w.Machine.Find(name, includes...)
		case "host_config.h":
			return w.under(includes, name, "crt")
		case "cudadevrt", "cudart_static":
			return w.Machine.Find(name, archives...)
		default:
			return w.orProgram(w.Machine.Find(name, tools...), name)
		}
	}
}

// readProfile evaluates lines such as "PATH += $(TOP)/bin:", in which += prepends and =+ appends.
func readProfile(w World, here, path string) map[string]string {
	given := map[string]string{"_HERE_": here, "_THERE_": here, "_SPACE_": " ", "_NVVM_BRANCH_": "nvvm", "_TARGET_SIZE_": "64"}
	arch := map[string]string{"amd64": "x86_64", "arm64": "[as]*", "ppc64le": "ppc64le"}[runtime.GOARCH]
	if targets := w.Machine.Glob(parent(here, 1), "targets/"+arch+"-linux"); len(targets) > 0 {
		given["_TARGET_DIR_"], given["_TARGET_SIZE_"] = "targets/"+filepath.Base(targets[0]), ""
	}
	values := map[string]string{}
	f, err := os.Open(path)
	if err != nil {
		return values
	}
	defer f.Close()
	const limit = 64 << 10
	text, _ := io.ReadAll(io.LimitReader(f, limit))
	for line := range strings.Lines(string(text)) {
		left, right, ok := strings.Cut(line, "=")
		if !ok || strings.HasPrefix(strings.TrimSpace(left), "#") {
			continue
		}
		left, prepends := strings.CutSuffix(left, "+")
		right, appends := strings.CutPrefix(right, "+")
		pieces := strings.Split(strings.TrimSpace(right), "$(")
		value := pieces[0]
		for _, piece := range pieces[1:] {
			if variable, rest, _ := strings.Cut(piece, ")"); len(value) < limit {
				value += cmp.Or(values[variable], given[variable], w.Options.Env[variable]) + rest
			}
		}
		switch name := strings.Trim(left, " \t?"); {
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

// words splits flags at blanks outside double quotes.
func words(flags string) []string {
	quoted := false
	list := strings.FieldsFunc(flags, func(r rune) bool {
		quoted = quoted != (r == '"')
		return !quoted && (r == ' ' || r == '\t')
	})
	for i, word := range list {
		list[i] = strings.ReplaceAll(word, `"`, "")
	}
	return list
}

func nvccObjects(w World, _ func(string) string) string {
	env := w.Options.Env
	if env["NVCC_CCBIN"] != "" || strings.Contains(env["NVCC_PREPEND_FLAGS"]+env["NVCC_APPEND_FLAGS"], "-ccbin") {
		return ""
	}
	host := map[bool]string{false: "gcc", true: "cl"}[runtime.GOOS == "windows"]
	if w.Machine.Program(host) != "" {
		return ""
	}
	return "nvcc needs a host compiler, but " + host + " is not on PATH and NVCC_CCBIN is not set"
}
