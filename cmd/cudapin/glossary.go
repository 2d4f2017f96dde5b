package main

import (
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/wording"
)

// definition is a term of the messages that "cudapin help" explains.
type definition struct {
	name string
	// aliases are other names for it.
	aliases []string
	// brief is the meaning in a few words, and detail the sentences that follow it.
	brief, detail string
}

// glossary lists the terms, each after those that it builds on.
func glossary() (terms []definition) {
	for _, section := range wording.Sections(helpText("terms")) {
		names := strings.Split(section.Title, ", ")
		terms = append(terms, definition{name: names[0], aliases: names[1:], brief: section.Paragraphs[0], detail: section.Paragraphs[1]})
	}
	return terms
}

// topic returns the term as one word, for completion.
func (t definition) topic() string { return strings.ReplaceAll(t.name, " ", "-") }

// findTerm looks up a term in any case, singular or plural, with or without hyphens.
func findTerm(text string) (definition, bool) {
	key := termKey(text)
	for _, t := range glossary() {
		for _, name := range append([]string{t.name}, t.aliases...) {
			if termKey(name) == key {
				return t, true
			}
		}
	}
	return definition{}, false
}

func termKey(text string) string {
	key := strings.NewReplacer(" ", "", "-", "", "_", "").Replace(strings.ToLower(text))
	if stem, found := strings.CutSuffix(key, "ies"); found {
		return stem + "y"
	}
	return strings.TrimSuffix(key, "s")
}

func printTerm(out *stream, t definition) {
	out.paragraph(plain(t.name + ": " + t.brief))
	printParagraphs(out, []string{t.detail})
}

func printTermList(out *stream) {
	var rows [][]styled
	for _, t := range glossary() {
		rows = append(rows, cells(t.name, t.brief))
	}
	out.table("", rows)
	printParagraphs(out, []string{"cudapin help TERM says more about one."})
}
