package prefs

import (
	"context"
	"fmt"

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
	v, err := newView(opts)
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
