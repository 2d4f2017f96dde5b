package safefile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// A draft is the new content of a file, complete on disk and ready to be
// renamed over it. renameio would do the renaming, but it loses the group and
// replaces symbolic links.
type draft struct {
	target  string
	path    string
	data    []byte
	existed bool // whether there was a target to replace
}

// temporaryMark stands between a file's name and the random end of its temporary files.
const temporaryMark = lockSuffix + ".tmp-"

func temporaryName(target string) string { return target + temporaryMark + rand.Text() }

// stage writes data beside target, giving the same people access as target does.
func stage(target string, data []byte) (*draft, error) {
	old, err := writable(target)
	if err != nil {
		return nil, cannotWrite(target, err)
	}
	d := &draft{target: target, path: temporaryName(target), data: data, existed: old != nil}
	if err := d.write(old); err != nil {
		d.discard()
		return nil, cannotWrite(target, err)
	}
	return d, nil
}

// writable describes the file at path, or returns nil if there is none. It
// fails if the file may not be written, since a rename would get past that.
func writable(path string) (fs.FileInfo, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, ErrIrregular
	case info.Mode()&0o222 == 0:
		return nil, errors.New("the file is read-only")
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return nil, err
	}
	return info, file.Close()
}

func (d *draft) write(old fs.FileInfo) error {
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = 0o600 // the target may hold a secret
	}
	file, err := os.OpenFile(d.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.Write(d.data); err != nil {
		return err
	}
	if old == nil {
		GiveToDirOwner(d.path)
	} else if err := copyAccess(file, d.target, old); err != nil {
		return err
	}
	if err := file.Sync(); err != nil {
		return err
	}
	return file.Close()
}

func copyAccess(file *os.File, from string, info fs.FileInfo) error {
	if err := copyOwner(file, info); err != nil {
		return err
	}
	if err := file.Chmod(info.Mode()); err != nil {
		return err
	}
	return copyAttributes(file, from)
}

// rename is a variable because only root can make the real one fail as tests need.
var rename = os.Rename

// commit puts the draft in place of the target, which holds old.
func (d *draft) commit(old []byte) error {
	err := rename(d.path, d.target)
	if errors.Is(err, syscall.EBUSY) {
		// The target is a mount point, as when a container is given one file.
		// Nothing can be renamed over it.
		d.discard()
		err = overwrite(d.target, d.data)
		if err != nil {
			err = errors.Join(err, overwrite(d.target, old))
		}
	}
	if err != nil {
		return cannotWrite(d.target, err)
	}
	// Some filesystems cannot sync a directory, and the rename stands either way.
	if dir, err := os.Open(filepath.Dir(d.target)); err == nil {
		_ = dir.Sync()
		_ = dir.Close()
	}
	return nil
}

// overwrite writes a file in place. It truncates last, so the file is never
// empty, and on a full disk there is still room for the old content.
func overwrite(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.Write(data); err != nil {
		return err
	}
	if err := file.Truncate(int64(len(data))); err != nil {
		return err
	}
	return file.Sync()
}

// undo takes back a commit.
func (d *draft) undo(old []byte) error {
	if !d.existed {
		return os.Remove(d.target)
	}
	back, err := stage(d.target, old)
	if err == nil {
		defer back.discard()
		err = back.commit(d.data)
	}
	if err != nil {
		return fmt.Errorf("%s was changed, and cannot be put back: %w", d.target, err)
	}
	return nil
}

// discard removes the draft, unless it was committed.
func (d *draft) discard() { _ = os.Remove(d.path) }

// cannotWrite names the file that the user knows, in place of a temporary one.
func cannotWrite(target string, err error) error {
	switch wrapper := err.(type) { //nolint:errorlint // only the outermost is to go
	case *fs.PathError:
		err = wrapper.Err
	case *os.LinkError:
		err = wrapper.Err
	}
	return fmt.Errorf("cannot write %s: %w", target, err)
}
