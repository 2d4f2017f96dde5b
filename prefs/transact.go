package prefs

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/cudapin/cudapin/prefs/safefile"
)

// Edit is the outcome of [Write] or [Reset].
type Edit struct {
	// Files lists the files that changed, or in a dry run would change.
	// Remove is set on one that goes because nothing is left in it.
	Files []safefile.Rewrite
	// Listed names the packages whose UUID was added to the project's [extras].
	Listed []string
	// Config is what Julia sees afterwards.
	Config *Config
}

// transact plans a change to the project and, unless this is a dry run, makes it.
func transact(ctx context.Context, opts Options, dryRun bool, change func(*editor) error) (*Edit, error) {
	if dryRun {
		return plan(opts, change)
	}
	var edit *Edit
	err := safefile.Update(ctx, func() (files []safefile.Rewrite, err error) {
		edit, err = plan(opts, change)
		if err != nil {
			return nil, err
		}
		return edit.Files, nil
	}, opts.Waiting)
	if err != nil {
		return nil, err
	}
	if len(edit.Files) == 0 {
		return edit, nil
	}
	edit.Config, err = Load(opts)
	if err != nil {
		return edit, err
	}
	// A file that is mounted by itself can only be emptied.
	for i, f := range edit.Files {
		edit.Files[i].Remove = f.Remove && !edit.Config.view.files.at(f.Path).isFile()
	}
	return edit, nil
}

// plan makes a change in memory.
func plan(opts Options, change func(*editor) error) (*Edit, error) {
	v, err := newView(files{}, opts)
	if err != nil {
		return nil, err
	}
	return planIn(v, change)
}

// planIn makes a change to the files of a view.
func planIn(v *view, change func(*editor) error) (*Edit, error) {
	e, err := newEditor(v)
	if err != nil {
		return nil, err
	}
	if err := change(e); err != nil {
		return nil, err
	}
	e.assumeOnPath = false
	edit := &Edit{Listed: e.listed, Config: e.resolve()}
	// The listing is written last: a crash in between leaves Julia's view as it was.
	for _, f := range e.editedFiles() {
		if !f.isEdited() {
			continue
		}
		content := f.doc.Bytes()
		if len(content) > projectLimit {
			return nil, f.fail(0, fmt.Errorf("the edit would take it over the limit of %d MiB", projectLimit>>20))
		}
		edit.Files = append(edit.Files, safefile.Rewrite{Path: f.path, Old: f.data, New: content, Remove: f == e.removed})
	}
	return edit, nil
}

// Try returns what [Write] would do in a dry run. It starts from the files as c
// has read them, so trying many changes costs no further reads. c does not change.
func (c *Config) Try(change Change) (*Edit, error) {
	return planIn(c.view.clone(), change.apply)
}

// clone returns a view in which edits do not reach v.
func (v *view) clone() *view {
	cloned := *v
	cloned.files = make(files, len(v.files))
	for path, f := range v.files {
		copied := *f
		// An edit replaces a document's content as a whole, so a shallow copy is enough.
		if f.doc != nil {
			copied.doc = new(*f.doc)
		}
		cloned.files[path] = &copied
	}
	return &cloned
}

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
	f.root()
	return !bytes.Equal(f.data, old.data)
}
