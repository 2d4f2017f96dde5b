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
	if c.given.json {
		c.out.json(summary)
	} else {
		c.printFleet(summary, expected)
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

func (c *call) printFleet(s *fleet.Summary, expected uint64) {
	var names []styled
	var rows [][]string
	var failing []string
	for _, g := range s.Rows {
		name := styled{text: fmt.Sprint(len(g.Hosts), " ok"), colour: green}
		if !g.OK {
			name = styled{text: fmt.Sprint(len(g.Hosts), " FAILED"), colour: red}
			failing = append(failing, g.Hosts...)
		}
		names, rows = append(names, name), append(rows, fleetFacts(g))
	}
	failed := len(slices.Compact(slices.Sorted(slices.Values(failing))))
	c.out.paragraph(fleetHeadline(s, failed, expected))
	if rows != nil {
		c.out.printf("\n")
		c.out.facts(names, rows)
	}
	if len(s.Missing) > 0 {
		c.out.printf("\n%s %s\n", styled{text: "No report from:", colour: red}, fleet.Fold(s.Missing))
	}
	if s.Unreadable > 0 {
		c.printUnreadable(s)
	}
	if failing != nil {
		c.out.printf("\n")
		c.out.prose(nextLabel, "for the cause, repeat the job without --json on "+failing[0])
	}
}

func fleetHeadline(s *fleet.Summary, failed int, expected uint64) styled {
	if s.OK() && uint64(s.Nodes) >= expected {
		return styled{text: "OK: " + count(s.Nodes, "node") + " passed.", colour: green}
	}
	parts := []string{fmt.Sprintf("%d of %s failed", failed, count(s.Nodes, "node"))}
	if s.Nodes == 0 {
		parts[0] = "no node reported"
	}
	if len(s.Missing) > 0 {
		parts = append(parts, fmt.Sprint(len(s.Missing), " gave no report"))
	}
	if uint64(s.Nodes) < expected {
		parts = append(parts, fmt.Sprint(expected, " should have reported"))
	}
	if s.Unreadable > 0 {
		parts = append(parts, count(s.Unreadable, "line")+" could not be read")
	}
	return styled{text: "Not OK: " + strings.Join(parts, "; ") + ".", colour: red}
}

// fleetFacts has a cell for each thing in which groups can differ.
func fleetFacts(g *fleet.Group) []string {
	pin := or(g.Pin, "none")
	if g.Local {
		pin += " local"
	}
	codes := ""
	if len(g.Codes) > 0 {
		codes = "[" + strings.Join(g.Codes, ", ") + "]"
	}
	return []string{
		fleet.Fold(g.Hosts),
		labelled("verdict", or(g.Verdict, "")),
		labelled("verify", verifyCell(g)),
		labelled("uses", outcomeCell(g)),
		labelled("pin", pin),
		labelled("toolkit", or(g.Toolkit, "none")),
		labelled("driver", or(g.Driver, "none")),
		labelled("GPU", strings.Join(g.GPUs, ",")),
		codes,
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

func (c *call) printUnreadable(s *fleet.Summary) {
	c.out.printf("\n%s\n", styled{text: "Could not be read:", colour: red})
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
		c.out.item(line.First + ": " + text)
		notShown -= line.Count
	}
	if notShown > 0 {
		c.out.printf("  and %d more\n", notShown)
	}
	if unlabelledReport {
		c.say(hintLabel, "srun can mix up lines of over 1024 bytes unless it is given --label")
	}
}
