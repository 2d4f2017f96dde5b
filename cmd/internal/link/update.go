package link

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/prefs/safefile"
)

const profilePath = "bin/nvcc.profile"

// profile suits the flat tree. A package's own names the directories of its own layout.
const profile = `# Written by cudapin link, which replaces it on every run.
TOP                = $(_HERE_)/..
CICC_PATH          = $(TOP)/nvvm/bin
NVVMIR_LIBRARY_DIR = $(TOP)/nvvm/libdevice
PATH              += $(CICC_PATH):$(_HERE_):
INCLUDES          += "-I$(TOP)/include" "-I$(TOP)/include/cccl" $(_SPACE_)
LIBRARIES         =+ $(_SPACE_) "-L$(TOP)/lib64" "-L$(TOP)/lib64/stubs"
`

func (p *Plan) needsProfile() bool { return p.has("bin/nvcc") || p.has("bin/nvcc.exe") }

// Update makes the tree match the plan. Files that others put there stay, and
// one that is in the way gives [ErrForeign] before anything is changed.
//
// Any number of runs may make the same tree at once, as the jobs of an array do.
// They lock only the record, since each step on a link does no harm if done twice.
func (t *Tree) Update(ctx context.Context, plan *Plan) (*Changes, error) {
	changes, err := t.Compare(plan)
	if err != nil {
		return nil, err
	}
	names := plan.names()
	// This also makes the directory.
	err = t.editRecord(ctx, plan.source, func(files []string) []string { return union(files, names) })
	if err != nil {
		return nil, err
	}

	if err := t.apply(ctx, plan, changes); err != nil {
		return nil, fmt.Errorf("%s: %w", t.dir, err)
	}
	if len(changes.Write) > 0 {
		changes.ClosedDir = t.closedToOthers(plan)
	}

	err = t.editRecord(ctx, plan.source, func(files []string) []string {
		isGone := func(name string) bool { return !contains(names, name) && !t.holds(name) }
		return union(slices.DeleteFunc(files, isGone), names)
	})
	return changes, err
}

func (t *Tree) apply(ctx context.Context, plan *Plan, changes *Changes) error {
	root, err := os.OpenRoot(t.dir)
	if err != nil {
		return err
	}
	defer root.Close()

	removeLeftovers(root)
	for _, name := range changes.Remove {
		if err := remove(root, name); err != nil {
			return err
		}
	}
	for _, link := range changes.Write {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		err := put(root, link.Name, func(temporary string) error { return root.Symlink(link.Target, temporary) })
		if err != nil {
			return err
		}
	}
	if !plan.needsProfile() {
		return nil
	}
	if current, _ := root.ReadFile(profilePath); string(current) == profile {
		return nil
	}
	return put(root, profilePath, func(temporary string) error { return root.WriteFile(temporary, []byte(profile), 0o666) })
}

// removeLeftovers removes the temporary files of runs that were killed. A run that
// is alive makes its own again. The record's writer clears up after itself.
func removeLeftovers(root *os.Root) {
	entries, _ := fs.ReadDir(root.FS(), ".")
	for _, entry := range entries {
		if isTemporary(entry) {
			_ = root.Remove(entry.Name())
		}
	}
}

// A temporary file's name is this prefix and a random text in base 32.
const (
	temporaryPrefix = ".cudapin-"
	randomLength    = 26
)

func isTemporary(entry fs.DirEntry) bool {
	random, found := strings.CutPrefix(entry.Name(), temporaryPrefix)
	isRandom := len(random) == randomLength && strings.Trim(random, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567") == ""
	return found && isRandom && !entry.IsDir()
}

// remove also removes the directories that become empty.
func remove(root *os.Root, name string) error {
	if err := root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// Removing a directory fails unless it is empty.
	dir := path.Dir(name)
	for dir != "." && root.Remove(dir) == nil {
		dir = path.Dir(dir)
	}
	return nil
}

// put has create make a file under a temporary name, and renames it. So a job that
// is using the tree never finds a link gone.
func put(root *os.Root, name string, create func(temporary string) error) (err error) {
	// Another run may clear away the temporary file, or the directory while it is empty.
	const attempts = 20
	for range attempts {
		err = putOnce(root, name, create)
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return err
}

func putOnce(root *os.Root, name string, create func(temporary string) error) error {
	if err := mkdirAll(root, path.Dir(name)); err != nil {
		return err
	}
	temporary := temporaryPrefix + rand.Text()[:randomLength]
	err := create(temporary)
	if err == nil {
		safefile.GiveToDirOwner(filepath.Join(root.Name(), temporary))
		err = root.Rename(temporary, name)
	}
	if err != nil {
		_ = root.Remove(temporary)
	}
	return err
}

// mkdirAll gives each new directory to the owner of the one above.
func mkdirAll(root *os.Root, dir string) error {
	if _, err := root.Lstat(dir); dir == "." || !errors.Is(err, fs.ErrNotExist) {
		return root.MkdirAll(dir, 0o777) // It makes nothing, but says what is wrong.
	}
	if err := mkdirAll(root, path.Dir(dir)); err != nil {
		return err
	}
	if err := root.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	safefile.GiveToDirOwner(filepath.Join(root.Name(), dir))
	return nil
}
