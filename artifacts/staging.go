package artifacts

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cudapin/cudapin/artifacts/internal/unpack"
	"github.com/cudapin/cudapin/detect/fspath"
	"github.com/cudapin/cudapin/prefs/safefile"
)

const (
	stagingPrefix = ".cudapin-"
	// removingSuffix marks a directory whose removal has begun.
	removingSuffix = ".dead"
	// abandonedAfter is how long nothing must have been written to a staging
	// directory of another host. A live download writes or gives up within minutes.
	abandonedAfter = time.Hour
)

// staging is the directory into which one artifact is unpacked. Its name tells
// the host, and it is locked while in use, so that a later run can tell whether
// its owner is dead.
type staging struct {
	dir    string
	unlock func()
}

// hostPrefix begins the names of this host's staging directories.
func hostPrefix() string {
	host, _ := os.Hostname()
	return fmt.Sprintf("%s%08x-", stagingPrefix, crc32.ChecksumIEEE([]byte(host)))
}

func newStaging(dirs *newDirs, parent string) (stage *staging, err error) {
	// Another fetch may remove the empty parent, or the directory before it is locked.
	for range 5 {
		stage, err = tryStaging(dirs, parent)
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return stage, err
}

func tryStaging(dirs *newDirs, parent string) (*staging, error) {
	if err := dirs.mkdirAll(parent); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(parent, hostPrefix())
	if err != nil {
		return nil, err
	}
	unlock, err := tryLockDir(dir)
	if errors.Is(err, errLocked) {
		return nil, fs.ErrNotExist // a sweep holds it, and will remove it
	}
	if err != nil {
		unlock = func() {} // the filesystem has no locks, so a sweep goes by age
	}
	if _, err := os.Stat(dir); err != nil {
		unlock()
		return nil, err
	}
	return &staging{dir: dir, unlock: unlock}, nil
}

// unpack replaces the directory's content with the archive's, and returns the tree hash.
func (s *staging) unpack(archive io.Reader) (string, error) {
	entries, err := os.ReadDir(s.dir)
	for _, entry := range entries {
		err = cmp.Or(err, os.RemoveAll(filepath.Join(s.dir, entry.Name())))
	}
	if err != nil {
		return "", cannotWrite("in "+filepath.Dir(s.dir), err)
	}
	return unpack.Into(s.dir, archive, limits)
}

// publish moves the directory to the artifact's path. Like Pkg, it gives it the mode of its
// parent, so that a shared depot stays shared.
func (s *staging) publish(a Artifact) error {
	dest := a.Path
	parent, err := os.Stat(filepath.Dir(dest))
	if err != nil {
		return err
	}
	if err := os.Chmod(s.dir, parent.Mode()); err != nil {
		return err
	}
	safefile.GiveToDirOwner(s.dir)
	// A purged copy is moved away in one step. If another fetch has just
	// put its own there, ours replaces that whole, and is as good.
	if a.isHollow(dest) {
		purged := s.dir + removingSuffix
		if os.Rename(dest, purged) == nil {
			defer os.RemoveAll(purged)
		}
	}
	return os.Rename(s.dir, dest)
}

// remove deletes whatever has not been published.
func (s *staging) remove() {
	_ = os.RemoveAll(s.dir)
	s.unlock()
}

var errLocked = errors.New("another process holds the lock")

// removeDeadStaging removes the staging directories of killed runs from parent.
// It leaves what it cannot inspect or remove, such as those of other users.
func removeDeadStaging(parent string, now time.Time) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if entry.IsDir() && strings.HasPrefix(entry.Name(), stagingPrefix) {
			removeIfDead(filepath.Join(parent, entry.Name()), now)
		}
	}
}

func removeIfDead(dir string, now time.Time) {
	if strings.HasSuffix(dir, removingSuffix) {
		_ = os.RemoveAll(dir)
		return
	}
	unlock, err := tryLockDir(dir)
	if errors.Is(err, errLocked) {
		return
	}
	if err == nil {
		defer unlock()
	}
	// A free lock proves nothing about another host: few shared filesystems lock across nodes.
	ownerIsGone := err == nil && strings.HasPrefix(filepath.Base(dir), hostPrefix())
	if !ownerIsGone && changedSince(dir, now.Add(-abandonedAfter)) {
		return
	}
	// Renamed first, so that an owner who was only suspended cannot publish half a tree.
	if os.Rename(dir, dir+removingSuffix) == nil {
		_ = os.RemoveAll(dir + removingSuffix)
	}
}

// changedSince reports whether anything in a tree is newer than moment, or cannot be looked at.
func changedSince(dir string, moment time.Time) bool {
	errNewer := errors.New("newer")
	err := filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err == nil && info.ModTime().After(moment) {
			return errNewer
		}
		return err
	})
	return err != nil
}

// newDirs remembers the directories that a fetch makes on the way to an artifact,
// so that a failure can leave the depot as it was.
type newDirs struct {
	mu sync.Mutex
	// made lists parents before their children.
	made []string
}

func (n *newDirs) mkdirAll(dir string) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	end := len(n.made)
	for d := dir; d != filepath.Dir(d); d = filepath.Dir(d) {
		if _, err := os.Lstat(d); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		n.made = slices.Insert(n.made, end, d)
	}
	err := os.MkdirAll(dir, 0o777)
	if len(n.made) > end {
		safefile.GiveToDirOwner(n.made[end])
	}
	return err
}

// removeEmpty removes those into which nothing was installed.
func (n *newDirs) removeEmpty() {
	for _, dir := range slices.Backward(n.made) {
		_ = os.Remove(dir)
	}
}

// private returns the directories to open up so that others can read the
// installed trees: for each closed tree, the outermost new directory that holds it.
func (n *newDirs) private(installed []string) []string {
	var dirs []string
	for _, tree := range installed {
		if !onlyOwnerReads(tree) {
			continue
		}
		outermost := tree
		for _, dir := range n.made {
			if fspath.IsWithin(outermost, dir) {
				outermost = dir
			}
		}
		if !slices.Contains(dirs, outermost) {
			dirs = append(dirs, outermost)
		}
	}
	return dirs
}

// onlyOwnerReads relies on what is in a new tree, since its top has the mode of
// its parent. A umask that leaves the group its access counts as deliberate.
func onlyOwnerReads(tree string) bool {
	entries, _ := os.ReadDir(tree)
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		info, err := entry.Info()
		return err == nil && info.Mode().Perm()&0o044 == 0
	})
}
