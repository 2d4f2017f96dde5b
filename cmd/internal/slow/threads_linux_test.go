//go:build amd64 || arm64

package slow

import (
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/cudapin/cudapin/testdata/fixture"
)

func TestWatchNamesThePathThatHangs(t *testing.T) {
	if _, err := os.ReadFile("/proc/self/syscall"); err != nil {
		t.Skip("this kernel does not tell what a thread waits for")
	}
	// Opening a FIFO hangs until its other end is opened.
	fifo := t.TempDir() + "/hung"
	fixture.Must(t, syscall.Mkfifo(fifo, 0o600))
	go func() { _, _ = os.ReadFile(fifo) }()

	found := make(chan struct{})
	Watch(20*time.Millisecond, func(path string) {
		if path == fifo {
			close(found)
		}
	})
	select {
	case <-found:
	case <-time.After(time.Minute):
		t.Error("the path was never reported")
	}
	fixture.Must(t, os.WriteFile(fifo, nil, 0o600))
}
