package artifacts

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/cudapin/cudapin/detect/fspath"
	"github.com/cudapin/cudapin/prefs/safefile"
)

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
