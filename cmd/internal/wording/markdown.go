package wording

import "strings"

// Section is the part of a Markdown text under one second-level heading.
type Section struct {
	Title string
	// Paragraphs has each on one line.
	Paragraphs []string
}

// Sections returns the sections of a text, in order.
func Sections(markdown string) (sections []Section) {
	for _, text := range strings.Split(strings.ReplaceAll(markdown, "\r", ""), "\n## ")[1:] {
		parts := strings.Split(strings.TrimSpace(text), "\n\n")
		for i, part := range parts {
			parts[i] = strings.ReplaceAll(part, "\n", " ")
		}
		sections = append(sections, Section{Title: parts[0], Paragraphs: parts[1:]})
	}
	return sections
}
