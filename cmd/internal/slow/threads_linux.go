//go:build amd64 || arm64

package slow

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// blockedPaths returns the path that each waiting thread has asked the filesystem about.
func blockedPaths() []string {
	var paths []string
	files, _ := filepath.Glob("/proc/self/task/*/syscall")
	for _, file := range files {
		if path := blockedPath(file); filepath.IsAbs(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// blockedPath reads a thread's system call and its arguments; see proc_pid_syscall(5).
func blockedPath(file string) string {
	text, _ := os.ReadFile(file)
	var call int
	var first, second uint64
	if _, err := fmt.Sscanf(string(text), "%d %v %v", &call, &first, &second); err != nil {
		return "" // the thread is running
	}

	switch call {
	case unix.SYS_OPENAT, unix.SYS_NEWFSTATAT, unix.SYS_READLINKAT:
		return stringAt(second)
	case unix.SYS_GETDENTS64, unix.SYS_READ, unix.SYS_PREAD64:
		if first == uint64(unix.Stdin) {
			return "" // waiting for input is no fault
		}
		path, _ := os.Readlink(fmt.Sprint("/proc/self/fd/", first))
		return path
	}
	return ""
}

// stringAt reads a C string of this process. It goes through the kernel, because
// the thread may have moved on, and the memory with it.
func stringAt(address uint64) string {
	memory, err := os.Open("/proc/self/mem")
	if err != nil {
		return ""
	}
	defer memory.Close()
	buffer := make([]byte, unix.PathMax)
	n, _ := memory.ReadAt(buffer, int64(address))
	text, _, _ := bytes.Cut(buffer[:n], []byte{0})
	return string(text)
}
