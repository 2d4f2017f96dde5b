package artifacts

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// emptyTree is the hash of a directory without files, which is a valid artifact.
const emptyTree = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"

// Locate looks for an inventory's artifacts in the depots, and gives each its state and path.
func (c *Catalog) Locate(inventory *Inventory) error {
	for i := range inventory.Artifacts {
		if err := c.locate(&inventory.Artifacts[i]); err != nil {
			return err
		}
	}
	return nil
}

func (c *Catalog) locate(a *Artifact) error {
	if override, found := c.overrides.lookup(a); found {
		a.Origin = override.origin
		c.placeOverride(a, override.target)
	} else if err := c.placeInDepots(a); err != nil {
		return err
	}
	a.Denied = cmp.Or(c.overrides.denied, a.Denied)
	if a.Denied != "" && a.State == Present {
		a.State = Unreadable
	}
	return nil
}

// placeOverride accepts an empty directory, which people use to stop a download.
func (c *Catalog) placeOverride(a *Artifact, target string) {
	a.State = Overridden
	if filepath.IsAbs(target) {
		// It may be a whole system prefix, of which Julia needs only a part.
		a.Path = target
		if _, err := os.Stat(target + "/."); errors.Is(err, fs.ErrPermission) {
			a.Denied = closedAncestor(target)
		}
	} else {
		tree := strings.ToLower(target)
		a.Path = cmp.Or(c.firstCopy(tree), c.destination(tree))
		a.Denied = inspect(a.Path, c.thorough).denied
	}
	a.Dangling = a.Denied == "" && !isDir(a.Path)
}

// placeInDepots checks the copy that Julia takes. If that one is unusable, a
// new copy in the first depot will replace or hide it.
func (c *Catalog) placeInDepots(a *Artifact) error {
	a.State = Missing
	a.Path = c.destination(a.Tree)
	dir := c.firstCopy(a.Tree)
	if dir == "" {
		return nil
	}
	found := inspect(dir, c.thorough)
	lacks := a.lackedIn(dir)
	switch {
	case found.err != nil:
		return fmt.Errorf("cannot read the artifact %s: %w", a.Name, found.err)
	case found.denied != "":
		a.Denied = found.denied
		if dir == a.Path {
			a.State = Unreadable
		}
	case !found.hasFiles && a.Tree != emptyTree:
		a.Empty = dir
	case lacks != "":
		a.Empty, a.lacks = dir, lacks
	default:
		a.State = Present
		a.Path = dir
	}
	return nil
}

// firstCopy returns the directory at which Julia's search for a tree ends, or "".
// Julia does not look inside, so an empty directory hides a good copy in a later depot.
func (c *Catalog) firstCopy(tree string) string {
	for _, depot := range c.depots {
		dir := filepath.Join(depot, "artifacts", tree)
		if info, err := os.Stat(dir); (err == nil && info.IsDir()) || (err != nil && !isAbsent(err)) {
			return dir
		}
	}
	return ""
}

// destination returns where a tree is installed, or "" if there is no depot.
func (c *Catalog) destination(tree string) string {
	if len(c.depots) == 0 {
		return ""
	}
	return filepath.Join(c.depots[0], "artifacts", tree)
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
