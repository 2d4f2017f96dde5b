package safefile

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// A lock is the right to replace one file. It is the file FILE.lock, created
// exclusively, which needs no flock from the filesystem. It names its holder,
// so that it can be taken over once that process is known to be gone.
type lock struct {
	target string
}

const (
	lockSuffix = ".lock"
	// patience is how long one holder may keep a lock before waiters give up.
	patience = 10 * time.Second
	// hopeless is the age of a lock that is not worth waiting for. It leaves
	// room for a file server whose clock is wrong.
	hopeless = 10 * time.Minute
	// A waiter's pause doubles up to longestPause, so that many waiters leave the CPU to the holder.
	firstPause   = 4 * time.Millisecond
	longestPause = 500 * time.Millisecond
)

// quiet is how long one holder may keep a lock before waiters say so. Tests shorten it.
var quiet = 500 * time.Millisecond

// acquire locks target, a path from Resolve. It never takes a lock from a
// process on another host: from here a dead one looks just like a live one.
func acquire(ctx context.Context, target string, waiting func(string)) (*lock, error) {
	name := target + lockSuffix
	var watched fs.FileInfo // the lock that is being waited for
	var since time.Time
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		taken, err := tryLock(target, name)
		if err != nil {
			return nil, cannotWrite(target, err)
		}
		if taken {
			removeLeftovers(target)
			return &lock{target: target}, nil
		}
		if info, err := os.Lstat(name); err == nil {
			if watched == nil || !info.ModTime().Equal(watched.ModTime()) {
				watched = info
				since = time.Now()
			}
			if time.Since(since) > patience || time.Since(info.ModTime()) > hopeless {
				return nil, fmt.Errorf("%s is locked by %s; if no other cudapin is running, remove %s", target, readHolder(name), name)
			}
			if waiting != nil && time.Since(since) >= quiet {
				waiting(fmt.Sprintf("waiting for %s, held by %s", name, readHolder(name)))
				waiting = nil
			}
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(time.Millisecond + rand.N(pause)):
		}
	}
}

// tryLock creates the lock file name, unless it exists and its holder may be alive.
func tryLock(target, name string) (taken bool, err error) {
	if _, err := os.Lstat(name); err == nil {
		if !readHolder(name).gone() {
			return false, nil
		}
		if err := removeAbandoned(target, name); err != nil {
			return false, err
		}
	}
	err = createLock(target, name)
	if errors.Is(err, fs.ErrExist) {
		return false, nil
	}
	return err == nil, err
}

// removeAbandoned removes a lock whose holder is gone. Two waiters may find
// that out at once, and the slower must not remove the lock that the faster
// then takes. So the removal has a lock of its own, and looks again under it.
func removeAbandoned(target, name string) error {
	guard := name + lockSuffix
	taken, err := tryLock(target, guard)
	if !taken {
		return err
	}
	defer os.Remove(guard)
	// A holder may release its lock and end while it is being examined. Only
	// a lock that still names it afterwards was abandoned.
	h := readHolder(name)
	if !h.gone() || readHolder(name) != h {
		return nil
	}
	if err := os.Remove(name); err != nil {
		return fmt.Errorf("a run that was killed left a lock: %w", err)
	}
	return nil
}

// createLock fills a temporary file and links it to name, so that no kill can
// leave a lock that does not name its holder.
func createLock(target, name string) error {
	temporary := temporaryName(target)
	if err := writeHolder(temporary); err != nil {
		return err
	}
	defer os.Remove(temporary)
	err := os.Link(temporary, name)
	if err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	// The filesystem has no hard links, or the last holder cleared the temporary file away.
	return writeHolder(name)
}

// removeLeftovers removes the temporary files of runs that were killed. Only
// the holder of the lock may call it.
func removeLeftovers(target string) {
	dir, name := filepath.Split(target)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), name+temporaryMark) {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

func (l *lock) release() { _ = os.Remove(l.target + lockSuffix) }
