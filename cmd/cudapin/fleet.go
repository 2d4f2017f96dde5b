package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/cudapin/cudapin/cmd/internal/fleet"
	"github.com/cudapin/cudapin/cmd/internal/report"
)

func fleetCommand() command {
	return command{name: "fleet", args: "[FILE...]", most: -1, run: runFleet,
		flags:   []cli.Flag{&cli.UintFlag{Name: "expect", Usage: "exit 1 unless at least `N` nodes report", DefaultText: "1"}, jsonFlag()},
		summary: "group the reports of many nodes by outcome",
		about: `Reads lines of check --json from the files or standard input. Exits 1 if a node
fails or a line is no report. Pass standard error along, so that a dead node shows.

Examples:
  srun --label cudapin check --json 2>&1 | cudapin fleet
  clush -w 'gpu[001-064]' cudapin check --json 2>&1 | cudapin fleet`}
}

func runFleet(c *call) error {
	names := c.Args().Slice()
	if len(names) == 0 {
		if term.IsTerminal(int(os.Stdin.Fd())) {
			return usagef("fleet needs files, or reports on standard input")
		}
		names = []string{"-"}
	}
	var nodes fleet.Fleet
	for _, name := range names {
		if err := readReports(&nodes, name); err != nil {
			return err
		}
	}
	s := nodes.Summary()
	if !c.Bool("json") {
		c.printFleet(s)
	} else if err := c.out.json(struct {
		Schema int `json:"schema"`
		*fleet.Summary
	}{report.Schema, s}); err != nil {
		return err
	}
	switch {
	case len(s.Groups) == 0:
		return refusef("there was no report").with("each node must run cudapin check --json")
	case uint(s.Nodes) < c.Uint("expect"):
		return refusef("only %d of %d nodes reported", s.Nodes, c.Uint("expect"))
	case !s.OK():
		return errNo
	}
	return nil
}

func readReports(nodes *fleet.Fleet, name string) error {
	if name == "-" {
		return nodes.Read("stdin", os.Stdin)
	}
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	return nodes.Read(name, f)
}

func (c *call) printFleet(s *fleet.Summary) {
	describe := func(g *fleet.Group) []styled {
		pin := or(g.Pin, "none")
		if g.Local {
			pin += " local"
		}
		findings := strings.Join(g.Codes, ",")
		return cells(pin, or(g.Toolkit, "none"), or(g.Driver, "none"), or(report.Known(findings), "-"))
	}
	rows := [][]styled{heading("nodes", "check", "pin", "toolkit", "driver", "findings", "hosts")}
	failed := 0
	for _, g := range s.Groups {
		verdict := styled{"ok", green}
		if !g.OK {
			verdict, failed = styled{"FAILED", red}, failed+len(g.Hosts)
		}
		row := describe(g)
		for i, usual := range describe(s.Groups[0]) {
			if row[i] != usual {
				row[i] = styled{row[i].text + "*", yellow}
			}
		}
		rows = append(rows, append(append([]styled{plain(fmt.Sprintf("%5d", len(g.Hosts))), verdict}, row...), plain(fleet.Fold(g.Hosts))))
	}
	if len(s.Groups) > 0 {
		c.out.table("", rows)
		c.out.printf("\n%s in %s, %d failed", count(s.Nodes, "node"), count(len(s.Groups), "group"), failed)
		if len(s.Groups) > 1 {
			c.out.printf("; * differs from the largest group")
		}
		c.out.printf("\n")
	}
	if s.Unreadable == 0 {
		return
	}
	c.out.printf("%s\n", styled{count(s.Unreadable, "unreadable line") + ":", red})
	rest := s.Unreadable
	for _, l := range s.Lines {
		text := strings.TrimPrefix(fleet.Fold(l.Hosts)+": ", ": ") + l.Text
		if rest -= l.Count; l.Count > 1 {
			text += fmt.Sprintf(" (%d times)", l.Count)
		}
		c.out.printf("  %s: %s\n", styled{l.First, faint}, text)
	}
	if rest > 0 {
		c.out.printf("  and %d more\n", rest)
	}
	if slices.ContainsFunc(s.Lines, func(l *fleet.Line) bool { return len(l.Hosts) == 0 && strings.HasPrefix(l.Text, `{"schema"`) }) {
		c.say(hintLabel, "srun can mix up lines of over 1024 bytes unless it is given --label")
	}
}
