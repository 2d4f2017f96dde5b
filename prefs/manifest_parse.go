package prefs

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/prefs/toml"
)

// parseManifest reads any TOML, and says where Julia would reject it.
// It follows get_deps and the explicit_manifest functions of base/loading.jl.
func parseManifest(path string, data []byte) *manifest {
	f := &file{path: path, data: data}
	syntaxErr := f.parse()
	if f.doc == nil {
		return &manifest{err: syntaxErr}
	}
	m := &manifest{julia: f.doc.Root.Get("julia_version").Str()}
	if syntaxErr != nil {
		m.err = syntaxErr
		return m
	}
	byName, shapeErr := entriesByName(f)
	if shapeErr != nil {
		m.err = shapeErr
		return m
	}

	for _, namesakes := range byName.Members() {
		seen := map[string]bool{}
		for _, entry := range namesakes.Items {
			p := packageOf(path, namesakes.Key, entry)
			uuid := strings.ToLower(p.UUID)
			switch {
			case seen[uuid]:
				// Of two entries for one package, Julia takes the first.
			case isUUID(uuid):
				seen[uuid] = true
				m.packages = append(m.packages, p)
			case isLoadedWithCUDA(p.Name):
				return &manifest{julia: m.julia, err: f.fail(entry.Line, fmt.Errorf("%s has no valid uuid", p.Name))}
			case entry.Get("uuid") != nil && m.fault == nil:
				// Julia finds a package by its name, but walks the entries in hash order to load one.
				m.fault = f.fail(entry.Line, fmt.Errorf("%s has no valid uuid, so Julia throws an error when it loads packages", toml.Key(p.Name)))
			}
		}
	}
	m.fault = cmp.Or(m.fault, unresolvedDependency(f, byName))
	return m
}

// isLoadedWithCUDA reports whether a name is that of CUDA.jl or one of its three JLLs.
func isLoadedWithCUDA(name string) bool {
	return name == "CUDA" || name == "CUDACore" || UUID(name) != ""
}

// entriesByName returns the table that holds an array of entries for each name. It may be nil.
func entriesByName(f *file) (*toml.Node, *FileError) {
	root := f.doc.Root
	// In the first format the packages stand at the top.
	byName, prefix := root, ""
	if root.Get("manifest_format") != nil {
		byName, prefix = root.Get("deps"), "deps."
	}
	if byName != nil && byName.Kind != toml.Table {
		return nil, f.fail(byName.Line, fmt.Errorf("deps must be a table, not %s", byName))
	}
	isNoTable := func(n *toml.Node) bool { return n.Kind != toml.Table }
	for _, n := range byName.Members() {
		switch {
		case n.Kind == toml.Array && !slices.ContainsFunc(n.Items, isNoTable):
		case byName == root && (n.Key == "deps" || n.Key == "julia_version" || n.Key == "project_hash"):
			return nil, f.fail(n.Line, fmt.Errorf(`%s needs the line manifest_format = "2.0" at the top of the file`, n.Key))
		default:
			name := toml.Key(n.Key)
			return nil, f.fail(n.Line, fmt.Errorf("%s must be a package's entry, under [[%s%s]] in double brackets", name, prefix, name))
		}
	}
	return byName, nil
}

// unresolvedDependency returns the first package that CUDA.jl needs by name, at any depth, and
// that has no entry, several, or no uuid. Julia then throws, even if the entries are the same.
func unresolvedDependency(f *file, byName *toml.Node) *FileError {
	var loaded []*toml.Node
	queued := map[string]bool{}
	load := func(namesakes *toml.Node) {
		if namesakes != nil && len(namesakes.Items) > 0 && !queued[namesakes.Key] {
			queued[namesakes.Key] = true
			loaded = append(loaded, namesakes)
		}
	}
	for _, namesakes := range byName.Members() {
		if isLoadedWithCUDA(namesakes.Key) {
			load(namesakes)
		}
	}
	for i := 0; i < len(loaded); i++ {
		user := toml.Key(loaded[i].Key)
		deps := loaded[i].Items[0].Get("deps")
		for _, name := range deps.Strings() {
			switch dep := byName.Get(name); {
			case len(dep.Elements()) == 0 && f.doc.Root.Get("project_hash") == nil:
				// Julia throws only as it imports a package. Unless Pkg wrote the list, it may name some that are never imported.
			case len(dep.Elements()) == 0:
				return f.fail(deps.Line, fmt.Errorf("%s has no entry, so Julia cannot load %s, which depends on it", toml.Key(name), user))
			case len(dep.Items) > 1:
				return f.fail(dep.Items[1].Line, fmt.Errorf("%s has a second entry, so Julia cannot load %s, which depends on it", toml.Key(name), user))
			case dep.Items[0].Get("uuid") == nil:
				return f.fail(dep.Items[0].Line, fmt.Errorf("%s has no uuid, so Julia cannot load %s, which depends on it", toml.Key(name), user))
			default:
				load(dep)
			}
		}
		for _, dep := range deps.Members() {
			load(byName.Get(dep.Key))
		}
	}
	return nil
}

func packageOf(manifestPath, name string, entry *toml.Node) Package {
	p := Package{
		Name:    name,
		UUID:    entry.Get("uuid").Str(),
		Version: entry.Get("version").Str(),
		Tree:    entry.Get("git-tree-sha1").Str(),
		Deps:    entry.Get("deps").Strings(),
		Origin:  Origin{File: manifestPath, Line: entry.Line},
	}
	if pinned := entry.Get("pinned"); pinned != nil {
		p.Pinned = pinned.Kind == toml.Bool && pinned.Text == "true"
	}
	// Where two packages share a name, deps is a table of names and UUIDs.
	for _, dep := range entry.Get("deps").Members() {
		p.Deps = append(p.Deps, dep.Key)
	}
	if path := entry.Get("path"); path != nil {
		p.Path = join(filepath.Dir(manifestPath), path.Str())
	}
	return p
}
