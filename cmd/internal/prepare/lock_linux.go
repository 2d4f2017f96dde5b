package prepare

import (
	"errors"
	"os"
	"syscall"
)

// isTaken tries to lock a directory, and reports whether another process has. Closing it frees the lock.
func isTaken(dir *os.File) bool {
	return errors.Is(syscall.Flock(int(dir.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}
