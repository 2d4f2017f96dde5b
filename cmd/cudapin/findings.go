package main

import (
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/nodes"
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
		if finding.Fix != nil && !slices.Contains(summary.Diagnosis().Plan, *finding.Fix) && finding.Code != check.NodeUnfit {
			out.command(hintLabel, *finding.Fix)
		}
	}
}

// printSteps prints what to do, once for all findings. What would win a type that is left out comes after the advice on it.
func printSteps(out *stream, summary *report.Summary) {
	steps := summary.Steps
	for len(steps) > 0 && steps[0].Wins == nil {
		out.command(fixLabel, steps[0].Command)
		steps = steps[1:]
	}
	for _, advice := range summary.Advice {
		out.prose(hintLabel, advice)
	}
	for _, step := range steps {
		label := fixLabel
		if step.Wins != nil {
			label.text = "fix for " + nodes.List(step.Wins)
		}
		out.command(label, step.Command)
	}
}

// printPlan prints the findings and then the steps.
func printPlan(out *stream, summary *report.Summary) {
	for _, group := range summary.Groups() {
		printGroup(out, group, summary)
	}
	printSteps(out, summary)
}
