package prefs

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/prefs/toml"
)

// resolver makes one pass over the layers. It follows get_preferences in base/loading.jl.
type resolver struct {
	*view
	config *Config
	// tables are those that Julia reads, the strongest first.
	tables []table
	// merged holds what the tables come to, for each package.
	merged map[string]*merged
	// rejected holds the places of the errors in config.Invalid, so that each is listed once.
	rejected map[Origin]bool
}

// table is one package's table in one file.
type table struct {
	layer     int
	pkg, file string
	node      *toml.Node
}

// resolver returns a resolver that has read no layer yet.
func (v *view) resolver() *resolver {
	return &resolver{
		view:     v,
		rejected: map[Origin]bool{},
		merged:   map[string]*merged{Runtime: {}, Compiler: {}, Driver: {}},
		config: &Config{
			Julia:       v.julia.report(),
			Project:     v.target(),
			ProjectFrom: v.from,
			Depots:      v.depots,
			view:        v,
		},
	}
}

func (v *view) resolve() *Config { return v.mergeLayers().config }

// mergeLayers reads every layer, and returns the resolver that holds the result.
func (v *view) mergeLayers() *resolver {
	r := v.resolver()
	c := r.config
	c.Layers = r.layers()
	for i := range c.Layers {
		r.collect(i)
	}
	r.skipOutside()

	for _, t := range slices.Backward(r.tables) {
		r.merged[t.pkg].apply(t.file, t.node)
	}
	for _, t := range r.tables {
		r.listValues(t)
	}

	c.Runtime = r.merged[Runtime].pin()
	c.Compiler = r.merged[Compiler].pinOr(c.Runtime)
	c.Compat = setting(r.merged[Driver].keys[keyCompat], boolOf)
	return r
}

// listValues adds a table's keys to its layer, and marks those that lost to a stronger table.
func (r *resolver) listValues(t table) {
	layer := &r.config.Layers[t.layer]
	for _, n := range t.node.Members() {
		value := newValue(t.pkg, t.file, n)
		value.Lost = n.Key != keyClear && n != r.merged[t.pkg].keys[n.Key].node
		layer.Values = append(layer.Values, value)
	}
}

// layers expands the load path. The workspaces of the first entry come right after it.
func (r *resolver) layers() []Layer {
	var layers []Layer
	seen := map[string]bool{"": true}
	for _, entry := range r.loadPath() {
		path := r.expand(entry)
		if seen[path] && entry != "@stdlib" {
			continue
		}
		seen[path] = true
		layers = append(layers, Layer{Entry: entry, Path: path})
		if len(layers) == 1 && path != "" {
			for _, parent := range r.workspaces(path) {
				layers = append(layers, Layer{Entry: "workspace", Path: parent.path})
			}
		}
	}
	return layers
}

// workspaces returns the projects whose workspace holds project, nearest first.
func (r *resolver) workspaces(project string) []*file {
	if !r.julia.atLeast(12, 0) {
		return nil
	}
	dir := filepath.Dir(project)
	// A search that starts in the home directory stays there. Julia compares these as text, not as paths.
	inHome := r.home() != "" && strings.HasPrefix(dir, r.home())
	for dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		if inHome && !strings.HasPrefix(dir, r.home()) {
			break
		}
		parent := r.files.first(dir, ProjectNames)
		if parent == nil {
			continue
		}
		workspace := r.section(parent, r.read(parent).Get("workspace"))
		for _, name := range workspace.Get("projects").Strings() {
			if r.isDirOf(project, join(dir, name)) {
				return append([]*file{parent}, r.workspaces(parent.path)...)
			}
		}
	}
	return nil
}

// isDirOf reports whether a path points to the directory of a project file.
func (r *resolver) isDirOf(project, path string) bool {
	listed := r.files.at(path)
	own := r.files.at(filepath.Dir(project))
	if listed.isDir() && own.isDir() && os.SameFile(listed.info, own.info) {
		return true
	}
	// An edit may be about to make the directory, with the project file in it.
	return listed == own && r.files.at(project).isFile()
}

