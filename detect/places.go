package detect

import (
	"slices"
	"strings"

	"github.com/cudapin/cudapin/detect/fspath"
)

// Place is one step of a search.
type Place struct {
	// For is "toolkit" or "driver".
	For string `json:"for"`
	// Via is the variable or other source that named this place.
	Via string `json:"via"`
	// Path is empty if the source named nothing.
	Path string `json:"path"`
	// Result says what was found, or why the place was skipped.
	Result string `json:"result"`
}

// Searched returns the places looked at so far, in order.
func (m *Machine) Searched() []Place { return unique(slices.Clone(m.places)) }

func (m *Machine) noteToolkit(via, path, result string) {
	m.places = append(m.places, Place{For: "toolkit", Via: via, Path: path, Result: result})
}

func (m *Machine) noteDriver(via, path, result string) {
	m.places = append(m.places, Place{For: "driver", Via: via, Path: path, Result: result})
}

// Denied returns a path that this user may not read and that may hide a toolkit
// or a part of one, or "". It is the first that has been met so far in the toolkit
// in effect, or in a root that the search tried before it. Ask for it once something
// turns out to be missing.
func (m *Machine) Denied() string {
	toolkit := m.Toolkit()
	var roots []string
	if toolkit != nil {
		roots = slices.Clone(toolkit.Prefixes)
	}
	for _, place := range m.places {
		// A list of directories may name any that is private, such as /root/bin.
		fromList := strings.HasSuffix(place.Via, "PATH") && !slices.Contains(rootVariables, place.Via)
		if place.For == "toolkit" && place.Path != "" && !fromList {
			roots = append(roots, place.Path)
		}
	}

	for _, path := range m.disk.denied {
		holdsPath := func(root string) bool { return fspath.IsWithin(path, root) }
		if !slices.ContainsFunc(roots, holdsPath) {
			continue
		}
		// A toolkit works even if its root can only be entered, and not listed.
		if toolkit == nil || !slices.Contains(toolkit.Prefixes, path) {
			return path
		}
	}
	return ""
}
