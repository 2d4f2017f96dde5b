package detect

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
)

// disk remembers the filesystem's answers. Each call that names a path is a
// round trip on a shared filesystem, so one listing stands in for many stats.
type disk struct {
	dirs    map[string]*listing
	infos   map[string]fs.FileInfo // nil for what is not there
	objects map[string]*object
	cache   *loaderCache
	denied  []string // the paths that gave "permission denied", in order
}

// listing is the content of one directory.
type listing struct {
	entries []fs.DirEntry // sorted by name
	err     error
}

func (d *disk) list(dir string) *listing {
	l := d.dirs[dir]
	if l == nil {
		l = &listing{}
		l.entries, l.err = os.ReadDir(dir)
		d.dirs[dir] = l
		d.noteDenial(dir, l.err)
	}
	return l
}

// entry returns nil if the directory has nothing of this name.
func (l *listing) entry(name string) fs.DirEntry {
	i, found := slices.BinarySearchFunc(l.entries, name, func(e fs.DirEntry, name string) int {
		return strings.Compare(e.Name(), name)
	})
	if !found {
		return nil
	}
	return l.entries[i]
}

// files returns the names that a component has here, the preferred one first.
func (l *listing) files(component string) (names []string) {
	for _, e := range l.entries {
		// A system directory has thousands of entries, and hardly any has the component in its name.
		if !strings.Contains(e.Name(), component) || e.IsDir() {
			continue
		}
		if c, _ := Identify(e.Name()); c.Name == component {
			names = append(names, e.Name())
		}
	}
	slices.SortStableFunc(names, byPreference)
	return names
}

// closed reports whether this user may not list the directory. Entering it may still be allowed.
func (l *listing) closed() bool { return errors.Is(l.err, fs.ErrPermission) }

// stat follows links, and returns nil for anything that cannot be reached.
func (d *disk) stat(path string) fs.FileInfo {
	info, known := d.infos[path]
	if known {
		return info
	}
	if !d.isKnownAbsent(path) {
		var err error
		info, err = os.Stat(path)
		d.noteDenial(path, err)
	}
	d.infos[path] = info
	return info
}

// isKnownAbsent reports whether a listing already shows that there is nothing at path.
func (d *disk) isKnownAbsent(path string) bool {
	dir := filepath.Dir(path)
	l := d.dirs[dir]
	if l == nil || l.closed() || dir == path {
		return false
	}
	return l.entry(filepath.Base(path)) == nil
}

func (d *disk) noteDenial(path string, err error) {
	if errors.Is(err, fs.ErrPermission) {
		d.denied = append(d.denied, path)
	}
}

// isFile reports whether path is a regular file or a link to one. It keeps FIFOs and devices from being opened.
func (d *disk) isFile(path string) bool {
	if l := d.dirs[filepath.Dir(path)]; l != nil {
		if e := l.entry(filepath.Base(path)); e != nil && e.Type().IsRegular() {
			return true
		}
	}
	info := d.stat(path)
	return info != nil && info.Mode().IsRegular()
}

func (d *disk) isProgram(path string) bool {
	info := d.stat(path)
	if info == nil || !info.Mode().IsRegular() {
		return false
	}
	isForWindows := runtime.GOOS == "windows" || strings.HasSuffix(path, ".exe")
	return isForWindows || info.Mode()&0o111 != 0
}

// glob returns what a slash-separated pattern names beneath dir, which is taken
// literally. Where a step has several matches, the highest version comes first.
func (d *disk) glob(dir, pattern string) []string {
	step, rest, more := strings.Cut(pattern, "/")
	paths := d.globStep(dir, step)
	if !more {
		return paths
	}
	var deeper []string
	for _, path := range paths {
		deeper = append(deeper, d.glob(path, rest)...)
	}
	return deeper
}

// globStep matches one element of a pattern.
func (d *disk) globStep(dir, step string) []string {
	if step == "." || step == ".." {
		return []string{filepath.Join(dir, step)}
	}
	l := d.list(dir)
	if !strings.ContainsAny(step, "*?[") {
		exists := l.entry(step) != nil || (l.closed() && d.stat(filepath.Join(dir, step)) != nil)
		if !exists {
			return nil
		}
		return []string{filepath.Join(dir, step)}
	}

	var paths []string
	for _, e := range l.entries {
		if matches, _ := filepath.Match(step, e.Name()); matches {
			paths = append(paths, filepath.Join(dir, e.Name()))
		}
	}
	slices.SortStableFunc(paths, func(a, b string) int {
		return slices.Compare(firstVersionOf(b), firstVersionOf(a))
	})
	return paths
}

// firstVersionOf returns the numbers of the first version in a file's name: 12 and 4 for cuda-12.4.
func firstVersionOf(path string) []int {
	name := filepath.Base(path)
	start := strings.IndexAny(name, "0123456789")
	if start < 0 {
		return nil
	}
	return numbers(name[start:])
}

// read returns the start of a regular file, or nil: these files are only hints.
func (d *disk) read(path string, limit int64) []byte {
	if !d.isFile(path) {
		return nil
	}
	f, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer f.Close()
	data, _ := io.ReadAll(io.LimitReader(f, limit))
	return data
}

// whyNoCudart says why a directory has no usable libcudart.
func (d *disk) whyNoCudart(dir string) string {
	l := d.list(dir)
	switch {
	case errors.Is(l.err, fs.ErrNotExist):
		return "no such directory"
	case errors.Is(l.err, syscall.ENOTDIR):
		return "not a directory"
	case l.err != nil:
		return errors.Unwrap(l.err).Error()
	case len(l.files("cudart")) == 0:
		return "no libcudart"
	}
	name := l.files("cudart")[0]
	if slices.Contains(d.denied, filepath.Join(dir, name)) {
		return name + ": permission denied"
	}
	return name + " is not a regular file, or is a link to nothing"
}
