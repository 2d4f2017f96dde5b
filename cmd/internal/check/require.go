package check

import (
	"fmt"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/cudapin/cudapin/detect"
)

// Range is the value of --require.
type Range struct {
	text        string
	constraints *semver.Constraints
}

// ParseRange reads a version or a semver constraint, and refuses one that no release can meet.
func ParseRange(text string) (*Range, error) {
	r := &Range{text: strings.TrimSpace(text)}
	spelt := r.text
	if strings.Trim(spelt, "0123456789.-v") == "" {
		if low, high, ok := strings.Cut(spelt, "-"); ok {
			spelt = low + " - " + high // which semver would take for a prerelease
		} else if strings.Count(spelt, ".") == 2 {
			spelt = spelt[:strings.LastIndex(spelt, ".")] // only major.minor is known of a pin
		}
	}
	var err error
	if r.constraints, err = semver.NewConstraint(spelt); err != nil {
		return nil, fmt.Errorf("%q is not a version or a range, such as '>=12.2 <13'", text)
	}
	for n := 10; n < 1000; n++ {
		if r.Holds(cuda(n/10, n%10)) {
			return r, nil
		}
	}
	return nil, fmt.Errorf("no MAJOR.MINOR can meet %q; a comma means \"and\", and || means \"or\"", text)
}

// Holds reports whether a known version is in the range.
func (r *Range) Holds(v detect.Version) bool {
	return !v.IsZero() && r.constraints.Check(semver.New(uint64(v.Major), uint64(v.Minor), 0, "", ""))
}

func (r *Range) String() string { return r.text }
