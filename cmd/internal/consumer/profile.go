package consumer

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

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
