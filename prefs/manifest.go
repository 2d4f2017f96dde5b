package prefs

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/cudapin/cudapin/detect/fspath"
	"github.com/cudapin/cudapin/prefs/safefile"
)

// Package is an entry of a Manifest.
type Package struct {
	Name, UUID, Version string
	// Tree is its git-tree-sha1. With neither Tree nor Path it is a standard library.
	Tree string
	// Path is the absolute directory of a package in development.
	Path string
	// Pinned reports whether Pkg.pin holds it at its version.
	Pinned bool
	Deps   []string
	Origin Origin
}

// The first name hides the second.
var manifestNames = []string{"JuliaManifest.toml", "Manifest.toml"}

// Manifest returns the Manifest that Julia uses for [Config.Project] and its
// packages. Of a package that is there twice, only the first entry counts.
// The path is empty if there is none. An error is a [*FileError].
func (c *Config) Manifest() (path string, list []Package, err error) {
	path, list, err = c.view.manifestOf(c.Project)
	return path, slices.Clone(list), err
}

// WithManifest returns what Julia would see if the project's Manifest had another content. c does not change.
func (c *Config) WithManifest(data []byte) *Config {
	v := c.view.clone()
	if f := v.manifestFile(c.Project); f != nil {
		f.manifest = parseManifest(f.path, data)
	}
	return v.resolve()
}

// ManifestFault returns an entry of the project's Manifest on which "using CUDA" throws although
// Julia finds the packages, or nil. That is a malformed uuid, or a dependency that is there twice.
func (c *Config) ManifestFault() *FileError {
	if f := c.view.manifestFile(c.Project); f != nil {
		return f.asManifest().fault
	}
	return nil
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
	name := v.files.at(project).root().Get("manifest").Str()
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
	// fault is the answer of [Config.ManifestFault].
	fault *FileError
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
		return &manifest{err: f.fail(0, fspath.Cause(err))}
	}
	if walked := walkManifest(f.path, data); walked != nil {
		return walked
	}
	return parseManifest(f.path, data)
}

// join is Julia's joinpath, in which an absolute path starts afresh.
func join(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
