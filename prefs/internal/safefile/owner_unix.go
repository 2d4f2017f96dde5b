//go:build unix

package safefile

import (
	"fmt"
	"io/fs"
	"os"
	"syscall"
)

// copyOwner keeps the group, on which other users' access depends, and the
// owner too where this process may give files away.
func copyOwner(file *os.File, from fs.FileInfo) error {
	want := from.Sys().(*syscall.Stat_t)
	if file.Chown(int(want.Uid), int(want.Gid)) == nil {
		return nil
	}
	if info, err := file.Stat(); err == nil && info.Sys().(*syscall.Stat_t).Gid == want.Gid {
		return nil
	}
	if err := file.Chown(-1, int(want.Gid)); err != nil {
		return fmt.Errorf("its group %d cannot be kept: %w", want.Gid, err)
	}
	return nil
}

// giveToDirOwner keeps root from leaving a file of its own in a user's project,
// where that user could not change it, or under umask 077 even read it.
func giveToDirOwner(file *os.File, dir string) {
	if os.Geteuid() != 0 {
		return
	}
	if info, err := os.Stat(dir); err == nil && info.Sys().(*syscall.Stat_t).Uid != 0 {
		// Some filesystems refuse even root, and the file is good all the same.
		_ = copyOwner(file, info)
	}
}
