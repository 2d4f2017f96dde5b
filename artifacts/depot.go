package artifacts

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/prefs"
)

// overrides maps a tree hash, or "UUID/name", to an absolute path or another hash.
type overrides map[string]prefs.TOML

func readOverrides(depots []string) (overrides, error) {
	all := overrides{}
	put := func(key string, value prefs.TOML) {
		switch to := value.Text(); {
		case to == "":
			delete(all, key)
		case filepath.IsAbs(to) || isHex(strings.ToLower(to), 40): // Julia logs anything else and goes on
			all[key] = value
		}
	}
	for _, depot := range slices.Backward(depots) {
		root, err := prefs.ReadTOML(filepath.Join(depot, "artifacts", "Overrides.toml"))
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
			return nil, err
		}
		for key, value := range root.Members {
			if key = strings.ToLower(key); value.IsString() {
				put(key, value)
			}
			for name, value := range value.Members {
				put(key+"/"+name, value)
			}
		}
	}
	return all, nil
}

// place gives an artifact its state and path.
func (s *survey) place(a *Artifact, uuid string) error {
	if s.overrides == nil {
		var err error
		if s.overrides, err = readOverrides(s.depots); err != nil {
			return err
		}
	}
	for _, key := range []string{uuid + "/" + a.Name, a.Tree} {
		if override, ok := s.overrides[key]; ok {
			if a.State, a.Origin, a.Path = Overridden, override.Origin(), override.Text(); !filepath.IsAbs(a.Path) {
				a.Path, _ = s.find(strings.ToLower(a.Path))
			}
			a.Dangling = !isDir(a.Path)
			return nil
		}
	}
	a.Path, a.State = s.find(a.Tree)
	return nil
}

// find takes any directory at the hash for the artifact, even an empty one, as Julia does.
func (s *survey) find(tree string) (string, State) {
	for _, depot := range s.depots {
		if dir := filepath.Join(depot, "artifacts", tree); isDir(dir) {
			return dir, Present
		}
	}
	if len(s.depots) == 0 {
		return "", Missing
	}
	return filepath.Join(s.depots[0], "artifacts", tree), Missing
}
