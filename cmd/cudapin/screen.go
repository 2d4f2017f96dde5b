package main

import (
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/cmd/internal/wording"
)

// What a check looks like on a terminal: the answer, a row for each node, and the next step.

// printScreen prints all three.
func (c *call) printScreen(out *stream, summary *report.Summary) {
	const mostOthers = 3
	shared := summary.Shared()
	others := shared[printHeadline(out, summary):]
	for _, f := range others[:min(len(others), mostOthers)] {
		out.item("Also, " + withCode(f) + ".")
	}
	printNodeRows(out, summary)
	c.printNext(out, summary)

	// What the next step settles need not be named.
	switch unchecked := uncheckedSubjects(report.Sum(summary.Plan.After, summary.Policy)); {
	case summary.All().Main() == nil && summary.Verdict == report.Unknown:
		for _, text := range summary.Unchecked() {
			out.paragraph(styled{text: "Not checked: " + text + ".", colour: faint})
		}
	case unchecked != "":
		out.paragraph(styled{text: "Not checked: " + unchecked + ". cudapin status has the details.", colour: faint})
	case slices.ContainsFunc(summary.Findings, func(f report.Finding) bool { return !f.Of.IsChore() }):
		out.paragraph(styled{text: "cudapin status has the details.", colour: faint})
	}
}

// withCode says a finding in few words. A chore needs no code to look up.
func withCode(f check.Finding) string {
	if f.IsChore() {
		return f.Short()
	}
	return f.Short() + " [" + f.Code + "]"
}

// printHeadline prints the answer, and returns how many of the troubles that all nodes share are in it.
func printHeadline(out *stream, summary *report.Summary) (said int) {
	shared := summary.Shared()
	if len(shared) == 0 || (summary.Verdict == report.Fails && shared[0].Effect != check.Fails) {
		out.paragraph(answerByNodes(summary))
		return 0
	}
	main := shared[0]
	answer := styled{text: "Not ready: " + withCode(main), colour: red}
	if main.Effect != check.Fails {
		answer.colour = yellow
	}
	if main.Effect != check.Fails && !main.IsChore() {
		answer.text = "May not work: " + withCode(main)
	}
	for said = 1; said < min(len(shared), 2) && main.IsChore() && shared[said].IsChore(); said++ {
		answer.text += ", and " + shared[said].Short()
	}
	answer.text += "."
	out.paragraph(answer)
	if main.Brief == "" && main.At.File != "" {
		out.item("At " + wording.FileLine(summary.Facts.Options.Dir, main.At))
	}
	if main.Fix.Advice != "" && !main.IsChore() && main.Components == nil {
		out.item(wording.Sentence(main.Fix.Advice))
	}
	return said
}

// answerByNodes is the answer where what matters most does not hold on all nodes.
func answerByNodes(summary *report.Summary) styled {
	var ready, troubled, failing []string
	for _, result := range summary.Results {
		if result.Findings.Main() == nil {
			ready = append(ready, result.Node.Name)
		} else {
			troubled = append(troubled, result.Node.Name)
		}
		if result.HasError() {
			failing = append(failing, result.Node.Name)
		}
	}
	switch outcome := summary.Results[0].Outcome; {
	case summary.Verdict == report.NoCUDA:
		return plain("Nothing here uses CUDA.")
	case ready == nil && failing != nil:
		return styled{text: "Not ready: it fails on " + nodes.List(failing) + ".", colour: red}
	case ready == nil:
		return styled{text: "May not work on " + nodes.List(troubled) + ".", colour: yellow}
	case troubled != nil && failing == nil:
		return styled{text: "Ready on " + nodes.List(ready) + ", and maybe on " + nodes.List(troubled) + ".", colour: yellow}
	case troubled != nil:
		return styled{text: "Ready on " + nodes.List(ready) + ", but not on " + nodes.List(troubled) + ".", colour: yellow}
	case !summary.OK:
		return styled{text: "Not certain: something could not be checked.", colour: red}
	case summary.Verdict != report.Works:
		return styled{text: "Ready, as far as can be told here.", colour: yellow}
	case summary.Nodes.HasTypes || outcome == nil:
		return styled{text: "Ready on " + nodes.List(ready) + ".", colour: green}
	default:
		return styled{text: "Ready: Julia will use " + outcome.String() + ".", colour: green}
	}
}

// printNodeRows prints what the headline has not said of each node. Nodes that are alike share a row.
func printNodeRows(out *stream, summary *report.Summary) {
	const widestNames = 24
	var rows [][]styled
	var causes []*check.Finding
	isSame := true
	for i, result := range summary.Results {
		state, cause := stateOf(summary, i)
		row := []styled{plain(result.Node.Name), plain(strings.Join(result.Node.Partitions, ",")), state}
		if row[1].text != "" {
			row[1].text = "in " + row[1].text
		}
		isSame = isSame && (i == 0 || slices.Equal(row[1:], rows[0][1:]))
		alike := slices.IndexFunc(rows, func(other []styled) bool {
			return slices.Equal(other[1:], row[1:]) && len(other[0].text+row[0].text) < widestNames
		})
		if alike >= 0 {
			rows[alike][0].text += ", " + row[0].text
		} else {
			rows, causes = append(rows, row), append(causes, cause)
		}
	}
	if isSame {
		return
	}

	if !slices.ContainsFunc(rows, func(row []styled) bool { return row[1] != rows[0][1] }) {
		for i := range rows {
			rows[i] = slices.Delete(rows[i], 1, 2) // All are in the same partitions.
		}
	}

	// A cause that would make its row wrap goes beneath the table.
	var beneath []string
	for i, row := range rows {
		if state := &row[len(row)-1]; causes[i] != nil && !out.fits("  ", rows, i) {
			beneath = append(beneath, "On "+row[0].text+", "+causes[i].Short()+".")
			state.text = strings.Replace(state.text, ": "+causes[i].Short(), "", 1)
		}
	}
	out.printf("\n")
	out.table("  ", rows)
	for _, text := range beneath {
		out.item(text)
	}
}

// stateOf says how a node will be once cudapin has done what it can, and why if that is not ready.
func stateOf(summary *report.Summary, node int) (styled, *check.Finding) {
	shared, left := summary.Shared(), summary.Left(node)
	ownOf := func(findings check.Findings) *check.Finding {
		return slices.DeleteFunc(findings.Troubles(), func(f check.Finding) bool { return shared.Find(f.ID()) != nil || f.IsChore() }).Main()
	}
	switch cause, today := ownOf(left), ownOf(summary.Results[node].Findings); {
	case cause != nil && cause.Effect == check.Fails:
		return styled{text: "no: " + withCode(*cause), colour: red}, cause
	case cause != nil && left.With(check.Fails) == nil:
		return styled{text: "maybe: " + withCode(*cause), colour: yellow}, cause
	case summary.Results[node].Findings.Main() == nil:
		return styled{text: "ready", colour: green}, nil
	case today != nil && (left == nil || (today.Effect == check.Fails && left.With(check.Fails) == nil)):
		return styled{text: "not until " + helperOf(summary) + ": " + withCode(*today), colour: yellow}, today
	case left == nil && ownWork(summary) != nil:
		return plain("ready after " + helperOf(summary)), nil
	}
	return plain("no other problem"), nil
}

// leadToScreen stands between a command's changes and the check that follows them.
func (c *call) leadToScreen() {
	switch {
	case !c.err.isTerminal():
	case c.given.dryRun:
		c.err.printf("\nAfter that it would be:\n")
	default:
		c.err.printf("\n")
	}
}
