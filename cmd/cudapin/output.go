package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/cudapin/cudapin/cmd/internal/shell"
	"github.com/cudapin/cudapin/cmd/internal/wording"
)

// stream is standard output or standard error. Its printf is the only way to
// the terminal, and lets no control character through from its arguments.
type stream struct {
	file   *os.File
	buffer *bufio.Writer // nil to write at once
	after  *stream       // flushed first, to keep the order on a shared terminal
	env    map[string]string
	prefix string // starts each labelled line
	paths  wording.Paths
}

// Write passes on text that is safe already.
func (s *stream) Write(p []byte) (int, error) {
	if s.after != nil {
		_ = s.after.buffer.Flush() // the error stays, and is reported at the end
	}
	if s.buffer != nil {
		return s.buffer.Write(p)
	}
	return s.file.Write(p)
}

func (s *stream) isTerminal() bool {
	return s.env["TERM"] != "dumb" && term.IsTerminal(int(s.file.Fd()))
}

// width returns the number of columns to which prose is wrapped, or 0 for no wrapping.
func (s *stream) width() int {
	if !s.isTerminal() {
		return 0
	}
	columns, _, _ := term.GetSize(int(s.file.Fd())) // a terminal that does not tell has 0
	return columns
}

// styled is text with the parameters of an ANSI colour, or none.
type styled struct {
	text, colour string
	// isCommand keeps it on one line and as it is, to be pasted.
	isCommand bool
}

const (
	red    = "1;31"
	green  = "32"
	yellow = "1;33"
	cyan   = "36"
	bold   = "1"
	faint  = "2"
)

func (s styled) String() string { return s.text }

func plain(text string) styled { return styled{text: text} }

// printf escapes every argument but numbers, and colours those that are styled.
func (s *stream) printf(format string, args ...any) {
	for i, arg := range args {
		switch value := arg.(type) {
		case styled:
			args[i] = s.paint(value)
		case int, int64, float64:
		default:
			args[i] = escape(fmt.Sprint(value))
		}
	}
	fmt.Fprintf(s, format, args...)
}

// paint returns the escaped text, in its colour if the stream shows colours.
func (s *stream) paint(piece styled) string {
	text := escape(piece.text)
	if piece.colour == "" || s.env["NO_COLOR"] != "" || !s.isTerminal() {
		return text
	}
	return "\x1b[" + piece.colour + "m" + text + "\x1b[0m"
}

// escape spells unsafe characters and invalid bytes as Go does in a string.
func escape(text string) string {
	var safe strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if shell.IsUnsafe(r) || !utf8.ValidString(text[:size]) {
			safe.WriteString(strings.Trim(strconv.QuoteToASCII(text[:size]), `"`))
		} else {
			safe.WriteRune(r)
		}
		text = text[size:]
	}
	return safe.String()
}

// json prints one object on one line, in one write, so that nodes sharing a pipe do not mix.
// As for text, a failure to write stays in the buffer, and is reported at the end.
func (s *stream) json(object any) {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(object); err != nil {
		panic(err) // Every result can be encoded.
	}
	_, _ = s.Write(escapeInJSON(line.Bytes()))
}

// escapeInJSON spells the unsafe characters that the encoder lets through as escapes.
func escapeInJSON(line []byte) []byte {
	var safe []byte
	for _, r := range string(line) {
		if r != '\n' && shell.IsUnsafe(r) {
			safe = fmt.Appendf(safe, `\u%04x`, r)
		} else {
			safe = utf8.AppendRune(safe, r)
		}
	}
	return safe
}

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

// prose prints a labelled sentence, wrapped to the terminal.
func (s *stream) prose(label styled, text string) {
	// Further lines stand a little to the right of the first.
	indent := len(s.prefix) - len(strings.TrimLeft(s.prefix, " ")) + 2
	s.printf("%s%s:", s.prefix, label)
	column := len(s.prefix) + wording.Width(label.text) + len(":")
	s.fill(plain(text), margins{cursor: column, first: column + 1, others: indent})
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
	if width := s.width(); width > 0 && !piece.isCommand {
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

// item prints an indented entry of a list.
func (s *stream) item(text string) {
	s.fill(plain(text), margins{first: 2, others: 4})
}

func blanks(count int) string { return strings.Repeat(" ", max(count, 0)) }
