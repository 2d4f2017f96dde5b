package artifacts

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// inspection is what a look inside an installed directory shows.
type inspection struct {
	// hasFiles is true if there is a file at any depth. Links that lead to none, as a purge leaves them, do not count.
	hasFiles bool
	// denied is the first path that this user may not read, or "".
	denied string
}

// inspect looks inside dir, since its own mode says nothing: it takes that of its
// parent, while what is in it has the modes of the installer's umask.
//
// A thorough look opens every file. Otherwise one file under each top-level entry
// stands for the rest, which keeps a check quick.
func inspect(dir string, thorough bool) inspection {
	var found inspection
	for _, entry := range found.list(dir) {
		found.visit(filepath.Join(dir, entry.Name()), entry.Type(), thorough)
	}
	return found
}

// visit inspects one entry, and reports whether it is a file or has one beneath it.
func (found *inspection) visit(path string, kind fs.FileMode, thorough bool) bool {
	if found.denied != "" {
		return false
	}
	if kind.IsRegular() {
		found.hasFiles = true
		found.open(path)
		return true
	}
	if !kind.IsDir() {
		found.hasFiles = found.hasFiles || leadsToFile(path)
		return false
	}
	sawFile := false
	for _, entry := range found.list(path) {
		if found.visit(filepath.Join(path, entry.Name()), entry.Type(), thorough) {
			sawFile = true
		}
		if sawFile && !thorough {
			break
		}
	}
	return sawFile
}

func leadsToFile(link string) bool {
	info, err := os.Stat(link)
	return err == nil && !info.IsDir()
}

func (found *inspection) list(dir string) []fs.DirEntry {
	entries, err := os.ReadDir(dir)
	found.noteDenial(dir, err)
	return entries
}

func (found *inspection) open(path string) {
	file, err := os.Open(path)
	if err != nil {
		found.noteDenial(path, err)
		return
	}
	_ = file.Close()
}

func (found *inspection) noteDenial(path string, err error) {
	if errors.Is(err, fs.ErrPermission) {
		found.denied = closedAncestor(path)
	}
}

// closedAncestor returns what is to blame when path gives "permission denied":
// the directory above it that cannot be entered, or else path itself.
func closedAncestor(path string) string {
	for path != filepath.Dir(path) {
		if _, err := os.Stat(path); !errors.Is(err, fs.ErrPermission) {
			break
		}
		path = filepath.Dir(path)
	}
	return path
}
