package prefs

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// view is the part of Julia's start-up that no preference can change: its
// version, depots, active project and load path. See base/initdefs.jl.
type view struct {
	opts   Options
	files  files
	julia  installation
	depots []string
	active string // the active project's file, or ""
	from   string

	// assumeOnPath puts the target of edits first if the load path leaves it out.
	assumeOnPath bool
}

const defaultEnvironment = "@v#.#"

var defaultLoadPath = []string{"@", defaultEnvironment, "@stdlib"}

func newView(opts Options) (*view, error) {
	v := &view{opts: opts, files: files{}}
	project := opts.Project
	switch {
	case project != "":
		v.from = "--project"
	case opts.Env["JULIA_PROJECT"] != "":
		project, v.from = opts.Env["JULIA_PROJECT"], "JULIA_PROJECT"
	case !opts.NoSearch:
		project, v.from = "@.", "search"
	}
	if project != "" && project[0] != '@' {
		if project = v.abs(v.expandUser(project)); project == "" {
			return nil, optionsError{errors.New("the project is a relative path, and the working directory is gone")}
		}
	}
	// A project's Manifest may tell the version, and a named project needs it.
	if err := v.findJulia(v.projectFile(project)); err != nil {
		return nil, optionsError{err}
	}
	v.depots = v.depotPath()
	if v.active = v.projectFile(project); v.active == "" {
		v.from = "default"
	}
	return v, nil
}

// target returns the project file that edits go to, or "".
func (v *view) target() string {
	if v.active != "" {
		return v.active
	}
	return v.expand(defaultEnvironment)
}

func (v *view) home() string {
	if home := v.opts.Env["HOME"]; home != "" {
		return home
	}
	return v.opts.Env["USERPROFILE"]
}

func (v *view) expandUser(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return v.home() + path[1:]
	}
	return path
}

// abs returns "" for a relative path when there is no working directory.
func (v *view) abs(path string) string {
	switch {
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	case v.opts.Dir == "":
		return ""
	default:
		return filepath.Join(v.opts.Dir, path)
	}
}

func (v *view) depotPath() []string {
	var user, bundled, depots []string
	if v.home() != "" {
		user = []string{filepath.Join(v.home(), ".julia")}
	}
	if root := v.julia.root; root != "" {
		bundled = []string{filepath.Join(root, "local", "share", "julia"), filepath.Join(root, "share", "julia")}
	}
	list, ok := v.opts.Env["JULIA_DEPOT_PATH"]
	if !ok {
		return append(user, bundled...)
	}
	for i, path := range splitList(list) {
		switch {
		case path != "":
			depots = append(depots, v.abs(v.expandUser(path)))
		case i == 0 || !v.julia.atLeast(11, 0): // from 1.11 only a leading empty entry brings ~/.julia
			depots = slices.Concat(depots, user, bundled)
		default:
			depots = append(depots, bundled...)
		}
	}
	return unique(depots)
}

// loadPath returns the entries of LOAD_PATH, unexpanded.
func (v *view) loadPath() []string {
	list, ok := v.opts.Env["JULIA_LOAD_PATH"]
	if !ok {
		return defaultLoadPath
	}
	var entries []string
	for _, entry := range splitList(list) {
		if entry == "" {
			entries = append(entries, defaultLoadPath...)
		} else {
			entries = append(entries, v.expandUser(entry))
		}
	}
	if target := v.target(); v.assumeOnPath && !slices.ContainsFunc(entries, func(e string) bool { return v.expand(e) == target }) {
		entries = slices.Insert(entries, 0, target)
	}
	return unique(entries)
}

// expand returns the project file or directory that an entry stands for, or "".
func (v *view) expand(entry string) string {
	switch {
	case entry == "@":
		return v.active
	case entry == "@.":
		return v.nearestProject()
	case entry == "", entry == "@stdlib", entry == "@temp", strings.HasPrefix(entry, "@script"):
		return ""
	case entry[0] == '@':
		return v.named(entry)
	}
	path := v.abs(entry)
	if path != "" {
		if f := v.files.first(path, projectNames); f != nil {
			return f.path
		}
	}
	return path
}

func (v *view) projectFile(project string) string {
	path := v.expand(project)
	if path == "" || slices.Contains(projectNames, filepath.Base(path)) || v.files.at(path).isFile() {
		return path
	}
	return filepath.Join(path, "Project.toml")
}

// environments returns the directory of a named environment in each depot.
func (v *view) environments(entry string) []string {
	name := entry[1:]
	for _, n := range []int{v.julia.major, v.julia.minor, max(v.julia.patch, 0)} {
		name = strings.Replace(name, "#", strconv.Itoa(n), 1)
	}
	dirs := make([]string, len(v.depots))
	for i, depot := range v.depots {
		dirs[i] = filepath.Join(depot, "environments", name)
	}
	return dirs
}

func (v *view) named(entry string) string {
	dirs := v.environments(entry)
	for _, dir := range dirs {
		if !v.files.at(dir).isDir() {
			continue
		}
		if f := v.files.first(dir, projectNames); f != nil {
			return f.path
		}
	}
	if len(dirs) == 0 {
		return ""
	}
	return filepath.Join(dirs[0], "Project.toml")
}

func (v *view) nearestProject() string {
	for dir := v.opts.Dir; dir != ""; dir = filepath.Dir(dir) {
		if f := v.files.first(dir, projectNames); f != nil {
			return f.path
		}
		if dir == v.home() || dir == filepath.Dir(dir) {
			break
		}
	}
	return ""
}

// splitList keeps empty entries, but gives none for an empty list.
func splitList(list string) []string {
	if list == "" {
		return nil
	}
	return strings.Split(list, string(os.PathListSeparator))
}

// unique drops repeats and empty strings, keeping the order.
func unique(list []string) []string {
	seen := map[string]bool{"": true}
	return slices.DeleteFunc(list, func(s string) bool {
		again := seen[s]
		seen[s] = true
		return again
	})
}
