// Package wording holds the phrases that messages of several packages share,
// and fits a message to a screen: short paths, short lists and wrapped lines.
package wording

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/prefs"
)

// List joins names as a sentence does: "a, b and c".
func List(names []string) string {
	last := len(names) - 1
	if last < 1 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:last], ", ") + " and " + names[last]
}

// Are returns a [List] with its verb: "a is", or "a and b are".
func Are(names []string) string {
	if len(names) == 1 {
		return names[0] + " is"
	}
	return List(names) + " are"
}

// Join joins those of the parts that are not empty.
func Join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// Sentence gives a clause a capital and a full stop. A command or a key at its start stays as it is.
func Sentence(clause string) string {
	first, rest, _ := strings.Cut(clause, " ")
	if first != "cudapin" && strings.Trim(first, "abcdefghijklmnopqrstuvwxyz") == "" && !strings.HasPrefix(rest, "=") {
		clause = strings.ToUpper(clause[:1]) + clause[1:]
	}
	return clause + "."
}

// Names returns the names of components. It is never nil.
func Names(components []detect.Component) []string {
	names := make([]string, len(components))
	for i, component := range components {
		names[i] = component.Name
	}
	return names
}

// Components lists the names of components as a sentence does.
func Components(components []detect.Component) string { return List(Names(components)) }

// SumUp returns a sentence in which a long [List] of names is cut to the first
// few and a count. The reader is told that the JSON of a command has them all.
func SumUp(sentence string, names []string, command string) string {
	const longest, kept = 6, 4
	if len(names) <= longest {
		return sentence
	}
	short := fmt.Sprintf("%s and %d more (%s --json names all)", strings.Join(names[:kept], ", "), len(names)-kept, command)
	return strings.Replace(sentence, List(names), short, 1)
}

// Pin puts a pin in a few words, such as "12.4, local".
func Pin(pin prefs.Pin) string {
	text := "no version"
	if pin.Version.State == prefs.Set {
		text = pin.Version.Value.String()
	}
	if pin.Local.Value {
		return text + ", local"
	}
	return text + ", artifacts"
}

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
