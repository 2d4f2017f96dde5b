package main

import (
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/cmd/internal/report"
)

// printVerdict says what a check comes to.
func printVerdict(out *stream, summary *report.Summary) {
	verdict := summary.Verdict
	out.printf("%sverdict: %s", out.prefix, styledVerdict(verdict))
	column := len(out.prefix + "verdict: " + string(verdict))
	out.fill(plain(verdictDetail(summary, verdict)), margins{cursor: column, first: column + 1, others: 2})
}

func styledVerdict(verdict report.Verdict) styled {
	colours := map[report.Verdict]string{report.Works: green, report.Fails: red, report.Unknown: yellow}
	return styled{text: string(verdict), colour: colours[verdict]}
}

func verdictDetail(summary *report.Summary, verdict report.Verdict) string {
	var names, failing []string
	hasWarning := false
	for _, result := range summary.Results {
		names = append(names, result.Node.Name)
		if result.HasError() {
			failing = append(failing, result.Node.Name)
		}
		hasWarning = hasWarning || result.Findings.With(check.Risk) != nil
	}

	switch {
	case verdict == report.NoCUDA:
		return "(nothing here uses CUDA)"
	case verdict == report.Works && summary.Nodes.HasTypes:
		return "on " + nodes.List(names)
	case verdict == report.Fails && summary.Nodes.HasTypes:
		return "on " + nodes.List(failing)
	case verdict != report.Unknown:
		return ""
	}

	var doubts []string
	if failing != nil {
		doubts = append(doubts, "fails on "+nodes.List(failing))
	} else if hasWarning {
		doubts = append(doubts, "there are warnings")
	}
	if subjects := uncheckedSubjects(summary); subjects != "" {
		doubts = append(doubts, "not checked: "+subjects)
	}
	return "(" + strings.Join(doubts, "; ") + ")"
}

func uncheckedSubjects(summary *report.Summary) string {
	var subjects []string
	for _, f := range summary.All().With(check.Unknown) {
		if !slices.Contains(subjects, f.Subject) {
			subjects = append(subjects, f.Subject)
		}
	}
	return strings.Join(subjects, "; ")
}

func printUnchecked(out *stream, unchecked []string) {
	for _, text := range unchecked {
		out.prose(styled{text: "not checked", colour: faint}, text)
	}
}
