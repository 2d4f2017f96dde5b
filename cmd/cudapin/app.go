package main

import (
	"runtime/debug"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/cudapin/cudapin/detect/probe"
)

// version is set by the release build.
var version string

// section is a heading of the overview, with its commands.
type section struct {
	title    string
	commands []*cli.Command
}

// sections is the command table, in the order of the help.
func (c *call) sections() []section {
	return []section{
		{
			title:    "Get a project working",
			commands: []*cli.Command{c.syncCommand(), c.checkCommand(), c.execCommand(), c.setCommand()},
		},
		{
			title:    "Look closer",
			commands: []*cli.Command{c.statusCommand(), c.versionsCommand(), c.verifyCommand(), c.getCommand()},
		},
		{
			title:    "One step at a time, with no Julia",
			commands: []*cli.Command{c.fixCommand(), c.fetchCommand(), c.resetCommand()},
		},
		{
			title:    "Describe and manage a cluster",
			commands: []*cli.Command{c.nodesCommand(), c.siteCommand(), c.auditCommand(), c.fleetCommand()},
		},
		{
			title:    "Toolkits and shells, also for Numba, XLA, nvcc and packagers",
			commands: []*cli.Command{c.detectCommand(), c.envCommand(), c.linkCommand(), c.needsCommand(), c.completionCommand()},
		},
	}
}

// commands lists those that the help shows.
func (c *call) commands() (all []*cli.Command) {
	for _, section := range c.sections() {
		all = append(all, section.commands...)
	}
	return all
}

func namesOf(commands []*cli.Command) (names []string) {
	for _, command := range commands {
		names = append(names, command.Name)
	}
	return names
}

// dispatch runs a command line.
func (c *call) dispatch(words []string) error {
	app := &cli.App{
		Name: "cudapin",
		Commands: append(c.commands(),
			&cli.Command{Name: "help", Action: c.action(runHelp, 0, noLimit)},
			&cli.Command{Name: "complete", Action: c.action(runComplete, 1, noLimit)},
			&cli.Command{Name: "version", Action: c.action(runVersion, 0, noLimit)}),
		HideHelp:                  true,
		HideVersion:               true,
		DisableSliceFlagSeparator: true,
		ExitErrHandler:            func(*cli.Context, error) {}, // only main exits
	}
	c.commandLine = sortWords(app.Commands, words).resolved()
	if c.command = app.Command(c.name); c.command == nil {
		return unknownCommand(c.commands(), c.name)
	}
	if err := c.checkFlagWords(c.command); err != nil {
		return err
	}
	c.command.HideHelp = true
	c.command.OnUsageError = func(_ *cli.Context, err error, _ bool) error { return usagef("%v", err) }
	return app.Run(slices.Concat([]string{app.Name, c.name}, c.flags, []string{"--"}, c.args))
}

func runVersion(c *call) error {
	c.out.printf("cudapin %s\n", versionText())
	return nil
}

func versionText() string {
	text := version
	if info, ok := debug.ReadBuildInfo(); ok && text == "" {
		text = strings.TrimPrefix(info.Main.Version, "v")
	}
	if !probe.CanLoad {
		text += " (nodlopen)"
	}
	return text
}
