package main

import (
	"io"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/cudapin/cudapin/cmd/internal/probe"
)

// version is set by the release build.
var version string

// command is one row of the command table.
type command struct {
	name, args, summary string
	// about follows the summary in the help. Its last lines are examples.
	about string
	flags []cli.Flag
	// least and most bound the number of arguments; most is -1 for no bound.
	least, most int
	run         func(*call) error
}

func commands() []command {
	return []command{statusCommand(), getCommand(), setCommand(), resetCommand(), checkCommand(), fixCommand(), execCommand(), detectCommand(),
		needsCommand(), linkCommand(), envCommand(), siteCommand(), fleetCommand(), fetchCommand(), completionCommand()}
}

func namesOf(table []command) (names []string) {
	for _, c := range table {
		names = append(names, c.name)
	}
	return names
}

const summary = "pin the CUDA toolkit of a Julia project or site, and say when the machine no longer matches"

const about = `With no command, cudapin runs status. Flags may stand anywhere.

Exit status: 0 fine, warnings included; 1 the answer is no; 2 usage; 3 I/O or network.

Examples:
  cudapin set 12.4 --local    # use the system's CUDA 12.4 and download nothing
  cudapin check --strict      # fail if this machine no longer matches
  cudapin help set            # all about one command`

func (p *process) app(table []command) *cli.App {
	app := &cli.App{Name: "cudapin", HelpName: "cudapin", Usage: summary, UsageText: "cudapin [COMMAND] [ARGUMENTS] [FLAGS]", Description: about,
		Writer: p.out, ErrWriter: io.Discard, HideVersion: true, HideHelpCommand: true, DisableSliceFlagSeparator: true,
		Compiled:       time.Unix(0, 0), // or it looks for the binary
		Flags:          []cli.Flag{toggle("version", "print the version")},
		ExitErrHandler: func(*cli.Context, error) {}}
	for _, c := range table {
		app.Commands = append(app.Commands, &cli.Command{Name: c.name, Usage: c.summary, Description: c.about, Flags: c.flags,
			UsageText: strings.TrimSpace("cudapin " + c.name + " " + c.args), HideHelpCommand: true,
			OnUsageError: func(_ *cli.Context, err error, _ bool) error { return usagef("%v", err) },
			Action:       func(ctx *cli.Context) error { return c.run(&call{p, ctx}) }})
	}
	return app
}

// dispatch runs a command line, and returns the command's name as far as it is known.
func (p *process) dispatch(args []string) (string, error) {
	table := commands()
	line, err := arrange(table, args)
	switch {
	case err != nil:
		return line.name, err
	case line.version:
		p.out.printf("cudapin %s\n", versionText())
		return "", nil
	}
	words := slices.Concat([]string{"cudapin", line.name}, line.flags, []string{"--"}, line.args)
	if line.help {
		words = slices.DeleteFunc([]string{"cudapin", line.name, "--help"}, func(word string) bool { return word == "" })
	}
	table = slices.DeleteFunc(table, func(c command) bool { return line.name != "" && c.name != line.name })
	return line.name, p.app(table).Run(words)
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
