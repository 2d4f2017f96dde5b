package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"

	"github.com/cudapin/cudapin/artifacts"
	"github.com/cudapin/cudapin/cmd/internal/link"
	"github.com/cudapin/cudapin/prefs"
)

// The exit statuses. Only exec gives 125, 126 and 127.
const (
	exitNo          = 1
	exitUsage       = 2
	exitIO          = 3
	exitGate        = 125
	exitCannotRun   = 126
	exitNotFound    = 127
	exitInterrupted = 130
)

// failure is an error with its exit status and what to do next.
type failure struct {
	status int
	// err is nil if the message was already printed.
	err  error
	hint string
}

func (f *failure) Error() string { return fmt.Sprint(f.err) }

// errNo ends a command that has printed why its answer is no.
var errNo = &failure{status: exitNo}

// usagef returns the failure of a wrong command line.
func usagef(format string, args ...any) *failure {
	return &failure{status: exitUsage, err: fmt.Errorf(format, args...)}
}

// refusef returns the failure of a command whose answer is no.
func refusef(format string, args ...any) *failure {
	return &failure{status: exitNo, err: fmt.Errorf(format, args...)}
}

func (f *failure) with(hint string) *failure {
	f.hint = hint
	return f
}

// failureOf gives an error of a library its exit status.
func failureOf(err error) *failure {
	if f, ok := errors.AsType[*failure](err); ok {
		return f
	}
	status := exitIO
	switch {
	case errors.Is(err, errInterrupted):
		status = exitInterrupted
	case errors.Is(err, prefs.ErrOptions), errors.Is(err, artifacts.ErrPlatform):
		status = exitUsage
	case isInvalidFile(err), errors.Is(err, prefs.ErrNoProject), errors.Is(err, link.ErrForeign):
		status = exitNo
	}
	return &failure{status: status, err: err}
}

// isInvalidFile reports whether a file could be read, and its content is at fault.
func isInvalidFile(err error) bool {
	_, isAboutFile := errors.AsType[*prefs.FileError](err)
	_, isFromSystem := errors.AsType[syscall.Errno](err)
	return isAboutFile && !isFromSystem && !errors.Is(err, os.ErrNotExist)
}

// printFailure prints the error of a command, and then what to do next.
func (c *call) printFailure(f *failure) {
	if f.err != nil {
		for line := range strings.SplitSeq(f.err.Error(), "\n") {
			isDetail := strings.HasPrefix(line, "  ")
			if isDetail {
				c.err.printf("cudapin: %s\n", line)
			} else {
				c.say(errorLabel, "%s", line)
			}
		}
	}
	switch {
	case f.hint != "":
		c.say(hintLabel, "%s", f.hint)
	case f.status == exitUsage && c.command != nil:
		c.say(hintLabel, "see cudapin help %s", c.name)
	case f.status == exitUsage:
		c.say(hintLabel, "see cudapin help")
	}
}
