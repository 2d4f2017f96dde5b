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

// offerFix says which command would do the steps of a plan: sync if there is work for it, or else fix.
func (c *call) offerFix(out *stream, summary *report.Summary) {
	isCold := slices.ContainsFunc(summary.Findings, func(f report.Finding) bool { return f.Code == check.NotPrecompiled })
	if isCold || slices.ContainsFunc(summary.Steps, func(step plan.Step) bool { return step.IsDownload }) {
		out.prose(hintLabel, c.withSameFlags("cudapin sync")+" pins, installs and precompiles what is missing")
	} else if steps := automaticPart(summary.Steps); steps != "" {
		out.prose(hintLabel, c.withSameFlags("cudapin fix")+" does "+steps+" for you")
	}
	c.offerUpgrade(out, summary)
}

func (c *call) offerUpgrade(out *stream, summary *report.Summary) {
	if slices.ContainsFunc(summary.Steps, func(step plan.Step) bool { return step.IsUpgrade }) {
		out.prose(hintLabel, c.withSameFlags("cudapin sync --upgrade")+" moves CUDA.jl for you, if that wins a node and loses none")
	}
}

// automaticPart names the steps that fix does, which come first. It is "" if there are none.
func automaticPart(steps []plan.Step) string {
	automatic := slices.DeleteFunc(slices.Clone(steps), func(step plan.Step) bool { return !step.IsAutomatic })
	switch len(automatic) {
	case 0:
		return ""
	case len(steps):
		return "this"
	case 1:
		return "the first step"
	}
	return "the first " + count(len(automatic), "step")
}

func (c *call) withSameFlags(command string) string {
	if len(c.flags) > len(c.flagsNamed("explain")) {
		return command + " with the same flags"
	}
	return command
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
