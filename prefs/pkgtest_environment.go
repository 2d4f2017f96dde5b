package prefs

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/cudapin/cudapin/prefs/toml"
)

// testEnvironment is the environment in which Pkg.test runs a package's tests.
// It follows test, sandbox and gen_target_project in Pkg's Operations.jl.
//
// Pkg usually makes a sandbox. It merges the preferences of the test directory,
// the package and the load path into one file, by table name and whether or
// not a layer lists the package. A table of that file then counts only if the
// sandbox's project lists the package.
//
// From Julia 1.12, a test directory that is a member of the workspace gets no
// sandbox. The tests then run with that directory as their whole load path.
type testEnvironment struct {
	config *Config
	// reader is a resolver of its own, because Julia reads these files only in Pkg.test.
	reader *resolver

	project     *file
	dir         string // the test directory
	testProject *file  // nil if the test directory has no project file
	inWorkspace bool
	// layers are those that the tests' preferences come from, strongest first.
	layers []testLayer
}

// testLayer is a project file and the preferences file beside it, which may be nil.
type testLayer struct {
	project, preferences *file
}

// testTrial is a change whose effect on the tests is to be predicted.
type testTrial struct {
	listed        bool // the sandbox lists every package that it can
	withoutOwnPin bool // the test directory holds no pin
}

// newTestEnvironment returns nil if Pkg.test has nothing to run.
func newTestEnvironment(config *Config) *testEnvironment {
	v := config.view
	project := v.files.at(config.Project)
	if !project.isFile() {
		return nil
	}
	root := project.root()
	if root.Get("name") == nil || root.Get("uuid") == nil {
		return nil
	}
	dir := filepath.Join(project.dir(), "test")
	if !v.files.at(filepath.Join(dir, "runtests.jl")).isFile() {
		return nil
	}
	t := &testEnvironment{config: config, reader: v.resolver(), project: project, dir: dir}
	t.testProject = v.files.first(dir, ProjectNames)
	for _, f := range t.projectFiles() {
		t.layers = append(t.layers, t.layerOf(f))
	}
	return t
}

// projectFiles returns the project file of each layer, strongest first, and sets inWorkspace.
func (t *testEnvironment) projectFiles() []*file {
	first := cmp.Or(t.testProject, t.project)
	parents := t.reader.workspaces(first.path)
	projects := append([]*file{first}, parents...)
	t.inWorkspace = t.testProject != nil && len(parents) > 0
	if t.inWorkspace {
		return projects
	}
	for _, layer := range t.config.Layers {
		// A workspace counts only above the first entry, which is now another.
		if layer.Exists && layer.Entry != "workspace" {
			projects = append(projects, t.reader.files.at(layer.Path))
		}
	}
	return projects
}

func (t *testEnvironment) layerOf(project *file) testLayer {
	layer := testLayer{project: project, preferences: t.reader.files.first(project.dir(), PreferencesNames)}
	if project != t.testProject {
		return layer
	}
	// Some people link the tests' files to the package's. Such a file must be
	// known by one name only, or an edit to it would be planned twice.
	if isLinked(layer.project, t.project) {
		layer.project = t.project
	}
	if shared := t.reader.files.first(t.project.dir(), PreferencesNames); isLinked(layer.preferences, shared) {
		layer.preferences = shared
	}
	return layer
}

// isLinked reports whether a symbolic link makes a and b one file. Either may be nil.
func isLinked(a, b *file) bool {
	if a == nil || b == nil || a.info == nil || b.info == nil {
		return false
	}
	return (a.link || b.link) && os.SameFile(a.info, b.info)
}

// ownFiles returns the files that only the tests read, the stronger first.
func (t *testEnvironment) ownFiles() []*file {
	var own []*file
	for _, f := range []*file{t.layers[0].preferences, t.layers[0].project} {
		if f != nil && f.dir() == t.dir {
			own = append(own, f)
		}
	}
	return own
}

