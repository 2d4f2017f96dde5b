//go:build linux && amd64

package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/cudapin/cudapin/testdata/fixture"
)

// openTerminal returns the two ends of a pseudo-terminal. One of 0 columns does not tell its width.
func (s *sandbox) openTerminal(columns uint16) (master, terminal *os.File) {
	s.Helper()
	master, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	fixture.Must(s, err)
	s.Cleanup(func() { master.Close() })
	number, err := unix.IoctlGetInt(int(master.Fd()), unix.TIOCGPTN)
	fixture.Must(s, err)
	fixture.Must(s, unix.IoctlSetPointerInt(int(master.Fd()), unix.TIOCSPTLCK, 0))
	fixture.Must(s, unix.IoctlSetWinsize(int(master.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Row: 50, Col: columns}))
	terminal, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	fixture.Must(s, err)
	return master, terminal
}

// onTerminal returns what a command shows on a pseudo-terminal.
func (s *sandbox) onTerminal(words ...string) string { return s.onTerminalOf(0, words...) }

func (s *sandbox) onTerminalOf(columns uint16, words ...string) string {
	s.Helper()
	master, terminal := s.openTerminal(columns)
	cmd := s.command(words...)
	cmd.Stdout, cmd.Stderr = terminal, terminal
	fixture.Must(s, errors.Join(cmd.Start(), terminal.Close()))
	shown, _ := io.ReadAll(master) // which ends in EIO
	_ = cmd.Wait()                 // The screen tells.
	return string(shown)
}

// wantFit fails for a line that is too wide although it could be broken.
func wantFit(t *testing.T, shown string, columns int) {
	t.Helper()
	for line := range strings.SplitSeq(shown, "\r\n") {
		isCommand := strings.Contains(line, "fix: ") || strings.HasPrefix(line, "Next:") || strings.HasPrefix(line, "  ") && strings.Contains(line, "cudapin ")
		if len(line) > columns && !isCommand && len(strings.Fields(line)) > 1 {
			t.Errorf("wider than %d: %q", columns, line)
		}
	}
}

func TestProseWrapsAndCommandsDoNot(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.env["NO_COLOR"] = "1"
	project := "a project with a name that is longer than the whole terminal is wide"
	s.write(project+"/Project.toml", fixture.Listing)
	s.write(project+"/LocalPreferences.toml", fixture.Pin("12.4", true))
	fixture.Toolkit(t, s.path("cuda"), "12.6")
	s.env["CUDA_HOME"] = s.path("cuda")

	const columns = 60
	words := []string{"cudapin", "check", "--project", project}
	piped := s.want(s.run(words...), 0, "[drift]").stderr
	shown := s.onTerminalOf(columns, words...)
	wantFit(t, shown, columns)
	if fix := "Next:  cudapin fix '--project=" + project + "'\r\n"; !strings.Contains(shown, fix) {
		t.Errorf("no %q in\n%s", fix, shown)
	}
	for line := range strings.Lines(piped) {
		if !strings.HasPrefix(line, "cudapin: ") {
			t.Errorf("wrapped in a pipe: %q", line)
		}
	}
	wantFit(t, s.onTerminalOf(columns, "cudapin", "status", "--explain"), columns)
}

func TestEveryHelpFitsEightyColumns(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.env["NO_COLOR"] = "1"
	wantFit(t, s.onTerminalOf(80, "cudapin", "help"), 80)
	for _, topic := range new(call).helpTopics() {
		wantFit(t, s.onTerminalOf(80, "cudapin", "help", topic), 80)
	}
}
