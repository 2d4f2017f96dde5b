package main

import (
	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/cmd/internal/report"

	"github.com/cudapin/cudapin/prefs"
)

func setCommand() command {
	return command{
		name:    "set",
		args:    "[VERSION]",
		most:    1,
		summary: "write the pin",
		run:     runSet,
		flags: withCommon(append(pinFlags(),
			toggle("export", "write into Project.toml, which is shared, and not LocalPreferences.toml"),
			option("reactant", "pin the CUDA `VERSION` that Reactant brings with it"),
			repeated("drop-key", "remove a misspelt `KEY` from the CUDA packages' tables"),
			toggle("tests", "also make Pkg.test see the pin"))...),
	}
}

func runSet(c *call) error {
	opts, err := c.prefsOptions()
	if err != nil {
		return err
	}
	config, err := prefs.Load(opts)
	if err != nil {
		return err
	}
	typedVersion := c.Args().First()
	change, err := c.pinChange(typedVersion, c.detectOptions(config.Runtime.Version.Value))
	if err != nil {
		return err
	}
	change.Export = c.Bool("export")
	change.Tests = c.Bool("tests")
	change.DropKeys = c.StringSlice("drop-key")
	if c.IsSet("reactant") {
		build, err := parseVersion(c.String("reactant"))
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
	edit, err := prefs.Write(ctx, opts, change)
	if err != nil {
		return err
	}
	if err := c.printEdit(edit, nil); err != nil {
		return err
	}

	c.warnOverridden(edit.Config, change)
	c.noteLegacy(config, edit.Config, change)
	if change.Tests {
		c.noteTests(testsBefore, edit.Config.Tests())
	} else {
		c.warnTestsLeftBehind(edit)
	}
	c.noteSurprises(edit, change, typedVersion)
	c.noteProject(edit)

	c.warnOfNewPin(config, edit.Config)
	return nil
}

// warnOfNewPin prints what check would say of a new pin. set has no flags for the
// nodes, but check's variables and the node types count. A fault in them stops no write.
func (c *call) warnOfNewPin(before, after *prefs.Config) {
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
	printPlan(c.err, summary.CausedSince(report.Sum(earlier, opts.policy)))
}
