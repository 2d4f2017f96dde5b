//go:build linux && amd64

package main

import (
	"testing"

	"github.com/cudapin/cudapin/cmd/internal/shell"
)

func TestAPrintedCommandGivesShTheSameWords(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	words := []string{"caf\xe9", "a\u202eb", "-\xff", "\xff1 100%s \\n it's $HOME `x` \"", "a\nb\x1b[2J", "a\ufffdb", "größe", "", "a b", "\xe2\x80", "end\n\n"}
	for _, word := range words {
		command := shell.Command("printf", "<%s>", word)
		shell := "sh"
		if word == "end\n\n" {
			shell = "/bin/bash" // An older sh has no way to spell this on one line.
		}
		if got := s.want(s.run(shell, "-c", escape(command)), 0).stdout; got != "<"+word+">" || escape(command) != command {
			t.Errorf("%q is printed as %s, which gives %q", word, escape(command), got)
		}
	}
}
