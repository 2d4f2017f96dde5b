//go:build !linux

package julia

import (
	"os"
	"syscall"
)

// Elsewhere only Julia itself is stopped, and not the processes that it started.

func ownGroup() *syscall.SysProcAttr { return nil }

func askToStop(julia *os.Process) { _ = julia.Kill() }

func killAll(julia *os.Process, _ string) { _ = julia.Kill() }
