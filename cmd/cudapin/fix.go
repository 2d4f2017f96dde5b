package main

import (
	"github.com/urfave/cli/v2"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/cmd/internal/plan"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/cmd/internal/site"
	"github.com/cudapin/cudapin/prefs"
)

func (c *call) fixCommand() *cli.Command {
	return &cli.Command{
		Name:   "fix",
		Usage:  "pin the CUDA version that works on the most nodes, or say why none does",
		Action: c.action(runFix, 0, 0),
		Flags:  c.checkFlags(c.dryRunFlag(), c.onFlag()),
	}
}

// fixReport is the output of fix --json.
type fixReport struct {
	editReport
	OK      bool            `json:"ok"`
	Verdict report.Verdict  `json:"verdict"`
	Outcome *report.Outcome `json:"outcome"`
	report.Todo
	Unchecked []string      `json:"unchecked"`
	Nodes     []report.Node `json:"nodes,omitempty"`
}

func runFix(c *call) error {
	checked, policy, err := c.checkProject()
	if err != nil {
		return err
	}
	ctx, stop := interruptible()
	defer stop()
	fixed, err := plan.Fix(ctx, checked, c.given.dryRun)
	if err != nil {
		return err
	}

	removed := removedCaches(fixed)
	left := report.Explain(fixed.Left, policy)
	ok := left.OK && !fixed.Left.IsRefused && fixed.NotRemoved == nil
	if c.given.json {
		err = c.out.json(c.reportFix(fixed.Edit, removed, left, ok))
	} else {
		c.printFixed(fixed, left, removed)
	}
	switch {
	case err != nil:
		return err
	case fixed.NotRemoved != nil:
		return failureOf(fixed.NotRemoved).with("the owner of that precompile cache must remove it")
	case !ok:
		return errNo
	}
	return nil
}

func removedCaches(fixed *plan.Fixed) (removed []site.File) {
	for _, path := range fixed.Removed {
		removed = append(removed, site.File{Path: path, State: site.Removed})
	}
	return removed
}

func (c *call) reportFix(edit *prefs.Edit, removed []site.File, left *report.Summary, ok bool) fixReport {
	after := left.Report(hostName())
	return fixReport{
		editReport: c.reportEdit(edit, removed),
		OK:         ok,
		Verdict:    after.Verdict,
		Outcome:    after.Outcome,
		Todo:       after.Todo,
		Unchecked:  after.Unchecked,
		Nodes:      after.Nodes,
	}
}

// printFixed reports what was done, and what is left to do. After a failure the verdict comes first.
func (c *call) printFixed(fixed *plan.Fixed, left *report.Summary, removed []site.File) {
	if fixed.Left.IsRefused {
		c.say(errorLabel, "nothing was changed: %s", left.Advice[0])
		return
	}
	hasFailed := !left.OK && !needsOnlyFetch(left.Troubles())
	if hasFailed {
		printVerdict(c.err, left)
	}
	if !hasFailed || len(fixed.Edit.Files)+len(removed) > 0 {
		c.printChanges(fixed, removed)
	}
	c.noteUnchecked(left)
	if hasFailed {
		printFailure(c.err, left)
	} else {
		printPlan(c.err, left)
	}
}

// needsOnlyFetch reports whether nothing but the download keeps a check from passing.
func needsOnlyFetch(troubles check.Findings) bool {
	main := troubles.Main()
	return main != nil && !troubles.With(main.Effect).Any(func(f check.Finding) bool { return f.Code != check.ArtifactMissing })
}

func (c *call) printChanges(fixed *plan.Fixed, removed []site.File) {
	done, left := fixed.Done, fixed.Left.Check
	if changed := c.printFiles(fixed.Edit, removed); changed && !c.given.dryRun {
		rows := [][]styled{outcomeRow(left.Here().Outcome)}
		if served := fixed.Left.Served(); left.Nodes.HasTypes && served != nil {
			rows = append(rows, row("on", nodes.List(served), ""))
		}
		if done.Edit != nil && done.Edit.Compat != nil && !*done.Edit.Compat {
			rows = append(rows, row("compat", "false", "Julia keeps to the system's driver"))
		}
		if done.Edit != nil && done.Edit.Reactant != nil {
			rows = append(rows, row("Reactant", "CUDA "+done.Edit.Reactant.String(), ""))
		}
		c.out.table("", rows)
	}
	if done.Why != "" {
		c.say(noteLabel, "chose CUDA %s: %s", done.Edit.Version, done.Why)
	}
	if first := left.Results[0]; done.Why != "" && first.Releases.Manifest == "" && !first.Pin.Local {
		c.say(noteLabel, "there is no Manifest, so %s; check again once there is one", first.Assumption())
	}
	if done.GivesUp != nil {
		c.say(warningLabel, "the project no longer works on %s, since no version works there and on the types that --on names", nodes.List(done.GivesUp))
	}
	c.noteListed(fixed.Edit)
	if done.Edit != nil {
		c.noteReadOnly(fixed.Edit)
		c.noteProject(fixed.Edit)
	}
}
