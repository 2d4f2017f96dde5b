package prefs

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/cudapin/cudapin/prefs/internal/tomledit"
)

// Package is an entry of a Manifest.
type Package struct {
	Name, UUID, Version string
	// Tree is its git-tree-sha1. With neither Tree nor Path it is a standard library.
	Tree string
	// Path is the absolute directory of a package in development.
	Path   string
	Deps   []string
	Origin Origin
}

var manifestNames = []string{"JuliaManifest.toml", "Manifest.toml"}

// Manifest returns the Manifest that Julia uses for [Config.Project] and its
// packages. The path is empty if there is none. An error is a [*FileError].
func (c *Config) Manifest() (path string, list []Package, err error) {
	f := c.view.manifestFile(c.Project)
	if f == nil {
		return "", nil, nil
	}
	root := f.root(manifestLimit)
	if f.err != nil {
		return f.path, nil, f.err
	}
	if root.Get("manifest_format") != nil {
		root = root.Get("deps")
	}
	for _, named := range root.Members() {
		if named.Kind != tomledit.Array {
			continue
		}
		for _, n := range named.Items {
			p := Package{Name: named.Key, UUID: n.Get("uuid").Str(), Version: n.Get("version").Str(),
				Tree: n.Get("git-tree-sha1").Str(), Deps: n.Get("deps").Strings(), Origin: Origin{f.path, n.Line}}
			if !isUUID(p.UUID) {
				return f.path, nil, f.fail(n.Line, errors.New(tomledit.Key(p.Name)+" has no valid uuid"))
			}
			// Where two packages share a name, deps is a table of names and UUIDs.
			for _, dep := range n.Get("deps").Members() {
				p.Deps = append(p.Deps, dep.Key)
			}
			if dev := n.Get("path"); dev != nil {
				p.Path = join(f.dir(), dev.Str())
			}
			list = append(list, p)
		}
	}
	return f.path, list, nil
}

func (v *view) manifestFile(project string) *file {
	if project == "" || !v.files.at(project).isFile() {
		return nil
	}
	if parents := v.resolver().workspaces(project); len(parents) > 0 {
		if f := v.manifestFile(parents[0].path); f != nil {
			return f
		}
	}
	dir := filepath.Dir(project)
	if name := v.files.at(project).root(projectLimit).Get("manifest").Str(); name != "" {
		if f := v.files.at(join(dir, name)); f.isFile() {
			return f
		}
	}
	names := manifestNames
	if v.julia.atLeast(10, 8) {
		versioned := fmt.Sprintf("Manifest-v%d.%d.toml", v.julia.major, v.julia.minor)
		names = append([]string{"Julia" + versioned, versioned}, names...)
	}
	return v.files.first(dir, names)
}

// join is Julia's joinpath, in which an absolute path starts afresh.
func join(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
