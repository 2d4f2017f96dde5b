package prefs

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/prefs/internal/tomledit"
)

// resolver makes one pass over the layers. It follows get_preferences in base/loading.jl.
type resolver struct {
	*view
	config  *Config
	tables  []table // those that Julia reads, strongest first
	merged  map[string]*merged
	invalid map[Origin]bool
}

// table is one package's table in one file.
type table struct {
	layer     int
	pkg, file string
	node      *tomledit.Node
}

func (v *view) resolve() *Config { return v.run().config }

func (v *view) resolver() *resolver {
	return &resolver{view: v, invalid: map[Origin]bool{}, merged: map[string]*merged{Runtime: {}, Compiler: {}, Driver: {}},
		config: &Config{Julia: v.julia.report(), Project: v.target(), ProjectFrom: v.from, Depots: v.depots, view: v}}
}

func (v *view) run() *resolver {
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
		for _, n := range t.node.Members() {
			lost := n.Key != keyClear && r.merged[t.pkg].keys[n.Key].node != n
			c.Layers[t.layer].Values = append(c.Layers[t.layer].Values, Value{t.pkg, n.Key, n.String(), Origin{t.file, n.Line}, lost})
		}
	}
	c.Runtime, c.Compiler = r.merged[Runtime].pin(), r.merged[Compiler].pin()
	if !r.merged[Compiler].hasPin() {
		c.Compiler = c.Runtime
		c.Compiler.Follows = true
	}
	c.Compat = setting(r.merged[Driver].keys[keyCompat], boolOf)
	return r
}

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
	member := filepath.Dir(project)
	// Julia compares these as text, not as paths.
	inHome := r.home() != "" && strings.HasPrefix(member, r.home())
	for dir := member; dir != filepath.Dir(dir); {
		if dir = filepath.Dir(dir); inHome && !strings.HasPrefix(dir, r.home()) {
			break
		}
		parent := r.files.first(dir, projectNames)
		if parent == nil {
			continue
		}
		for _, name := range r.section(parent, r.read(parent).Get("workspace")).Get("projects").Strings() {
			// The directory must exist, unless an edit is about to make it.
			a, b := r.files.at(join(dir, name)), r.files.at(member)
			if a.isDir() && b.isDir() && os.SameFile(a.info, b.info) || a == b && r.files.at(project).isFile() {
				return append([]*file{parent}, r.workspaces(parent.path)...)
			}
		}
	}
	return nil
}

// collect finds the tables that Julia reads in one layer, and those that it does not.
func (r *resolver) collect(i int) {
	layer := &r.config.Layers[i]
	if layer.Path == "" {
		return
	}
	project := r.files.at(layer.Path)
	named := slices.Contains(projectNames, filepath.Base(layer.Path))
	if layer.Exists = named && project.isFile(); !layer.Exists {
		r.skipWithoutProject(project, named)
		return
	}
	root := r.read(project)
	if root == nil {
		return
	}
	local := r.files.first(project.dir(), preferencesNames)
	for _, pkg := range packages {
		name := r.listedAs(project, pkg)
		if name == "" {
			continue // and the preferences file is not even parsed
		}
		if local != nil {
			r.use(i, pkg, local, r.read(local).Get(name))
		}
		r.use(i, pkg, project, r.section(project, root.Get("preferences")).Get(name))
	}
	r.skipWithin(project, local)
}

func (r *resolver) use(layer int, pkg string, f *file, n *tomledit.Node) {
	if n = r.section(f, n); n != nil {
		r.tables = append(r.tables, table{layer, pkg, f.path, n})
	}
}

// read returns the top table of a file that Julia parses.
func (r *resolver) read(f *file) *tomledit.Node {
	root := f.root(projectLimit)
	if f.err != nil {
		r.reject(f.err)
	}
	return root
}

func (r *resolver) reject(err *FileError) {
	if !r.invalid[err.Origin] {
		r.invalid[err.Origin] = true
		r.config.Invalid = append(r.config.Invalid, err)
	}
}

// section returns n, which Julia requires to be a table if it is there.
func (r *resolver) section(f *file, n *tomledit.Node) *tomledit.Node {
	if n != nil && n.Kind != tomledit.Table {
		r.reject(f.fail(n.Line, fmt.Errorf("%s must be a table, not %s", tomledit.Key(n.Key), n)))
		return nil
	}
	return n
}

var listings = []string{"deps", "extras", "weakdeps"}

// listedAs returns the name under which a project lists pkg's UUID, which is
// the name of its table there, or "".
func (r *resolver) listedAs(project *file, pkg string) string {
	return r.nameOfUUID(project, UUID(pkg), pkg)
}

// nameOfUUID returns the name under which a project lists a UUID, or "". Of
// several names in one section it takes the usual one.
func (r *resolver) nameOfUUID(project *file, wanted, usual string) string {
	root := project.root(projectLimit)
	matches := func(n *tomledit.Node) bool {
		if !isUUID(n.Str()) {
			r.reject(project.fail(n.Line, fmt.Errorf("%s = %s is not a UUID", tomledit.Key(n.Key), n)))
		}
		return strings.EqualFold(n.Str(), wanted)
	}
	if name, uuid := root.Get("name"), root.Get("uuid"); name != nil && name.Kind != tomledit.String {
		r.reject(project.fail(name.Line, errors.New("name must be a string")))
	} else if uuid != nil && (name != nil || uuid.Kind != tomledit.String) && matches(uuid) {
		return name.Str()
	}
	for _, key := range listings {
		// Julia walks a section in hash order, so any entry of it may be met before the match.
		found := ""
		for _, n := range r.section(project, root.Get(key)).Members() {
			if matches(n) && (found == "" || found != usual) {
				found = n.Key
			}
		}
		if found != "" {
			return found
		}
	}
	return ""
}

var hexBytes = bytesWhere(func(c byte) bool { return strings.IndexByte("0123456789abcdefABCDEF", c) >= 0 })

func isUUID(text string) bool {
	const shape = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"
	if len(text) != len(shape) {
		return false
	}
	for i := range len(shape) {
		fits := hexBytes[text[i]]
		if shape[i] == '-' {
			fits = text[i] == '-'
		}
		if !fits {
			return false
		}
	}
	return true
}
