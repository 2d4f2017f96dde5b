package main

import (
	"github.com/urfave/cli/v2"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/prefs"
)

func (c *call) setCommand() *cli.Command {
	return &cli.Command{
		Name:      "set",
		ArgsUsage: "[VERSION]",
		Usage:     "write the pin",
		Action:    c.action(runSet, 0, 1),
		Flags: c.withCommon(append(c.pinFlags(),
			toggle(&c.given.export, "export", "write into Project.toml, which is shared, and not LocalPreferences.toml"),
			option(&c.given.reactant, "reactant", "pin the CUDA `VERSION` that Reactant brings with it"),
			repeated(&c.given.dropKeys, "drop-key", "remove a misspelt `KEY` from the CUDA packages' tables"),
			toggle(&c.given.tests, "tests", "also make Pkg.test see the pin"))...),
	}
}

func runSet(c *call) error {
	config, err := c.config()
	if err != nil {
		return err
	}
	typedVersion := c.arg(0)
	change, err := c.pinChange(typedVersion, c.detectOptions(config.Runtime.Version.Value))
	if err != nil {
		return err
	}
	change.Export = c.given.export
	change.Tests = c.given.tests
	change.DropKeys = c.given.dropKeys
	if c.given.reactant != "" {
		build, err := parseVersion(c.given.reactant)
		if err != nil {
			return err
		}
		change.Reactant = &build
	}
	if change.IsEmpty() {
		return usagef("set needs a version, or a flag such as --local")
	}

	testsBefore := config.Tests()
	ctx, stop := interruptible()
	defer stop()
	edit, err := prefs.Write(ctx, c.prefsOptions(), change)
	if err != nil {
		return err
	}
	switch {
	case c.given.json || c.given.dryRun:
		c.printEdit(edit, nil)
	case len(edit.Files) == 0:
		c.out.printf("That is the pin already: nothing to change.\n")
	default:
		c.printWritten(inWords(change, edit.Config), edit, "")
		c.printListed(edit)
	}

	c.warnOverridden(edit.Config, change)
	c.noteLegacy(config, edit.Config, change)
	if change.Tests {
		c.noteTests(testsBefore, edit.Config.Tests())
	} else {
		c.warnTestsLeftBehind(edit)
	}
	c.noteSurprises(edit, change, typedVersion)
	c.warnOffLoadPath(edit.Config)

	c.warnOfNewPin(config, edit.Config, change)
	return nil
}

// warnOfNewPin prints what check would say of a new pin. set has no flags for the
// nodes, but check's variables and the node types count. A fault in them stops no write.
func (c *call) warnOfNewPin(before, after *prefs.Config, change prefs.Change) {
	opts, err := c.checkOptions()
	var summary *report.Summary
	if err == nil {
		c.takeTypes(&opts.nodes)
		summary, err = opts.explain(after, predict.ReadMachine(opts.search))
	}
	if err != nil {
		c.say(warningLabel, "the new pin was not checked: %v", err)
		return
	}
	earlier := check.Run(predict.Gather(before, summary.Facts.Machine, opts.project), summary.Nodes, opts.require)
	c.warnOfReactant(earlier.Results[0].Reactant, summary.Results[0].Reactant, change)
	if caused := summary.CausedSince(report.Sum(earlier, opts.policy)); caused.Findings != nil && c.err.isTerminal() {
		c.leadToScreen()
		c.printScreen(c.err, summary)
	} else {
		printPlan(c.err, caused)
	}
}
