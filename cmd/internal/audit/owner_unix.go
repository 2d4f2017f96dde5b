//go:build unix

package audit

import (
	"os"
	"strconv"
	"syscall"
)

// ownerOf returns the number of the user who owns a file, or "".
func ownerOf(path string) string {
	info, err := os.Lstat(path)
	if err != nil {
		return ""
	}
	return strconv.FormatUint(uint64(info.Sys().(*syscall.Stat_t).Uid), 10)
}
