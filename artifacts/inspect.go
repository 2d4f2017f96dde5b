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
	visit := func(path string, entry fs.DirEntry, err error) error {
		switch {
		case found.denied != "":
			return fs.SkipAll
		case err != nil:
			found.note(path, err)
		case entry.Type().IsRegular():
			found.open(path)
			if !thorough {
				return fs.SkipAll
			}
		case !entry.IsDir():
			found.follow(path)
		}
		return nil
	}
	tops, err := os.ReadDir(dir)
	found.note(dir, err)
	for _, top := range tops {
		path := filepath.Join(dir, top.Name())
		if top.IsDir() {
			_ = filepath.WalkDir(path, visit)
		} else {
			_ = visit(path, top, nil)
		}
	}
	if !found.hasFiles {
		found.denied = cmp.Or(found.denied, found.closedLink)
	}
	return found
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

func (found *inspection) open(path string) {
	found.hasFiles = true
	file, err := os.Open(path)
	found.note(path, err)
	if err == nil {
		_ = file.Close()
	}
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

// exists also holds for a path that cannot be looked at.
func exists(path string) bool {
	_, err := os.Stat(path)
	return !isAbsent(err)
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
