package safefile

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// identify adds to h, which is this process, what /proc says about it.
func identify(h holder) holder {
	// A /proc that was mounted for another PID namespace describes other processes.
	if self, _ := os.Readlink("/proc/self"); self != strconv.Itoa(h.PID) {
		return h
	}
	boot, bootErr := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, namespaceErr := os.Readlink("/proc/self/ns/pid")
	_, started := processStatus(h.PID)
	if bootErr != nil || namespaceErr != nil || started == "" {
		return h
	}
	h.Boot = strings.TrimSpace(string(boot))
	h.Namespace = namespace
	h.Started = started
	return h
}

// gone reports whether the holder has certainly ended.
func (h holder) gone() bool {
	self := thisProcess()
	switch {
	case h.PID <= 0 || h.Boot == "" || self.Boot == "":
		return false
	case h.Boot != self.Boot:
		// Either this host has restarted since, or the holder is on another one.
		return h.Host == self.Host && madeBeforeBoot(h.written)
	case h.Namespace != self.Namespace:
		return false // another container, whose processes cannot be seen from here
	case errors.Is(unix.Kill(h.PID, 0), unix.ESRCH):
		return true
	}
	state, started := processStatus(h.PID)
	if started == "" {
		return false // /proc hides other users' processes
	}
	const zombie = "Z"
	return state == zombie || started != h.Started
}

// madeBeforeBoot tells a restart from another host of the same name, as when every node is "localhost".
func madeBeforeBoot(written time.Time) bool {
	var system unix.Sysinfo_t
	if unix.Sysinfo(&system) != nil {
		return false
	}
	return time.Since(written) > time.Duration(system.Uptime)*time.Second
}

// processStatus returns fields 3 and 22 of proc_pid_stat(5), or empty strings.
func processStatus(pid int) (state, started string) {
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	// Field 2 is the program's name in brackets, and may hold any character.
	text := string(data)
	fields := strings.Fields(text[strings.LastIndexByte(text, ')')+1:])
	if len(fields) < 20 {
		return "", ""
	}
	return fields[0], fields[19]
}
