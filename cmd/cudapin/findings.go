package main

import (
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/cmd/internal/plan"
	"github.com/cudapin/cudapin/cmd/internal/report"
)

func labelOf(severity report.Severity) styled {
	switch severity {
	case report.Error:
		return errorLabel
	case report.Warning:
		return warningLabel
	}
	return noteLabel
}

var alsoLabel = styled{text: "also", colour: faint}

// printGroup prints findings that have one cause together, and a note's own fix.
func printGroup(out *stream, group []report.Finding, summary *report.Summary) {
	for i, finding := range group {
		label := alsoLabel
		if i == 0 {
			label = labelOf(finding.Severity)
		}
		out.prose(label, finding.Text())
		if finding.Fix != nil && !slices.Contains(summary.Todo().Plan, *finding.Fix) && finding.Code != check.NodeUnfit {
			out.command(hintLabel, *finding.Fix)
		}
	}
}

// printSteps prints what to do, once for all findings. What would win a type that is left out comes after the advice on it.
func printSteps(out *stream, summary *report.Summary) {
	for _, step := range summary.Steps {
		if step.Wins == nil {
			out.command(fixLabel, step.Command)
		}
	}
	for _, advice := range summary.Advice {
		out.prose(hintLabel, advice)
	}
	for _, step := range summary.Steps {
		if step.Wins != nil {
			out.command(styled{text: "fix for " + nodes.List(step.Wins), colour: fixLabel.colour}, step.Command)
		}
	}
}

// offerFix says which steps of a plan "cudapin fix" would do, if any.
func (c *call) offerFix(out *stream, summary *report.Summary) {
	automatic := slices.DeleteFunc(slices.Clone(summary.Steps), func(step plan.Step) bool { return !step.IsAutomatic })
	// The automatic steps come first.
	var steps string
	switch len(automatic) {
	case 0:
		return
	case len(summary.Steps):
		steps = "this"
	case 1:
		steps = "the first step"
	default:
		steps = "the first " + count(len(automatic), "step")
	}

	command := "cudapin fix"
	if slices.ContainsFunc(c.LocalFlagNames(), func(name string) bool { return name != "explain" }) {
		command += " with the same flags"
	}
	out.prose(hintLabel, command+" does "+steps+" for you")
}

// printPlan prints the findings and then the steps.
func printPlan(out *stream, summary *report.Summary) {
	for _, group := range summary.Groups() {
		printGroup(out, group, summary)
	}
	printSteps(out, summary)
}

// printFailure is [printPlan] for one screen: only the most severe findings, and only the first few.
func printFailure(out *stream, summary *report.Summary) {
	const mostShown = 4
	main, shown := summary.Troubles().Main(), 0
	for _, group := range summary.Groups() {
		group = slices.DeleteFunc(group, func(f report.Finding) bool { return main != nil && f.Severity != report.SeverityOf(main.Effect) })
		group = group[:min(len(group), mostShown-shown)]
		printGroup(out, group, summary)
		shown += len(group)
	}
	if rest := len(summary.Findings) - shown; rest > 0 {
		out.prose(noteLabel, "cudapin status shows "+count(rest, "more finding"))
	}
	printSteps(out, summary)
}
