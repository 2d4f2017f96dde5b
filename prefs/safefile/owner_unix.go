//go:build unix

package safefile

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// copyOwner keeps the group where other users' access depends on it, and the
// owner too where this process may give files away.
func copyOwner(file *os.File, from fs.FileInfo) error {
	want := from.Sys().(*syscall.Stat_t)
	if file.Chown(int(want.Uid), int(want.Gid)) == nil {
		return nil
	}
	if info, err := file.Stat(); err == nil && info.Sys().(*syscall.Stat_t).Gid == want.Gid {
		return nil
	}
	err := file.Chown(-1, int(want.Gid))
	groupRights, othersRights := from.Mode()>>3&0o7, from.Mode()&0o7
	if err == nil || groupRights == othersRights {
		return nil
	}
	return fmt.Errorf("its group %d cannot be kept, and has different permissions from everyone else; "+
		"the file's owner can give it a group that you are in, with chgrp", want.Gid)
}

// GiveToDirOwner gives what root has just made at path, and all beneath it, to the owner of the
// directory above. That user could otherwise not change it, or under umask 077 even read it.
func GiveToDirOwner(path string) {
	if os.Geteuid() != 0 {
		return
	}
	// The user may swap in a link meanwhile, and a Root follows none out of their own directory.
	dir, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return
	}
	defer dir.Close()
	info, err := dir.Stat(".")
	if err != nil {
		return
	}
	owner := info.Sys().(*syscall.Stat_t)
	if owner.Uid == 0 {
		return
	}
	// Some filesystems refuse even root, and the files are good all the same.
	giveTree(dir, filepath.Base(path), int(owner.Uid), int(owner.Gid))
}

// giveTree does not use fs.WalkDir, which refuses names that are not UTF-8 and follows a link at the top.
func giveTree(dir *os.Root, name string, uid, gid int) {
	if info, err := dir.Lstat(name); err == nil && info.IsDir() {
		if list, err := dir.Open(name); err == nil {
			children, _ := list.Readdirnames(0)
			_ = list.Close()
			for _, child := range children {
				giveTree(dir, filepath.Join(name, child), uid, gid)
			}
		}
	}
	_ = dir.Lchown(name, uid, gid)
}
