//go:build linux && amd64

package main

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/testdata/fixture"
)

var manPage = flag.String("man", "", "write the man page to this file, as a release does")

// generated checks one part of the reference, which lies between two markers.
func generated(t *testing.T, part, text string) {
	t.Helper()
	const page, end = "docs/reference.md", "<!-- end -->\n"
	start := "<!-- generated: " + part + " -->\n"
	head, rest, found := strings.Cut(readPage(t, page), start)
	if !found {
		t.Fatalf("%s has no part %s", page, part)
	}
	_, tail, _ := strings.Cut(rest, end)
	golden(t, page, head+start+text+"\n"+end+tail)
}

func TestFindingsPage(t *testing.T) {
	// In a table, a bar ends the cell even within backquotes.
	cell := strings.NewReplacer("|", `\|`).Replace
	text := "\n| Code | Severity | Cause | Fix |\n|---|---|---|---|\n"
	for _, rule := range check.Rules {
		cause, remedy := rule.Doc()
		text += fmt.Sprintf("| `%s` | %s | %s | %s |\n", rule.Code, report.SeverityOf(rule.Usually), cell(cause), cell(remedy))
	}
	generated(t, "findings", text)
}

func TestTermsPage(t *testing.T) {
	text := "\n| Term | Meaning |\n|---|---|\n"
	for _, term := range glossary() {
		text += fmt.Sprintf("| %s | %s%s. %s |\n", term.name, strings.ToUpper(term.brief[:1]), term.brief[1:], term.detail)
	}
	generated(t, "terms", text)
}

func TestCommandsPage(t *testing.T) {
	var text strings.Builder
	overview, _ := about("cudapin")
	text.WriteString("\n" + strings.Join(overview, "\n\n") + "\n")
	text.WriteString("\nThe flags that several commands share are described under [check](#check).\n")
	for _, c := range new(call).commands() {
		paragraphs, examples := about(c.Name)
		fmt.Fprintf(&text, "\n### %s\n\n`%s`: %s.\n\n", c.Name, usageOf(c), c.Usage)
		for _, paragraph := range paragraphs {
			text.WriteString(paragraph + "\n\n")
		}
		fmt.Fprintf(&text, "```text\n%s\n```\n", strings.Join(examples, "\n"))
		text.WriteString(flagTable(c))
	}
	generated(t, "commands", text.String())
}

// flagTable describes a command's own flags, and only names those that the page describes elsewhere.
func flagTable(c *cli.Command) string {
	markdown := strings.NewReplacer("[$", "(`$", "]", "`)", "<", "&lt;").Replace

	own, sharedFlags := new(call).splitFlags(c)
	if c.Name == "check" {
		own, sharedFlags = append(own, sharedFlags...), nil
	}
	var rows string
	for _, flag := range own {
		rows += fmt.Sprintf("| `%s` | %s |\n", flag.spelling(), markdown(flag.usage))
	}
	var shared []string
	for _, flag := range sharedFlags {
		shared = append(shared, "`--"+flag.name+"`")
	}

	text := ""
	if rows != "" {
		text = "\n| Flag | Meaning |\n|---|---|\n" + rows
	}
	if len(shared) > 0 {
		text += "\nShared flags: " + strings.Join(shared, ", ") + ".\n"
	}
	return text
}

// TestManPage makes the man page, which is not committed. TestRealRelease has groff read it.
func TestManPage(t *testing.T) {
	var page strings.Builder
	page.WriteString(".TH CUDAPIN 1\n")
	page.WriteString(".SH NAME\ncudapin \\- " + roff(summary) + "\n")
	page.WriteString(".SH SYNOPSIS\n.B cudapin\n[COMMAND] [ARGUMENTS] [FLAGS]\n")
	page.WriteString(".SH DESCRIPTION\n" + roffAbout("cudapin"))

	page.WriteString(".SH COMMANDS\n")
	for _, c := range new(call).commands() {
		title := strings.TrimPrefix(usageOf(c), "cudapin ")
		sentence := strings.ToUpper(c.Usage[:1]) + c.Usage[1:] + "."
		fmt.Fprintf(&page, ".SS %s\n%s\n.PP\n%s", roff(title), roff(sentence), roffAbout(c.Name))
		own, shared := new(call).splitFlags(c)
		for _, flag := range append(own, shared...) {
			fmt.Fprintf(&page, ".TP\n.B %s\n%s\n", roff(flag.spelling()), roff(flag.usage))
		}
	}

	page.WriteString(".SH TERMS\n")
	for _, term := range glossary() {
		fmt.Fprintf(&page, ".TP\n.B %s\n%s.\n%s\n", roff(term.name), roff(strings.ToUpper(term.brief[:1])+term.brief[1:]), roff(term.detail))
	}

	page.WriteString(".SH FINDINGS\n")
	for _, rule := range check.Rules {
		cause, remedy := rule.Doc()
		fmt.Fprintf(&page, ".TP\n.BR %s \" (%s)\"\n%s\n.IP\nFix: %s\n", roff(rule.Code), report.SeverityOf(rule.Usually), roff(cause), roff(remedy))
	}
	if *manPage != "" {
		fixture.Write(t, *manPage, page.String())
	}
}

// roff escapes text for the man page, and drops the backquotes of Markdown.
func roff(text string) string {
	escaped := strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", "").Replace(text)
	// A line that starts with a dot would be a request.
	return strings.ReplaceAll("\n"+escaped, "\n.", "\n\\&.")[1:]
}

func roffAbout(name string) string {
	paragraphs, examples := about(name)
	text := ""
	for _, paragraph := range paragraphs {
		text += roff(paragraph) + "\n.PP\n"
	}
	return text + ".EX\n  " + roff(strings.Join(examples, "\n  ")) + "\n.EE\n"
}
