// Package juliacmd reads a julia command line, to learn which project that Julia will have.
package juliacmd

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/prefs"
)

// IsJulia is true for julia, julia.exe and julia-1.12.
func IsJulia(program string) bool {
	name := strings.TrimSuffix(filepath.Base(program), ".exe")
	version, found := strings.CutPrefix(name, "julia")
	return found && strings.Trim(version, "-.0123456789") == ""
}

// View returns the options that load the preferences as the Julia that argv
// starts will see them. asked is what cudapin's own flags say. If that Julia gets
// no project, expected loads the one that the user may think it has; else it is nil.
func View(asked prefs.Options, argv []string) (view prefs.Options, expected *prefs.Options) {
	asked.Program = argv[0]
	asked.Env = maps.Clone(asked.Env)
	args := argv[1:]
	// juliaup takes a first argument such as +1.10 for itself.
	if len(args) > 0 && strings.HasPrefix(args[0], "+") {
		asked.Env["JULIAUP_CHANNEL"] = args[0][1:]
		args = args[1:]
	}

	view = asked
	view.Project = ""
	view.NoSearch = true

	line := parse(args)
	suffix, isFromScript := strings.CutPrefix(line.project, "@script")
	switch {
	case !line.hasProject && asked.Env["JULIA_PROJECT"] == "":
		return view, &asked
	case !line.hasProject:
		// JULIA_PROJECT decides.
	case line.project == "":
		delete(view.Env, "JULIA_PROJECT")
	case isFromScript:
		view.Project = scriptProject(line.script, suffix, view.Env["HOME"])
		delete(view.Env, "JULIA_PROJECT")
	default:
		view.Project = line.project
	}
	return view, nil
}

// scriptProject returns the project file of --project=@script, or "". It follows
// Julia 1.12, which searches upwards only as far as the script's path is spelt out.
func scriptProject(script, suffix, home string) string {
	if script == "" {
		return ""
	}
	for dir := parent(script) + suffix; ; dir = parent(dir) {
		for _, name := range []string{"JuliaProject.toml", "Project.toml"} {
			path := filepath.Join(dir, name)
			if _, err := os.Stat(path); err == nil {
				return path
			}
		}
		isBelowRoot := parent(dir) == "" && filepath.IsAbs(dir)
		if dir == "" || dir == home || isBelowRoot {
			return ""
		}
	}
}

// parent cuts off the last element of a path, and unlike filepath.Dir cleans nothing.
func parent(path string) string {
	end := strings.LastIndexAny(path, `/\`)
	return path[:max(end, 0)]
}

// The options of Julia's src/jloptions.c. A long one that is not listed takes
// the next word as its value, unless it has "=".
const (
	shortWithValue   = "JHeELtpCOgm"
	longWithoutValue = `version help help-hidden quiet interactive project optimize min-optlevel debug-info
		code-coverage track-allocation worker lisp image-codegen rr-detach strip-metadata strip-ir experimental trim trace-compile-timing`
)

// commandLine is what Julia's own options say about the project.
type commandLine struct {
	hasProject bool
	// project is the value of the last --project.
	project string
	// script is "" if there is none.
	script string
}

// parse reads Julia's own options, which end at the script.
func parse(args []string) commandLine {
	var line commandLine
	for i := 0; i < len(args); i++ {
		arg := args[i]
		switch {
		case arg == "--":
			if i+1 < len(args) {
				line.script = args[i+1]
			}
			return line
		case len(arg) < 2 || arg[0] != '-':
			line.script = arg
			return line
		case strings.HasPrefix(arg, "--"):
			if line.addLongOption(arg[2:]) {
				i++
			}
		default:
			// In a group of short options, the first that takes a value takes the rest.
			at := strings.IndexAny(arg, shortWithValue)
			if at > 0 && arg[at] == 'm' {
				return line // -m names a package to run, and ends the options
			}
			if at == len(arg)-1 {
				i++
			}
		}
	}
	return line
}

// addLongOption reports whether the next word is the option's value. As in getopt, a prefix stands for a name.
func (line *commandLine) addLongOption(option string) (takesNextWord bool) {
	name, value, hasValue := strings.Cut(option, "=")
	if len(name) >= len("proj") && strings.HasPrefix("project", name) {
		line.hasProject = true
		line.project = "@."
		if hasValue {
			line.project = value
		}
		return false
	}
	isMeant := func(whole string) bool { return strings.HasPrefix(whole, name) }
	return !hasValue && !slices.ContainsFunc(strings.Fields(longWithoutValue), isMeant)
}
