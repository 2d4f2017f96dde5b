//go:build linux || darwin || freebsd

package artifacts

import (
	"errors"
	"os"
	"syscall"
)

// tryLockDir locks a directory without waiting. The kernel frees the lock when
// the process dies. The error is errLocked if someone else holds it.
func tryLockDir(dir string) (unlock func(), err error) {
	file, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if err == nil {
		return func() { _ = file.Close() }, nil
	}
	_ = file.Close()
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, errLocked
	}
	return nil, err
}
