package link

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/cudapin/cudapin/prefs/safefile"
)

const (
	recordName   = ".cudapin-link.json"
	recordFormat = 1
	recordLimit  = 16 << 20
)

// record marks a directory as a tree, and says what in it cudapin made.
//
// A name enters the record before its link is made, and leaves it after the link
// is gone. So a run that was cut short can be finished by the next, and runs that
// overlap recognise each other's links.
type record struct {
	Format int `json:"format"`
	Source
	Files []string `json:"files"`
}

func (t *Tree) recordPath() string { return filepath.Join(t.dir, recordName) }

// readRecord also returns the file's content, which is nil if the tree is new.
func (t *Tree) readRecord() (record, []byte, error) {
	var r record
	path := t.recordPath()
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return r, nil, nil
	}
	if err != nil {
		return r, nil, err
	}
	if !info.Mode().IsRegular() {
		return r, nil, fmt.Errorf("%s is not empty, and %w", t.dir, ErrForeign)
	}
	if info.Size() > recordLimit {
		return r, nil, fmt.Errorf("%s is larger than the limit of %d MiB; %w", path, recordLimit>>20, ErrForeign)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return r, nil, err
	}
	if json.Unmarshal(data, &r) != nil || r.Format != recordFormat {
		return r, nil, fmt.Errorf("%s is damaged or from a later release; this %w", path, ErrForeign)
	}
	return r, data, nil
}

// editRecord replaces the source, and the files by what edit makes of them. It holds the record's lock meanwhile.
func (t *Tree) editRecord(ctx context.Context, source Source, edit func(files []string) []string) error {
	return safefile.Update(ctx, func() ([]safefile.Rewrite, error) {
		r, old, err := t.readRecord()
		if err != nil {
			return nil, err
		}
		data, err := json.MarshalIndent(record{Format: recordFormat, Source: source, Files: edit(r.Files)}, "", " ")
		data = append(data, '\n')
		if err != nil || bytes.Equal(old, data) {
			return nil, err
		}
		return []safefile.Rewrite{{Path: t.recordPath(), Old: old, New: data}}, nil
	}, t.waiting)
}

// Recorded returns the toolkits of the tree at dir that still exist. It returns nil if there is no tree.
func Recorded(dir string) []string {
	r, _, _ := (&Tree{dir: dir}).readRecord()
	return slices.DeleteFunc(r.Toolkits, func(root string) bool {
		_, err := os.Stat(root)
		return errors.Is(err, fs.ErrNotExist)
	})
}
