package main

import (
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/wording"
)

// choice fails unless value is one of names.
func choice(what, value string, names []string) error {
	if slices.Contains(names, value) {
		return nil
	}
	const longestList = 24
	unknown := usagef("unknown %s %q", what, value)
	if name := wording.Nearest(value, names); name != "" {
		return unknown.with("did you mean " + name + "?")
	}
	if len(names) <= longestList {
		return unknown.with("choose from " + strings.Join(names, ", "))
	}
	return unknown
}
