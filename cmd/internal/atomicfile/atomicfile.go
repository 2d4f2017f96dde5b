// Package atomicfile replaces one generated file, whatever it held, through the
// writer that edits preferences.
package atomicfile

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/cudapin/cudapin/prefs"
)

// Write makes path hold data, with the guarantees of [prefs.UpdateFiles].
func Write(path string, data []byte) error {
	return prefs.UpdateFiles(context.Background(), func() ([]prefs.Rewrite, error) {
		old, err := os.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if err == nil && bytes.Equal(old, data) {
			return nil, nil
		}
		return []prefs.Rewrite{{Path: path, Old: old, New: data}}, nil
	}, nil)
}
