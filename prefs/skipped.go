package prefs

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/cudapin/cudapin/prefs/toml"
)

// Skipped is a set of CUDA settings that Julia skips silently.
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
	HiddenEnvironment                  // an earlier depot has an environment with the same name
	OffLoadPath                        // the load path does not include their project
	Unreadable                         // the name is taken by something that is not a readable file
)

// skip records the members of one table of f as unread. It adds them to the
// last record if that is about the same file and has the same reason.
func (r *resolver) skip(skipped Skipped, pkg string, f *file, members []*toml.Node) {
	for _, n := range members {
		skipped.Values = append(skipped.Values, newValue(pkg, f.path, n))
	}
	if len(skipped.Values) == 0 {
		return
	}
	skipped.Origin = skipped.Values[0].Origin
	if count := len(r.config.Skipped); count > 0 {
		last := &r.config.Skipped[count-1]
		if last.Origin.File == f.path && last.Reason == skipped.Reason {
			last.Values = append(last.Values, skipped.Values...)
			return
		}
	}
	r.config.Skipped = append(r.config.Skipped, skipped)
}

// tablesOf returns the table that holds a file's package tables. f may be nil.
func tablesOf(f *file) *toml.Node {
	switch {
	case f == nil || !f.isFile():
		return nil
	case isProjectName(f.path):
		return f.root().Get("preferences")
	default:
		return f.root()
	}
}

// skipFile records every CUDA table of a file that Julia never opens. f may be nil.
func (r *resolver) skipFile(skipped Skipped, f *file) {
	for _, pkg := range packages {
		r.skip(skipped, pkg, f, tablesOf(f).Get(pkg).Members())
	}
}

// skipProject records every CUDA table of a project that Julia never opens.
func (r *resolver) skipProject(skipped Skipped, project *file) {
	r.skipFile(skipped, r.files.first(project.dir(), PreferencesNames))
	r.skipFile(skipped, project)
}

// skipLonePreferences records the preferences file of a directory that has no project file.
func (r *resolver) skipLonePreferences(dir string) {
	skipped := Skipped{
		Cause:   NotListed,
		Reason:  "there is no Project.toml beside the file",
		Project: filepath.Join(dir, "Project.toml"),
	}
	r.skipFile(skipped, r.files.first(dir, PreferencesNames))
}

// skipUnreadable records f if something is there that Julia treats as no file at all.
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

// skipWithoutProject looks at a layer whose entry points to no project file.
func (r *resolver) skipWithoutProject(entry *file) {
	dir := entry.path
	switch {
	case isProjectName(entry.path):
		dir = entry.dir()
	case entry.isFile():
		skipped := Skipped{Cause: OffLoadPath, Reason: "the load path must name the directory or its Project.toml, not this file"}
		r.skipFile(skipped, entry)
		return
	}
	r.skipUnreadable(r.files.at(filepath.Join(dir, "Project.toml")))
	r.skipLonePreferences(dir)
}

// skipWithin looks for unread settings in a layer that Julia reads. preferences may be nil.
func (r *resolver) skipWithin(project, preferences *file) {
	r.skipHidden(project, PreferencesNames)
	r.skipHidden(project, ProjectNames)

	isListed := map[string]bool{}
	for _, pkg := range packages {
		if name := r.listedAs(project, pkg); name != "" {
			isListed[name] = true
		}
	}
	for _, f := range []*file{preferences, project} {
		if f == nil {
			continue
		}
		for _, table := range tablesOf(f).Members() {
			if pkg := meantFor(table.Key); pkg != "" && !isListed[table.Key] {
				r.skipUnlisted(project, f, pkg, table)
			}
		}
		r.skipMisplaced(project, f)
	}
}

// skipHidden looks at a pair of names beside project, of which the first hides the second.
func (r *resolver) skipHidden(project *file, names []string) {
	first := r.files.at(filepath.Join(project.dir(), names[0]))
	second := r.files.at(filepath.Join(project.dir(), names[1]))
	r.skipUnreadable(first)
	switch {
	case !first.isFile():
		r.skipUnreadable(second)
	case second != project:
		r.skipFile(Skipped{Cause: HiddenFile, Reason: names[0] + " hides this file", Project: project.path}, second)
	}
}

// skipMisplaced records the settings in f that lack a header, or have the
// header which is right for the other kind of file.
func (r *resolver) skipMisplaced(project, f *file) {
	skipped := Skipped{Cause: WrongTable, Project: project.path}
	root := f.root()
	misplaced := root
	reasonFormat := "in a project file the table is [preferences.%s]"
	if f != project {
		skipped.Reason = "they need the header [" + Runtime + "] above them"
		r.skip(skipped, Runtime, f, settingsOf(root))
		misplaced = root.Get("preferences")
		reasonFormat = `in this file the table is [%s], without "preferences."`
	}
	for _, table := range misplaced.Members() {
		if pkg := meantFor(table.Key); pkg != "" {
			skipped.Reason = fmt.Sprintf(reasonFormat, pkg)
			r.skip(skipped, pkg, f, settingsOf(table))
		}
	}
}

