package safefile

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"
)

// A Lock is the right to replace one file. It is the file FILE.lock, created
// exclusively, which needs no flock from the filesystem. The new content goes
// into that file and renaming it over FILE releases it, so nothing is left behind.
type Lock struct {
	target string
	file   *os.File // nil once committed or released
}

// patience is how long one holder may keep a lock before waiters give up.
const patience = 10 * time.Second

// Resolve returns the file that a write to path reaches, whether or not it exists yet.
func Resolve(path string) (string, error) {
	for range 40 {
		dir, err := filepath.EvalSymlinks(filepath.Dir(path))
		if err != nil {
			return "", err
		}
		path = filepath.Join(dir, filepath.Base(path))
		link, err := os.Readlink(path)
		if err != nil {
			return path, nil //nolint:nilerr // not a link
		}
		if !filepath.IsAbs(link) {
			link = filepath.Join(dir, link)
		}
		path = link
	}
	return "", fmt.Errorf("%s: too many levels of symbolic links", path)
}

// Acquire locks target, a path from Resolve. A lock that a killed process left
// is named and never stolen: from another node it looks just like a live one.
func Acquire(ctx context.Context, target string) (*Lock, error) {
	name := target + ".lock"
	var holder fs.FileInfo
	var since time.Time
	for {
		file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err == nil {
			return &Lock{target, file}, nil
		}
		if !errors.Is(err, fs.ErrExist) {
			return nil, fmt.Errorf("cannot write %s: %w", target, errors.Unwrap(err))
		}
		if info, err := os.Lstat(name); err == nil {
			if holder == nil || !info.ModTime().Equal(holder.ModTime()) {
				holder, since = info, time.Now()
			}
			// The second test spares the wait, with room for the file server's clock.
			if time.Since(since) > patience || time.Since(info.ModTime()) > 10*time.Minute {
				return nil, fmt.Errorf("%s is locked; if no other cudapin is running, remove %s", target, name)
			}
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(time.Millisecond + rand.N(20*time.Millisecond)):
		}
	}
}

// Stage writes the new content with the target's mode, owner and group.
func (l *Lock) Stage(data []byte) error {
	err := l.inherit()
	if err == nil {
		_, err = l.file.Write(data)
	}
	if err == nil {
		err = errors.Join(l.file.Sync(), l.file.Close())
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", l.target, err)
	}
	return nil
}

func (l *Lock) inherit() error {
	info, err := os.Stat(l.target)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	// A rename would get past the file's own protection.
	if info.Mode()&0o222 == 0 {
		return errors.New("the file is read-only")
	}
	probe, err := os.OpenFile(l.target, os.O_WRONLY, 0)
	if err != nil {
		return errors.Unwrap(err)
	}
	return errors.Join(probe.Close(), copyOwner(l.file, info), l.file.Chmod(info.Mode()))
}

// Commit puts the staged content in place and so releases the lock.
func (l *Lock) Commit() error {
	if err := os.Rename(l.file.Name(), l.target); err != nil {
		return err
	}
	l.file = nil
	// Some filesystems cannot sync a directory, and the rename stands either way.
	if dir, err := os.Open(filepath.Dir(l.target)); err == nil {
		_ = dir.Sync()
		_ = dir.Close()
	}
	return nil
}

// Release gives up the lock. After Commit it does nothing, since the name may be another writer's by then.
func (l *Lock) Release() {
	if l.file != nil {
		_ = l.file.Close()
		_ = os.Remove(l.file.Name())
		l.file = nil
	}
}
