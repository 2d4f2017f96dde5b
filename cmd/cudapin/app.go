package main

import (
	"cmp"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/cudapin/cudapin/detect/probe"
)

// version is set by the release build.
var version string

// command is one row of the command table.
type command struct {
	name string
	// args spells the arguments, with a word in capitals for each that the user chooses.
	args    string
	summary string
	flags   []flagSpec
	// least and most bound the number of arguments; most is -1 for no bound.
	least, most int
	run         func(*call) error
}

// usage returns the command with its arguments, such as "cudapin set [VERSION]".
func (c command) usage() string { return strings.TrimSpace("cudapin " + c.name + " " + c.args) }

// section is a heading of the overview, with its commands.
type section struct {
	title    string
	commands []command
}

// sections is the command table, in the order of the help.
func sections() []section {
	return []section{
		{
			title:    "Get a project working",
			commands: []command{statusCommand(), syncCommand(), fixCommand(), fetchCommand(), checkCommand(), verifyCommand()},
		},
		{
			title:    "Choose the pin yourself",
			commands: []command{versionsCommand(), setCommand(), getCommand(), resetCommand()},
		},
		{
			title:    "In a job, a container or a shell",
			commands: []command{execCommand(), envCommand(), completionCommand()},
		},
		{
			title:    "Describe and manage a cluster",
			commands: []command{nodesCommand(), siteCommand(), auditCommand(), fleetCommand()},
		},
		{
			title:    "Toolkits, also for Numba, XLA, nvcc and packagers",
			commands: []command{detectCommand(), needsCommand(), linkCommand()},
		},
	}
}

// commands lists all commands. The first is the default.
func commands() []command {
	var table []command
	for _, section := range sections() {
		table = append(table, section.commands...)
	}
	return table
}

func namesOf(table []command) []string {
	names := make([]string, len(table))
	for i, c := range table {
		names[i] = c.name
	}
	return names
}

// findCommand returns the command of a name, or nil.
func findCommand(table []command, name string) *command {
	if i := slices.IndexFunc(table, func(c command) bool { return c.name == name }); i >= 0 {
		return &table[i]
	}
	return nil
}

// dispatch runs a command line, and returns the command's name as far as it is known.
func (p *process) dispatch(args []string) (string, error) {
	table := commands()
	line, err := sortWords(table, args)
	switch {
	case err != nil:
		return line.name, err
	case line.wantsVersion:
		p.out.printf("cudapin %s\n", versionText())
		return "", nil
	case line.wantsHelp:
		return "", p.printHelp(table, line.name, line.args)
	}

	cmd := *findCommand(table, cmp.Or(line.name, table[0].name))
	if err := line.validate(cmd); err != nil {
		return cmd.name, err
	}
	return cmd.name, p.runCommand(cmd, line)
}

// runCommand lets urfave/cli parse the values of the flags, and calls the command.
func (p *process) runCommand(cmd command, line commandLine) error {
	var flags []cli.Flag
	for _, flag := range cmd.flags {
		flags = append(flags, flag.forParser())
	}
	action := func(ctx *cli.Context) error {
		c := &call{process: p, Context: ctx, flags: cmd.flags}
		c.noteIfSlow(cmd.name)
		return cmd.run(c)
	}
	app := &cli.App{
		Name:                      cmd.name,
		HelpName:                  cmd.name,
		Flags:                     flags,
		Action:                    action,
		HideHelp:                  true,
		HideVersion:               true,
		DisableSliceFlagSeparator: true,
		OnUsageError:              func(_ *cli.Context, err error, _ bool) error { return usagef("%v", err) },
		ExitErrHandler:            func(*cli.Context, error) {}, // only main exits
	}
	return app.Run(slices.Concat([]string{cmd.name}, line.flags, []string{"--"}, line.args))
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
