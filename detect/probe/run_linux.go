package probe

import (
	"io"
	"os"
	"syscall"
	"time"
)

// run starts a program and hands read what it writes to one descriptor. Once the
// time limit has passed, reading fails with os.ErrDeadlineExceeded. When read
// returns, the program is killed with all that it started.
//
// os/exec is of no use here: it waits for the child, which may be stuck for good.
func run(args, environ []string, descriptor int, limit time.Duration, read func(io.Reader) error) error {
	output, input, err := os.Pipe()
	if err != nil {
		return err
	}
	defer output.Close()

	// If a standard descriptor were closed, the first device that the child opens would take its place.
	null, err := os.Open(os.DevNull)
	if err == nil {
		defer null.Close()
	}
	files := []*os.File{null, null, null, nil}
	files[descriptor] = input
	child, err := os.StartProcess(args[0], args, &os.ProcAttr{
		Env:   environ,
		Files: files,
		Sys:   &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL},
	})
	_ = input.Close()
	if err != nil {
		return err
	}
	defer reap(child)

	_ = output.SetReadDeadline(time.Now().Add(limit))
	return read(io.LimitReader(output, 64<<10))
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
