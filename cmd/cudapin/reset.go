package main

import "github.com/cudapin/cudapin/prefs"

func resetCommand() command {
	return command{
		name:    "reset",
		summary: "remove this project's pin",
		run:     runReset,
		flags: withProject(
			toggle("no-inherit", "also mask the pin of weaker layers, such as a site's"),
			toggle("compat", "also remove the driver's compat"),
			dryRunFlag()),
		about: `Afterwards the project has the pin of its site or default environment, if any.

Examples:
  cudapin reset
  cudapin reset --no-inherit`,
	}
}

func runReset(c *call) error {
	opts, err := c.prefsOptions()
	if err != nil {
		return err
	}
	ctx, stop := interruptible()
	defer stop()
	edit, err := prefs.Reset(ctx, opts, prefs.Removal{
		NoInherit: c.Bool("no-inherit"),
		Compat:    c.Bool("compat"),
		DryRun:    c.Bool("dry-run"),
	})
	if err != nil {
		return err
	}
	if err := c.printEdit(edit, nil); err != nil {
		return err
	}
	c.warnTestsLeftBehind(edit)
	return nil
}
