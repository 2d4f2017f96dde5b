package julia

import (
	"bufio"
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"time"
)

//go:embed tell.jl
var tell string

// grace is how long a process gets to end, and its last output to arrive.
const grace = 2 * time.Second

// Script is code for Julia to run. It reports with tell(key, value), and ends with tell("done") or tell("error", why).
type Script struct {
	// Name is that of the cudapin command which runs it.
	Name    string
	Command Command
	Environ []string
	Code    string
	// Args becomes ARGS. The first must not start with a dash.
	Args []string
	// Fact is called for each line of what the code tells, and Output for each line that Julia or a package prints.
	Fact   func(key, value string)
	Output func(line string)
}

// marker starts each line that tell writes.
func (s Script) marker() string { return "cudapin-" + s.Name + "\t" }

// Run has Julia run the script. When ctx ends, Julia is stopped, and the result
// is a failure with the context's cause. No process that Julia started outlives
// the call. The error is not nil only if Julia could not be started.
func (s Script) Run(ctx context.Context) (*Result, error) {
	output, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer output.Close()

	// Every process that Julia starts inherits the tag, even one that leaves its process group.
	tag := "CUDAPIN_JULIA_RUN=" + rand.Text()
	code := fmt.Sprintf("%s\nconst marker = %q\n%s", tell, s.marker(), s.Code)
	julia := exec.Command(s.Command[0], slices.Concat(s.Command[1:], []string{"--startup-file=no", "-e", code}, s.Args)...)
	if errors.Is(julia.Err, exec.ErrDot) {
		julia.Err = nil // a shell also runs a program from a relative entry of PATH
	}
	julia.Env = append(slices.Clone(s.Environ), tag)
	julia.Stdout, julia.Stderr = input, input
	julia.SysProcAttr = ownGroup()
	err = julia.Start()
	_ = input.Close()
	if err != nil {
		return nil, err
	}

	// Nothing waits for Julia without a limit: in a broken kernel driver, a process does not die.
	exited := make(chan struct{})
	go func() {
		_ = julia.Wait()
		close(exited)
	}()
	result := &Result{}
	read := make(chan struct{})
	go func() {
		eachLine(output, func(line string) {
			// What Julia prints as it is being stopped is only a stack trace.
			if ctx.Err() == nil {
				result.take(line, s)
			}
		})
		close(read)
	}()

	select {
	case <-exited:
	case <-ctx.Done():
		askToStop(julia.Process)
		waitBriefly(exited)
	}
	killed := make(chan struct{})
	go func() {
		killAll(julia.Process, tag)
		<-exited
		close(killed)
	}()
	waitBriefly(killed)
	waitBriefly(read)
	_ = output.Close()
	<-read

	if ctx.Err() != nil {
		result.Stopped = true
		result.Reason = context.Cause(ctx).Error()
	} else {
		result.finish(julia.ProcessState)
	}
	return result, nil
}

func waitBriefly(done <-chan struct{}) {
	select {
	case <-done:
	case <-time.After(grace):
	}
}

// eachLine reads to the end. A very long line comes in pieces.
func eachLine(r io.Reader, take func(string)) {
	lines := bufio.NewReaderSize(r, 64<<10)
	for {
		line, _, err := lines.ReadLine()
		if err != nil {
			return
		}
		take(string(line))
	}
}
