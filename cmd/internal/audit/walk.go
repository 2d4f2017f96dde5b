package audit

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/cudapin/cudapin/detect/fspath"
	"github.com/cudapin/cudapin/prefs"
)

// queue holds the directories that are still to be read. Workers take from it and add to it.
type queue struct {
	mutex   sync.Mutex
	changed sync.Cond
	// waiting is a stack: going deep first keeps it short.
	waiting []string
	// taken counts the directories that workers are reading, each of which may bring more.
	taken   int
	stopped bool
}

func newQueue(dirs []string) *queue {
	q := &queue{waiting: slices.Clone(dirs)}
	q.changed.L = &q.mutex
	return q
}

// take waits for a directory, for which the caller must then call finish. It
// returns false when all have been read, or the queue was stopped.
func (q *queue) take() (dir string, ok bool) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	for len(q.waiting) == 0 && q.taken > 0 && !q.stopped {
		q.changed.Wait()
	}
	if len(q.waiting) == 0 || q.stopped {
		return "", false
	}
	last := len(q.waiting) - 1
	dir = q.waiting[last]
	q.waiting = q.waiting[:last]
	q.taken++
	return dir, true
}

// finish ends the work on one directory, and adds its subdirectories.
func (q *queue) finish(subdirs []string) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.waiting = append(q.waiting, subdirs...)
	q.taken--
	if len(subdirs) > 0 || q.taken == 0 {
		q.changed.Broadcast()
	}
}

func (q *queue) stop() {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.stopped = true
	q.changed.Broadcast()
}

// listing is what the walk needs to know of a directory.
type listing struct {
	hasProject bool
	// julias lists the versions of Julia that have a Manifest of their own here.
	julias []string
	// links holds the paths of the symbolic links.
	links []string
	// subdirs are the paths of the directories to enter. A link to a directory is none.
	subdirs []string
}

// neverEntered names the directories that hold only old copies: git's, and the snapshots of NetApp, GPFS and others.
var neverEntered = []string{".git", ".snapshot", ".snapshots"}

// list reads a directory. On an error it returns what it had read until then.
func list(dir string) (listing, error) {
	var found listing
	var names []string
	err := eachEntry(dir, func(entry fs.DirEntry) (goOn bool) {
		switch name := entry.Name(); {
		case entry.IsDir():
			names = append(names, name)
		case slices.Contains(prefs.ProjectNames, name):
			found.hasProject = true
		case juliaOfManifestName(name) != "":
			found.julias = append(found.julias, juliaOfManifestName(name))
		case entry.Type() == fs.ModeSymlink:
			found.links = append(found.links, filepath.Join(dir, name))
		}
		return true
	})

	inDepot := isDepot(dir, names)
	for _, name := range names {
		isStore := inDepot && slices.Contains(depotStores, name)
		if !isStore && !slices.Contains(neverEntered, name) {
			found.subdirs = append(found.subdirs, filepath.Join(dir, name))
		}
	}
	return found, err
}

// juliaOfManifestName returns 1.11 for Manifest-v1.11.toml, and "" for a name that no Julia reads so.
func juliaOfManifestName(name string) string {
	const firstToReadIt = 10
	rest, hasPrefix := strings.CutPrefix(strings.TrimPrefix(name, "Julia"), "Manifest-v1.")
	text, hasSuffix := strings.CutSuffix(rest, ".toml")
	if !hasPrefix || !hasSuffix {
		return ""
	}
	minor, err := strconv.Atoi(text)
	if err != nil || minor < firstToReadIt {
		return ""
	}
	return fmt.Sprintf("1.%d", minor)
}

// eachEntry reads a directory in batches, since a data set may have millions of files in one.
func eachEntry(dir string, visit func(fs.DirEntry) (goOn bool)) error {
	// With the separator, opening fails for anything but a directory, and so cannot hang on a FIFO.
	file, err := os.Open(dir + string(filepath.Separator))
	if err != nil {
		return err
	}
	defer file.Close()
	for {
		entries, err := file.ReadDir(256)
		for _, entry := range entries {
			if !visit(entry) {
				return nil
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// roots holds the directories that the user named. Each is walked once, even if
// it is named twice, through a link, or lies beneath another.
type roots struct {
	// paths are as they were named.
	paths []string
	// within holds the paths by which the walk of one root would come to another.
	within map[string]bool
	// resolved holds the same directories as paths, with no link in them.
	resolved []string
}

// pointsOutside reports whether a link points to a directory that the walk does not reach.
func (r roots) pointsOutside(link string) bool {
	target, err := filepath.EvalSymlinks(link)
	if err != nil {
		return false
	}
	if info, err := os.Stat(target); err != nil || !info.IsDir() {
		return false
	}
	return !slices.ContainsFunc(r.resolved, func(root string) bool { return fspath.IsWithin(target, root) })
}

// newRoots fails for a directory that does not exist, since a typing error must not pass for a clean result.
func newRoots(dirs []string) (roots, error) {
	r := roots{within: map[string]bool{}}
	namedAs := map[string]string{}
	for _, dir := range dirs {
		resolved, err := filepath.EvalSymlinks(dir)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return r, fmt.Errorf("cannot audit %s: %w", dir, fs.ErrNotExist)
		case err != nil:
			resolved = dir // The walk will find it unreadable.
		}
		if namedAs[resolved] == "" {
			namedAs[resolved] = dir
			r.paths = append(r.paths, dir)
			r.resolved = append(r.resolved, resolved)
		}
	}

	for inner := range namedAs {
		for outer := inner; outer != filepath.Dir(outer); {
			outer = filepath.Dir(outer)
			if named := namedAs[outer]; named != "" {
				r.within[filepath.Join(named, strings.TrimPrefix(inner, outer))] = true
			}
		}
	}
	return r, nil
}
