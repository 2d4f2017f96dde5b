package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
)

// stream is standard output or standard error. Its printf is the only way to
// the terminal, and lets no control character through from its arguments.
type stream struct {
	file   *os.File
	buffer *bufio.Writer // nil to write at once
	after  *stream       // flushed first, to keep the order on a shared terminal
	env    map[string]string
	prefix string // starts each labelled line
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

// styled is text with the parameters of an ANSI colour, or none.
type styled struct{ text, colour string }

const (
	red    = "1;31"
	green  = "32"
	yellow = "1;33"
	cyan   = "36"
	bold   = "1"
	faint  = "2"
)

func plain(text string) styled { return styled{text: text} }

func (s *stream) printf(format string, args ...any) {
	for i, arg := range args {
		switch v := arg.(type) {
		case styled:
			if args[i] = escape(v.text); v.colour != "" && s.env["NO_COLOR"] == "" && s.isTerminal() {
				args[i] = "\x1b[" + v.colour + "m" + escape(v.text) + "\x1b[0m"
			}
		case int, int64, float64:
		default:
			args[i] = escape(fmt.Sprint(v))
		}
	}
	fmt.Fprintf(s, format, args...)
}

// unsafeRune holds for what a terminal would obey, or would use to reorder the text.
func unsafeRune(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }

func escape(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, unsafeRune) {
		return text
	}
	var safe strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if unsafeRune(r) || r == utf8.RuneError {
			safe.WriteString(strings.Trim(strconv.QuoteToASCII(text[:size]), `"`))
		} else {
			safe.WriteRune(r)
		}
		text = text[size:]
	}
	return safe.String()
}

// table prints rows in columns. A row's last cell does not widen its column.
func (s *stream) table(indent string, rows [][]styled) {
	width := func(cell styled) int { return utf8.RuneCountInString(escape(cell.text)) }
	var widths []int
	for i, row := range rows {
		for len(row) > 1 && row[len(row)-1].text == "" {
			row = row[:len(row)-1]
		}
		rows[i] = row
		for column, cell := range row[:len(row)-1] {
			if column == len(widths) {
				widths = append(widths, 0)
			}
			widths[column] = max(widths[column], width(cell))
		}
	}
	for _, row := range rows {
		s.printf("%s", indent)
		for column, cell := range row[:len(row)-1] {
			s.printf("%s%s", cell, strings.Repeat(" ", widths[column]-width(cell)+2))
		}
		s.printf("%s\n", row[len(row)-1])
	}
}

func cells(texts ...string) []styled {
	row := make([]styled, len(texts))
	for i, text := range texts {
		row[i] = plain(text)
	}
	return row
}

func heading(texts ...string) []styled {
	row := cells(texts...)
	for i := range row {
		row[i].colour = bold
	}
	return row
}

// json prints one object on one line, in one write, so that nodes sharing a pipe do not mix.
func (s *stream) json(object any) error {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(object); err != nil {
		return err
	}
	var safe []byte
	for _, r := range line.String() {
		if r != '\n' && unsafeRune(r) {
			safe = fmt.Appendf(safe, `\u%04x`, r)
		} else {
			safe = utf8.AppendRune(safe, r)
		}
	}
	_, err := s.Write(safe)
	return err
}

// The labels of lines on standard error.
var (
	errorLabel   = styled{"error", red}
	warningLabel = styled{"warning", yellow}
	noteLabel    = styled{"note", cyan}
	hintLabel    = styled{"hint", cyan}
	fixLabel     = styled{"fix", green}
)

func (p *process) say(label styled, format string, args ...any) {
	p.err.prose(label, fmt.Sprintf(format, args...))
}

// prose prints a labelled sentence.
func (s *stream) prose(label styled, text string) { s.command(label, text) }

// command prints a labelled line that is to be pasted.
func (s *stream) command(label styled, text string) { s.printf("%s%s: %s\n", s.prefix, label, text) }

func size(bytes int64) string {
	value, unit := float64(bytes), "B"
	for _, next := range []string{"kB", "MB", "GB", "TB"} {
		if value < 999.95 {
			break
		}
		value, unit = value/1000, next
	}
	if unit == "B" {
		return fmt.Sprintf("%d B", bytes)
	}
	return fmt.Sprintf("%.1f %s", value, unit)
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// or returns what text points to, or fallback.
func or(text *string, fallback string) string {
	if text == nil {
		return fallback
	}
	return *text
}
