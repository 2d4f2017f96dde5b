package wording

import (
	"strings"
	"unicode/utf8"
)

// Width returns the number of columns that text takes, at one for each character.
func Width(text string) int { return utf8.RuneCountInString(text) }

// Wrap breaks a sentence at blanks into lines of at most room columns. The first
// line has only firstRoom, and stays empty if the first word is better off on the second.
// A word that is too long is not broken.
func Wrap(sentence string, firstRoom, room int) []string {
	var lines []string
	line, limit := "", firstRoom
	for i, word := range strings.Split(sentence, " ") {
		longer := word
		if i > 0 {
			longer = line + " " + word
		}
		breakHelps := i > 0 || firstRoom < room
		if Width(longer) > limit && breakHelps {
			lines = append(lines, line)
			longer, limit = word, room
		}
		line = longer
	}
	return append(lines, line)
}
