package toml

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

const inlineReason = "Julia allows no line break, comment or trailing comma in an inline table"

// standIn takes the place of a byte that go-toml would refuse in a comment or a string.
const standIn = '?'

// normalize hides from go-toml what Julia lets pass: a bare CR ends a line,
// and comments and strings may hold any byte. Each such byte is replaced by
// one other, so offsets stay the same. Outside comments and strings the
// stand-in is as much of an error as the original.
func normalize(data []byte) []byte {
	var normalized []byte // nil until a byte has to be replaced
	for i := 0; i < len(data); i++ {
		replacement := byte(standIn)
		switch c := data[i]; {
		case ' ' <= c && c <= '~', c == '\n', c == '\t':
			continue
		case c == '\r':
			if i+1 < len(data) && data[i+1] == '\n' {
				continue
			}
			replacement = '\n'
		case c >= utf8.RuneSelf:
			// Only valid UTF-8 decodes to more than one byte.
			if _, size := utf8.DecodeRune(data[i:]); size > 1 {
				i += size - 1
				continue
			}
		}
		if normalized == nil {
			normalized = bytes.Clone(data)
		}
		normalized[i] = replacement
	}
	if normalized == nil {
		return data
	}
	return normalized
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

// rejectString checks a string or a key as it was written, with its quotes.
func rejectString(raw []byte) string {
	if len(raw) < 2 {
		return ""
	}
	quote := raw[0]
	if quote != '"' && quote != '\'' {
		return "" // a bare key
	}
	quotes := 1
	if len(raw) >= 6 && raw[1] == quote && raw[2] == quote {
		quotes = 3
	}
	body := raw[quotes : len(raw)-quotes]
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

// rejectFloat refuses a number that is too large or too small for 64 bits.
func rejectFloat(text string) string {
	if strings.HasSuffix(text, "nan") {
		return ""
	}
	value, err := strconv.ParseFloat(text, 64)
	mantissa, _, _ := strings.Cut(strings.ToLower(text), "e")
	roundedToZero := value == 0 && strings.ContainsAny(mantissa, "123456789")
	if err != nil || roundedToZero {
		return "the number " + text + " is out of range"
	}
	return ""
}

func rejectDate(kind unstable.Kind, text string) string {
	// go-toml's parser only finds the end of a date. Its decoder checks it.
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
