// Package fspath has the few operations on paths that most packages need and package filepath lacks.
package fspath

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Real follows the links in a path. It returns the path itself if that fails.
func Real(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// IsWithin reports whether path is dir or lies beneath it. It follows no links.
func IsWithin(path, dir string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

// Cause returns the cause of an error whose path the caller names.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// Abs takes a relative path from dir. It returns "" if dir is then empty, as when the working directory is gone.
func Abs(dir, path string) string {
	switch {
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	case dir == "":
		return ""
	}
	return filepath.Join(dir, path)
}

// IsAbsent reports whether nothing is at path. It is false for a path that cannot be looked at.
func IsAbsent(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}
