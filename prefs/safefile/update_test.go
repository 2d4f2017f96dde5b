package safefile

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// directory makes a directory that holds the given files.
func directory(t *testing.T, files map[string]string) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	for name, content := range files {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	return dir
}

// wantFiles fails unless dir holds exactly these files.
func wantFiles(t *testing.T, dir string, want map[string]string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	got := map[string]string{}
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		must(t, err)
		got[entry.Name()] = string(data)
	}
	if !maps.Equal(got, want) {
		t.Errorf("the directory holds %q, want %q", got, want)
	}
}

// editing returns a plan that passes each of the named files through edit.
func editing(dir string, edit func(old string) string, names ...string) func() ([]Rewrite, error) {
	return func() ([]Rewrite, error) {
		var files []Rewrite
		for _, name := range names {
			path := filepath.Join(dir, name)
			old, err := os.ReadFile(path)
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
			files = append(files, Rewrite{Path: path, Old: old, New: []byte(edit(string(old)))})
		}
		return files, nil
	}
}

func toNew(string) string { return "new" }

func increment(old string) string {
	n, _ := strconv.Atoi(old)
	return strconv.Itoa(n + 1)
}

// failRename makes every rename onto a file of this name fail.
func failRename(t *testing.T, name string, cause error) {
	t.Cleanup(func() { rename = os.Rename })
	rename = func(from, to string) error {
		if filepath.Base(to) == name {
			return &os.LinkError{Op: "rename", Old: from, New: to, Err: cause}
		}
		return os.Rename(from, to)
	}
}

// incrementAtOnce lets several writers each add one to the file "count".
func incrementAtOnce(t *testing.T, dir string, writers int) {
	var group sync.WaitGroup
	for range writers {
		group.Go(func() {
			if err := Update(t.Context(), editing(dir, increment, "count"), nil); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
}

func TestParallelUpdatesAllCount(t *testing.T) {
	dir := directory(t, nil)
	incrementAtOnce(t, dir, 24)
	wantFiles(t, dir, map[string]string{"count": "24"})
}

func TestMountPointIsWrittenInPlace(t *testing.T) {
	dir := directory(t, map[string]string{"a": "old", "mounted": "old and longer"})
	failRename(t, "mounted", syscall.EBUSY)
	must(t, Update(t.Context(), editing(dir, toNew, "a", "mounted"), nil))
	wantFiles(t, dir, map[string]string{"a": "new", "mounted": "new"})
}

func TestLateFailureTakesEarlierFilesBack(t *testing.T) {
	before := map[string]string{"a": "old", "empty": "", "last": "old"}
	dir := directory(t, before)
	failRename(t, "last", syscall.EPERM)
	err := Update(t.Context(), editing(dir, toNew, "a", "created", "empty", "last"), nil)
	if !errors.Is(err, syscall.EPERM) || strings.Contains(err.Error(), temporaryMark) {
		t.Errorf("got %v", err)
	}
	wantFiles(t, dir, before)
}

func TestWriterWithoutALockIsNotOverwritten(t *testing.T) {
	dir := directory(t, map[string]string{"count": "1"})
	plans := 0
	must(t, Update(t.Context(), func() ([]Rewrite, error) {
		files, err := editing(dir, increment, "count")()
		plans++
		if plans == 2 { // the first plan under the lock
			must(t, os.WriteFile(filepath.Join(dir, "count"), []byte("7"), 0o644))
		}
		return files, err
	}, nil))
	wantFiles(t, dir, map[string]string{"count": "8"})
}
