//go:build unix

package cache

import (
	"errors"
	"io/fs"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// canCreateIn reports whether this user can create a file in dir, after making
// dir if it is missing. It asks the kernel, which also knows read-only mounts.
func canCreateIn(dir string) bool {
	err := unix.Access(dir, unix.W_OK|unix.X_OK)
	if parent := filepath.Dir(dir); errors.Is(err, fs.ErrNotExist) && parent != dir {
		return canCreateIn(parent)
	}
	return err == nil
}