// collect finds the tables that Julia reads in one layer, and those that it does not.
func (r *resolver) collect(i int) {
	layer := &r.config.Layers[i]
	if layer.Path == "" {
		return
	}
	project := r.files.at(layer.Path)
	layer.Exists = isProjectName(layer.Path) && project.isFile()
	if !layer.Exists {
		r.skipWithoutProject(project)
		return
	}
	root := r.read(project)
	if root == nil {
		return
	}

	preferencesFile := r.files.first(project.dir(), PreferencesNames)
	for _, pkg := range packages {
		name := r.listedAs(project, pkg)
		if name == "" {
			continue // Julia then does not even parse the preferences file.
		}
		if preferencesFile != nil {
			r.addTable(i, pkg, preferencesFile, r.read(preferencesFile).Get(name))
		}
		exported := r.section(project, root.Get("preferences"))
		r.addTable(i, pkg, project, exported.Get(name))
	}
	r.skipWithin(project, preferencesFile)
}

// addTable records a table that Julia reads. n may be nil.
func (r *resolver) addTable(layer int, pkg string, f *file, n *toml.Node) {
	if r.section(f, n) != nil {
		r.tables = append(r.tables, table{layer: layer, pkg: pkg, file: f.path, node: n})
	}
}

// read returns the top table of a file that Julia parses.
func (r *resolver) read(f *file) *toml.Node {
	root := f.root()
	if f.err != nil {
		r.reject(f.err)
	}
	return root
}

// reject records a fault for which Julia throws an error.
func (r *resolver) reject(err *FileError) {
	if !r.rejected[err.Origin] {
		r.rejected[err.Origin] = true
		r.config.Invalid = append(r.config.Invalid, err)
	}
}

// section returns n, which Julia requires to be a table if it is there.
func (r *resolver) section(f *file, n *toml.Node) *toml.Node {
	if n != nil && n.Kind != toml.Table {
		r.reject(f.fail(n.Line, fmt.Errorf("%s must be a table, not %s", toml.Key(n.Key), n)))
		return nil
	}
	return n
}

// listings are the sections in which a project file lists packages. Julia reads
// the preferences of a package only if one of them has its UUID.
var listings = []string{"deps", "extras", "weakdeps"}

// listedAs returns the name under which a project lists pkg's UUID, which is
// the name of its table there, or "".
func (r *resolver) listedAs(project *file, pkg string) string {
	return r.nameOfUUID(project, UUID(pkg), pkg)
}

// nameOfUUID returns the name under which a project lists a UUID, or "". Of
// several names in one section it takes the usual one.
func (r *resolver) nameOfUUID(project *file, wanted, usual string) string {
	root := project.root()
	matches := func(n *toml.Node) bool {
		if !isUUID(n.Str()) {
			r.reject(project.fail(n.Line, fmt.Errorf("%s = %s is not a UUID", toml.Key(n.Key), n)))
		}
		return strings.EqualFold(n.Str(), wanted)
	}

	// The project may be the package itself.
	name, uuid := root.Get("name"), root.Get("uuid")
	switch {
	case name != nil && name.Kind != toml.String:
		r.reject(project.fail(name.Line, errors.New("name must be a string")))
	case uuid == nil:
	case name == nil && uuid.Kind == toml.String:
		// Julia does not parse the UUID of a project that has no name.
	case matches(uuid):
		return name.Str()
	}

	for _, key := range listings {
		// Julia walks a section in hash order, so any entry of it may be met before the match.
		found := ""
		for _, n := range r.section(project, root.Get(key)).Members() {
			hasUsual := found != "" && found == usual
			if matches(n) && !hasUsual {
				found = n.Key
			}
		}
		if found != "" {
			return found
		}
	}
	return ""
}

func isUUID(text string) bool {
	if len(text) != 36 || text[8] != '-' || text[13] != '-' || text[18] != '-' || text[23] != '-' {
		return false
	}
	digits := text[:8] + text[9:13] + text[14:18] + text[19:23] + text[24:]
	return strings.Trim(digits, "0123456789abcdefABCDEF") == ""
}
