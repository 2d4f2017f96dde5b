package check

import (
	"fmt"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/cudapin/cudapin/detect/cuda"
)

// Range is the value of --require.
type Range struct {
	text        string
	constraints *semver.Constraints
}

// ParseRange reads a version or a semver constraint, and refuses one that no release can meet.
func ParseRange(text string) (*Range, error) {
	trimmed := strings.TrimSpace(text)
	constraints, err := semver.NewConstraint(asConstraint(trimmed))
	if err != nil {
		return nil, fmt.Errorf("%q is not a version or a range, such as '>=12.2 <13'", text)
	}
	r := &Range{text: trimmed, constraints: constraints}
	if !r.canHold() {
		return nil, fmt.Errorf("no MAJOR.MINOR can meet %q; a comma means \"and\", and || means \"or\"", text)
	}
	return r, nil
}

// asConstraint respells the plain forms that semver would misread.
func asConstraint(text string) string {
	hasOperator := strings.Trim(text, "0123456789.-v") != ""
	if hasOperator {
		return text
	}
	// Without the spaces, semver takes the upper end for a prerelease.
	if low, high, isRange := strings.Cut(text, "-"); isRange {
		return low + " - " + high
	}
	// A pin has no patch number.
	if strings.Count(text, ".") == 2 {
		return text[:strings.LastIndex(text, ".")]
	}
	return text
}

// canHold reports whether the range has any version from 1.0 to 99.9.
func (r *Range) canHold() bool {
	for major := 1; major < 100; major++ {
		for minor := range 10 {
			if r.Holds(cuda.V(major, minor)) {
				return true
			}
		}
	}
	return false
}

// Holds reports whether a known version is in the range.
func (r *Range) Holds(v cuda.Version) bool {
	return !v.IsZero() && r.constraints.Check(semver.New(uint64(v.Major), uint64(v.Minor), 0, "", ""))
}

func (r *Range) String() string { return r.text }

// rule returns the rule that the range adds.
func (r *Range) rule() Rule { return Rule{Code: RequireUnmet, Run: r.check, holdsWithoutCUDA: true} }

func (r *Range) check(p *Pass) {
	unmet := Finding{Effect: Fails, Subject: TheVersion, Brief: "CUDA " + r.text + " is required"}
	switch pinned, inUse := p.Pin.Written, p.VersionInUse(); {
	case p.UsesSystem && !p.Installed().IsZero() && !r.Holds(p.Installed()):
		unmet.Fix.Get = "a toolkit in the range " + r.text
		p.Report(unmet, "the toolkit is %s (%s), but %s is required", p.Installed(), p.Toolkit.Root, r)
	case !pinned.IsZero() && !r.Holds(pinned):
		unmet.At = p.Config.Runtime.Version.Origin
		p.Report(unmet, "the pin is %s, but %s is required", pinned, r)
	case pinned.IsZero() && inUse.IsZero():
		p.Report(unmet, "no version is pinned, but %s is required", r)
	case pinned.IsZero() && !r.Holds(inUse):
		p.Report(unmet, "no version is pinned, so Julia will pick %s, but %s is required", inUse, r)
	}
}
