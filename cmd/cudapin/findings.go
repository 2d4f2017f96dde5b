package main

import (
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/cmd/internal/solve"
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

// printGroup tells findings with one cause as one.
func printGroup(out *stream, group solve.Group) {
	for i, finding := range group.Findings {
		label := alsoLabel
		if i == 0 {
			label = labelOf(finding.Severity)
		}
		out.prose(label, finding.Message+" ["+finding.Code+"]")
	}
	if group.Fix != "" {
		out.command(hintLabel, group.Fix)
	}
}

// printSteps prints what to do, once for all findings.
func printSteps(out *stream, plan *solve.Plan) {
	for _, step := range plan.Steps {
		out.command(fixLabel, step.Command)
	}
	if plan.Advice != "" {
		out.prose(hintLabel, plan.Advice)
	}
}

// printPlan prints the findings and then the steps.
func printPlan(out *stream, plan *solve.Plan) {
	for _, group := range plan.Groups() {
		printGroup(out, group)
	}
	printSteps(out, plan)
}
