package main

import (
	"maps"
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
	shortWithValue = "JHeELtpCm"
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
		if !filepath.IsAbs(script) {
			script = filepath.Join(view.Dir, script)
		}
		if view.Project = filepath.Dir(script) + strings.TrimPrefix(*project, "@script"); *project == "@script" {
			view.Project, view.Dir = "@.", filepath.Dir(script)
		}
	default:
		view.Project = *project
	}
	return view, nil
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
			at := strings.IndexAny(arg, shortWithValue+"Og")
			if at > 0 && arg[at] == 'm' {
				return project, ""
			}
			if at == len(arg)-1 && len(args) > 1 && strings.Contains(shortWithValue, arg[at:]) {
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