// listedAs returns the name under which the first layer of the tests lists pkg, or "".
func (t *testEnvironment) listedAs(pkg string) string {
	if t.testProject != nil {
		project := t.layers[0].project
		t.reader.read(project)
		return t.reader.listedAs(project, pkg)
	}
	// Pkg makes a project from the package's dependencies and its test target.
	root := t.project.root()
	name := t.reader.listedAs(t.project, pkg)
	isDependency := root.Get("deps", name) != nil && root.Get("weakdeps", name) == nil
	isTarget := slices.Contains(root.Get("targets", "test").Strings(), name)
	if isDependency || isTarget || name == root.Get("name").Str() {
		return name
	}
	return ""
}

// tableName returns the name of pkg's table in the tests, once they list it.
func (t *testEnvironment) tableName(pkg string) string {
	return cmp.Or(t.listedAs(pkg), t.reader.listedAs(t.project, pkg), pkg)
}

// canList reports whether the tests list pkg, or can do so without harm.
//
// An entry in a test project's [extras] installs nothing. A test target is
// installed, and Pkg fails on one that is in neither the Manifest nor a
// registry. So a package may be a target only if the tests install it anyway.
func (t *testEnvironment) canList(pkg string) bool {
	if t.testProject != nil || t.listedAs(pkg) != "" {
		return true
	}
	path, manifest, err := t.config.Manifest()
	if fault, ok := errors.AsType[*FileError](err); ok {
		t.reader.reject(fault)
		return false
	}
	has := func(name string) bool {
		return slices.ContainsFunc(manifest, func(p Package) bool { return p.Name == name })
	}
	if has(pkg) {
		return true
	}
	// Pkg is yet to take CUDA.jl from a registry. It will bring the runtime
	// and the driver, but only some of its releases bring the compiler.
	root := t.project.root()
	needsCUDA := root.Get("deps", "CUDA") != nil || slices.Contains(root.Get("targets", "test").Strings(), "CUDA")
	fromRegistry := path == "" || (needsCUDA && !has("CUDA"))
	return fromRegistry && pkg != Compiler
}

// pins returns the runtime's and the compiler's pin as the tests would see them after the trial.
func (t *testEnvironment) pins(trial testTrial) map[string]Pin {
	runtime := t.merge(Runtime, trial).pin()
	return map[string]Pin{Runtime: runtime, Compiler: t.merge(Compiler, trial).pinOr(runtime)}
}

// merge builds pkg's table from the layers.
func (t *testEnvironment) merge(pkg string, trial testTrial) *merged {
	listed := t.listedAs(pkg) != "" || (trial.listed && t.canList(pkg))
	table := &merged{}
	for _, layer := range slices.Backward(t.layers) {
		name := t.tableName(pkg)
		if t.inWorkspace {
			t.reader.read(layer.project)
			name = t.reader.listedAs(layer.project, pkg)
			listed = name != ""
		}
		if !listed {
			continue
		}
		for _, f := range []*file{layer.project, layer.preferences} {
			if f == nil || (trial.withoutOwnPin && f.dir() == t.dir) {
				continue
			}
			if node := t.tableIn(f, name); node != nil {
				table.apply(f.path, node)
			}
		}
	}
	return table
}

// tableIn returns a package's table in a project file or a preferences file, or nil.
func (t *testEnvironment) tableIn(f *file, name string) *toml.Node {
	tables := t.reader.read(f)
	if isProjectName(f.path) {
		tables = t.reader.section(f, tables.Get("preferences"))
	}
	return t.reader.section(f, tables.Get(name))
}

// ownPin returns the first line of the tests' own files that sets or clears a part of the pin.
func (t *testEnvironment) ownPin() Origin {
	for _, pkg := range pinnedPackages {
		keys := t.merge(pkg, testTrial{listed: true}).keys
		for _, key := range pinKeys {
			if origin := keys[key].origin; filepath.Dir(origin.File) == t.dir {
				return origin
			}
		}
	}
	return Origin{}
}

// invalid returns the first fault on which Pkg.test would throw, or nil.
func (t *testEnvironment) invalid() *FileError {
	t.pins(testTrial{listed: true}) // reads every file that matters
	return cmp.Or(t.reader.config.Invalid...)
}
