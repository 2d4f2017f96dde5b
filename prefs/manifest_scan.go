package prefs

import (
	"path/filepath"
	"slices"
	"strings"
)

// scanManifest reads a Manifest that is laid out as Pkg writes it, and builds
// no tree: that is five times quicker, and Manifests are most of what an audit
// reads. It returns nil for any other text, valid or not, and leaves that to
// [parseManifest]. What it does return is exactly what parseManifest would.
//
// It knows these lines, with bare keys and with strings of ASCII that have no escapes:
//
//	# a comment
//	key = "string"
//	key = ["string", "string"]
//	key = true
//	[[deps.Name]]
//	    [deps.Name.extensions]
//
// Pkg sorts names and keys. Insisting on that order rules out duplicates.
func scanManifest(path, text string) *manifest {
	s := manifestScanner{path: path, rest: text}
	// Make room for the packages at once. No valid entry is shorter than its UUID.
	s.packages = make([]Package, 0, min(strings.Count(text, "[[deps."), len(text)/36))
	for s.line = 1; s.rest != ""; s.line++ {
		if !s.statement() || !s.endOfLine() {
			return nil
		}
	}
	for i := range s.packages {
		if !isUUID(s.packages[i].UUID) {
			return nil
		}
	}
	if !s.hasFormat {
		return nil
	}
	return &manifest{julia: s.julia, packages: s.packages}
}

// manifestScanner is the state of [scanManifest]. Each method that returns a
// bool reports whether the text went on as it should.
type manifestScanner struct {
	path string
	// rest is the text that has not been read, and line the number of its first line.
	rest string
	line int

	julia     string
	hasFormat bool
	packages  []Package

	// lastKey is the key before this one in the same table.
	lastKey string
	// entryKeys lists the keys of the last package's entry.
	entryKeys []string
	// subtable is the table within that entry which the lines now fill, or "".
	subtable string
	// list is the last array that was read.
	list []string
}

// subtables names the tables within an entry that say nothing of a [Package].
var subtables = []string{"extensions", "syntax", "weakdeps"}

func (s *manifestScanner) statement() bool {
	for s.skip(" ") {
	}
	switch {
	case s.rest == "", s.rest[0] == '\n', s.rest[0] == '\r':
		return true
	case s.skip("#"):
		s.take(&stringBytes)
		return true
	case s.skip("[[deps."):
		return s.entryHeader()
	case s.skip("[deps."):
		return s.subtableHeader()
	}
	return s.keyAndValue()
}

func (s *manifestScanner) endOfLine() bool {
	return s.skip("\n") || s.skip("\r\n") || s.rest == ""
}

// entry returns the package that is being read, or nil before the first.
func (s *manifestScanner) entry() *Package {
	if len(s.packages) == 0 {
		return nil
	}
	return &s.packages[len(s.packages)-1]
}

func (s *manifestScanner) entryHeader() bool {
	name := s.take(&keyBytes)
	if previous := s.entry(); name == "" || (previous != nil && name <= previous.Name) {
		return false
	}
	s.packages = append(s.packages, Package{Name: name, Origin: Origin{File: s.path, Line: s.line}})
	s.entryKeys = s.entryKeys[:0]
	s.subtable = ""
	s.lastKey = ""
	return s.skip("]]")
}

func (s *manifestScanner) subtableHeader() bool {
	entry := s.entry()
	if entry == nil || !s.skip(entry.Name) || !s.skip(".") {
		return false
	}
	name := s.take(&keyBytes)
	if name <= s.subtable || !slices.Contains(subtables, name) || slices.Contains(s.entryKeys, name) {
		return false
	}
	s.subtable = name
	s.lastKey = ""
	return s.skip("]")
}

func (s *manifestScanner) keyAndValue() bool {
	key := s.take(&keyBytes)
	if key <= s.lastKey || !s.skip(" = ") {
		return false
	}
	s.lastKey = key
	switch {
	case s.subtable != "":
		return s.anyValue()
	case s.entry() != nil:
		s.entryKeys = append(s.entryKeys, key)
		return s.entryValue(key)
	}
	return s.topValue(key)
}

// topValue reads the value of a key that stands before the first entry.
func (s *manifestScanner) topValue(key string) bool {
	switch key {
	case "deps":
		return false
	case "julia_version":
		return s.quoted(&s.julia)
	case "manifest_format":
		s.hasFormat = true
	}
	return s.anyValue()
}

func (s *manifestScanner) entryValue(key string) bool {
	entry := s.entry()
	switch key {
	case "uuid":
		return s.quoted(&entry.UUID)
	case "version":
		return s.quoted(&entry.Version)
	case "git-tree-sha1":
		return s.quoted(&entry.Tree)
	case "path":
		ok := s.quoted(&entry.Path)
		entry.Path = join(filepath.Dir(s.path), entry.Path)
		return ok
	case "deps":
		ok := s.array()
		entry.Deps = slices.Clone(s.list)
		return ok
	}
	return s.anyValue()
}

// anyValue skips a value.
func (s *manifestScanner) anyValue() bool {
	switch {
	case strings.HasPrefix(s.rest, `"`):
		return s.quoted(new(string))
	case strings.HasPrefix(s.rest, "["):
		return s.array()
	}
	return s.skip("true") || s.skip("false")
}

// array reads one or more strings into s.list.
func (s *manifestScanner) array() bool {
	s.list = s.list[:0]
	for more := s.skip("["); more; more = s.skip(", ") {
		var element string
		if !s.quoted(&element) {
			return false
		}
		s.list = append(s.list, element)
	}
	return len(s.list) > 0 && s.skip("]")
}

func (s *manifestScanner) quoted(content *string) bool {
	if !s.skip(`"`) {
		return false
	}
	*content = s.take(&stringBytes)
	return s.skip(`"`)
}

// skip skips prefix, if the text goes on with it.
func (s *manifestScanner) skip(prefix string) bool {
	if !strings.HasPrefix(s.rest, prefix) {
		return false
	}
	s.rest = s.rest[len(prefix):]
	return true
}

// take reads as many bytes as are in a set.
func (s *manifestScanner) take(set *byteSet) string {
	text := s.rest
	end := 0
	for end < len(text) && set[text[end]] {
		end++
	}
	s.rest = text[end:]
	return text[:end]
}

type byteSet [256]bool

var (
	keyBytes = bytesWhere(func(c byte) bool {
		isLetter := ('a' <= c && c <= 'z') || ('A' <= c && c <= 'Z')
		return isLetter || ('0' <= c && c <= '9') || c == '_' || c == '-'
	})
	stringBytes = bytesWhere(func(c byte) bool { return ' ' <= c && c <= '~' && c != '"' && c != '\\' })
)

func bytesWhere(holds func(byte) bool) byteSet {
	var set byteSet
	for c := range set {
		set[c] = holds(byte(c))
	}
	return set
}
