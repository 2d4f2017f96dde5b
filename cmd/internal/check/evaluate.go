// Package check judges whether a project gets a working CUDA on a node.
//
// A [Node] is the machine and a [Project] is the preferences. [Evaluate] runs
// the rules on one of each, so trying a fix or another project is a second call.
// Nothing here writes a file or touches the network.
package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/consumer"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/prefs"
)

// Policy says what the user demands of a project.
type Policy struct {
	// For is the consumer that the user named, or nil.
	For     *consumer.Consumer
	Require *Range
	// Strict lets warnings fail the check too.
	Strict bool
	// Ignore lists the codes of findings to leave out.
	Ignore []string
}

// Finding is one thing that is wrong, or worth knowing.
type Finding struct {
	Code     string
	Severity report.Severity
	Message  string
	// At is the place in a file that the finding is about, if there is one.
	At prefs.Origin
	// Fix is what the rule proposes.
	Fix Fix
}

// Result is the judgement of one project on one node.
type Result struct {
	Node     *Node
	Project  *Project
	Policy   Policy
	Findings []Finding

	facts *facts
}

// Evaluate runs the rules.
func Evaluate(node *Node, project *Project, policy Policy) *Result {
	f := gather(node, project, policy)
	result := &Result{Node: node, Project: project, Policy: policy, facts: f}
	for _, rule := range Rules {
		// While Julia cannot read a file, nobody knows what the pin is.
		mustWait := len(project.Config.Invalid) > 0 && !rule.holdsForAnyPin
		if mustWait || slices.Contains(policy.Ignore, rule.Code) {
			continue
		}
		for _, finding := range rule.find(f) {
			finding.Code = rule.Code
			finding.Severity = cmp.Or(finding.Severity, rule.Severity)
			result.Findings = append(result.Findings, finding)
		}
	}
	return result
}

// OK reports whether the check passes.
func (r *Result) OK() bool {
	return !slices.ContainsFunc(r.Findings, func(finding Finding) bool {
		return finding.Severity == report.Error || (finding.Severity == report.Warning && r.Policy.Strict)
	})
}

// Report returns the result in the shape of its JSON.
func (r *Result) Report(host string) *report.Report {
	config := r.Project.Config
	shaped := &report.Report{
		Schema:   report.Schema,
		Host:     report.Known(host),
		OK:       r.OK(),
		Runtime:  report.PinOf(config.Runtime),
		Compiler: report.PinOf(config.Compiler),
		Toolkit:  report.ToolkitOf(r.facts.toolkit),
		Driver:   report.DriverOf(r.facts.driver),
		Findings: []report.Finding{},
	}
	if config.Compat.State == prefs.Set {
		shaped.Compat = &config.Compat.Value
	}
	for _, finding := range r.Findings {
		shaped.Findings = append(shaped.Findings, report.Finding{
			Code:     finding.Code,
			Severity: finding.Severity,
			Message:  finding.Message,
			File:     report.Known(finding.At.File),
			Line:     report.Known(finding.At.Line),
			Fix:      report.Known(strings.Join(r.Project.Commands(finding.Fix), " && ")),
		})
	}
	return shaped
}
