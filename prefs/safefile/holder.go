package safefile

import (
	"encoding/json"
	"fmt"
	"os"
	"sync"
	"time"
)

// holder is what a lock file holds: enough to tell its process from every other.
type holder struct {
	Host string `json:"host"`
	PID  int    `json:"pid"`
	// A PID means something only within one boot and one PID namespace, and may
	// be used again even there. These three are empty where the system does not tell.
	Boot      string `json:"boot"`
	Namespace string `json:"namespace"`
	Started   string `json:"started"`

	written time.Time // when the lock was made
}

var thisProcess = sync.OnceValue(func() holder {
	host, _ := os.Hostname()
	return identify(holder{Host: host, PID: os.Getpid()})
})

// String describes the holder to someone who is waiting for it.
func (h holder) String() string {
	if h.PID <= 0 {
		return "an unknown process"
	}
	return fmt.Sprintf("process %d on %s", h.PID, h.Host)
}

// writeHolder creates a file that names this process. It fails if the file exists.
func writeHolder(path string) error {
	data, err := json.Marshal(thisProcess())
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_ = file.Chmod(0o644) // other users must be able to read it, whatever the umask
	_, err = file.Write(append(data, '\n'))
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	if err != nil {
		_ = os.Remove(path)
	}
	return err
}

// readHolder returns the zero holder for a lock that is gone or names nobody.
func readHolder(path string) holder {
	info, err := os.Lstat(path)
	if err != nil {
		return holder{}
	}
	data, err := Read(path, info, 1<<20)
	if err != nil {
		return holder{}
	}
	h := holder{written: info.ModTime()}
	if json.Unmarshal(data, &h) != nil {
		return holder{}
	}
	return h
}
