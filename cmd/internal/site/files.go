package site

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/atomicfile"
)

// State says what becomes of a script.
type State string

// The states of a script.
const (
	Written   State = "written"
	Unchanged State = "unchanged"
	// Kept is a file that the admin edited, and that needs no change.
	Kept State = "kept"
	// Conflict is one that does. What it should now hold goes beside it, into NAME.new.
	Conflict State = "conflict"
)

// File is one script, before and after.
type File struct {
	Path     string `json:"path"`
	State    State  `json:"state"`
	Old, New string `json:"-"`
}

// stamp is the line by which a later run knows that the rest is as it was written.
func stamp(sc script, body string) string {
	return fmt.Sprintf("%s%s Written by cudapin site, which will not overwrite your edits. Checksum %.8x\n", sc.first, sc.comment, sha256.Sum256([]byte(body)))
}

// Plan says what [Write] would do. With force, edits are given up.
func (s *Site) Plan(force bool) ([]File, error) {
	var files []File
	for _, sc := range scripts {
		body, err := s.render(sc)
		if err != nil {
			return nil, err
		}
		f := File{Path: filepath.Join(s.Dir, sc.name), State: Written, New: stamp(sc, body) + body}
		if f.Old, err = read(f.Path); err != nil {
			return nil, err
		}
		oldBody := f.Old[min(len(stamp(sc, "")), len(f.Old)):]
		switch {
		case f.Old == f.New:
			f.State = Unchanged
		case force || f.Old == "" || f.Old == stamp(sc, oldBody)+oldBody:
		case strings.Contains(f.Old, strings.TrimSpace(strings.TrimPrefix(stamp(sc, body), sc.first))):
			f.State = Kept
		default:
			f.State = Conflict
		}
		files = append(files, f)
	}
	return files, nil
}

// read returns "" for a file that is not there.
func read(path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", nil
	case err == nil && (!info.Mode().IsRegular() || info.Size() > 1<<20):
		return "", fmt.Errorf("%s is not a regular file of at most 1 MiB", path)
	}
	data, err := os.ReadFile(path)
	return string(data), err
}

// Write carries out a plan.
func Write(files []File) error {
	for _, f := range files {
		if f.State == Conflict {
			f.Path += ".new"
		} else if f.State != Written {
			continue
		}
		if err := atomicfile.Write(f.Path, []byte(f.New)); err != nil {
			return err
		}
	}
	return nil
}

// Roots returns the toolkit that an earlier run put into dir's scripts.
func Roots(dir string) []string {
	text, _ := read(filepath.Join(dir, activateName))
	var roots []string
	for line := range strings.Lines(text) {
		if quoted, ok := strings.CutPrefix(strings.TrimSpace(line), rootLabel); ok {
			if root, err := strconv.Unquote(quoted); err == nil {
				roots = append(roots, root)
			}
		}
	}
	return roots
}

// Closed returns the paths whose modes keep other users from reading the site. ACLs are not looked at.
func Closed(dir string) []string {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil || runtime.GOOS == "windows" {
		return nil
	}
	var closed []string
	need := func(path string, mode fs.FileMode) {
		if info, err := os.Stat(path); err == nil && info.Mode()&mode != mode {
			closed = append(closed, path)
		}
	}
	for above := dir; above != filepath.Dir(above); above = filepath.Dir(above) {
		need(above, 0o001)
	}
	for _, name := range []string{"Project.toml", "JuliaProject.toml", "LocalPreferences.toml"} {
		need(filepath.Join(dir, name), 0o004)
	}
	for _, sc := range scripts {
		need(filepath.Join(dir, sc.name), 0o004)
	}
	return closed
}
