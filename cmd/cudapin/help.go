package main

import (
	"cmp"
	"embed"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/cmd/internal/wording"
)

// The help is laid out here and not by urfave/cli's templates, which know
// neither the terminal's width nor findings and terms.

const summary = "get a Julia project a CUDA that works on your cluster's GPU nodes"

//go:embed help
var helpFiles embed.FS

// helpText returns a page of the directory help, which has one for each command and for cudapin itself.
func helpText(name string) string {
	text, _ := helpFiles.ReadFile("help/" + name + ".md")
	return strings.ReplaceAll(string(text), "\r", "")
}

// about returns the paragraphs of a command's page, and the examples at its end without their indentation.
func about(name string) (paragraphs, examples []string) {
	prose, lines, _ := strings.Cut(helpText(name), "Examples:\n")
	if prose = strings.TrimSpace(prose); prose != "" {
		paragraphs = strings.Split(prose, "\n\n")
	}
	for line := range strings.Lines(lines) {
		examples = append(examples, strings.TrimSpace(line))
	}
	return paragraphs, examples
}

// runHelp explains a command, a finding or a term, or with no topic gives the overview.
// The words after the topic matter only if they complete a term, as in "local mode".
func runHelp(c *call) error {
	topic := c.arg(0)
	// A code may be copied from a message with its brackets.
	code := strings.Trim(topic, "[]")
	rule := slices.IndexFunc(check.Rules, func(rule check.Rule) bool { return rule.Code == code })
	command := slices.Index(namesOf(c.commands()), topic)
	phrase := strings.Join(c.args, " ")
	term := cmp.Or(findTerm(phrase), findTerm(topic))

	switch {
	case topic == "":
		c.printOverview(c.out)
	case command >= 0:
		c.printCommandHelp(c.commands()[command])
	case rule >= 0:
		printFindingHelp(c.out, check.Rules[rule])
	case strings.EqualFold(topic, "findings"):
		printFindingList(c.out)
	case termKey(topic) == "term" || termKey(topic) == "glossary":
		printTermList(c.out)
	case term != nil:
		c.out.paragraph(plain(term.name + ": " + term.brief))
		printParagraphs(c.out, []string{term.detail})
	default:
		unknown := usagef("there is no command, finding or term %q", phrase)
		if meant := cmp.Or(otherToolsWords[topic], wording.Nearest(code, c.helpTopics())); meant != "" {
			return unknown.with("did you mean " + meant + "?")
		}
		return unknown.with("cudapin help, cudapin help findings and cudapin help terms list them")
	}
	return nil
}

func (c *call) helpTopics() []string {
	topics := slices.Concat(namesOf(c.commands()), check.Codes(), []string{"findings", "terms"})
	for _, t := range glossary() {
		if topic := strings.ReplaceAll(t.name, " ", "-"); !slices.Contains(topics, topic) {
			topics = append(topics, topic)
		}
	}
	return topics
}

func (c *call) printOverview(out *stream) {
	paragraphs, examples := about("cudapin")
	out.paragraph(plain("cudapin: " + summary))
	printExamples(out, examples)

	printHeading(out, "Usage")
	out.printf("  cudapin [COMMAND] [ARGUMENTS] [FLAGS]\n")

	// The summaries line up across the sections.
	longestName := 0
	for _, name := range namesOf(c.commands()) {
		longestName = max(longestName, len(name))
	}
	for _, section := range c.sections() {
		var rows [][]styled
		for _, cmd := range section.commands {
			rows = append(rows, cells(cmd.Name+blanks(longestName-len(cmd.Name)), cmd.Usage))
		}
		printHeading(out, section.title)
		out.table("  ", rows)
	}
	printParagraphs(out, paragraphs)
}

func (c *call) printCommandHelp(cmd *cli.Command) {
	paragraphs, examples := about(cmd.Name)
	c.out.paragraph(plain(usageOf(cmd) + ": " + cmd.Usage))
	printParagraphs(c.out, paragraphs)
	printExamples(c.out, examples)

	own, shared := c.splitFlags(cmd)
	printFlags(c.out, "Flags of "+cmd.Name, own)
	printFlags(c.out, "Shared flags", shared)
}

