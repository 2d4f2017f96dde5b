package safefile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Target is [Resolve] for a message: if the links cannot be followed, it returns path.
func Target(path string) string {
	resolved, err := Resolve(path)
	if err != nil {
		return path
	}
	return resolved
}

// Resolve returns the file that a write to path reaches, whether or not it and its directories exist yet.
func Resolve(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return resolved, err
	}
	// Split, unlike Dir and Join, keeps a ".." that follows a link.
	const separator = string(filepath.Separator)
	parent, name := filepath.Split(strings.TrimRight(path, separator))
	if parent == "" || name == "" {
		return "", err
	}
	if link, err := os.Readlink(parent + name); err == nil {
		// This ends, since a loop of links gives another error than absence.
		if !filepath.IsAbs(link) {
			link = parent + link
		}
		return Resolve(link)
	}
	if name == ".." {
		return "", fmt.Errorf("cannot follow %s: %w", path, err)
	}
	parent, err = Resolve(parent)
	return filepath.Join(parent, name), err
}

// newDirs lists the directories that an update has made, parents first.
type newDirs []string

func (made *newDirs) mkdirAll(dir string) error {
	if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
		return os.MkdirAll(dir, 0o777) // It makes nothing, but says what is wrong.
	}
	if err := made.mkdirAll(filepath.Dir(dir)); err != nil {
		return err
	}
	err := os.Mkdir(dir, 0o777)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err == nil {
		GiveToDirOwner(dir)
		*made = append(*made, dir)
	}
	return err
}

// removeEmpty removes those into which nothing was written.
func (made *newDirs) removeEmpty() {
	for _, dir := range slices.Backward(*made) {
		_ = os.Remove(dir)
	}
}
