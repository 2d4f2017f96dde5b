package prefs

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"unsafe"

	"github.com/cudapin/cudapin/prefs/internal/safefile"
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

// The first name hides the second.
var manifestNames = []string{"JuliaManifest.toml", "Manifest.toml"}

// Manifest returns the Manifest that Julia uses for [Config.Project] and its
// packages. The path is empty if there is none. An error is a [*FileError].
func (c *Config) Manifest() (path string, list []Package, err error) {
	path, list, err = c.view.manifestOf(c.Project)
	return path, slices.Clone(list), err
}

// manifestOf returns a project's Manifest. The list is shared, and must not be changed.
func (v *view) manifestOf(project string) (path string, list []Package, err error) {
	f := v.manifestFile(project)
	if f == nil {
		return "", nil, nil
	}
	content := f.asManifest()
	return f.path, content.packages, content.err
}

// manifestFile returns the Manifest that Julia uses for a project, or nil. It
// follows project_file_manifest_path in base/loading.jl.
func (v *view) manifestFile(project string) *file {
	if project == "" || !v.files.at(project).isFile() {
		return nil
	}
	// The members of a workspace share its Manifest.
	if workspaces := v.resolver().workspaces(project); len(workspaces) > 0 {
		if shared := v.manifestFile(workspaces[0].path); shared != nil {
			return shared
		}
	}
	if named := v.namedManifest(project); named != nil {
		return named
	}

	dir := filepath.Dir(project)
	if v.julia.atLeast(10, 8) {
		name := fmt.Sprintf("Manifest-v%d.%d.toml", v.julia.major, v.julia.minor)
		if versioned := v.files.first(dir, []string{"Julia" + name, name}); versioned != nil {
			return versioned
		}
	}
	return v.files.first(dir, manifestNames)
}

// namedManifest returns the file that a project file names with the key "manifest", or nil.
func (v *view) namedManifest(project string) *file {
	name := v.files.at(project).root(projectLimit).Get("manifest").Str()
	if name == "" {
		return nil
	}
	named := v.files.at(join(filepath.Dir(project), name))
	if !named.isFile() {
		return nil
	}
	return named
}

// manifest is what a Manifest holds.
type manifest struct {
	// julia is the version of the Julia that wrote it, or "".
	julia    string
	packages []Package
	// err is a *FileError if Julia would reject the file. There are then no packages.
	err error
}

// asManifest reads f as a Manifest, on the first call.
func (f *file) asManifest() *manifest {
	if f.manifest == nil {
		f.manifest = readManifest(f)
	}
	return f.manifest
}

func readManifest(f *file) *manifest {
	if f.info == nil {
		// The project names a file that an edit is about to create.
		return &manifest{}
	}
	data, err := safefile.Read(f.path, f.info, manifestLimit)
	if err != nil {
		return &manifest{err: f.fail(0, withoutPath(err))}
	}
	// Nothing writes to data. Copying it to make a string would cost as much as the scan.
	text := unsafe.String(unsafe.SliceData(data), len(data))
	if scanned := scanManifest(f.path, text); scanned != nil {
		return scanned
	}
	return parseManifest(f.path, data)
}

// parseManifest reads any TOML, and says where Julia would reject it.
func parseManifest(path string, data []byte) *manifest {
	f := &file{path: path, data: data}
	syntaxErr := f.parse()
	if f.doc == nil {
		return &manifest{err: syntaxErr}
	}
	root := f.doc.Root
	julia := root.Get("julia_version").Str()
	if syntaxErr != nil {
		return &manifest{julia: julia, err: syntaxErr}
	}

	// In the first format the packages stand at the top.
	byName := root
	if root.Get("manifest_format") != nil {
		byName = root.Get("deps")
	}
	var packages []Package
	for _, namesakes := range byName.Members() {
		if namesakes.Kind != tomledit.Array {
			continue
		}
		for _, entry := range namesakes.Items {
			p := packageOf(path, namesakes.Key, entry)
			if !isUUID(p.UUID) {
				cause := errors.New(tomledit.Key(p.Name) + " has no valid uuid")
				return &manifest{julia: julia, err: f.fail(entry.Line, cause)}
			}
			packages = append(packages, p)
		}
	}
	return &manifest{julia: julia, packages: packages}
}

func packageOf(manifestPath, name string, entry *tomledit.Node) Package {
	p := Package{
		Name:    name,
		UUID:    entry.Get("uuid").Str(),
		Version: entry.Get("version").Str(),
		Tree:    entry.Get("git-tree-sha1").Str(),
		Deps:    entry.Get("deps").Strings(),
		Origin:  Origin{File: manifestPath, Line: entry.Line},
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

// join is Julia's joinpath, in which an absolute path starts afresh.
func join(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
