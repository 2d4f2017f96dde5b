//go:build linux && amd64

package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/testdata/fixture"
)

// contract compares a snapshot in testdata/contract with what it should hold.
// A snapshot may only gain lines, so -update refuses to drop one. The copy from
// the last release, which no test writes, catches a line that was dropped by
// hand. Neither check needs the history, which a shallow clone lacks.
func contract(t *testing.T, name, current string) {
	t.Helper()
	dir := filepath.Join(repository, "testdata/contract")
	if lost := lostPromises(fixture.Read(t, filepath.Join(dir, "released", name)), current); len(lost) > 0 {
		t.Fatalf("%s must keep what was released, and would lose:\n%s", name, strings.Join(lost, "\n"))
	}
	if lost := lostPromises(fixture.Read(t, filepath.Join(dir, name)), current); len(lost) > 0 {
		t.Fatalf("%s would lose these lines. They were never released; if the change is meant, run\n"+
			"  cp testdata/contract/released/%[1]s testdata/contract/ && go test ./cmd/cudapin -update\n%s", name, strings.Join(lost, "\n"))
	}
	golden(t, "testdata/contract/"+name, current)
}

// lostPromises returns what the old snapshot promises and the current one does not.
func lostPromises(old, current string) []string {
	kept := promises(current)
	return slices.DeleteFunc(promises(old), func(promise string) bool { return slices.Contains(kept, promise) })
}

// promises returns the lines of a snapshot. A line of Go means something only
// in its place, so it is preceded by its package and type. A constant that is
// counted by iota is followed by its position, which is its value.
func promises(snapshot string) []string {
	var list []string
	var pkg, block string
	var counted []string // the constants since the last iota in this block
	for line := range strings.Lines(snapshot) {
		words := strings.Fields(line)
		text := strings.Join(words, " ")
		switch {
		case text == "", isConflictMarker(text):
		case words[0] == "package":
			pkg = words[1] + ": "
		case !strings.HasPrefix(line, "\t") && (strings.HasSuffix(text, "{") || strings.HasSuffix(text, "(")):
			block = text + " "
			counted = nil
			list = append(list, pkg+text)
		case !strings.HasPrefix(line, "\t") && (text == "}" || text == ")"):
			block = ""
		case block == "const ( " && len(words) == 1 && counted != nil:
			list = append(list, fmt.Sprintf("%sconst %s, %d after %s", pkg, text, len(counted), counted[0]))
			counted = append(counted, text)
		default:
			if slices.Contains(words, "iota") {
				counted = []string{words[0]}
			}
			list = append(list, pkg+block+text)
		}
	}
	return list
}

// isConflictMarker lets -update settle a merge conflict in a snapshot.
func isConflictMarker(line string) bool {
	return slices.ContainsFunc([]string{"<<<<<<<", "|||||||", "=======", ">>>>>>>"}, func(marker string) bool {
		return strings.HasPrefix(line, marker)
	})
}

func TestLostPromises(t *testing.T) {
	const old = "package p\n\nconst (\n\tA\tT\t= iota\n\tB\n)\ntype One struct {\n\tX\tint\n}\ntype Two struct {\n\tX\tint\n}\nfunc F()\n"
	for _, c := range []struct {
		name     string
		from, to string
		lost     string
	}{
		{name: "a new field", from: "One struct {\n", to: "One struct {\n\tY\tbool\n"},
		{name: "a new last constant", from: "\tB\n", to: "\tB\n\tC\n"},
		{name: "other spacing", from: "X\tint", to: "X\t\tint"},
		{name: "a lost function", from: "func F()\n", to: "", lost: "p: func F()"},
		{name: "a function in another package", from: "func F()\n", to: "package q\nfunc F()\n", lost: "p: func F()"},
		{name: "a field that another type has too", from: "\tX\tint\n", to: "", lost: "p: type One struct { X int"},
		{name: "a renumbered constant", from: "\tB\n", to: "\tC\n\tB\n", lost: "p: const B, 1 after A"},
	} {
		current := strings.Replace(old, c.from, c.to, 1)
		if got := strings.Join(lostPromises(old, current), "\n"); got != c.lost {
			t.Errorf("%s: lost %q, want %q", c.name, got, c.lost)
		}
	}
}
