package audit

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/detect/fspath"
	"github.com/cudapin/cudapin/prefs"
)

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

// versionedManifest matches a Manifest that is named after a Julia. 1.10 is the first to read one.
var versionedManifest = regexp.MustCompile(`^(?:Julia)?Manifest-v(1\.[1-9]\d{1,8})\.toml$`)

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
		case versionedManifest.MatchString(name):
			found.julias = append(found.julias, versionedManifest.FindStringSubmatch(name)[1])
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
