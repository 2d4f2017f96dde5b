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
