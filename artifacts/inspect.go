package artifacts

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/cudapin/cudapin/detect/fspath"
)

// inspection is what a look inside an installed directory shows.
type inspection struct {
	dir string
	// hasFiles reports whether there is a file at any depth, or a link to something outside, or an
	// error that may hide either. What a purge leaves does not count: directories, links among them, and dead links.
	hasFiles bool
	// denied is the first path that this user may not read, or "".
	denied string
	// closedLink is a link that this user may not follow. It counts as denied if there is nothing else.
	closedLink string
	// err is the first other error, such as that of a failing disk.
	err error
}

// inspect looks inside dir, since its own mode says nothing: it takes that of its
// parent, while what is in it has the modes of the installer's umask.
//
// A thorough look opens every file. Otherwise one file under each top-level entry
// stands for the rest, which keeps a check quick.
func inspect(dir string, thorough bool) inspection {
	found := inspection{dir: dir}
	for _, entry := range found.list(dir) {
		found.visit(filepath.Join(dir, entry.Name()), entry.Type(), thorough)
	}
	if !found.hasFiles {
		found.denied = cmp.Or(found.denied, found.closedLink)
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
		found.follow(path)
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

// follow looks at what a link points to. A directory within the tree gets a visit of its own.
func (found *inspection) follow(link string) {
	if found.hasFiles {
		return
	}
	info, err := os.Stat(link)
	switch {
	case errors.Is(err, fs.ErrPermission):
		found.closedLink = link
	case err != nil:
		found.note(link, err)
	case info.IsDir():
		found.hasFiles = !fspath.IsWithin(fspath.Real(link), fspath.Real(found.dir))
	default:
		found.hasFiles = true
	}
}

func (found *inspection) list(dir string) []fs.DirEntry {
	entries, err := os.ReadDir(dir)
	found.note(dir, err)
	return entries
}

func (found *inspection) open(path string) {
	file, err := os.Open(path)
	if err != nil {
		found.note(path, err)
		return
	}
	_ = file.Close()
}

func (found *inspection) note(path string, err error) {
	switch {
	case err == nil, isAbsent(err):
	case errors.Is(err, fs.ErrPermission):
		found.denied = closedAncestor(path)
	default:
		found.hasFiles = true
		found.err = cmp.Or(found.err, err)
	}
}

// isAbsent reports whether an error shows that a path points to nothing.
func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ELOOP)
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
