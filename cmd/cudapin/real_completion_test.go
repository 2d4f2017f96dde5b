//go:build realworld && linux && amd64

package main

import (
	"errors"
	"io"
	"strings"
	"syscall"
	"testing"

	"github.com/cudapin/cudapin/testdata/fixture"
)

// TestRealCompletion types each line into an interactive shell, with a tab at its end.
func TestRealCompletion(t *testing.T) {
	completions := []struct{ typed, want string }{
		{typed: "fe", want: "fetch"},
		{typed: "--project set che", want: "--project set check"},
		{typed: "--expl", want: "--explain"},
		{typed: "set 12.4 --no-l", want: "set 12.4 --no-local"},
		{typed: "set --local 8", want: "set --local 8.0"},
		{typed: "site dir 8", want: "site dir 8.0"},
		{typed: "check --for nu", want: "check --for numba"},
		{typed: "check --for=nu", want: "check --for=numba"},
		{typed: "--gpu V1", want: "--gpu V100"},
		{typed: "fix --gpu A100,V1", want: "fix --gpu A100,V100"},
		{typed: "check --ignore=drift,key-u", want: "check --ignore=drift,key-unknown"},
		{typed: "help drif", want: "help drift"},
		{typed: "get --julia=1.10 cu", want: "get --julia=1.10 cudart-version"},
		{typed: "needs --forbid mono", want: "needs --forbid monolithic"},
		{typed: "exec -- sha512s", want: "exec -- sha512sum"},

		// Files are offered where they belong.
		{typed: "set --project zzz", want: "set --project zzz.file"},
		{typed: "set --project=zzz", want: "set --project=zzz.file"},
		{typed: "needs a zzz", want: "needs a zzz.file"},
		{typed: "exec -- julia zzz", want: "exec -- julia zzz.file"},

		// Nothing is offered where nothing belongs.
		{typed: "zzz", want: "zzz"},
		{typed: "set zzz", want: "set zzz"},
		{typed: "check zzz", want: "check zzz"},
		{typed: "check --gpu zzz", want: "check --gpu zzz"},
		{typed: "check --driver zzz", want: "check --driver zzz"},
		{typed: "get --toolk", want: "get --toolk"},
		{typed: "exec -- julia --stri", want: "exec -- julia --stri"},
	}
	// After loading the script, each shell gets a cudapin that records its arguments.
	shells := []struct{ start, setUp string }{
		{start: "bash --norc -i", setUp: `source <(cudapin completion bash); cudapin() { echo "$*" >>typed; }`},
		{start: "zsh -f -i", setUp: `autoload compinit; compinit -u -D; source <(cudapin completion zsh); cudapin() { echo "$*" >>typed; }`},
		{start: "fish --no-config -i", setUp: `set fish_autosuggestion_enabled 0; cudapin completion fish | source; function cudapin; echo $argv >>typed; end`},
	}
	for _, shell := range shells {
		t.Run(strings.Fields(shell.start)[0], func(t *testing.T) {
			s := realSandbox(t, "")
			s.env["TERM"] = "xterm"
			s.write("zzz.file", "")
			keys := shell.setUp + "\n"
			for _, completion := range completions {
				keys += "cudapin " + completion.typed + "\t\n"
			}
			screen := s.typeInto(shell.start, keys+"exit\n")

			got := strings.Split(strings.TrimSpace(fixture.Read(t, s.path("typed"))), "\n")
			if len(got) != len(completions) {
				t.Fatalf("it ran %q:\n%s", got, screen)
			}
			for i, completion := range completions {
				if got[i] != completion.want {
					t.Errorf("%q became %q, want %q", completion.typed, got[i], completion.want)
				}
			}
		})
	}
}

// typeInto starts a shell on a terminal of its own, and returns what it shows until it exits.
func (s *sandbox) typeInto(shell, keys string) string {
	s.Helper()
	master, terminal := s.openTerminal(200)
	cmd := s.command(strings.Fields(shell)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = terminal, terminal, terminal
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	fixture.Must(s, errors.Join(cmd.Start(), terminal.Close()))
	_, err := io.WriteString(master, keys)
	fixture.Must(s, err)
	screen, _ := io.ReadAll(master) // which ends in EIO
	fixture.Must(s, cmd.Wait())
	return string(screen)
}
