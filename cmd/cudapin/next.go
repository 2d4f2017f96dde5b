package main

import (
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/cmd/internal/plan"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/cmd/internal/shell"
	"github.com/cudapin/cudapin/cmd/internal/wording"
)

const jobLine = "cudapin exec -- julia --project main.jl"

// helperOf names the command that does the steps which need no user: sync if there is work for it, or else fix.
func helperOf(summary *report.Summary) string {
	if summary.All().Has(check.NotPrecompiled) || slices.ContainsFunc(summary.Steps, func(step plan.Step) bool { return step.IsDownload }) {
		return "sync"
	}
	return "fix"
}

// printNext prints the plan as the commands that a user would type, each with what it is for.
func (c *call) printNext(out *stream, summary *report.Summary) {
	rows, upgrades := c.nextSteps(summary)
	// The advice would repeat what the upgrade brings, or what the headline has advised.
	advice, shared := summary.Advice, summary.Shared()
	if upgrades || (shared != nil && shared[0].Effect == check.Fails && shared[0].Fix.Advice != "" && shared[0].Subject != check.TheVersion) {
		advice = nil
	}
	if len(rows)+len(advice) > 0 {
		out.printf("\n")
	}
	for i, row := range rows {
		if i == 0 {
			row[0] = styled{text: "Next:", colour: bold}
		}
		if row[2].text == "" {
			rows[i] = row[:2]
		}
	}
	for i, row := range rows {
		if !out.fits("", rows, i) {
			rows[i] = row[:2]
		}
	}
	out.table("", rows)
	for _, text := range advice {
		out.paragraph(plain(wording.Sentence(text)))
	}
}

func (c *call) nextSteps(summary *report.Summary) (rows [][]styled, upgrades bool) {
	add := func(command, purpose string) {
		rows = append(rows, []styled{{}, {text: command, isCommand: true}, plain(purpose)})
	}
	if summary.Plan.NoLocal != "" && summary.Shared() != nil {
		add(summary.Plan.NoLocal, "unless local mode is meant")
	}
	if work := ownWork(summary); work != nil {
		add(c.again(helperOf(summary)), wording.List(work))
	}
	for _, step := range summary.Steps {
		forNodes := ""
		if step.Wins != nil {
			forNodes = "for " + nodes.List(step.Wins)
		}
		switch {
		case step.IsAutomatic || step.IsDownload:
		case step.IsUpgrade && !c.given.upgrade:
			add(c.again("sync", "--upgrade"), wording.Join(", ", "gets CUDA.jl "+summary.Plan.Upgrade.Short(), forNodes))
			upgrades = true
		default:
			add(step.Command, forNodes)
		}
	}
	if rows == nil && summary.OK && summary.Shared() == nil && summary.Facts.HasCUDAJL {
		add(jobLine, "in a job")
	}
	return rows, upgrades
}

// ownWork says what sync or fix would do.
func ownWork(summary *report.Summary) (work []string) {
	edit := summary.Plan.Edit
	isAutomatic := slices.ContainsFunc(summary.Steps, func(step plan.Step) bool { return step.IsAutomatic })
	switch {
	case !isAutomatic:
	case edit == nil:
		work = append(work, "removes that cache")
	case edit.Version != nil:
		work = append(work, "pins CUDA "+edit.Version.String())
	case edit.Reactant != nil:
		work = append(work, "pins Reactant")
	default:
		work = append(work, "corrects the settings")
	}
	switch {
	case helperOf(summary) != "sync":
	case summary.Facts.NotInstalled != nil:
		work = append(work, "installs the project")
	case summary.All().Has(check.ArtifactMissing):
		work = append(work, "downloads CUDA")
	default:
		work = append(work, "precompiles")
	}
	return work
}

// again returns another command about the same project and nodes.
func (c *call) again(words ...string) string {
	flags := c.flagsNamed("project", "no-project", "julia", "toolkit", "driver", "gpu", "platform", "offline", "on", "require", "for")
	return shell.Command(slices.Concat([]string{"cudapin"}, words, flags)...)
}
