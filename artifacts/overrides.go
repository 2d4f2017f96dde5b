package artifacts

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/prefs"
)

// overrides is what the Overrides.toml files of all depots say.
type overrides struct {
	// targets maps a tree hash, or "UUID/name", to an absolute path or another hash.
	targets map[string]prefs.TOML
	// denied is an Overrides.toml that this user cannot read or even look for, or
	// the directory that hides it. Julia then throws on every artifact, of any depot.
	denied string
}

// readOverrides merges the files so that earlier depots win.
func readOverrides(depots []string) (*overrides, error) {
	merged := &overrides{targets: map[string]prefs.TOML{}}
	for _, depot := range slices.Backward(depots) {
		file := filepath.Join(depot, "artifacts", "Overrides.toml")
		root, err := prefs.ReadTOML(file)
		switch {
		case errors.Is(err, fs.ErrPermission):
			merged.denied = closedAncestor(file)
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return nil, err
		}
		for key, value := range root.Members {
			key = strings.ToLower(key)
			if value.IsString() {
				merged.put(key, value)
			}
			for name, target := range value.Members {
				merged.put(key+"/"+name, target)
			}
		}
	}
	return merged, nil
}

// put records one override. An empty target cancels that of a later depot. Julia
// logs an error for a target that is neither a path nor a hash, and goes on.
func (o *overrides) put(key string, target prefs.TOML) {
	text := target.Text()
	switch {
	case text == "":
		delete(o.targets, key)
	case filepath.IsAbs(text) || isTreeHash(strings.ToLower(text)):
		o.targets[key] = target
	}
}

// lookup finds the override of an artifact: by its package and name, else by its hash.
func (o *overrides) lookup(a *Artifact) (target prefs.TOML, found bool) {
	if target, found = o.targets[a.uuid+"/"+a.Name]; found {
		return target, true
	}
	target, found = o.targets[a.Tree]
	return target, found
}
