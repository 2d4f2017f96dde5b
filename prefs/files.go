package prefs

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/cudapin/cudapin/prefs/internal/safefile"
	"github.com/cudapin/cudapin/prefs/internal/tomledit"
)

const (
	projectLimit  = 1 << 20
	manifestLimit = 16 << 20
)

// In each pair the first name hides the second.
var (
	projectNames     = []string{"JuliaProject.toml", "Project.toml"}
	preferencesNames = []string{"JuliaLocalPreferences.toml", "LocalPreferences.toml"}
)

// file is all that is known of one path. Each is examined and read at most
// once, since every such call is a round trip on a shared filesystem.
type file struct {
	path    string
	info    fs.FileInfo // nil if nothing is there
	statErr error       // other than absence
	link    bool        // the path itself is a symlink

	read bool
	data []byte        // as on disk
	doc  *tomledit.Doc // nil if unreadable; edits change it in place
	err  *FileError
}

type files map[string]*file

func (fsys files) at(path string) *file {
	f := fsys[path]
	if f != nil {
		return f
	}
	f = &file{path: path}
	fsys[path] = f
	info, err := os.Lstat(path)
	if f.link = err == nil && info.Mode()&fs.ModeSymlink != 0; f.link {
		info, err = os.Stat(path)
	}
	if err == nil {
		f.info = info
	} else if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		f.statErr = withoutPath(err)
	}
	return f
}

// first returns the first of names that is a file in dir, or nil.
func (fsys files) first(dir string, names []string) *file {
	for _, name := range names {
		if f := fsys.at(filepath.Join(dir, name)); f.isFile() {
			return f
		}
	}
	return nil
}

// isFile also holds for a file that an edit is about to create.
func (f *file) isFile() bool { return f.doc != nil || f.info != nil && f.info.Mode().IsRegular() }

func (f *file) isDir() bool { return f.info != nil && f.info.IsDir() }

func (f *file) dir() string { return filepath.Dir(f.path) }

// root returns the top table of a file for which isFile holds, or nil if it cannot be read.
func (f *file) root(limit int64) *tomledit.Node {
	if !f.read {
		f.read = true
		f.err = f.load(limit)
	}
	if f.doc == nil {
		return nil
	}
	return f.doc.Root
}

func (f *file) load(limit int64) *FileError {
	var err error
	if f.data, err = safefile.Read(f.path, f.info, limit); err != nil {
		return f.fail(0, withoutPath(err))
	}
	text, marked := bytes.CutPrefix(f.data, []byte("\ufeff"))
	if f.doc, err = tomledit.Parse(text); err != nil {
		return f.fail(0, err)
	}
	if marked {
		return f.fail(1, ErrBOM)
	}
	return nil
}

func (f *file) fail(line int, err error) *FileError {
	if syntax, ok := errors.AsType[*tomledit.Error](err); ok {
		line, err = syntax.Line, errors.New(syntax.Cause)
	}
	return &FileError{Origin{f.path, line}, err}
}
