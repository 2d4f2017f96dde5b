// Package julia reads a julia command line, to learn which project that Julia will have, and runs cudapin's own scripts in it.
package julia

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/prefs"
)

// IsJulia reports whether a program is julia, julia.exe or a name such as julia-1.12.
func IsJulia(program string) bool {
	name := strings.TrimSuffix(filepath.Base(program), ".exe")
	version, found := strings.CutPrefix(name, "julia")
	return found && strings.Trim(version, "-.0123456789") == ""
}

// View returns the options that load the preferences as the Julia that argv
// starts will see them. asked is what cudapin's own flags say. If that Julia gets
// no project, expected loads the one that the user may think it has; else it is nil.
//
// Code that begins with Pkg.activate has that project. See also [ActivatesUnknown].
func View(asked prefs.Options, argv []string) (view prefs.Options, expected *prefs.Options) {
	asked.Program = argv[0]
	asked.Env = maps.Clone(asked.Env)
	line := parse(argv[1:])
	if line.hasChannel {
		asked.Env["JULIAUP_CHANNEL"] = line.channel
	}

	view = asked
	view.Project = ""
	view.NoSearch = true

	activated := line.activation(asked.Dir)
	suffix, isFromScript := strings.CutPrefix(line.project, "@script")
	switch {
	case activated.known:
		view.Project = activated.project
		view.Dir = activated.dir
		delete(view.Env, "JULIA_PROJECT")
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

// ActivatesUnknown reports whether the code that argv runs, starting in dir, activates a project
// that cannot be told without running it. [View] then gives the project with which Julia starts.
func ActivatesUnknown(dir string, argv []string) bool {
	activated := parse(argv[1:]).activation(dir)
	return activated.found && !activated.known
}

// scriptProject returns the project file of --project=@script, or "". It follows
// Julia 1.12, which searches upwards only as far as the script's path is spelt out.
func scriptProject(script, suffix, home string) string {
	if script == "" {
		return ""
	}
	for dir := parent(script) + suffix; ; dir = parent(dir) {
		for _, name := range prefs.ProjectNames {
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
	// channel is what juliaup takes for itself: a first argument such as +1.10.
	channel    string
	hasChannel bool

	hasProject bool
	// project is the value of the last --project.
	project string
	// script is "" if there is none.
	script string
	// code holds the values of -e and -E. With any, Julia runs no script.
	code []string
	// writesNoCache says that --compiled-modules forbids new precompile caches.
	writesNoCache bool
	// options holds the last value of each option, by its letter: see [shortNames].
	options map[byte]string
}

// has reports whether an option is given.
func (line commandLine) has(option byte) bool {
	_, isGiven := line.options[option]
	return isGiven
}

// parse reads Julia's own options, which end at the script.
func parse(args []string) commandLine {
	line := commandLine{options: map[byte]string{}}
	if len(args) > 0 && strings.HasPrefix(args[0], "+") {
		line.channel, line.hasChannel = args[0][1:], true
		args = args[1:]
	}
	for i := 0; i < len(args); i++ {
		arg := args[i]
		next := ""
		if i+1 < len(args) {
			next = args[i+1]
		}
		switch {
		case arg == "--":
			line.script = next
			return line
		case len(arg) < 2 || arg[0] != '-':
			line.script = arg
			return line
		case strings.HasPrefix(arg, "--"):
			if line.addLongOption(arg[2:], next) {
				i++
			}
		default:
			// In a group of short options, the first that takes a value takes the rest.
			at := strings.IndexAny(arg, shortWithValue)
			if at > 0 && arg[at] == 'm' {
				return line // -m names a package to run, and ends the options
			}
			if at < 0 {
				continue
			}
			value := arg[at+1:]
			if value == "" {
				value = next
				i++
			}
			line.add(arg[at], value)
		}
	}
	return line
}

// shortNames gives the long options that matter here a letter each.
var shortNames = map[string]byte{
	"eval": 'e', "print": 'E', "load": 'L', "sysimage": 'J', "cpu-target": 'C',
	"optimize": 'O', "debug-info": 'g', "check-bounds": 'b', "inline": 'i', "pkgimages": 'k',
}

// addLongOption reports whether the next word is the option's value. As in getopt, a prefix stands for a name.
func (line *commandLine) addLongOption(option, next string) (takesNextWord bool) {
	name, value, hasValue := strings.Cut(option, "=")
	if len(name) >= len("proj") && strings.HasPrefix("project", name) {
		line.hasProject = true
		line.project = "@."
		if hasValue {
			line.project = value
		}
		return false
	}
	if !hasValue {
		value = next
	}
	if name == "compiled-modules" && (value == "no" || value == "existing") {
		line.writesNoCache = true
	}
	for whole, short := range shortNames {
		if len(name) >= len("pri") && strings.HasPrefix(whole, name) {
			line.add(short, value)
		}
	}
	isMeant := func(whole string) bool { return strings.HasPrefix(whole, name) }
	return !hasValue && !slices.ContainsFunc(strings.Fields(longWithoutValue), isMeant)
}

// add notes an option by its letter.
func (line *commandLine) add(option byte, value string) {
	line.options[option] = value
	if option == 'e' || option == 'E' {
		line.code = append(line.code, value)
	}
}
