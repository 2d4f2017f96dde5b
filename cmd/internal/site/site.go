// Package site reads and writes a site: a directory with a pin for every user,
// and the modulefiles and the script that put it on Julia's load path.
//
// [Plan] and [Apply] write one. [Is] and [Read] look at those that exist.
package site

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/shell"
	"github.com/cudapin/cudapin/prefs"
)

// Site is a directory, and what its scripts set besides the load path.
type Site struct {
	Dir string
	// Toolkits are the roots that were given with --toolkit. Together they are one toolkit.
	Toolkits []string
	// Env holds the variables that were given with --env.
	Env map[string]string
}

// Read returns what earlier runs put into dir, which need not be a site or even
// exist. A record that is damaged gives a [*prefs.FileError].
func Read(dir string) (*Site, error) {
	text, err := readFile(filepath.Join(dir, recordName))
	if err != nil {
		return nil, err
	}
	if text == "" {
		return readScripts(dir)
	}
	return parseRecord(dir, text)
}

// Is reports whether dir is a site: one that any release wrote, or a project
// that was made by hand to hold CUDA preferences and no packages.
func Is(dir string) bool {
	if IsGenerated(dir) {
		return true
	}
	config, err := Config(dir)
	if err != nil || len(config.Layers) == 0 || len(config.Layers[0].Values) == 0 {
		return false
	}
	project, err := prefs.ReadTOML(config.Project)
	if err != nil || project.Get("name") != nil {
		return false
	}
	for _, dep := range project.Get("deps").Members() {
		if prefs.UUID(dep.Key) == "" {
			return false
		}
	}
	return true
}

// Edited returns the paths of the site's scripts that are not as a run wrote them.
func Edited(dir string) []string {
	var paths []string
	for _, sc := range scripts {
		path := filepath.Join(dir, sc.name)
		if text, _ := readFile(path); text != "" && !sc.unedited(text) {
			paths = append(paths, path)
		}
	}
	return paths
}

// Config returns the preferences of the site at dir, an absolute path.
func Config(dir string) (*prefs.Config, error) { return prefs.Load(options(dir)) }

// options leaves out the admin's own layers, since a site must stand alone.
func options(dir string) prefs.Options {
	return prefs.Options{Env: map[string]string{loadPathVariable: "@"}, Project: dir, Julia: "1.10"}
}

// variables returns what the scripts set besides the load path and the toolkit.
func (s *Site) variables() []shell.Setting {
	settings := []shell.Setting{{Name: loadedVariable, Op: shell.Set, Value: s.Dir}}
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		settings = append(settings, shell.Setting{Name: name, Op: shell.Set, Value: s.Env[name]})
	}
	return settings
}
