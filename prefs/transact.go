package prefs

import (
	"context"
	"fmt"
	"slices"

	"github.com/cudapin/cudapin/prefs/safefile"
)

// Edit is the outcome of [Write] or [Reset].
type Edit struct {
	// Files lists the files that changed, or in a dry run would change.
	Files []Rewrite
	// Removed names those of Files that are removed, because nothing is left in them.
	Removed []string
	// Listed names the packages whose UUID was added to the project's [extras].
	Listed []string
	// Config is what Julia sees afterwards.
	Config *Config
}

// Rewrite is the content of a file before and after. Old is nil for a new file.
type Rewrite struct {
	Path     string
	Old, New []byte
}

// RealPath returns the file that a write to an absolute path changes. It follows every
// symbolic link, even to a file that does not exist yet. If they cannot be followed, it returns path.
func RealPath(path string) string {
	resolved, err := safefile.Resolve(path)
	if err != nil {
		return path
	}
	return resolved
}

// GiveToDirOwner gives a new file or tree to the owner of the directory above it, if this
// process is root. [Write] and [UpdateFiles] do so with all that they make.
func GiveToDirOwner(path string) { safefile.GiveToDirOwner(path) }

// UpdateFiles makes the changes that plan returns, with the guarantees of
// [Write]: each file keeps its mode, group and ACL, symbolic links are written
// through, and if one file cannot be written, none is changed.
//
// It calls plan again once the files are locked, and whenever one of them no
// longer holds its Old content, so plan must read them afresh. Waiting is as
// in [Options], and may be nil.
func UpdateFiles(ctx context.Context, plan func() ([]Rewrite, error), waiting func(message string)) error {
	return safefile.Update(ctx, func() ([]safefile.Rewrite, error) {
		files, err := plan()
		return rewritesOf(files, nil), err
	}, waiting)
}

func rewritesOf(files []Rewrite, removed []string) []safefile.Rewrite {
	converted := make([]safefile.Rewrite, len(files))
	for i, f := range files {
		converted[i] = safefile.Rewrite{Path: f.Path, Old: f.Old, New: f.New, Remove: slices.Contains(removed, f.Path)}
	}
	return converted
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
		return rewritesOf(edit.Files, edit.Removed), nil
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
	edit.Removed = slices.DeleteFunc(edit.Removed, func(path string) bool { return edit.Config.view.files.at(path).isFile() })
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
	edit := &Edit{Removed: e.removed, Listed: e.listed, Config: e.resolve()}
	// The listing is written last: a crash in between leaves Julia's view as it was.
	for _, f := range e.editedFiles() {
		if !f.isEdited() {
			continue
		}
		content := f.doc.Bytes()
		if len(content) > projectLimit {
			return nil, f.fail(0, fmt.Errorf("the edit would take it over the limit of %d MiB", projectLimit>>20))
		}
		edit.Files = append(edit.Files, Rewrite{Path: f.path, Old: f.data, New: content})
	}
	return edit, nil
}
