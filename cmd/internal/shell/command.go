package shell

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Command joins words into a command for a person to paste into sh, quoting only where it must.
func Command(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		switch {
		case !utf8.ValidString(word) || strings.ContainsFunc(word, IsUnsafe):
			quoted[i] = quoteWithEscapes(word)
		case word == "" || strings.ContainsFunc(word, needsQuotes):
			quoted[i] = quoteForSh(word)
		default:
			quoted[i] = word
		}
	}
	return strings.Join(quoted, " ")
}

// IsUnsafe reports whether a terminal would obey a character, or reorder the text for it.
func IsUnsafe(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }

// quoteWithEscapes spells a word that cannot be shown as it is with octal escapes.
func quoteWithEscapes(word string) string {
	var text strings.Builder
	for i, c := range []byte(word) {
		isOption := i == 0 && c == '-'
		if c >= ' ' && c <= '~' && !isOption && !strings.ContainsRune(`'\%!`, rune(c)) {
			text.WriteByte(c)
		} else {
			fmt.Fprintf(&text, `\%03o`, c)
		}
	}
	// Debian's sh lacks $'...', so that is only for the last newline, which $(...) would drop.
	if strings.HasSuffix(word, "\n") {
		return "$'" + text.String() + "'"
	}
	return `"$(printf '` + text.String() + `')"`
}

func needsQuotes(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./:@+=,", r)
}
