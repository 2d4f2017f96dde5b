package audit

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/report"
)

// Project is the result for one project. It keeps little, since there may be very many.
type Project struct {
	// File is the project file.
	File string `json:"project"`
	// Owner is the name of the user who owns that file, or else the user's number. It is nil on Windows.
	Owner *string `json:"owner"`
	// Julia is the version under which it was checked.
	Julia    string            `json:"julia"`
	Packages map[string]string `json:"packages"`
	Answer
	// Nodes is there only when node types are taken, and only with [ForJSON].
	Nodes []report.Node `json:"nodes,omitempty"`
	// Before and Breaks are there only in a comparison.
	Before *Answer `json:"before,omitempty"`
	Breaks *bool   `json:"breaks,omitempty"`
	// Diagnosis is nil unless the report's [Purpose] needs it.
	*report.Diagnosis
	// MustWait reports whether the plan's pin would do harm on the cluster as it is, before the change.
	MustWait bool `json:"must_wait,omitempty"`

	Status Status `json:"-"`
	// On names the nodes to which the status applies, and Reasons says why it does.
	On      []string `json:"-"`
	Reasons []string `json:"-"`
	// HasNewError reports an error that a node did not have before, whether or not it had another.
	HasNewError bool `json:"-"`
	// IsFine reports whether the project passes without even a warning.
	IsFine bool `json:"-"`

	uid   string
	cause Cause
	// juliaOption is the option with which it was loaded.
	juliaOption string
	// versions is there only until it is added to the report's.
	versions *Versions
}

// Answer is what a check of a project comes to.
type Answer struct {
	Outcome *report.Outcome `json:"outcome"`
	OK      bool            `json:"ok"`
	Verdict report.Verdict  `json:"verdict"`
	// Codes lists the codes of the findings, sorted and each once.
	Codes []string `json:"codes"`
}

// Status sums up a project.
type Status int

// The statuses, from the worst to the best.
const (
	Breaks      Status = iota // in a comparison: it loses a node on which it had no error
	Fails                     // it fails the check, and does not break
	FailsOnSome               // it passes the check, but has an error on some node types
	Warned                    // it passes with a warning; in a comparison, with one that it did not have before
	Passes
)

// Cause is what the projects of a group have in common.
type Cause struct {
	// Code is the finding's.
	Code string
	// SiteFix, if not empty, is the command with which the admin fixes it for everyone, by adding --legacy to a site.
	SiteFix string
}

// Dir returns the project's directory.
func (p *Project) Dir() string { return filepath.Dir(p.File) }

// Release returns the Manifest's version of CUDA.jl, or "".
func (p *Project) Release() string { return cmp.Or(p.Packages["CUDA"], p.Packages["CUDACore"]) }

func answerOf(s *report.Summary) Answer {
	codes := []string{}
	for _, finding := range s.Findings {
		codes = append(codes, finding.Code)
	}
	slices.Sort(codes)
	return Answer{Outcome: report.OutcomeOf(s.Here().Outcome), OK: s.OK, Verdict: s.Verdict, Codes: slices.Compact(codes)}
}
