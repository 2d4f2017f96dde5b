// Package release is the table of what each release of CUDA.jl, of its JLLs
// and of its toolkit search does. It reads no file and runs nothing.
//
// The package is public only because both prefs and artifacts need it.
package release

import (
	"cmp"
	"strconv"
	"strings"
)

// Version is a package's version as a Manifest gives it. The build, the N of
// "+N", counts as a fourth number, because JLLs change behaviour between
// builds. Semver libraries ignore it, which is why none is used here.
//
// The zero Version means that the release is not known. Every lookup in this
// package answers it with the rules of the newest release.
type Version struct {
	Major, Minor, Patch, Build int
}

// Parse reads a version such as "5.4.3", "0.14.1+0" or "6.0.0-DEV". Numbers
// that are left out are 0. Text that is no version gives the zero Version.
func Parse(text string) Version {
	// Every look into the tables comes here, so it is one pass over the text.
	var numbers [3]int
	field, digits := 0, 0
	for i := range len(text) {
		switch c := text[i]; {
		case '0' <= c && c <= '9' && digits < 18:
			numbers[field] = 10*numbers[field] + int(c-'0')
			digits++
		case c == '.' && digits > 0 && field+1 < len(numbers):
			field, digits = field+1, 0
		case c == '+' || c == '-':
			// A build that is not a number says nothing about behaviour, and counts as 0.
			_, build, _ := strings.Cut(text[i:], "+")
			buildNumber, _ := strconv.Atoi(cmp.Or(build, "0"))
			return Version{Major: numbers[0], Minor: numbers[1], Patch: numbers[2], Build: buildNumber}
		default:
			return Version{}
		}
	}
	return Version{Major: numbers[0], Minor: numbers[1], Patch: numbers[2]}
}

// IsZero reports whether the release is not known.
func (v Version) IsZero() bool { return v == Version{} }

// String returns the three numbers, and the build unless it is 0.
func (v Version) String() string {
	text := strconv.Itoa(v.Major) + "." + strconv.Itoa(v.Minor) + "." + strconv.Itoa(v.Patch)
	if v.Build != 0 {
		text += "+" + strconv.Itoa(v.Build)
	}
	return text
}

// Compare returns -1, 0 or 1 as v is older than, equal to or newer than other. The zero Version comes first.
func (v Version) Compare(other Version) int {
	return cmp.Or(
		cmp.Compare(v.Major, other.Major),
		cmp.Compare(v.Minor, other.Minor),
		cmp.Compare(v.Patch, other.Patch),
		cmp.Compare(v.Build, other.Build),
	)
}

// since reports whether v is the release first or a later one. An unknown
// release counts as the newest.
func (v Version) since(first string) bool {
	return v.IsZero() || v.Compare(Parse(first)) >= 0
}

// between reports whether v is the release first or a later one, and older than the release end. An empty bound is open.
func (v Version) between(first, end string) bool {
	return v.since(first) && (end == "" || !v.since(end))
}

// isKnownWithin is between for a rule that is not claimed of an unknown release.
func (v Version) isKnownWithin(first, end string) bool { return !v.IsZero() && v.between(first, end) }

// isPast reports whether v has a later major or minor than the release last.
// A later patch or build does not count, since it changes no behaviour as a rule.
func (v Version) isPast(last string) bool {
	known := Parse(last)
	return v.Major > known.Major || (v.Major == known.Major && v.Minor > known.Minor)
}
