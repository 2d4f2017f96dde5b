package main

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/prefs"
)

// isJulia holds for julia, julia.exe and julia-1.12.
func isJulia(program string) bool {
	rest, ok := strings.CutPrefix(strings.TrimSuffix(filepath.Base(program), ".exe"), "julia")
	return ok && strings.Trim(rest, "-.0123456789") == ""
}

// The options of Julia's src/jloptions.c. A long one that is not listed takes
// the next word as its value, unless it has "=".
var (
	shortWithValue = "JHeELtpCOgm"
	longAlone      = strings.Fields(`version help help-hidden quiet interactive project optimize min-optlevel debug-info
		code-coverage track-allocation worker lisp image-codegen rr-detach strip-metadata strip-ir experimental trim trace-compile-timing`)
)

// juliaView returns the view of the Julia that argv starts. If that has no
// project, it also returns the view that the user may have expected.
func juliaView(asked prefs.Options, argv []string) (view prefs.Options, nearby *prefs.Options) {
	asked.Program, asked.Env = argv[0], maps.Clone(asked.Env)
	if argv = argv[1:]; len(argv) > 0 && strings.HasPrefix(argv[0], "+") {
		asked.Env["JULIAUP_CHANNEL"], argv = argv[0][1:], argv[1:]
	}
	project, script := projectArgument(argv)
	view = asked
	view.Project, view.NoSearch = "", true
	switch {
	case project == nil && asked.Env["JULIA_PROJECT"] == "":
		return view, &asked
	case project == nil:
	case *project == "":
		delete(view.Env, "JULIA_PROJECT")
	case strings.HasPrefix(*project, "@script"):
		view.Project = scriptProject(view, script, strings.TrimPrefix(*project, "@script"))
		delete(view.Env, "JULIA_PROJECT")
	default:
		view.Project = *project
	}
	return view, nil
}

// scriptProject follows Julia 1.12, which searches upwards only as far as the script's path is spelt out.
func scriptProject(view prefs.Options, script, suffix string) string {
	up := func(path string) string { return path[:max(strings.LastIndexAny(path, `/\`), 0)] }
	for dir := up(script) + suffix; script != ""; dir = up(dir) {
		for _, name := range []string{"JuliaProject.toml", "Project.toml"} {
			if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
				return filepath.Join(dir, name)
			}
		}
		if dir == "" || dir == view.Env["HOME"] || up(dir) == "" && filepath.IsAbs(dir) {
			break
		}
	}
	return ""
}

// projectArgument reads Julia's own options, which end at the script. project is nil if there is no --project.
func projectArgument(args []string) (project *string, script string) {
	for ; len(args) > 0; args = args[1:] {
		arg := args[0]
		name, value, joined := strings.Cut(strings.TrimPrefix(arg, "--"), "=")
		switch {
		case arg == "--":
			return project, append(args, "")[1]
		case len(arg) < 2 || arg[0] != '-':
			return project, arg
		case arg[1] != '-':
			at := strings.IndexAny(arg, shortWithValue)
			if at > 0 && arg[at] == 'm' {
				return project, ""
			}
			if at == len(arg)-1 && len(args) > 1 {
				args = args[1:]
			}
		case len(name) >= len("proj") && strings.HasPrefix("project", name): // getopt allows any unique prefix
			if project = &value; !joined {
				value = "@."
			}
		case !joined && len(args) > 1 && !slices.ContainsFunc(longAlone, func(alone string) bool { return strings.HasPrefix(alone, name) }):
			args = args[1:]
		}
	}
	return project, ""
}
