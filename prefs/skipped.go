package prefs

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/cudapin/cudapin/prefs/internal/tomledit"
)

// Skipped is a set of CUDA settings that Julia passes over in silence.
type Skipped struct {
	Origin Origin
	Cause  Cause
	// Reason completes the sentence "Julia ignores these settings: ".
	Reason string
	// Project is the project file of the layer that they were meant for. It may not exist.
	Project string
	// Values is empty if the file cannot be read.
	Values []Value
}

// Cause classifies a [Skipped].
type Cause int

// The ways in which settings go unread.
const (
	NotListed         Cause = iota + 1 // the project does not list the package's UUID, or there is no project file
	WrongUUID                          // it depends on another package of that name
	WrongTable                         // they stand under another name
	HiddenFile                         // a Julia* file hides theirs
	HiddenEnvironment                  // an earlier depot has an environment of the same name
	OffLoadPath                        // the load path does not lead to their project
	Unreadable                         // the name is taken by something that is not a readable file
)

// skip records the values of one table, joining those of a file that share a reason.
func (r *resolver) skip(s Skipped, pkg string, f *file, members []*tomledit.Node) {
	for _, n := range members {
		s.Values = append(s.Values, Value{Package: pkg, Key: n.Key, Text: n.String(), Origin: Origin{f.path, n.Line}})
	}
	if len(s.Values) == 0 {
		return
	}
	s.Origin = s.Values[0].Origin
	if all := r.config.Skipped; len(all) > 0 {
		if last := &all[len(all)-1]; last.Origin.File == f.path && last.Reason == s.Reason {
			last.Values = append(last.Values, s.Values...)
			return
		}
	}
	r.config.Skipped = append(r.config.Skipped, s)
}

// tablesOf returns the table that holds a file's package tables. f may be nil.
func tablesOf(f *file) *tomledit.Node {
	switch {
	case f == nil || !f.isFile():
		return nil
	case slices.Contains(projectNames, filepath.Base(f.path)):
		return f.root(projectLimit).Get("preferences")
	default:
		return f.root(projectLimit)
	}
}

// skipAll records every CUDA table of files that Julia never opens.
func (r *resolver) skipAll(s Skipped, files ...*file) {
	for _, f := range files {
		for _, pkg := range packages {
			r.skip(s, pkg, f, tablesOf(f).Get(pkg).Members())
		}
	}
}

func (r *resolver) skipProject(s Skipped, project *file) {
	r.skipAll(s, r.files.first(project.dir(), preferencesNames), project)
}

// skipUnreadable records a name that is taken by something which Julia takes for no file at all.
func (r *resolver) skipUnreadable(f *file) {
	var reason string
	switch {
	case f.isFile():
		return
	case f.statErr != nil:
		reason = "it cannot be reached: " + f.statErr.Error()
	case f.info != nil:
		reason = "it is not a regular file"
	case f.link:
		reason = "it is a link to nothing"
	default:
		return
	}
	r.config.Skipped = append(r.config.Skipped, Skipped{Origin: Origin{File: f.path}, Cause: Unreadable, Reason: reason})
}

// skipWithoutProject looks at a layer whose entry leads to no project file.
func (r *resolver) skipWithoutProject(entry *file, named bool) {
	dir := entry.path
	switch {
	case named:
		dir = entry.dir()
	case entry.isFile():
		r.skipAll(Skipped{Cause: OffLoadPath, Reason: "the load path must name the directory or its Project.toml, not this file"}, entry)
		return
	}
	project := r.files.at(filepath.Join(dir, "Project.toml"))
	r.skipUnreadable(project)
	r.skipAll(Skipped{Cause: NotListed, Reason: "there is no Project.toml beside the file", Project: project.path},
		r.files.first(dir, preferencesNames))
}

// skipWithin looks at a layer that Julia reads. local may be nil.
func (r *resolver) skipWithin(project, local *file) {
	for _, pair := range [][]string{preferencesNames, projectNames} {
		first, second := r.files.at(filepath.Join(project.dir(), pair[0])), r.files.at(filepath.Join(project.dir(), pair[1]))
		r.skipUnreadable(first)
		if !first.isFile() {
			r.skipUnreadable(second)
		} else if second != project {
			r.skipAll(Skipped{Cause: HiddenFile, Reason: pair[0] + " hides this file", Project: project.path}, second)
		}
	}
	names := map[string]string{}
	for _, pkg := range packages {
		if name := r.listedAs(project, pkg); name != "" {
			names[name] = pkg
		}
	}
	for _, f := range []*file{local, project} {
		if f == nil {
			continue
		}
		root := f.root(projectLimit)
		for _, n := range tablesOf(f).Members() {
			if pkg := meantFor(n.Key); pkg != "" && names[n.Key] == "" {
				r.skipTable(project, f, pkg, n)
			}
		}
		misplaced, where := root.Get("preferences"), "in this file the table is [%s], without \"preferences.\""
		if f == project {
			misplaced, where = root, "in a project file the table is [preferences.%s]"
		} else {
			r.skip(Skipped{Cause: WrongTable, Reason: "they need the header [" + Runtime + "] above them", Project: project.path},
				Runtime, f, settingsOf(root))
		}
		for _, n := range misplaced.Members() {
			if pkg := meantFor(n.Key); pkg != "" {
				r.skip(Skipped{Cause: WrongTable, Reason: fmt.Sprintf(where, pkg), Project: project.path}, pkg, f, settingsOf(n))
			}
		}
	}
}

