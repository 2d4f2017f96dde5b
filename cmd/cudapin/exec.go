package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/cudapin/cudapin/cmd/internal/juliacmd"
)

func execCommand() command {
	return command{
		name:    "exec",
		args:    "[FLAGS] -- COMMAND...",
		least:   1,
		most:    -1,
		summary: "check, then become the command: a container's entry point",
		flags:   checkFlags(),
		run:     runExec,
		about: `The command takes over the process, so PID, signals and exit status are its own.
If it is julia, the project judged is the one that this Julia will really use.
Exits 125 if the check or cudapin fails, 126 if the command cannot run, and 127 if
it is not found.

Examples:
  CUDAPIN_STRICT=1 cudapin exec -- julia --project=/app /app/main.jl`,
	}
}

func runExec(c *call) error {
	argv := c.Args().Slice()
	opts, err := c.checkOptions()
	if err != nil {
		return err
	}
	if juliacmd.IsJulia(argv[0]) {
		opts.prefs, opts.expected = juliacmd.View(opts.prefs, argv)
	}
	if filepath.Base(argv[0]) != argv[0] {
		opts.policy.Program = argv[0]
	}
	plan, err := c.printCheck(opts)
	if err != nil {
		return err
	}
	if !plan.Result.OK() {
		return refusef("the check failed, so %s was not started", argv[0])
	}
	if err := c.out.buffer.Flush(); err != nil {
		return err
	}
	return start(argv, c.environ)
}

// start returns only on failure, with the status that a shell would give.
func start(argv, environ []string) error {
	path, err := exec.LookPath(argv[0])
	// A shell also runs a program that a relative entry of PATH leads to.
	if err == nil || errors.Is(err, exec.ErrDot) {
		err = become(path, argv, environ)
	}

	// The outer errors only repeat the program's name.
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	isAbsent := path == "" && errors.Is(err, fs.ErrNotExist)
	if isAbsent || errors.Is(err, exec.ErrNotFound) {
		return &failure{status: exitNotFound, err: fmt.Errorf("%s: command not found", argv[0])}
	}
	return &failure{status: exitCannotRun, err: fmt.Errorf("%s cannot run: %w", argv[0], err)}
}

// become returns only on failure. Windows cannot replace a process, so there the command runs as a child.
func become(path string, argv, environ []string) error {
	if runtime.GOOS != "windows" {
		return syscall.Exec(path, argv, environ)
	}
	streams := []*os.File{os.Stdin, os.Stdout, os.Stderr}
	child, err := os.StartProcess(path, argv, &os.ProcAttr{Env: environ, Files: streams})
	if err != nil {
		return err
	}
	_, stop := interruptible() // Ctrl-C is the child's to handle
	state, err := child.Wait()
	stop()
	if err == nil {
		os.Exit(state.ExitCode())
	}
	return err
}
