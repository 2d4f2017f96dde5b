// Cudapin pins the CUDA toolkit of a Julia project or a whole site, and says
// when the machine no longer matches. Run "cudapin help", or see docs/commands.md.
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"

	"github.com/cudapin/cudapin/artifacts"
	"github.com/cudapin/cudapin/cmd/internal/link"
	"github.com/cudapin/cudapin/cmd/internal/probe"
	"github.com/cudapin/cudapin/prefs"
)

// The exit statuses. Those from 125 on are exec's alone, but for an interrupt.
const (
	exitNo          = 1
	exitUsage       = 2
	exitIO          = 3
	exitGate        = 125
	exitCannotRun   = 126
	exitNotFound    = 127
	exitInterrupted = 130
)

func main() { os.Exit(run(os.Args, "")) }

// process is all that cudapin takes from the system it runs on.
type process struct {
	environ []string
	env     map[string]string
	dir     string // "" if it is gone
	sysRoot string // for tests
	out     *stream
	err     *stream
}

func run(args []string, sysRoot string) int {
	if probe.Serve(args) {
		return 0
	}
	p := &process{environ: os.Environ(), env: map[string]string{}, sysRoot: sysRoot}
	for _, pair := range p.environ {
		name, value, _ := strings.Cut(pair, "=")
		if runtime.GOOS == "windows" {
			name = strings.ToUpper(name)
		}
		p.env[name] = value
	}
	if _, set := p.env["HOME"]; !set {
		if home := passwdHome(sysRoot); home != "" {
			p.env["HOME"] = home
		}
	}
	// Not os.Getwd, which prefers $PWD: Julia searches upwards from the real directory.
	p.dir, _ = syscall.Getwd()
	p.out = &stream{file: os.Stdout, buffer: bufio.NewWriter(os.Stdout), env: p.env}
	p.err = &stream{file: os.Stderr, after: p.out, env: p.env, prefix: "cudapin: "}

	p.watchSlowPaths()
	name, err := p.dispatch(args[1:])
	if flushErr := p.out.buffer.Flush(); flushErr != nil {
		err = flushErr
	}
	if err == nil {
		return 0
	}
	status := p.explain(name, err)
	if name == "exec" && status < exitGate {
		return exitGate // the lower ones are the command's to give
	}
	return status
}

// passwdHome is where Julia turns when HOME is not set. An unknown user has none.
func passwdHome(sysRoot string) string {
	table, _ := os.ReadFile(sysRoot + "/etc/passwd")
	for line := range strings.Lines(string(table)) {
		if fields := strings.Split(line, ":"); len(fields) == 7 && fields[2] == fmt.Sprint(os.Geteuid()) {
			return fields[5]
		}
	}
	return ""
}

// failure is an error with its exit status and what to do next. With no error in it, all has been said.
type failure struct {
	status int
	err    error
	hint   string
}

func (f *failure) Error() string { return fmt.Sprint(f.err) }

var errNo = &failure{status: exitNo}

func usagef(format string, args ...any) *failure {
	return &failure{status: exitUsage, err: fmt.Errorf(format, args...)}
}

func refusef(format string, args ...any) *failure {
	return &failure{status: exitNo, err: fmt.Errorf(format, args...)}
}

func (f *failure) with(hint string) *failure {
	f.hint = hint
	return f
}

func classify(err error) *failure {
	if f, ok := errors.AsType[*failure](err); ok {
		return f
	}
	_, invalid := errors.AsType[*prefs.FileError](err)
	_, system := errors.AsType[syscall.Errno](err)
	system = system || errors.Is(err, os.ErrNotExist)
	switch {
	case errors.Is(err, errInterrupted):
		return &failure{status: exitInterrupted, err: err}
	case errors.Is(err, prefs.ErrOptions), errors.Is(err, artifacts.ErrPlatform):
		return &failure{status: exitUsage, err: err}
	case invalid && !system, errors.Is(err, prefs.ErrNoProject), errors.Is(err, link.ErrForeign):
		return &failure{status: exitNo, err: err}
	}
	return &failure{status: exitIO, err: err}
}

// explain prints an error and returns its status.
func (p *process) explain(command string, err error) int {
	f := classify(err)
	if f.err != nil {
		for line := range strings.SplitSeq(f.err.Error(), "\n") {
			if strings.HasPrefix(line, "  ") {
				p.err.printf("cudapin: %s\n", line)
			} else {
				p.say(errorLabel, "%s", line)
			}
		}
	}
	if f.hint == "" && f.status == exitUsage {
		f.hint = "see " + strings.TrimSpace("cudapin help "+command)
	}
	if f.hint != "" {
		p.say(hintLabel, "%s", f.hint)
	}
	return f.status
}

var errInterrupted = errors.New("interrupted")

// interruptible returns a context that a signal cancels, so that work under way can clean up.
func interruptible() (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(signals, s)
		}
	}
	// While this is asked for, a closed pipe is an error and not a sudden end.
	pipes := make(chan os.Signal, 1)
	signal.Notify(pipes, syscall.SIGPIPE)
	go func() {
		select {
		case <-signals:
			cancel(errInterrupted)
		case <-ctx.Done():
		}
	}()
	return ctx, func() {
		signal.Stop(signals)
		signal.Stop(pipes)
		cancel(nil)
	}
}
