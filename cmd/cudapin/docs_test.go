//go:build linux && amd64

package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/testdata/fixture"
)

// generated checks the part of a page that follows its marker.
func generated(t *testing.T, page, text string) {
	t.Helper()
	const marker = "<!-- The rest is generated: go test ./cmd/cudapin -update -->\n"
	head, _, _ := strings.Cut(fixture.Read(t, repository+"/"+page), marker)
	golden(t, page, head+marker+text)
}

func TestFindingsPage(t *testing.T) {
	// In a table, a bar ends the cell even within backquotes.
	cell := strings.NewReplacer("|", `\|`).Replace
	text := "\n| Code | Severity | Cause | Fix |\n|---|---|---|---|\n"
	for _, rule := range check.Rules {
		cause, remedy := rule.Doc()
		text += fmt.Sprintf("| `%s` | %s | %s | %s |\n", rule.Code, report.SeverityOf(rule.Usually), cell(cause), cell(remedy))
	}
	generated(t, "docs/findings.md", text)
}

func TestCommandsPage(t *testing.T) {
	var text strings.Builder
	for _, c := range new(call).commands() {
		paragraphs, examples := about(c.Name)
		fmt.Fprintf(&text, "\n## %s\n\n`%s`: %s.\n\n", c.Name, usageOf(c), c.Usage)
		for _, paragraph := range paragraphs {
			text.WriteString(paragraph + "\n\n")
		}
		fmt.Fprintf(&text, "```text\n%s\n```\n", strings.Join(examples, "\n"))
		text.WriteString(flagTable(c))
	}
	generated(t, "docs/commands.md", text.String())
}

// flagTable describes a command's own flags, and only names those that the page describes elsewhere.
func flagTable(c *cli.Command) string {
	markdown := strings.NewReplacer("[$", "(`$", "]", "`)", "<", "&lt;").Replace

	own, sharedFlags := new(call).splitFlags(c)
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

func TestManPage(t *testing.T) {
	var page strings.Builder
	page.WriteString(".\\\" Generated: go test ./cmd/cudapin -update\n.TH CUDAPIN 1\n")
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
	golden(t, "docs/cudapin.1", page.String())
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
