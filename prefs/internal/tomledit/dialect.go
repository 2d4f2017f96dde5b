package tomledit

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// This file holds the differences between go-toml, which reads TOML 1.1
// strictly, and Julia, which reads most of TOML 1.0 leniently.

const inlineCause = "Julia allows no line break, comment or trailing comma in an inline table"

// mask hides from go-toml what Julia lets pass: a bare CR ends a line, and
// comments and strings may hold any byte. Anywhere else the stand-in is as
// much of an error as the original.
func mask(data []byte) []byte {
	var masked []byte
	for i := 0; i < len(data); i++ {
		standIn := byte('?')
		switch c := data[i]; {
		case c >= ' ' && c < 0x7f, c == '\n', c == '\t':
			continue
		case c == '\r':
			if i+1 < len(data) && data[i+1] == '\n' {
				continue
			}
			standIn = '\n'
		case c >= utf8.RuneSelf:
			if _, size := utf8.DecodeRune(data[i:]); size > 1 {
				i += size - 1
				continue
			}
		}
		if masked == nil {
			masked = bytes.Clone(data)
		}
		masked[i] = standIn
	}
	if masked == nil {
		return data
	}
	return masked
}

// rejectScalar says why Julia would reject a value that go-toml's parser passed, or "".
func rejectScalar(kind unstable.Kind, raw []byte) string {
	switch kind {
	case unstable.String:
		return rejectString(raw)
	case unstable.Float:
		return rejectFloat(strings.ReplaceAll(string(raw), "_", ""))
	case unstable.LocalDate, unstable.LocalTime, unstable.LocalDateTime, unstable.DateTime:
		return rejectDate(kind, string(raw))
	default:
		return ""
	}
}

func rejectString(raw []byte) string {
	if len(raw) < 2 || raw[0] != '"' && raw[0] != '\'' {
		return ""
	}
	quote, width := raw[0], 1
	if len(raw) >= 6 && raw[1] == quote && raw[2] == quote {
		width = 3
	}
	body := raw[width : len(raw)-width]
	for i := 0; i < len(body); i++ {
		switch {
		case body[i] == '\\' && quote == '"' && i+1 < len(body):
			i++
			switch body[i] {
			case 'e', 'x':
				return fmt.Sprintf(`Julia does not know the escape \%c`, body[i])
			case ' ', '\t':
				return "Julia allows no blanks after a backslash that ends a line"
			}
		case body[i] == quote && i == len(body)-1:
			return "Julia allows no quote just before the end of a multi-line string"
		}
	}
	return ""
}

func rejectFloat(text string) string {
	if strings.HasSuffix(text, "nan") {
		return ""
	}
	value, err := strconv.ParseFloat(text, 64)
	mantissa, _, _ := strings.Cut(strings.ToLower(text), "e")
	if err != nil || value == 0 && strings.ContainsAny(mantissa, "123456789") {
		return "the number " + text + " is out of range"
	}
	return ""
}

func rejectDate(kind unstable.Kind, text string) string {
	var decoded map[string]any
	if toml.Unmarshal([]byte("v = "+text), &decoded) != nil {
		return text + " is not a valid date or time"
	}
	if kind == unstable.DateTime && !strings.HasSuffix(text, "Z") {
		return "Julia allows no time offset but Z"
	}
	if kind != unstable.LocalDate && strings.Count(text, ":") < 2 {
		return "Julia needs the seconds in a time"
	}
	return ""
}

// explain adds the likely cure to go-toml's message, for the slips that people make by hand.
func explain(message string, text []byte, offset int) string {
	if bytes.HasPrefix(text, []byte("??")) {
		return "the file is not UTF-8 text (UTF-16, perhaps), and Julia reads nothing else"
	}
	if r, _ := utf8.DecodeRune(text[offset:]); r >= utf8.RuneSelf && r != utf8.RuneError {
		return fmt.Sprintf("unexpected character %q (%U); TOML needs plain quotes and spaces", r, r)
	}
	line := text[lineStart(text, offset):lineEnd(text, offset)]
	if bytes.HasPrefix(bytes.TrimSpace(line), []byte("```")) {
		return "this line is a Markdown fence, not TOML; remove the fences and keep what is between them"
	}
	if bytes.HasPrefix(line, []byte("<<<<<<<")) {
		return "the file holds an unresolved merge conflict"
	}
	if _, value, ok := bytes.Cut(line, []byte("=")); ok && !bytes.ContainsAny(value, `"'[{`) {
		return message + "; text and versions need quotes"
	}
	if strings.Contains(message, "escape") {
		return message + "; write a path with backslashes in 'single quotes'"
	}
	return message
}
