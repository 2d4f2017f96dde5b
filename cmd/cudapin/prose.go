package main

import "fmt"

// The labels of lines on standard error.
var (
	errorLabel   = styled{text: "error", colour: red}
	warningLabel = styled{text: "warning", colour: yellow}
	noteLabel    = styled{text: "note", colour: cyan}
	hintLabel    = styled{text: "hint", colour: cyan}
	fixLabel     = styled{text: "fix", colour: green}
)

func (p *process) say(label styled, format string, args ...any) {
	p.err.prose(label, fmt.Sprintf(format, args...))
}

// prose prints a labelled sentence.
func (s *stream) prose(label styled, text string) { s.command(label, text) }

// command prints a labelled line that is to be pasted.
func (s *stream) command(label styled, text string) { s.printf("%s%s: %s\n", s.prefix, label, text) }
