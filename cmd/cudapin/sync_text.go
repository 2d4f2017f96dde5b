package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/cmd/internal/prepare"
	"github.com/cudapin/cudapin/cmd/internal/report"
)

// What sync prints.

// printWork tells a user who is watching what Julia is busy with.
func (c *call) printWork(work string) {
	if c.err.isTerminal() {
		c.err.command(styled{text: "step", colour: faint}, work)
	}
}

// printStep prints a step that has done something, would do so, or has failed.
func (c *call) printStep(step prepare.Step) {
	past := map[string]string{
		"nodes": "Recorded", "resolve": "Resolved", "upgrade": "Upgraded", "pin": "Pinned",
		"fetch": "Downloaded", "install": "Installed", "precompile": "Precompiled",
	}
	switch {
	case step.State == prepare.Failed:
		lines := strings.Split(step.Message, "\n")
		c.say(errorLabel, "%s failed: %s", step.Name, lines[0])
		for _, line := range slices.DeleteFunc(lines[1:], func(line string) bool { return line == "" }) {
			c.err.printf("cudapin:   %s\n", line)
		}
	case c.given.json:
	case step.State == prepare.Done:
		c.printStepRow(past[step.Name], step.Message, len("Precompiled"))
	case step.State == prepare.Planned:
		c.printStepRow("Would "+step.Name, step.Message, len("Would precompile"))
	}
}

func (c *call) printStepRow(label, message string, width int) {
	c.out.printf("  %s", styled{text: label, colour: green})
	c.out.fill(plain(message), margins{cursor: len(label) + 2, first: width + 4, others: width + 4})
	_ = c.out.buffer.Flush() // The next step may take minutes. An error stays, and is reported at the end.
}

// printSynced ends with the check, unless a step has failed for a reason that the check does not know.
func (c *call) printSynced(result *prepare.Result, left *report.Summary, failure *failure) {
	if c.given.dryRun && len(result.Fixed.Edit.Files)+len(result.Fixed.Removed) > 0 {
		c.printFiles(result.Fixed.Edit, removedCaches(result.Fixed))
	}
	if slices.ContainsFunc(result.Steps, func(step prepare.Step) bool {
		return step.Err != nil && step.Name != "upgrade" && !errors.Is(step.Err, prepare.ErrUnfit)
	}) {
		return
	}
	hasTrouble := left.All().Main() != nil
	if slices.ContainsFunc(result.Steps, func(step prepare.Step) bool { return step.State != prepare.Unchanged && step.State != prepare.Skipped }) {
		c.leadToScreen()
	}
	if hasTrouble || c.given.dryRun || !c.err.isTerminal() {
		c.printCheck(left)
	} else {
		printUnchecked(c.err, left.Unchecked())
	}
	if hasTrouble && c.err.isTerminal() {
		return
	}
	if failure != nil || c.given.dryRun || left.Verdict == report.NoCUDA {
		return
	}
	ready := "Ready"
	switch served := left.Plan.Served(); {
	case result.Steps[len(result.Steps)-1].State == prepare.Skipped:
		ready = "Installed, but not precompiled"
	case left.Nodes.HasTypes && served != nil:
		ready = "Ready on " + nodes.List(served)
	case left.Verdict != report.Works:
		ready = "Ready, as far as can be told here"
	}
	c.out.printf("%s. In a job: %s\n", ready, jobLine)
}
