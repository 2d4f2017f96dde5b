package shellenv

import (
	"fmt"
	"strings"
	"unicode"
)

// Command joins words into a command for a person to paste into sh, quoting only where it must.
func Command(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		switch {
		case strings.ContainsFunc(word, unicode.IsControl):
			quoted[i] = quoteWithEscapes(word)
		case word == "" || strings.ContainsFunc(word, needsQuotes):
			quoted[i] = quoteForSh(word)
		default:
			quoted[i] = word
		}
	}
	return strings.Join(quoted, " ")
}

// quoteWithEscapes writes $'...' with octal escapes, which keeps control characters off the terminal.
func quoteWithEscapes(word string) string {
	var text strings.Builder
	for _, c := range []byte(word) {
		printable := c >= ' ' && c <= '~'
		if printable && c != '\'' && c != '\\' {
			text.WriteByte(c)
		} else {
			fmt.Fprintf(&text, `\%03o`, c)
		}
	}
	return "$'" + text.String() + "'"
}

func needsQuotes(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./:@+=,", r)
}
