// Package check judges whether a project gets a working CUDA on a node.
//
// A [Node] is the machine and a [Project] is the preferences. [Evaluate] works
// out the [Outcome] and runs the rules on one of each, so trying a fix or another
// project is a second call. Nothing here writes a file or touches the network.
package check

import (
	"cmp"
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/consumer"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/prefs"
)

// Policy says what the user demands of a project.
type Policy struct {
	// For is the consumer that the user named, or nil.
	For     *consumer.Consumer
	Require *Range
	// Program is the path of the program that will run the consumer, or "" if it is taken from PATH.
	Program string
	// RequireGPU fails a node on which no driver works.
	RequireGPU bool
	// RequireToolkit fails a project in local mode whose toolkit is missing or incomplete. RequireGPU implies it.
	RequireToolkit bool
	// Strict lets warnings fail the check too.
	Strict bool
	// Ignore lists the codes of findings to leave out.
	Ignore []string
	// SkipDepots leaves artifacts and caches unjudged, for a project whose owner's depots are not known.
	SkipDepots bool
}

func (p Policy) requiresToolkit() bool { return p.RequireGPU || p.RequireToolkit }

// Finding is one thing that is wrong, or worth knowing.
type Finding struct {
	Code     string
	Severity report.Severity
	Message  string
	// Components names the components that Message lists, if there may be many.
	Components []string
	// At is the place in a file that the finding is about, if there is one.
	At prefs.Origin
	// Fix is what the rule proposes. Only the plan decides what is done.
	Fix Fix

	// Cause is shared by findings that are to be told as one.
	Cause Cause
	// Brief, if not empty, says without any place why a version will not do.
	Brief string
	// Needs, if not empty, names what would mend the finding where no pin can: a release, a driver or a toolkit.
	Needs string
	// DefeatsPin reports that no pin is worth writing while this finding stands.
	DefeatsPin bool
}

// Text returns the message for people, with a long list of components summed up.
func (f Finding) Text() string { return wording.SumUp(f.Message, f.Components, "check") }

// Cause is what several findings may have in common.
type Cause int

// The causes.
const (
	NoSharedCause Cause = iota
	CauseVersion        // the version in use is the wrong one
)

// Result is the judgement of one project on one node.
type Result struct {
	Node    *Node
	Project *Project
	Policy  Policy
	// Outcome is nil for CUDA.jl 3 and older, and for another consumer.
	Outcome  *Outcome
	Findings []Finding

	facts *facts
}

// Evaluate runs the rules.
func Evaluate(node *Node, project *Project, policy Policy) *Result {
	f := gather(node, project, policy)
	result := &Result{Node: node, Project: project, Policy: policy, Outcome: f.outcome, facts: f}
	for _, rule := range Rules {
		if !f.applies(rule) {
			continue
		}
		for _, finding := range rule.find(f) {
			finding.Code = rule.Code
			finding.Severity = cmp.Or(finding.Severity, rule.Severity)
			finding.DefeatsPin = rule.defeatsPin && finding.Severity == report.Error
			result.Findings = append(result.Findings, finding)
		}
	}
	return result
}

// WithPin judges the same project on the same node as if a change had been written. It writes nothing.
func (r *Result) WithPin(change prefs.Change) (*Result, error) {
	edit, err := r.Project.Config.Try(change)
	if err != nil {
		return nil, err
	}
	return Evaluate(r.Node, r.Project.With(edit.Config), r.Policy), nil
}

func (f *facts) applies(rule Rule) bool {
	pinIsUnknown := len(f.config.Invalid) > 0
	switch {
	case pinIsUnknown && !rule.holdsForAnyPin, rule.onlyForJulia && !f.isForJulia():
		return false
	}
	return !slices.Contains(f.policy.Ignore, rule.Code)
}

// OK reports whether the check passes.
func (r *Result) OK() bool {
	return !slices.ContainsFunc(r.Findings, func(finding Finding) bool {
		return finding.Severity == report.Error || (finding.Severity == report.Warning && r.Policy.Strict)
	})
}

// Count returns the number of findings with a code.
func (r *Result) Count(code string) int {
	count := 0
	for _, finding := range r.Findings {
		if finding.Code == code {
			count++
		}
	}
	return count
}

// HasWholeToolkit reports whether the project is in local mode, and gets all that it needs from a toolkit here.
func (r *Result) HasWholeToolkit() bool {
	lacks := r.Count(componentMissingCode) + r.Count(componentMisplacedCode) + r.Count(toolkitUnreachableCode)
	return r.facts.localMode && r.facts.toolkit != nil && lacks == 0
}

// IsForJulia reports whether the consumer that was judged is CUDA.jl.
func (r *Result) IsForJulia() bool { return r.facts.isForJulia() }

// Releases returns the releases by which the project was judged.
func (r *Result) Releases() prefs.Releases { return r.facts.releases }

// CompilerTableIsRead reports whether the project's compiler JLL has preferences of its own.
func (r *Result) CompilerTableIsRead() bool { return r.facts.compilerTableIsRead() }

// CompatFromVariable reports whether [CompatVariable] is set, and no preference beats it.
func (r *Result) CompatFromVariable() bool {
	return r.Node.env(CompatVariable) != "" && !r.facts.compatKeyDecides()
}

// Report returns the result in the shape of its JSON. The plan adds the fixes.
func (r *Result) Report(host string) *report.Report {
	config := r.Project.Config
	shaped := &report.Report{
		Schema:   report.Schema,
		Host:     report.Known(host),
		OK:       r.OK(),
		Project:  report.Known(config.Project),
		Packages: r.facts.releases.Own,
		Outcome:  r.Outcome.Report(),
		Runtime:  report.PinOf(config.Runtime),
		Compiler: report.PinOf(config.Compiler),
		Compat:   r.facts.compat(),
		Toolkit:  report.ToolkitOf(r.facts.toolkit),
		Driver:   report.DriverOf(r.facts.driver),
		Caches:   r.reportCaches(),
		Findings: []report.Finding{},
		Plan:     []string{},
	}
	for _, finding := range r.Findings {
		shaped.Findings = append(shaped.Findings, report.Finding{
			Code:     finding.Code,
			Severity: finding.Severity,
			Message:  finding.Message,
			File:     report.Known(finding.At.File),
			Line:     report.Known(finding.At.Line),
		})
	}
	return shaped
}
