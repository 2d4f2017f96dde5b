package main

import (
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/report"
)

// The help is laid out here and not by urfave/cli's templates, which know
// neither the terminal's width nor findings.

const summary = "pin the CUDA toolkit of a Julia project or site, and say when the machine no longer matches"

const about = `With no command, cudapin runs status. Flags may stand anywhere.
For a command or a finding, see cudapin help NAME, such as set or drift.
cudapin --version prints the version.

Exit status: 0 fine, warnings included; 1 the answer is no; 2 usage; 3 I/O or network.

Examples:
  cudapin                     # which CUDA will Julia use here, and why?
  cudapin set 12.4 --local    # use the system's CUDA 12.4, download nothing
  cudapin fix                 # mend what cudapin check finds`

// splitAbout returns the paragraphs of a command's about, and its examples without their indentation.
func splitAbout(about string) (paragraphs, examples []string) {
	prose, lines, _ := strings.Cut(about, "Examples:\n")
	if prose = strings.TrimSpace(prose); prose != "" {
		paragraphs = strings.Split(prose, "\n\n")
	}
	for line := range strings.Lines(lines) {
		examples = append(examples, strings.TrimSpace(line))
	}
	return paragraphs, examples
}

// printHelp explains a command or a finding, or with no topic gives the overview.
func (p *process) printHelp(table []command, topic string) error {
	if topic == "" {
		printOverview(p.out)
		return nil
	}
	if cmd, found := findCommand(table, topic); found {
		printCommandHelp(p.out, cmd)
		return nil
	}
	// A code may be copied from a message with its brackets.
	code := strings.Trim(topic, "[]")
	for _, rule := range check.Rules {
		if rule.Code == code {
			printFindingHelp(p.out, rule)
			return nil
		}
	}
	if topic == "findings" {
		printFindingList(p.out)
		return nil
	}

	unknown := usagef("there is no command or finding %q", topic)
	if meant := nearest(code, helpTopics()); meant != "" {
		return unknown.with("did you mean " + meant + "?")
	}
	return unknown.with("cudapin help lists the commands, and cudapin help findings the findings")
}

func helpTopics() []string {
	return slices.Concat(namesOf(commands()), check.Codes(), []string{"findings"})
}

func printOverview(out *stream) {
	paragraphs, examples := splitAbout(about)
	out.paragraph(plain("cudapin: " + summary))
	printExamples(out, examples)

	printHeading(out, "Usage")
	out.printf("  cudapin [COMMAND] [ARGUMENTS] [FLAGS]\n")

	// The summaries line up across the groups.
	longestName := 0
	for _, name := range namesOf(commands()) {
		longestName = max(longestName, len(name))
	}
	for _, group := range audiences() {
		var rows [][]styled
		for _, cmd := range group.commands {
			rows = append(rows, cells(cmd.name+blanks(longestName-len(cmd.name)), cmd.summary))
		}
		printHeading(out, group.title)
		out.table("  ", rows)
	}
	printParagraphs(out, paragraphs)
}

func printCommandHelp(out *stream, cmd command) {
	paragraphs, examples := splitAbout(cmd.about)
	out.paragraph(plain(cmd.usage() + ": " + cmd.summary))
	printParagraphs(out, paragraphs)
	printExamples(out, examples)

	var rows [][]styled
	for _, flag := range cmd.advertisedFlags() {
		rows = append(rows, cells(flag.spelling(), flag.usage))
	}
	if len(rows) > 0 {
		printHeading(out, "Flags")
		out.table("  ", rows)
	}
}

func printFindingHelp(out *stream, rule check.Rule) {
	out.printf("%s: %s\n", styled{text: rule.Code, colour: bold}, labelOf(rule.Severity))
	indented := margins{first: 2, others: 2}
	printHeading(out, "Cause")
	out.fill(plain(rule.Doc), indented)
	printHeading(out, "Cure")
	out.fill(plain(rule.Cure), indented)

	effect := "An error fails check."
	switch rule.Severity {
	case report.Warning:
		effect = "A warning fails check only with --strict."
	case report.Note:
		effect = "A note never fails check."
	}
	printParagraphs(out, []string{effect + " `--ignore " + rule.Code + "` leaves it out."})
}

func printFindingList(out *stream) {
	var rows [][]styled
	for _, rule := range check.Rules {
		rows = append(rows, []styled{plain(rule.Code), labelOf(rule.Severity)})
	}
	out.table("", rows)
	printParagraphs(out, []string{"cudapin help CODE gives the cause and the cure of one."})
}

func printHeading(out *stream, title string) {
	out.printf("\n%s\n", styled{text: title + ":", colour: bold})
}

// printExamples never wraps a command. A comment that does not fit goes above its command.
func printExamples(out *stream, examples []string) {
	printHeading(out, "Examples")
	for _, example := range examples {
		command, comment, hasComment := strings.Cut(example, " # ")
		isTooWide := out.width() > 0 && len("  "+example) > out.width()
		if hasComment && isTooWide {
			out.printf("  # %s\n", comment)
			example = strings.TrimSpace(command)
		}
		out.printf("  %s\n", example)
	}
}

// printParagraphs breaks the lines anew for a terminal, and otherwise keeps those of the source.
func printParagraphs(out *stream, paragraphs []string) {
	for _, paragraph := range paragraphs {
		if out.width() > 0 {
			paragraph = strings.ReplaceAll(paragraph, "\n", " ")
		}
		out.printf("\n")
		for line := range strings.SplitSeq(paragraph, "\n") {
			out.paragraph(plain(line))
		}
	}
}
