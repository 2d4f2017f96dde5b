//go:build linux && !nodlopen && (amd64 || arm64)

package probe

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
	"time"

	"github.com/cudapin/cudapin/detect"
)

const (
	argument = "__probe" // the child's first
	limit    = 5 * time.Second
)

// reply travels on descriptor 3, since some libraries print to standard output.
type reply struct {
	Answer detect.Answer
	Error  string
}

// New returns a probe whose children have the given environment.
func New(environ []string) func(string, detect.Call) (detect.Answer, error) {
	return func(library string, call detect.Call) (detect.Answer, error) {
		r, err := ask(environ, library, call)
		if err == nil && r.Error != "" {
			err = errors.New(r.Error)
		}
		return r.Answer, err
	}
}

func ask(environ []string, library string, call detect.Call) (r reply, err error) {
	self, err := os.Executable()
	if err != nil {
		return r, err
	}
	in, out, err := os.Pipe()
	if err != nil {
		return r, err
	}
	defer in.Close()
	child, err := os.StartProcess(self, []string{self, argument, string(call), library},
		&os.ProcAttr{Env: environ, Files: []*os.File{nil, nil, nil, out}, Sys: &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}})
	_ = out.Close()
	if err != nil {
		return r, err
	}
	defer reap(child)
	_ = in.SetReadDeadline(time.Now().Add(limit))
	switch err := json.NewDecoder(io.LimitReader(in, 1<<16)).Decode(&r); {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return r, fmt.Errorf("the library gave no answer within the limit of %d seconds", limit/time.Second)
	case err != nil:
		return r, errors.New("the library crashed")
	}
	return r, nil
}

// reap waits only briefly: a child that is stuck in a broken kernel driver does not die.
func reap(child *os.Process) {
	_ = syscall.Kill(-child.Pid, syscall.SIGKILL)
	gone := make(chan struct{})
	go func() {
		_, _ = child.Wait()
		close(gone)
	}()
	select {
	case <-gone:
	case <-time.After(500 * time.Millisecond):
	}
}
