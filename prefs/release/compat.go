package release

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
)

// lastPatches has the newest release of each series of CUDA.jl.
const lastPatches = `4.0.1 4.1.4 4.2.0 4.3.2 4.4.2 5.0.0 5.1.2 5.2.0 5.3.5 5.4.3 5.5.2 5.6.1 5.7.3 5.8.5 5.9.7
	5.10.1 5.11.3 6.0.0 6.1.0 6.2.2 6.3.1 6.4.0 6.5.1`

// Allowed reads CUDA.jl's entry in a project's [compat], such as "5.4, 6". It
// returns the releases that it allows, oldest first. If the entry allows only
// releases outside the table, it returns the oldest of them. It returns
// false if Pkg would refuse the entry, or if it allows nothing.
func Allowed(compat string) ([]Version, bool) {
	var ranges []interval
	for entry := range strings.SplitSeq(compat, ",") {
		allowed, ok := parseInterval(strings.TrimSpace(entry))
		if !ok {
			return nil, false
		}
		ranges = append(ranges, allowed)
	}

	var list []Version
	for text := range strings.FieldsSeq(lastPatches) {
		last := Parse(text)
		for v := (Version{Major: last.Major, Minor: last.Minor}); v.Patch <= last.Patch; v.Patch++ {
			if slices.ContainsFunc(ranges, func(r interval) bool { return r.has(v) }) {
				list = append(list, v)
			}
		}
	}
	if len(list) > 0 {
		return list, true
	}
	var oldest []Version
	for _, r := range ranges {
		// The zero Version stands for no release.
		if v := cmp.Or(r.first, Version{Patch: 1}); r.has(v) {
			oldest = append(oldest, v)
		}
	}
	if oldest == nil {
		return nil, false
	}
	return []Version{slices.MinFunc(oldest, Version.Compare)}, true
}

// interval holds the versions from first up to but not including end.
type interval struct{ first, end Version }

var unbounded = Version{Major: math.MaxInt}

func (r interval) has(v Version) bool { return r.first.Compare(v) <= 0 && v.Compare(r.end) < 0 }

const compatVersion = `v?(\d+(?:\.\d+){0,2})`

// The forms of Pkg's semver_spec. A semver library is not used, because Pkg
// takes a bare version for a caret range and a comma for "or".
var (
	operatorForm = regexp.MustCompile(`^(?:([~^]?)|(>=|≥|=|<)\s*)` + compatVersion + `$`)
	hyphenForm   = regexp.MustCompile(`^` + compatVersion + `\s+-\s+` + compatVersion + `$`)
)

func parseInterval(entry string) (interval, bool) {
	if match := hyphenForm.FindStringSubmatch(entry); match != nil {
		return interval{first: Parse(match[1]), end: Parse(match[2]).next(countNumbers(match[2]))}, true
	}
	match := operatorForm.FindStringSubmatch(entry)
	if match == nil {
		return interval{}, false
	}

	v, given := Parse(match[3]), countNumbers(match[3])
	switch match[1] + match[2] {
	case ">=", "≥":
		return interval{first: v, end: unbounded}, true
	case "<":
		return interval{end: v}, true
	case "=":
		return interval{first: v, end: v.next(3)}, true
	case "~":
		return interval{first: v, end: v.next(min(given, 2))}, true
	}
	// A caret keeps the first number that is not 0.
	kept := 3
	if v.Major != 0 {
		kept = 1
	} else if v.Minor != 0 {
		kept = 2
	}
	return interval{first: v, end: v.next(min(given, kept))}, true
}

func countNumbers(version string) int { return 1 + strings.Count(version, ".") }

// next returns the first version that does not share v's first n numbers.
func (v Version) next(n int) Version {
	switch n {
	case 1:
		return Version{Major: v.Major + 1}
	case 2:
		return Version{Major: v.Major, Minor: v.Minor + 1}
	}
	return Version{Major: v.Major, Minor: v.Minor, Patch: v.Patch + 1}
}