// skipUnlisted records a table that stands in the right place under a name that the project does not list.
func (r *resolver) skipUnlisted(project, f *file, pkg string, table *toml.Node) {
	skipped := Skipped{Cause: WrongTable, Project: project.path}
	if name := r.listedAs(project, pkg); name != "" && name != pkg {
		skipped.Reason = fmt.Sprintf("the project lists %s as %s, so that is the table's name", pkg, toml.Key(name))
		r.skip(skipped, pkg, f, settingsOf(table))
		return
	}
	if table.Key != pkg {
		skipped.Reason = fmt.Sprintf("they belong in [%s], not [%s]", pkg, toml.Key(table.Key))
		r.skip(skipped, pkg, f, settingsOf(table))
		return
	}
	projectName := filepath.Base(project.path)
	skipped.Cause = NotListed
	skipped.Reason = projectName + " does not list the package under [deps], [extras] or [weakdeps]"
	if section, wrong := namesake(project, pkg); wrong != nil {
		skipped.Reason = fmt.Sprintf("%s:%d gives %s the wrong UUID; it is %s", projectName, wrong.Line, pkg, UUID(pkg))
		// Write corrects a UUID in [extras], just as it adds a missing one.
		if section != "extras" {
			skipped.Cause = WrongUUID
		}
	}
	r.skip(skipped, pkg, f, table.Members())
}

// namesake finds the entry with pkg's name in a project that does not list its UUID.
func namesake(project *file, pkg string) (section string, entry *toml.Node) {
	for _, section := range listings {
		if entry := project.root().Get(section, pkg); entry != nil {
			return section, entry
		}
	}
	return "", nil
}

// namesTakenForRuntime are the tables, in lower case, in which people put the runtime's settings.
var namesTakenForRuntime = []string{"cuda", "cudacore", "cuda_jll", "cuda_runtime_discovery"}

// meantFor returns the package that the writer of a table name had in mind, or "".
func meantFor(name string) string {
	name = strings.TrimSuffix(strings.ToLower(name), ".jl")
	if slices.Contains(namesTakenForRuntime, name) {
		return Runtime
	}
	// Measuring the distance is slow, so other packages' names and very long ones stop here.
	if !strings.HasPrefix(name, "cuda") || len(name) > 2*len(Compiler) {
		return ""
	}
	const maxTypos = 2
	for _, pkg := range packages {
		want := strings.ToLower(pkg)
		if name+"_jll" == want || levenshtein.ComputeDistance(name, want) <= maxTypos {
			return pkg
		}
	}
	return ""
}

// settingsOf returns the members of a table that look like a JLL's settings.
// The table may be another package's, which has keys of its own.
func settingsOf(table *toml.Node) []*toml.Node {
	var settings []*toml.Node
	for _, n := range table.Members() {
		isSetting := slices.Contains(pinKeys, n.Key) || n.Key == keyCompat || n.Key == "local_toolkit"
		if isSetting && n.Kind != toml.Table {
			settings = append(settings, n)
		}
	}
	return settings
}

// skipOutside looks at the places near the load path that are not on it.
func (r *resolver) skipOutside() {
	onPath := map[string]bool{}
	for _, layer := range r.config.Layers {
		onPath[layer.Path] = true
	}
	for _, layer := range r.config.Layers {
		r.skipHiddenEnvironments(layer, onPath)
	}
	switch {
	case r.active == "":
		// The search found no project, but the working directory may have preferences.
		if !r.opts.NoSearch && r.opts.Dir != "" && !onPath[r.opts.Dir] {
			r.skipLonePreferences(r.opts.Dir)
		}
	case !onPath[r.active]:
		skipped := Skipped{Cause: OffLoadPath, Reason: "JULIA_LOAD_PATH leaves out the active project", Project: r.active}
		r.skipProject(skipped, r.files.at(r.active))
	case r.config.Layers[0].Path != r.active:
		r.skipWorkspaces(onPath)
	}
}

// skipHiddenEnvironments records the environments of later depots that have the same name as layer.
func (r *resolver) skipHiddenEnvironments(layer Layer, onPath map[string]bool) {
	entry := layer.Entry
	if entry == "@" && isNamedEntry(r.opts.Project) {
		entry = r.opts.Project
	}
	if !layer.Exists || entry == "@" || !isNamedEntry(entry) {
		return
	}
	for _, depot := range r.depots {
		project := r.files.first(r.environmentIn(depot, entry), ProjectNames)
		if project == nil || onPath[project.path] {
			continue
		}
		skipped := Skipped{
			Cause:   HiddenEnvironment,
			Reason:  "an earlier depot has an environment with the same name, " + filepath.Dir(layer.Path),
			Project: layer.Path,
		}
		r.skipProject(skipped, project)
	}
}

// skipWorkspaces records the workspaces above an active project that is not first on the load path.
func (r *resolver) skipWorkspaces(onPath map[string]bool) {
	// Julia does not parse these files, so their faults go to another resolver and are dropped.
	for _, workspace := range r.resolver().workspaces(r.active) {
		if onPath[workspace.path] {
			continue
		}
		skipped := Skipped{
			Cause:   OffLoadPath,
			Reason:  "a workspace counts only while its member comes first in JULIA_LOAD_PATH",
			Project: workspace.path,
		}
		r.skipProject(skipped, workspace)
	}
}
