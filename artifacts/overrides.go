package artifacts

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/prefs/toml"
)

// overrides is what the Overrides.toml files of all depots say.
type overrides struct {
	// targets maps a tree hash, or "UUID/name", to an absolute path or another hash.
	targets map[string]override
	// denied is an Overrides.toml that this user cannot read or even look for, or
	// the directory that hides it. Julia then throws on every artifact, of any depot.
	denied string
}

type override struct {
	target string
	origin prefs.Origin
}

// readOverrides merges the files so that earlier depots win.
func readOverrides(depots []string) (overrides, error) {
	merged := overrides{targets: map[string]override{}}
	for _, depot := range slices.Backward(depots) {
		file := filepath.Join(depot, "artifacts", "Overrides.toml")
		root, err := prefs.ReadTOML(file)
		switch {
		case errors.Is(err, fs.ErrPermission):
			merged.denied = closedAncestor(file)
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return overrides{}, err
		}
		for _, value := range root.Members() {
			key := strings.ToLower(value.Key)
			if value.Kind == toml.String {
				merged.put(key, value, file)
			}
			for _, target := range value.Members() {
				merged.put(key+"/"+target.Key, target, file)
			}
		}
	}
	return merged, nil
}

// put records one override. An empty target cancels that of a later depot. Julia
// logs an error for a target that is neither a path nor a hash, and goes on.
func (o *overrides) put(key string, target *toml.Node, file string) {
	text := target.Str()
	switch {
	case text == "":
		delete(o.targets, key)
	case filepath.IsAbs(text) || isTreeHash(strings.ToLower(text)):
		o.targets[key] = override{target: text, origin: prefs.Origin{File: file, Line: target.Line}}
	}
}

// lookup finds the override of an artifact: by its package and name, else by its hash.
func (o *overrides) lookup(a *Artifact) (target override, found bool) {
	if target, found = o.targets[a.uuid+"/"+a.Name]; found {
		return target, true
	}
	target, found = o.targets[a.Tree]
	return target, found
}
