package prefs

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs/toml"
)

// Version is a CUDA release. The hooks look at nothing finer than the minor version.
type Version = cuda.Version

// ParseVersion reads a version by the grammar of Julia's VersionNumber, which
// differs from semver's: "V12.4", "12.4rc1" and "12.4-" are all 12.4.
func ParseVersion(text string) (Version, error) {
	match := versionPattern.FindStringSubmatch(text)
	if match == nil {
		return Version{}, fmt.Errorf("%q is not a version", text)
	}
	var numbers [3]int
	for i := range numbers {
		n, err := strconv.ParseUint(cmp.Or(match[1+i], "0"), 10, 32)
		if err != nil {
			return Version{}, fmt.Errorf("%q is not a version", text)
		}
		numbers[i] = int(n)
	}
	return Version{Major: numbers[0], Minor: numbers[1]}, nil
}

// A pre-release and a build may each be a bare sign.
const (
	versionWord = `[0-9A-Za-z-]+`
	preRelease  = `(-|([A-Za-z][0-9A-Za-z-]*|-` + versionWord + `)(\.` + versionWord + `)*)`
	build       = `(\+(` + versionWord + `(\.` + versionWord + `)*)?)`
)

// Julia's pattern ends in $, which there also matches before a final newline.
var versionPattern = regexp.MustCompile(`^[vV]?(\d+)(?:\.(\d+))?(?:\.(\d+))?` + preRelease + `?` + build + `?\n?$`)

// ParseBool reads text as Julia's tryparse(Bool, text) does. Text that starts with a
// digit is an integer, in any of Julia's bases.
func ParseBool(text string) (value, ok bool) {
	word := strings.TrimFunc(text, unicode.IsSpace)
	startsWithDigit := text != "" && '0' <= text[0] && text[0] <= '9'
	if !startsWithDigit {
		return word == "true", word == "true" || word == "false"
	}
	hasBasePrefix := len(word) > 2 && slices.Contains([]string{"0b", "0o", "0x"}, word[:2])
	if hasBasePrefix {
		word = word[2:]
	}
	word = strings.TrimLeft(word, "0")
	return word == "1", word == "1" || word == ""
}

// State says what became of a setting.
type State int

// The states of a setting. Only Set gives it a value.
const (
	Unset   State = iota // no layer has it
	Set                  // a layer gives it a valid value
	Cleared              // a layer masks it with __clear__
	Invalid              // the package logs an error and drops it; weaker layers stay hidden
)

// Setting is one preference. Value is the zero value unless State is [Set].
type Setting[T any] struct {
	Value  T
	State  State
	Origin Origin
	// Text is what stands at Origin, in TOML syntax, if the setting is Set or Invalid.
	Text string
}

// setting interprets the winning value of a key.
func setting[T any](e entry, parse func(*toml.Node) (T, bool)) Setting[T] {
	s := Setting[T]{Origin: e.origin}
	switch {
	case e.node != nil:
		s.Text = e.node.String()
		s.State = Invalid
		if value, ok := parse(e.node); ok {
			s.State = Set
			s.Value = value
		}
	case e.origin.File != "":
		s.State = Cleared
	}
	return s
}

func versionOf(n *toml.Node) (Version, bool) {
	v, err := ParseVersion(n.Str())
	return v, err == nil
}

func boolOf(n *toml.Node) (value, ok bool) {
	if n.Kind == toml.Bool {
		return n.Text == "true", true
	}
	return ParseBool(n.Str())
}
