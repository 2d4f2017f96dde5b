package julia

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// ownGroup gives Julia a process group of its own, and ends Julia if cudapin is killed.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// askToStop lets a wrapper around Julia, such as a container's, pass the signal on.
func askToStop(julia *os.Process) { _ = syscall.Kill(-julia.Pid, syscall.SIGTERM) }

// killAll kills Julia's process group and every process that has the tag in its environment.
func killAll(julia *os.Process, tag string) {
	_ = syscall.Kill(-julia.Pid, syscall.SIGKILL)
	for start := time.Now(); killTagged(tag) && time.Since(start) < grace; {
		time.Sleep(10 * time.Millisecond)
	}
}

// killTagged reports whether it found a process.
func killTagged(tag string) (found bool) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		environ, _ := os.ReadFile("/proc/" + entry.Name() + "/environ")
		if slices.Contains(strings.Split(string(environ), "\x00"), tag) {
			_ = syscall.Kill(pid, syscall.SIGKILL)
			found = true
		}
	}
	return found
}
