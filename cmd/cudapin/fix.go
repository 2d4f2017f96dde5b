package main

import (
	"github.com/urfave/cli/v2"

	"github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/cmd/internal/plan"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/cmd/internal/site"
	"github.com/cudapin/cudapin/cmd/internal/wording"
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
	report.Diagnosis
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
		c.out.json(c.reportFix(fixed.Edit, removed, left, ok))
	} else {
		c.printFixed(fixed, left, removed)
	}
	if lost := fixed.Done.GivesUp; lost != nil {
		c.say(warningLabel, "the project no longer works on %s, since no version works there and on the types that --on names", nodes.List(lost))
	}
	switch {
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
		Diagnosis:  after.Diagnosis,
		Unchecked:  after.Unchecked,
		Nodes:      after.Nodes,
	}
}

// printFixed reports what was done, and what is left to do.
func (c *call) printFixed(fixed *plan.Fixed, left *report.Summary, removed []site.File) {
	hasChanged := len(fixed.Edit.Files)+len(removed) > 0
	switch {
	case fixed.Left.IsRefused:
		c.say(errorLabel, "nothing was changed: %s", left.Advice[0])
		return
	case hasChanged && c.given.dryRun:
		c.printFiles(fixed.Edit, removed)
		if done := fixed.Done; done.Why != "" {
			c.say(noteLabel, "it would pin CUDA %s, since %s", done.Edit.Version, done.Why)
		}
	case hasChanged:
		c.printChanges(fixed)
	case !c.err.isTerminal() && left.OK:
		c.out.printf("nothing to change\n")
	}
	if hasChanged {
		c.leadToScreen()
	}
	c.printCheck(left)
	if noLocal := left.Plan.NoLocal; noLocal != "" && left.OK && !c.err.isTerminal() {
		c.err.command(styled{text: "fix, unless local mode is meant", colour: green}, noLocal)
	}
}

// printChanges gives each change with its reason.
func (c *call) printChanges(fixed *plan.Fixed) {
	done, after := fixed.Done, fixed.Edit.Config
	var changes [][2]string
	if done.Why != "" {
		changes = append(changes, [2]string{inWords(prefs.Change{Version: done.Edit.Version}, after), done.Why})
	}
	for _, cause := range done.Causes {
		change := *cause.Fix.Edit
		if done.Why != "" {
			change.Version = nil
		}
		if what := inWords(change, after); what != "" {
			changes = append(changes, [2]string{what, cause.Short()})
		}
	}
	for i, change := range changes {
		if i == 0 {
			c.printWritten(change[0], fixed.Edit, change[1])
		} else {
			c.out.paragraph(plain(wording.Sentence(change[0] + ", since " + change[1])))
		}
	}
	for _, path := range fixed.Removed {
		c.out.paragraph(plain("Removed " + c.short(path) + ", a precompile cache that is stale or damaged."))
	}
	c.printListed(fixed.Edit)
	c.noteReadOnly(fixed.Edit)
	c.warnOffLoadPath(after)
}
