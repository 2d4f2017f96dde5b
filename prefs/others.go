package prefs

import (
	"slices"

	"github.com/cudapin/cudapin/prefs/toml"
)

// Preference returns a key of any package's table, by the package's UUID, as
// Julia merges it over the layers. A value that is no string is [Invalid].
func (c *Config) Preference(uuid, key string) Setting[string] {
	r := c.view.resolver()
	var table merged
	for _, layer := range slices.Backward(c.Layers) {
		if !layer.Exists {
			continue
		}
		project := r.files.at(layer.Path)
		name := r.nameOfUUID(project, uuid, "")
		if name == "" {
			continue
		}
		table.apply(project.path, project.root(projectLimit).Get("preferences", name))
		if preferences := r.files.first(project.dir(), PreferencesNames); preferences != nil {
			table.apply(preferences.path, preferences.root(projectLimit).Get(name))
		}
	}
	return setting(table.keys[key], func(n *toml.Node) (string, bool) { return n.Str(), n.Kind == toml.String })
}

// ReadOnly returns the place where the project file says readonly = true, which
// makes Pkg refuse to change the project. It is zero if there is none.
func (c *Config) ReadOnly() Origin {
	if c.Project == "" || !c.view.files.at(c.Project).isFile() {
		return Origin{}
	}
	flag := c.view.files.at(c.Project).root(projectLimit).Get("readonly")
	if flag == nil || flag.Kind != toml.Bool || flag.Text != "true" {
		return Origin{}
	}
	return Origin{File: c.Project, Line: flag.Line}
}
