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
	// Further lines stand a little to the right of the first.
	indent := len(s.prefix) - len(strings.TrimLeft(s.prefix, " ")) + 2
	s.printf("%s%s:", s.prefix, label)
	column := len(s.prefix) + wording.Width(label.text) + len(":")
	s.fill(plain(s.paths.ShortIn(text)), margins{cursor: column, first: column + 1, others: indent})
}

// command prints a labelled line that is to be pasted, and so stays exactly as it is.
func (s *stream) command(label styled, text string) {
	s.printf("%s%s: %s\n", s.prefix, label, text)
}

// margins holds the columns that fill needs.
type margins struct {
	// cursor is where the line has got to.
	cursor int
	// first is where the text starts, and others where its further lines do.
	first, others int
}

// fill ends a line with some text. On a terminal, what does not fit goes to further lines.
func (s *stream) fill(piece styled, at margins) {
	lines := []string{piece.text}
	if width := s.width(); width > 0 {
		lines = wording.Wrap(escape(piece.text), width-at.first, width-at.others)
	}
	padding := at.first - at.cursor
	for _, line := range lines {
		if line != "" {
			s.printf("%s%s", blanks(padding), styled{text: line, colour: piece.colour})
		}
		s.printf("\n")
		padding = at.others
	}
}

// paragraph prints a sentence that has no label.
func (s *stream) paragraph(piece styled) { s.fill(piece, margins{}) }

// item prints an indented entry of a list, with its paths short.
func (s *stream) item(text string) {
	s.fill(plain(s.paths.ShortIn(text)), margins{first: 2, others: 4})
}

func blanks(count int) string { return strings.Repeat(" ", max(count, 0)) }
