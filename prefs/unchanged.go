package prefs

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// ErrChanged means that the project's files no longer hold what [Change.Unchanged] read.
var ErrChanged = errors.New("the project has changed since it was read")

// checkUnchanged returns [ErrChanged] unless v sees the project as an earlier Config did.
func (v *view) checkUnchanged(earlier *Config) error {
	if v.target() != earlier.Project {
		return ErrChanged
	}
	for _, name := range slices.Concat(ProjectNames, PreferencesNames) {
		path := filepath.Join(filepath.Dir(earlier.Project), name)
		if old := earlier.view.files[path]; old != nil && v.files.at(path).differsFrom(old) {
			return fmt.Errorf("%w: %s", ErrChanged, path)
		}
	}
	return nil
}

// differsFrom reports whether f is not what an earlier look at its path found on disk.
func (f *file) differsFrom(old *file) bool {
	switch {
	case f.info == nil || old.info == nil:
		return (f.info == nil) != (old.info == nil)
	case !old.read:
		return !os.SameFile(f.info, old.info) || f.info.Size() != old.info.Size() || !f.info.ModTime().Equal(old.info.ModTime())
	}
	f.root(projectLimit)
	return !bytes.Equal(f.data, old.data)
}
