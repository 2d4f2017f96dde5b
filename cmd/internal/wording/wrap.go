package wording

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Width returns the number of columns that text takes, at one for each character.
func Width(text string) int { return utf8.RuneCountInString(text) }

// Wrap breaks a sentence at blanks into lines of at most room columns. The first
// line has only firstRoom, and stays empty if the first word is better off on the second.
// A word that is too long is not broken, and neither is a command within the sentence.
func Wrap(sentence string, firstRoom, room int) []string {
	var lines []string
	line, limit := "", firstRoom
	for i, phrase := range phrases(sentence) {
		longer := phrase
		if i > 0 {
			longer = line + " " + phrase
		}
		breakHelps := i > 0 || firstRoom < room
		if Width(longer) > limit && breakHelps {
			lines = append(lines, line)
			longer, limit = phrase, room
		}
		line = longer
	}
	return append(lines, line)
}

// phrases splits a sentence into what must stay on one line: a word, a span in
// backquotes, or a command with its arguments.
func phrases(sentence string) []string {
	var list []string
	for word := range strings.SplitSeq(sentence, " ") {
		if last := len(list) - 1; last >= 0 && continues(list[last], word) {
			list[last] += " " + word
		} else {
			list = append(list, word)
		}
	}
	return list
}

// programs are those whose commands stand within messages.
var programs = []string{"cudapin", "chmod", "nvidia-smi"}

// continues reports whether a word belongs to the phrase before it.
func continues(phrase, word string) bool {
	if strings.HasPrefix(phrase, "`") {
		return strings.Count(phrase, "`") == 1
	}
	program, arguments, _ := strings.Cut(strings.TrimPrefix(phrase, "("), " ")
	hasEnded := strings.TrimRight(phrase, ".,;:)") != phrase
	if !slices.Contains(programs, program) || hasEnded || word == "" {
		return false
	}
	looksLikeArgument := !unicode.IsLower(rune(word[0])) || strings.Contains(word, "+")
	return arguments == "" || looksLikeArgument
}