// usageOf returns a command with its arguments, such as "cudapin set [VERSION]".
func usageOf(cmd *cli.Command) string {
	return strings.TrimSpace("cudapin " + cmd.Name + " " + cmd.ArgsUsage)
}

// flagHelp is a flag as the help shows it. value is the word in capitals that stands for its value, or "".
type flagHelp struct{ name, value, usage string }

// spelling returns the flag as it is typed, such as "--project P".
func (f flagHelp) spelling() string { return strings.TrimSpace("--" + f.name + " " + f.value) }

func flagsOf(flags []cli.Flag) (list []flagHelp) {
	for _, flag := range flags {
		before, rest, _ := strings.Cut(flag.(cli.DocGenerationFlag).GetUsage(), "`")
		value, after, _ := strings.Cut(rest, "`")
		list = append(list, flagHelp{name: flag.Names()[0], value: value, usage: before + value + after})
	}
	return list
}

// splitFlags separates a command's own flags from those that it shares: the
// flags that choose the project and the toolkit, and those that it takes over from check.
func (c *call) splitFlags(cmd *cli.Command) (own, shared []flagHelp) {
	common := flagsOf(c.withCommon())
	if cmd.Name != "check" && lookup(cmd.Flags, "strict") != nil {
		common = flagsOf(c.checkCommand().Flags)
	}
	for _, flag := range flagsOf(cmd.Flags) {
		if slices.Contains(common, flag) {
			shared = append(shared, flag)
		} else {
			own = append(own, flag)
		}
	}
	return own, shared
}

func printFlags(out *stream, title string, flags []flagHelp) {
	if len(flags) == 0 {
		return
	}
	var rows [][]styled
	for _, flag := range flags {
		rows = append(rows, cells(flag.spelling(), flag.usage))
	}
	printHeading(out, title)
	out.table("  ", rows)
}

func printFindingHelp(out *stream, rule check.Rule) {
	out.printf("%s: %s\n", styled{text: rule.Code, colour: bold}, labelOf(report.SeverityOf(rule.Usually)))
	cause, remedy := rule.Doc()
	indented := margins{first: 2, others: 2}
	printHeading(out, "Cause")
	out.fill(plain(cause), indented)
	printHeading(out, "Fix")
	out.fill(plain(remedy), indented)

	if rule.Code != check.VerifyFailed {
		printParagraphs(out, []string{"Errors fail check, and warnings do with --strict. `--ignore " + rule.Code + "` leaves this one out."})
	}
}

func printFindingList(out *stream) {
	var rows [][]styled
	for _, rule := range check.Rules {
		rows = append(rows, []styled{plain(rule.Code), labelOf(report.SeverityOf(rule.Usually))})
	}
	out.table("", rows)
	printParagraphs(out, []string{"cudapin help CODE gives the cause and the fix of one."})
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

// printParagraphs rewraps the lines for a terminal, and otherwise keeps those of the source.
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

// definition is a term of the messages that "cudapin help" explains.
type definition struct {
	name string
	// aliases are other names for it.
	aliases []string
	// brief is the meaning in a few words, and detail the sentences that follow it.
	brief, detail string
}

// glossary lists the terms, each after those that it builds on.
func glossary() (terms []definition) {
	for _, section := range wording.Sections(helpText("terms")) {
		names := strings.Split(section.Title, ", ")
		terms = append(terms, definition{name: names[0], aliases: names[1:], brief: section.Paragraphs[0], detail: section.Paragraphs[1]})
	}
	return terms
}

// findTerm looks up a term in any case, singular or plural, with or without hyphens. It returns nil if there is none.
func findTerm(text string) *definition {
	for _, t := range glossary() {
		for _, name := range append([]string{t.name}, t.aliases...) {
			if termKey(name) == termKey(text) {
				return &t
			}
		}
	}
	return nil
}

func termKey(text string) string {
	key := strings.NewReplacer(" ", "", "-", "", "_", "").Replace(strings.ToLower(text))
	if stem, found := strings.CutSuffix(key, "ies"); found {
		return stem + "y"
	}
	return strings.TrimSuffix(key, "s")
}

func printTermList(out *stream) {
	var rows [][]styled
	for _, t := range glossary() {
		rows = append(rows, cells(t.name, t.brief))
	}
	out.table("", rows)
	printParagraphs(out, []string{"cudapin help TERM says more about one."})
}
