package link

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/atomicfile"
)

const (
	recordName = ".cudapin-link.json"
	format     = 1
)

// ErrForeign means that something which cudapin did not make is in the way.
var ErrForeign = errors.New("cudapin link did not make it")

// Tree is a directory that is empty, absent, or made by [Tree.Update].
type Tree struct {
	dir    string
	record record
}

// record marks the directory as ours, and says what in it is.
type record struct {
	Format int `json:"format"`
	Source
	Files []string `json:"files"`
}

// Source is what a tree is made from.
type Source struct {
	Toolkits []string `json:"toolkits"`
	// Searched reports that cudapin found them, and the user did not name them.
	Searched bool `json:"searched"`
}

// Open refuses any other directory with [ErrForeign].
func Open(dir string) (*Tree, error) {
	t := &Tree{dir: dir}
	entries, err := os.ReadDir(dir)
	if info, statErr := os.Stat(dir); statErr == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is not a directory, and %w", dir, ErrForeign)
	}
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(entries) == 0 {
		return t, nil
	}
	if err != nil {
		return nil, err
	}
	file := filepath.Join(dir, recordName)
	if !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == recordName && e.Type().IsRegular() }) {
		return nil, fmt.Errorf("%s is not empty, and %w", dir, ErrForeign)
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	if json.Unmarshal(data, &t.record) != nil || t.record.Format != format {
		return nil, fmt.Errorf("%s is damaged or from a later release; this %w", file, ErrForeign)
	}
	return t, nil
}

// Source returns what the tree was last made from. It is zero for a new one.
func (t *Tree) Source() Source { return t.record.Source }

// Changes counts the links of an update.
type Changes struct {
	Total   int `json:"links"`
	Written int `json:"written"`
	Removed int `json:"removed"`
}

// Update makes the tree match the plan. Files that others put there stay, and
// one that is in the way gives [ErrForeign] before anything is changed.
func (t *Tree) Update(plan Plan, source Source) (Changes, error) {
	changes := Changes{Total: len(plan)}
	if err := os.MkdirAll(t.dir, 0o777); err != nil {
		return changes, err
	}
	root, err := os.OpenRoot(t.dir)
	if err != nil {
		return changes, err
	}
	defer root.Close()
	names := slices.Sorted(maps.Keys(plan))
	if plan["bin/nvcc"] != "" || plan["bin/nvcc.exe"] != "" {
		names = append(names, profilePath)
	}
	ours := map[string]bool{}
	for _, name := range t.record.Files {
		ours[name] = true
	}
	for _, name := range names {
		info, err := root.Lstat(name)
		if err == nil && (!ours[name] || name != profilePath && info.Mode()&fs.ModeSymlink == 0) {
			return changes, fmt.Errorf("%s is in the way, and %w", filepath.Join(t.dir, name), ErrForeign)
		}
		delete(ours, name)
	}
	stale := slices.Sorted(maps.Keys(ours))

	// Recorded first, so that a run which is cut short can be finished by the next.
	if err := t.save(record{format, source, slices.Concat(names, stale)}); err != nil {
		return changes, err
	}
	for _, name := range stale {
		if info, err := root.Lstat(name); err != nil || name != profilePath && info.Mode()&fs.ModeSymlink == 0 {
			continue
		}
		if err := root.Remove(name); err != nil {
			return changes, err
		}
		changes.Removed++
		for dir := path.Dir(name); dir != "." && root.Remove(dir) == nil; {
			dir = path.Dir(dir)
		}
	}
	for _, name := range names {
		written, err := t.put(root, name, plan[name])
		if err != nil {
			return changes, fmt.Errorf("%s: %w", t.dir, err)
		}
		if written {
			changes.Written++
		}
	}
	return changes, t.save(record{format, source, names})
}

// put replaces a link by renaming, so a job that is using the tree never finds it gone.
func (t *Tree) put(root *os.Root, name, target string) (written bool, err error) {
	if old, _ := root.Readlink(name); old == target && name != profilePath {
		return false, nil
	}
	if err := root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return false, err
	}
	next := name + ".cudapin-new"
	_ = root.Remove(next)
	if name == profilePath {
		err = root.WriteFile(next, []byte(profile), 0o666)
	} else {
		err = root.Symlink(target, next)
	}
	if err == nil {
		err = root.Rename(next, name)
	}
	return name != profilePath, err
}

func (t *Tree) save(r record) error {
	data, err := json.MarshalIndent(r, "", " ")
	if err != nil {
		return err
	}
	t.record = r
	return atomicfile.Write(filepath.Join(t.dir, recordName), append(data, '\n'))
}
