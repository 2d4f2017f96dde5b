package prefs

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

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
	path, list, err = c.view.manifestOf(c.Project)
	return path, slices.Clone(list), err
}

// manifestOf reads a project's Manifest once. The list is shared, and must not be changed.
func (v *view) manifestOf(project string) (path string, list []Package, err error) {
	f := v.manifestFile(project)
	if f == nil {
		return "", nil, nil
	}
	if f.packages == nil {
		f.packages, err = readPackages(f)
	}
	return f.path, f.packages, err
}

func readPackages(f *file) ([]Package, error) {
	root := f.root(manifestLimit)
	if f.err != nil {
		return nil, f.err
	}
	// In the first format the packages stand at the top.
	if root.Get("manifest_format") != nil {
		root = root.Get("deps")
	}
	var list []Package
	for _, named := range root.Members() {
		if named.Kind != tomledit.Array {
			continue
		}
		for _, entry := range named.Items {
			p := readPackage(f, named.Key, entry)
			if !isUUID(p.UUID) {
				return nil, f.fail(entry.Line, errors.New(tomledit.Key(p.Name)+" has no valid uuid"))
			}
			list = append(list, p)
		}
	}
	return list, nil
}

func readPackage(f *file, name string, entry *tomledit.Node) Package {
	p := Package{
		Name:    name,
		UUID:    entry.Get("uuid").Str(),
		Version: entry.Get("version").Str(),
		Tree:    entry.Get("git-tree-sha1").Str(),
		Deps:    entry.Get("deps").Strings(),
		Origin:  Origin{File: f.path, Line: entry.Line},
	}
	// Where two packages share a name, deps is a table of names and UUIDs.
	for _, dep := range entry.Get("deps").Members() {
		p.Deps = append(p.Deps, dep.Key)
	}
	if path := entry.Get("path"); path != nil {
		p.Path = join(f.dir(), path.Str())
	}
	return p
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
