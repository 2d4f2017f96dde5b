package prefs

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/cudapin/cudapin/detect/fspath"
)

// view is the part of Julia's start-up that no preference can change: its
// version, depots, active project and load path. See base/initdefs.jl.
type view struct {
	opts   Options
	files  files
	julia  installation
	depots []string
	active string // the active project's file, or ""
	from   string // what chose it; see Config.ProjectFrom

	// assumeOnPath puts the target of edits first if the load path leaves it out.
	assumeOnPath bool
}

const defaultEnvironment = "@v#.#"

var defaultLoadPath = []string{"@", defaultEnvironment, "@stdlib"}

// newView starts from files that have been examined already, and adds to them.
func newView(known files, opts Options) (*view, error) {
	v := &view{opts: opts, files: known}
	project, from := chosenProject(opts)
	if project != "" && !isNamedEntry(project) {
		project = v.abs(v.expandUser(project))
		if project == "" {
			return nil, optionsError{errors.New("the project is a relative path, and the working directory is gone")}
		}
	}
	// The project's Manifest may tell Julia's version, but a project such as
	// @v#.# is known only from that version. So the project is looked up twice.
	if err := v.findJulia(v.projectFile(project)); err != nil {
		return nil, optionsError{err}
	}
	v.depots = v.depotPath()
	v.active = v.projectFile(project)
	v.from = from
	if v.active == "" {
		v.from = FromDefault
	}
	return v, nil
}

// chosenProject returns the project as julia's --project would name it, and what chose it.
func chosenProject(opts Options) (project, from string) {
	switch {
	case opts.Project != "":
		return opts.Project, FromFlag
	case opts.Env["JULIA_PROJECT"] != "":
		return opts.Env["JULIA_PROJECT"], FromVariable
	case !opts.NoSearch:
		return "@.", FromSearch
	default:
		return "", ""
	}
}

// isNamedEntry reports whether a load path entry is a name such as @ or @v#.#, and not a path.
func isNamedEntry(entry string) bool {
	return strings.HasPrefix(entry, "@")
}

// target returns the project file that edits go to, or "".
func (v *view) target() string {
	if v.active != "" {
		return v.active
	}
	return v.expand(defaultEnvironment)
}

func (v *view) home() string { return cmp.Or(v.opts.Env["HOME"], v.opts.Env["USERPROFILE"]) }

// expandUser replaces a leading ~ by the home directory.
func (v *view) expandUser(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return v.home() + path[1:]
	}
	return path
}

// abs makes a path absolute. It returns "" if that takes a working directory and there is none.
func (v *view) abs(path string) string { return fspath.Abs(v.opts.Dir, path) }

// depotPath returns the entries of DEPOT_PATH.
func (v *view) depotPath() []string {
	var homeDepot, bundledDepots []string
	if v.home() != "" {
		homeDepot = []string{filepath.Join(v.home(), ".julia")}
	}
	if root := v.julia.root; root != "" {
		bundledDepots = []string{
			filepath.Join(root, "local", "share", "julia"),
			filepath.Join(root, "share", "julia"),
		}
	}
	list, isSet := v.opts.Env["JULIA_DEPOT_PATH"]
	if !isSet {
		return append(homeDepot, bundledDepots...)
	}
	var depots []string
	for i, path := range filepath.SplitList(list) {
		if path != "" {
			depots = append(depots, v.abs(v.expandUser(path)))
			continue
		}
		// An empty entry stands for the defaults. From Julia 1.11 on, only a leading one brings ~/.julia.
		if i == 0 || !v.julia.atLeast(11, 0) {
			depots = append(depots, homeDepot...)
		}
		depots = append(depots, bundledDepots...)
	}
	return unique(depots)
}

// loadPath returns the entries of LOAD_PATH, unexpanded.
func (v *view) loadPath() []string {
	list, isSet := v.opts.Env["JULIA_LOAD_PATH"]
	if !isSet {
		return defaultLoadPath
	}
	var entries []string
	for _, entry := range filepath.SplitList(list) {
		if entry == "" {
			entries = append(entries, defaultLoadPath...)
		} else {
			entries = append(entries, v.expandUser(entry))
		}
	}
	if v.assumeOnPath {
		target := v.target()
		leadsToTarget := func(entry string) bool { return v.expand(entry) == target }
		if !slices.ContainsFunc(entries, leadsToTarget) {
			entries = slices.Insert(entries, 0, target)
		}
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
	case isNamedEntry(entry):
		return v.namedEnvironment(entry)
	}
	path := v.abs(entry)
	if path == "" {
		return ""
	}
	if f := v.files.first(path, ProjectNames); f != nil {
		return f.path
	}
	return path
}

// projectFile returns the file that a value of --project stands for, or "". The file may not exist.
func (v *view) projectFile(project string) string {
	path := v.expand(project)
	if path == "" || isProjectName(path) || v.files.at(path).isFile() {
		return path
	}
	return filepath.Join(path, "Project.toml")
}

// environmentIn returns the directory of a named environment in a depot.
func (v *view) environmentIn(depot, entry string) string {
	name := strings.TrimPrefix(entry, "@")
	// Each # stands for the next number of Julia's version.
	for _, number := range []int{v.julia.major, v.julia.minor, max(v.julia.patch, 0)} {
		name = strings.Replace(name, "#", strconv.Itoa(number), 1)
	}
	return filepath.Join(depot, "environments", name)
}

// namedEnvironment returns the project file of @name in the first depot that has
// one. If none has, it returns the file that Pkg would make in the first depot.
func (v *view) namedEnvironment(entry string) string {
	for _, depot := range v.depots {
		if f := v.files.first(v.environmentIn(depot, entry), ProjectNames); f != nil {
			return f.path
		}
	}
	if len(v.depots) == 0 {
		return ""
	}
	return filepath.Join(v.environmentIn(v.depots[0], entry), "Project.toml")
}

// nearestProject searches upwards from the working directory, and stops at the home directory.
func (v *view) nearestProject() string {
	for dir := v.opts.Dir; dir != ""; dir = filepath.Dir(dir) {
		if f := v.files.first(dir, ProjectNames); f != nil {
			return f.path
		}
		if dir == v.home() || dir == filepath.Dir(dir) {
			break
		}
	}
	return ""
}

// unique drops repeats and empty strings, keeping the order.
func unique(list []string) []string {
	seen := map[string]bool{"": true}
	return slices.DeleteFunc(list, func(s string) bool {
		drop := seen[s]
		seen[s] = true
		return drop
	})
}
