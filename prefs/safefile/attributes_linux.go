package safefile

import (
	"bytes"
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	posixACL = "system.posix_acl_access"
	nfsACL   = "system.nfs4_acl"
	// attributeLimit is the kernel's bound on a value, and on the list of names.
	attributeLimit = 64 << 10
)

// copyAttributes gives file the ACL of the file at from, or fails. Under an ACL
// the group bits of the mode are a mask, so the mode alone would hand the
// owning group all that any named user has.
func copyAttributes(file *os.File, from string) error {
	fd := int(file.Fd())
	for _, name := range []string{posixACL, nfsACL} {
		want := attribute(from, name)
		var err error
		switch {
		case bytes.Equal(want, attribute(file.Name(), name)):
		case want == nil:
			// The new file has inherited the directory's default ACL.
			err = unix.Fremovexattr(fd, name)
		default:
			err = unix.Fsetxattr(fd, name, want, 0)
		}
		if err != nil {
			return fmt.Errorf("its ACL cannot be kept: %w", err)
		}
	}

	// Users' own attributes and the SELinux label are kept where that is allowed.
	names := make([]byte, attributeLimit)
	size, _ := unix.Listxattr(from, names)
	for name := range strings.SplitSeq(string(names[:max(size, 0)]), "\x00") {
		if strings.HasPrefix(name, "user.") || name == "security.selinux" {
			_ = unix.Fsetxattr(fd, name, attribute(from, name), 0)
		}
	}
	return nil
}

// attribute returns nil if the file, or its filesystem, has no such attribute.
func attribute(path, name string) []byte {
	value := make([]byte, attributeLimit)
	size, err := unix.Getxattr(path, name, value)
	if err != nil {
		return nil
	}
	return value[:size]
}
