package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/prefs"
)

func (c *call) resetCommand() *cli.Command {
	return &cli.Command{
		Name:   "reset",
		Usage:  "remove this project's pin",
		Action: c.action(runReset, 0, 0),
		Flags: c.withProject(
			toggle(&c.given.noInherit, "no-inherit", "also ignore any pin inherited from a site or the default environment"),
			toggle(&c.given.resetCompat, "compat", "also remove the setting of set --compat or --no-compat"),
			c.dryRunFlag()),
	}
}

func runReset(c *call) error {
	ctx, stop := interruptible()
	defer stop()
	edit, err := prefs.Reset(ctx, c.prefsOptions(), prefs.Removal{
		NoInherit: c.given.noInherit,
		Compat:    c.given.resetCompat,
		DryRun:    c.given.dryRun,
	})
	if err != nil {
		return err
	}
	c.printEdit(edit, nil)
	c.warnTestsLeftBehind(edit)
	if len(edit.Files) > 0 && !c.given.dryRun && !c.given.noInherit {
		c.noteWhatStays(edit.Config.Project)
	}
	return nil
}

// noteWhatStays names the lines that set may have added to the project file, and that reset leaves there.
func (c *call) noteWhatStays(path string) {
	project, err := prefs.ReadTOML(path)
	if err != nil {
		return
	}
	var extras, targets []string
	for _, extra := range project.Get("extras").Members() {
		isJLL := func(pkg string) bool { return prefs.UUID(pkg) == extra.Str() }
		if slices.ContainsFunc([]string{prefs.Runtime, prefs.Compiler, prefs.Driver}, isJLL) {
			extras = append(extras, extra.Key)
		}
	}
	for _, target := range project.Get("targets", "test").Strings() {
		if slices.Contains(extras, target) {
			targets = append(targets, target)
		}
	}
	if len(extras) > 0 {
		c.say(noteLabel, "the lines for %s stay under [extras] in %s; they install nothing", wording.List(extras), c.short(path))
	}
	if len(targets) > 0 {
		c.say(noteLabel, "the entries for %s stay under [targets], since the tests may still need them", wording.List(targets))
	}
}
