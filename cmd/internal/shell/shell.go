// Package shell writes environment settings for shells and module systems,
// so that whatever a value holds stays text.
package shell

import (
	"fmt"
	"maps"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Op says what a setting does to its variable.
type Op string

// The operations.
const (
	Set     Op = "set"
	Prepend Op = "prepend" // a directory, to a list such as PATH
	Append  Op = "append"  // a word, to a list of flags
	Unset   Op = "unset"   // the value is empty
)

// Setting is one change to the environment.
type Setting struct {
	Name  string `json:"name"`
	Op    Op     `json:"op"`
	Value string `json:"value"`
}

// Apply returns a copy of env with the settings made.
func Apply(env map[string]string, settings []Setting) map[string]string {
	changed := map[string]string{}
	maps.Copy(changed, env)
	for _, s := range settings {
		old := changed[s.Name]
		switch {
		case s.Op == Unset:
			delete(changed, s.Name)
		case s.Op == Prepend && old != "":
			changed[s.Name] = s.Value + string(os.PathListSeparator) + old
		case s.Op == Append && old != "":
			changed[s.Name] = old + " " + s.Value
		default:
			changed[s.Name] = s.Value
		}
	}
	return changed
}

// Check fails for a value that not every format can carry.
func (s Setting) Check() error {
	switch {
	case strings.ContainsFunc(s.Value, unicode.IsControl):
		return fmt.Errorf("%q cannot go into %s: it holds a control character", s.Value, s.Name)
	case s.Op == Prepend && strings.ContainsRune(s.Value, os.PathListSeparator):
		return fmt.Errorf("%q cannot go into %s: %q separates that list", s.Value, s.Name, os.PathListSeparator)
	}
	return nil
}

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
