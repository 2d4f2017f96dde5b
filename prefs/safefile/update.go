package safefile

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// attempts bounds how often an update starts again because a file changed under it.
const attempts = 20

// Rewrite is the content of a file before and after. Old is nil for a new file.
type Rewrite struct {
	Path     string
	Old, New []byte
	// Remove takes the file away once all are written, where that can be done. It must be no link.
	Remove bool
}

// Update makes the changes that plan returns, all of them or none.
//
// It calls plan once to learn which files to lock, and again under the locks.
// So a file that needs no change may be read-only. Locks are taken, and files
// replaced, in the order of the plan: writers that keep to one order cannot
// deadlock. If a lock is held for long, waiting is told so, unless it is nil.
func Update(ctx context.Context, plan func() ([]Rewrite, error), waiting func(string)) error {
	var made newDirs
	defer made.removeEmpty()
	held := locks{}
	defer held.release()
	for range attempts {
		files, err := plan()
		if err != nil || len(files) == 0 {
			return err
		}
		if !held.cover(files) {
			held.release()
			if err := held.acquire(ctx, files, &made, waiting); err != nil {
				return err
			}
			continue
		}
		err = held.replace(ctx, files)
		if !errors.Is(err, errChanged) {
			return err
		}
	}
	return errChanged
}

var errChanged = errors.New("another program keeps changing the files")

// locks maps a path, as the plan spells it, to its lock.
type locks map[string]*lock

func (held locks) acquire(ctx context.Context, files []Rewrite, made *newDirs, waiting func(string)) error {
	for _, file := range files {
		target, err := Resolve(file.Path)
		if err != nil {
			return err
		}
		for path, other := range held {
			if other.target == target {
				return cannotWrite(file.Path, errors.New("it is the same file as "+path))
			}
		}
		l, err := acquireIn(ctx, filepath.Dir(file.Path), target, made, waiting)
		if err != nil {
			return err
		}
		held[file.Path] = l
	}
	return nil
}

// acquireIn makes dir if necessary, and locks target.
func acquireIn(ctx context.Context, dir, target string, made *newDirs, waiting func(string)) (l *lock, err error) {
	// Another writer may fail meanwhile, and remove the directories that it made.
	for range attempts {
		err = made.mkdirAll(dir)
		if err == nil {
			l, err = acquire(ctx, target, waiting)
		}
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return l, err
}

func (held locks) cover(files []Rewrite) bool {
	for _, file := range files {
		if held[file.Path] == nil {
			return false
		}
	}
	return true
}

func (held locks) release() {
	for path, l := range held {
		l.release()
		delete(held, path)
	}
}

// replace stages every file before it touches one, since most failures show then.
func (held locks) replace(ctx context.Context, files []Rewrite) error {
	var drafts []*draft
	for _, file := range files {
		d, err := stage(held[file.Path].target, file.New)
		if err != nil {
			return err
		}
		defer d.discard()
		drafts = append(drafts, d)
	}
	if err := context.Cause(ctx); err != nil {
		return err
	}
	// Julia and editors take no lock, hence this last look.
	if slices.ContainsFunc(files, changedOnDisk) {
		return errChanged
	}
	for i, d := range drafts {
		err := d.commit(files[i].Old)
		if err == nil {
			continue
		}
		for done := i - 1; done >= 0; done-- {
			err = errors.Join(err, drafts[done].undo(files[done].Old))
		}
		return err
	}
	for _, file := range files {
		if file.Remove {
			_ = os.Remove(file.Path)
		}
	}
	return nil
}

func changedOnDisk(file Rewrite) bool {
	data, err := ReadFile(file.Path, int64(len(file.Old)))
	return err != nil || !bytes.Equal(data, file.Old)
}
