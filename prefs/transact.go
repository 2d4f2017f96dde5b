package prefs

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/cudapin/cudapin/prefs/internal/safefile"
)

// Edit is the outcome of [Write] or [Reset].
type Edit struct {
	// Files lists the files that changed, or in a dry run would change.
	Files []Rewrite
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

// transact plans an edit to learn which files to lock, plans it again under
// the locks, and writes. So a file that needs no change may be read-only. Julia
// takes no lock, hence the last look at each file before it is replaced.
func transact(ctx context.Context, opts Options, dryRun bool, change func(*editor) error) (*Edit, error) {
	var held locks
	defer func() { held.release() }()
	for range 20 {
		edit, err := plan(opts, change)
		if err != nil || dryRun || len(edit.Files) == 0 {
			return edit, err
		}
		if !held.cover(edit.Files) {
			held.release()
			if held, err = lock(ctx, edit.Files); err != nil {
				return nil, err
			}
			continue
		}
		for _, f := range edit.Files {
			if err := held[f.Path].Stage(f.New); err != nil {
				return nil, err
			}
		}
		if err := context.Cause(ctx); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(edit.Files, Rewrite.stale) {
			held.release()
			continue
		}
		for _, f := range edit.Files {
			if err := held[f.Path].Commit(); err != nil {
				return nil, err
			}
		}
		edit.Config, err = Load(opts)
		return edit, err
	}
	return nil, errors.New("another program keeps changing the project's files")
}

func plan(opts Options, change func(*editor) error) (*Edit, error) {
	e, err := newEditor(opts)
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
		if f.doc == nil || bytes.Equal(f.data, f.doc.Bytes()) {
			continue
		}
		if len(f.doc.Bytes()) > projectLimit {
			return nil, f.fail(0, fmt.Errorf("the edit would take it over the limit of %d MiB", projectLimit>>20))
		}
		edit.Files = append(edit.Files, Rewrite{f.path, f.data, f.doc.Bytes()})
	}
	return edit, nil
}

func (f Rewrite) stale() bool {
	var data []byte
	info, err := os.Stat(f.Path)
	if err == nil {
		data, err = safefile.Read(f.Path, info, projectLimit)
	}
	return err != nil && !errors.Is(err, fs.ErrNotExist) || !bytes.Equal(data, f.Old)
}

type locks map[string]*safefile.Lock

// lock takes the locks in the one order in which plan lists files, so writers cannot deadlock.
func lock(ctx context.Context, files []Rewrite) (locks, error) {
	held := locks{}
	for _, f := range files {
		if err := os.MkdirAll(filepath.Dir(f.Path), 0o777); err != nil {
			return held, err
		}
		target, err := safefile.Resolve(f.Path)
		if err != nil {
			return held, err
		}
		l, err := safefile.Acquire(ctx, target)
		if err != nil {
			return held, err
		}
		held[f.Path] = l
	}
	return held, nil
}

func (held locks) cover(files []Rewrite) bool {
	return !slices.ContainsFunc(files, func(f Rewrite) bool { return held[f.Path] == nil })
}

func (held locks) release() {
	for path, l := range held {
		l.Release()
		delete(held, path)
	}
}
