package main

import (
	"fmt"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/wording"
)

// The labels of lines on standard error.
var (
	errorLabel   = styled{text: "error", colour: red}
	warningLabel = styled{text: "warning", colour: yellow}
	noteLabel    = styled{text: "note", colour: cyan}
	hintLabel    = styled{text: "hint", colour: cyan}
	fixLabel     = styled{text: "fix", colour: green}
)

// say prints a labelled sentence on standard error.
func (p *process) say(label styled, format string, args ...any) {
	p.err.prose(label, fmt.Sprintf(format, args...))
}

// prose prints a labelled sentence, with its paths short, wrapped to the terminal.
func (s *stream) prose(label styled, text string) {
	const indent = 2
	s.printf("%s%s: ", s.prefix, label)
	column := len(s.prefix) + len(label.text) + len(": ")
	s.fill(plain(s.paths.ShortIn(text)), column, indent)
}

// command prints a labelled line that is to be pasted, and so stays exactly as it is.
func (s *stream) command(label styled, text string) {
	s.printf("%s%s: %s\n", s.prefix, label, text)
}

// fill ends a line that has reached a column with some text. On a terminal,
// what does not fit goes to further lines, which are indented.
func (s *stream) fill(piece styled, column, indent int) {
	width := s.width()
	if width == 0 {
		s.printf("%s\n", piece)
		return
	}
	for i, line := range wording.Wrap(escape(piece.text), width-column, width-indent) {
		if i > 0 {
			s.printf("%s", blanks(indent))
		}
		s.printf("%s\n", styled{text: line, colour: piece.colour})
	}
}

// paragraph prints a sentence that has no label.
func (s *stream) paragraph(piece styled) { s.fill(piece, 0, 0) }

func blanks(count int) string { return strings.Repeat(" ", max(count, 0)) }
