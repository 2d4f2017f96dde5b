package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/cudapin/cudapin/cmd/internal/fleet"
	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/cmd/internal/report"
)

func (c *call) fleetCommand() *cli.Command {
	return &cli.Command{
		Name:      "fleet",
		ArgsUsage: "[FILE...]",
		Usage:     "summarize the check or verify reports of many nodes",
		Action:    c.action(runFleet, 0, noLimit),
		Flags: []cli.Flag{
			option(&c.given.expect, "expect", "exit 1 unless at least `N` nodes report; by default 1"),
			c.jsonFlag(),
		},
	}
}

func runFleet(c *call) error {
	expected, err := strconv.ParseUint(cmp.Or(c.given.expect, "0"), 0, 64)
	if err != nil {
		return usagef("--expect takes a number of nodes, not %q", c.given.expect)
	}
	names := c.args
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
	summary := nodes.Summary()
	if err := c.printFleet(summary); err != nil {
		return err
	}
	switch {
	case len(summary.Groups) == 0:
		return refusef("there was no report").with("each node must run cudapin check --json")
	case uint64(summary.Nodes) < expected:
		return refusef("only %d of %d nodes reported", summary.Nodes, expected)
	case !summary.OK():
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

func (c *call) printFleet(s *fleet.Summary) error {
	if c.given.json {
		return c.out.json(struct {
			Schema int `json:"schema"`
			*fleet.Summary
		}{Schema: report.Schema, Summary: s})
	}
	if len(s.Missing) > 0 {
		c.out.printf("%s %s\n\n", styled{text: "no report from:", colour: red}, fleet.Fold(s.Missing))
	}
	if len(s.Rows) > 0 {
		c.out.table("", fleetTable(s.Rows))
		c.out.printf("\n")
		c.out.paragraph(plain(fleetTotals(s)))
	}
	if s.Unreadable > 0 {
		c.printUnreadable(s)
	}
	return nil
}

// fleetColumn is one thing in which groups can differ.
type fleetColumn struct {
	title string
	// cell returns "" for what the reports do not say.
	cell func(*fleet.Group) string
}

func fleetColumns() []fleetColumn {
	return []fleetColumn{
		{title: "verdict", cell: func(g *fleet.Group) string { return or(g.Verdict, "") }},
		{title: "verify", cell: verifyCell},
		{title: "julia uses", cell: outcomeCell},
		{title: "pin", cell: pinCell},
		{title: "toolkit", cell: func(g *fleet.Group) string { return or(g.Toolkit, "none") }},
		{title: "driver", cell: func(g *fleet.Group) string { return or(g.Driver, "none") }},
		{title: "gpu", cell: func(g *fleet.Group) string { return strings.Join(g.GPUs, ",") }},
		{title: "findings", cell: func(g *fleet.Group) string { return cmp.Or(strings.Join(g.Codes, ","), "-") }},
	}
}

func verifyCell(g *fleet.Group) string {
	switch {
	case !g.FromVerify:
		return ""
	case g.Verified == nil:
		return "not started"
	case g.Verified.OK:
		return "passed"
	}
	return "failed at " + or(g.Verified.Step, "unknown")
}

// outcomeCell prefers what Julia said to what was predicted.
func outcomeCell(g *fleet.Group) string {
	switch said := g.Verified; {
	case said != nil && said.Runtime != nil && said.Local != nil:
		if *said.Local {
			return *said.Runtime + " " + string(predict.FromLocal)
		}
		return *said.Runtime + " " + string(predict.FromArtifact)
	case g.Outcome == nil:
		return ""
	case g.Outcome.Source == predict.NoCUDA:
		return "no CUDA"
	}
	return strings.TrimSpace(or(g.Outcome.Version, "") + " " + string(g.Outcome.Source))
}

func pinCell(g *fleet.Group) string {
	if g.Local {
		return or(g.Pin, "none") + " local"
	}
	return or(g.Pin, "none")
}

// fleetTable marks what differs from the first group, and leaves out a column that no report fills.
func fleetTable(groups []*fleet.Group) [][]styled {
	var columns []fleetColumn
	titles := []string{"nodes", "check"}
	for _, column := range fleetColumns() {
		if slices.ContainsFunc(groups, func(g *fleet.Group) bool { return column.cell(g) != "" }) {
			columns = append(columns, column)
			titles = append(titles, column.title)
		}
	}
	table := [][]styled{heading(append(titles, "hosts")...)}
	for _, g := range groups {
		verdict := styled{text: "ok", colour: green}
		if !g.OK {
			verdict = styled{text: "FAILED", colour: red}
		}
		row := []styled{plain(fmt.Sprintf("%5d", len(g.Hosts))), verdict}
		for _, column := range columns {
			cell := plain(cmp.Or(column.cell(g), "-"))
			if column.cell(g) != column.cell(groups[0]) {
				cell = styled{text: cell.text + "*", colour: yellow}
			}
			row = append(row, cell)
		}
		table = append(table, append(row, plain(fleet.Fold(g.Hosts))))
	}
	return table
}

func fleetTotals(s *fleet.Summary) string {
	failed := 0
	for _, g := range s.Rows {
		if !g.OK {
			failed += len(g.Hosts)
		}
	}
	text := fmt.Sprintf("%s in %s, %d failed", count(s.Nodes, "node"), count(len(s.Rows), "group"), failed)
	if s.Ignored > 0 {
		text += "; " + count(s.Ignored, "other line") + " ignored"
	}
	if len(s.Rows) > 1 {
		text += "; * marks what differs from the largest group"
	}
	return text
}

func (c *call) printUnreadable(s *fleet.Summary) {
	c.out.printf("%s\n", styled{text: count(s.Unreadable, "unreadable line") + ":", colour: red})
	notShown := s.Unreadable
	unlabelledReport := false
	for _, line := range s.Lines {
		text := line.Text
		if len(line.Hosts) > 0 {
			text = fleet.Fold(line.Hosts) + ": " + text
		} else if strings.HasPrefix(text, `{"schema"`) {
			unlabelledReport = true
		}
		if line.Count > 1 {
			text += fmt.Sprintf(" (%d times)", line.Count)
		}
		c.out.printf("  %s: %s\n", styled{text: line.First, colour: faint}, text)
		notShown -= line.Count
	}
	if notShown > 0 {
		c.out.printf("  and %d more\n", notShown)
	}
	if unlabelledReport {
		c.say(hintLabel, "srun can mix up lines of over 1024 bytes unless it is given --label")
	}
}