// skipTable records a table that stands in the right place under a name that the project does not list.
func (r *resolver) skipTable(project, f *file, pkg string, n *tomledit.Node) {
	s := Skipped{Cause: WrongTable, Project: project.path}
	name, members := r.listedAs(project, pkg), settingsOf(n)
	switch {
	case name != "" && name != pkg:
		s.Reason = fmt.Sprintf("the project lists %s as %s, so that is the table's name", pkg, tomledit.Key(name))
	case n.Key != pkg:
		s.Reason = fmt.Sprintf("they belong in [%s], not [%s]", pkg, tomledit.Key(n.Key))
	default:
		s.Cause, members = NotListed, n.Members()
		s.Reason = filepath.Base(project.path) + " does not list the package under [deps], [extras] or [weakdeps]"
		if section, wrong := namesake(project, pkg); wrong != nil {
			s.Reason = fmt.Sprintf("%s:%d gives %s the wrong UUID; it is %s", filepath.Base(project.path), wrong.Line, pkg, UUID(pkg))
			if section != "extras" {
				s.Cause = WrongUUID
			}
		}
	}
	r.skip(s, pkg, f, members)
}

// namesake finds pkg's name in a project that does not list its UUID.
func namesake(project *file, pkg string) (section string, n *tomledit.Node) {
	for _, section := range listings {
		if n := project.root(projectLimit).Get(section, pkg); n != nil {
			return section, n
		}
	}
	return "", nil
}

// meantFor returns the package that the writer of a table name had in mind, or "".
func meantFor(name string) string {
	name = strings.TrimSuffix(strings.ToLower(name), ".jl")
	if slices.Contains([]string{"cuda", "cudacore", "cuda_jll", "cuda_runtime_discovery"}, name) {
		return Runtime
	}
	if !strings.HasPrefix(name, "cuda") || len(name) > 2*len(Compiler) {
		return ""
	}
	for _, pkg := range packages {
		if want := strings.ToLower(pkg); name+"_jll" == want || levenshtein.ComputeDistance(name, want) <= 2 {
			return pkg
		}
	}
	return ""
}

// settingsOf leaves out the keys that another package may well have for itself.
func settingsOf(table *tomledit.Node) []*tomledit.Node {
	var list []*tomledit.Node
	for _, n := range table.Members() {
		if n.Kind != tomledit.Table && (slices.Contains(pinKeys, n.Key) || n.Key == keyCompat || n.Key == "local_toolkit") {
			list = append(list, n)
		}
	}
	return list
}

// skipOutside looks at the places near the load path that are not on it.
func (r *resolver) skipOutside() {
	onPath := map[string]bool{}
	for _, layer := range r.config.Layers {
		onPath[layer.Path] = true
	}
	for _, layer := range r.config.Layers {
		entry := layer.Entry
		if entry == "@" && strings.HasPrefix(r.opts.Project, "@") {
			entry = r.opts.Project
		}
		if !layer.Exists || len(entry) < 2 || entry[0] != '@' {
			continue
		}
		for _, dir := range r.environments(entry) {
			if !r.files.at(dir).isDir() {
				continue
			}
			if f := r.files.first(dir, projectNames); f != nil && !onPath[f.path] {
				r.skipProject(Skipped{Cause: HiddenEnvironment, Project: layer.Path,
					Reason: "an earlier depot has an environment of the same name, " + filepath.Dir(layer.Path)}, f)
			}
		}
	}
	switch {
	case r.active != "" && !onPath[r.active]:
		r.skipProject(Skipped{Cause: OffLoadPath, Reason: "JULIA_LOAD_PATH leaves out the active project", Project: r.active}, r.files.at(r.active))
	case r.active != "" && r.config.Layers[0].Path != r.active:
		// A resolver of its own, because Julia does not parse these files.
		for _, f := range r.resolver().workspaces(r.active) {
			if !onPath[f.path] {
				r.skipProject(Skipped{Cause: OffLoadPath, Project: f.path,
					Reason: "a workspace counts only while its member comes first in JULIA_LOAD_PATH"}, f)
			}
		}
	case r.active == "" && !r.opts.NoSearch && r.opts.Dir != "" && !onPath[r.opts.Dir]:
		r.skipAll(Skipped{Cause: NotListed, Reason: "there is no Project.toml beside the file", Project: filepath.Join(r.opts.Dir, "Project.toml")},
			r.files.first(r.opts.Dir, preferencesNames))
	}
}
