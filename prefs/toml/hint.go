package toml

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"
)

// withHint improves go-toml's message for the mistakes that people make by hand.
// The error is at offset in text, which is normalized.
func withHint(message string, text []byte, offset int) string {
	// The two bytes that start a UTF-16 file are not UTF-8, so both were replaced.
	if bytes.HasPrefix(text, []byte{standIn, standIn}) {
		return "the file is not UTF-8 text (UTF-16, perhaps), and Julia reads nothing else"
	}
	character, _ := utf8.DecodeRune(text[offset:])
	if character >= utf8.RuneSelf && character != utf8.RuneError {
		return fmt.Sprintf("unexpected character %q (%U); TOML needs plain quotes and spaces", character, character)
	}
	line := text[lineStart(text, offset):lineEnd(text, offset)]
	if bytes.HasPrefix(bytes.TrimSpace(line), []byte("```")) {
		return "this line is a Markdown fence, not TOML; remove the fences and keep what is between them"
	}
	if bytes.HasPrefix(line, []byte("<<<<<<<")) {
		return "the file holds an unresolved merge conflict"
	}
	_, value, hasValue := bytes.Cut(line, []byte("="))
	if hasValue && !bytes.ContainsAny(value, `"'[{`) {
		return message + "; text and versions need quotes"
	}
	if strings.Contains(message, "escape") {
		return message + "; write a path with backslashes in 'single quotes'"
	}
	return message
}
