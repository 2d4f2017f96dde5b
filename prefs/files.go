package prefs

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/cudapin/cudapin/detect/fspath"
	"github.com/cudapin/cudapin/prefs/safefile"
	"github.com/cudapin/cudapin/prefs/toml"
)

// The largest files that are read, in bytes.
const (
	projectLimit  = 1 << 20
	manifestLimit = 16 << 20
)

// The names of a project file and of its preferences. In each pair the first hides the second.
var (
	ProjectNames     = []string{"JuliaProject.toml", "Project.toml"}
	PreferencesNames = []string{"JuliaLocalPreferences.toml", "LocalPreferences.toml"}
)

// file is all that is known of one path. Each is examined and read at most
// once, since every such call is a round trip on a shared filesystem.
type file struct {
	path    string
	info    fs.FileInfo // nil if nothing is there
	statErr error       // other than absence
	link    bool        // the path itself is a symlink

	read bool
	data []byte    // as on disk
	doc  *toml.Doc // nil if unreadable; edits change it in place
	err  *FileError

	// manifest is set once the file has been read as a Manifest.
	manifest *manifest
}

// files holds every path that has been examined.
type files map[string]*file

// at returns what is at path, following symbolic links. It never returns nil.
func (fsys files) at(path string) *file {
	f := fsys[path]
	if f != nil {
		return f
	}
	f = &file{path: path}
	fsys[path] = f
	info, err := os.Lstat(path)
	if err == nil && info.Mode()&fs.ModeSymlink != 0 {
		f.link = true
		info, err = os.Stat(path)
	}
	switch {
	case err == nil:
		f.info = info
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		// Nothing is there.
	default:
		f.statErr = fspath.Cause(err)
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

// isFile reports whether f is a regular file, or one that an edit is about to create.
func (f *file) isFile() bool {
	return f.doc != nil || (f.info != nil && f.info.Mode().IsRegular())
}

// isEdited reports whether f's content in memory differs from that on disk.
func (f *file) isEdited() bool { return f.doc != nil && !bytes.Equal(f.data, f.doc.Bytes()) }

func (f *file) isDir() bool { return f.info != nil && f.info.IsDir() }

func (f *file) dir() string { return filepath.Dir(f.path) }

// root returns the top table of a file, which it reads on the first call. It
// returns nil if the file cannot be parsed, and f.err then says why.
func (f *file) root() *toml.Node {
	if !f.read {
		f.read = true
		f.err = f.load(projectLimit)
	}
	if f.doc == nil {
		return nil
	}
	return f.doc.Root
}

// load reads and parses the file.
func (f *file) load(limit int64) *FileError {
	var err error
	f.data, err = safefile.Read(f.path, f.info, limit)
	if err != nil {
		return f.fail(0, fspath.Cause(err))
	}
	return f.parse()
}

// parse turns f.data into f.doc. With a byte order mark it does so and still fails.
func (f *file) parse() *FileError {
	var err error
	text, hasBOM := bytes.CutPrefix(f.data, []byte("\ufeff"))
	f.doc, err = toml.Parse(text)
	if err != nil {
		return f.fail(0, err)
	}
	if hasBOM {
		return f.fail(1, ErrBOM)
	}
	return nil
}

// fail returns err as an error at a line of f.
func (f *file) fail(line int, err error) *FileError { return ErrorAt(f.path, line, err) }

// ReadTOML returns the top table of one of Julia's other files, such as an Artifacts.toml, of up
// to 16 MiB. An error is a [*FileError], which wraps [fs.ErrNotExist] if there is no such file.
func ReadTOML(path string) (*toml.Node, error) {
	f := files{}.at(path)
	if f.info == nil {
		return nil, f.fail(0, cmp.Or(f.statErr, fs.ErrNotExist))
	}
	if err := f.load(manifestLimit); err != nil {
		return nil, err
	}
	return f.doc.Root, nil
}
