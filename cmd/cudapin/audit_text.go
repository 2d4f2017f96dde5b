package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/audit"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/cmd/internal/wording"
)

// These bounds keep the summary of any number of projects to about one screen.
const (
	detailedGroups = 4
	// examplesInAll are divided among the detailed groups.
	examplesInAll   = 6
	namesInList     = 4
	unreadableShown = 5
)

// printAudit leads with the worst, and tells less of each further group.
func (c *call) printAudit(result *audit.Report) error {
	c.out.paragraph(c.auditHeadline(result))

	groups := result.Groups()
	detailed := countDetailed(result, groups)
	for _, group := range groups[:detailed] {
		if err := c.printAuditGroup(result, group, examplesInAll/detailed); err != nil {
			return err
		}
	}
	if len(groups) > detailed {
		c.out.printf("\n")
		c.out.table("", c.auditRows(result, groups[detailed:]))
	}

	c.printAuditUnreadable(result.Unreadable)
	c.printAuditLinks(result.Links)
	if len(result.Projects) > 0 {
		c.out.printf("\n")
		c.printAuditOutcomes(result)
		c.out.prose(styled{text: "not checked", colour: faint}, strings.Join(result.Unchecked(), "; "))
	}
	return nil
}

// countDetailed returns how many of the first groups get examples and cures.
func countDetailed(result *audit.Report, groups []*audit.Group) int {
	for i, group := range groups {
		isUnaffected := result.IsComparison() && group.Fate == audit.Fails
		if i == detailedGroups || group.Fate != groups[0].Fate || isUnaffected {
			return i
		}
	}
	return len(groups)
}

func (c *call) auditHeadline(result *audit.Report) styled {
	if len(result.Projects) == 0 {
		return styled{text: "no project that uses CUDA was found", colour: bold}
	}
	worst, change := audit.Fails, ""
	if result.IsComparison() {
		worst, change = audit.Breaks, " with "+c.changeAsGiven()
	}
	headline := styled{colour: red}
	if result.OK() {
		headline.colour = green
	}
	n := result.Count(worst)
	verb := fateVerb(result, worst, n)
	if len(result.Projects) == 1 {
		verb = fateVerb(result, worst, 1)
	}
	headline.text = fmt.Sprintf("%d of %s %s%s", n, count(len(result.Projects), "CUDA project"), verb, change)
	return headline
}

// changeAsGiven repeats the flags that describe the change.
func (c *call) changeAsGiven() string {
	var words []string
	for _, flag := range changeFlags {
		values := c.StringSlice(flag)
		if len(values) == 0 && c.IsSet(flag) {
			values = []string{c.String(flag)}
		}
		for _, value := range values {
			words = append(words, "--"+flag, value)
		}
	}
	return strings.Join(words, " ")
}

// fateVerb says how n projects fare.
func fateVerb(result *audit.Report, fate audit.Fate, n int) string {
	verb, rest := "get", " a warning"
	switch {
	case fate == audit.Breaks:
		verb, rest = "break", ""
	case fate == audit.Fails && result.IsComparison():
		verb, rest = "fail", " with no new error"
	case fate == audit.Fails:
		verb, rest = "fail", ""
	case result.IsComparison():
		rest = " a new warning"
	}
	if n == 1 {
		verb += "s"
	}
	return verb + rest
}

func fateTitle(result *audit.Report, fate audit.Fate, n int) styled {
	title := styled{text: fmt.Sprintf("%d %s", n, fateVerb(result, fate, n)), colour: red}
	if fate == audit.Warned {
		title.colour = yellow
	}
	return title
}

// example is some projects of which the same is to be said.
type example struct {
	projects []*audit.Project
	cure     audit.Cure
}

func (e *example) servesFor(project *audit.Project, cure audit.Cure) bool {
	return e.projects[0].Message() == project.Message() && e.cure.Equal(cure)
}

func examplesOf(result *audit.Report, projects []*audit.Project) ([]*example, error) {
	var examples []*example
	for _, project := range projects {
		cure, err := result.Cure(project)
		if err != nil {
			return nil, err
		}
		i := slices.IndexFunc(examples, func(e *example) bool { return e.servesFor(project, cure) })
		if i < 0 {
			i = len(examples)
			examples = append(examples, &example{cure: cure})
		}
		examples[i].projects = append(examples[i].projects, project)
	}
	return examples, nil
}

func (c *call) printAuditGroup(result *audit.Report, group *audit.Group, limit int) error {
	shown := group.Examples(limit)
	examples, err := examplesOf(result, shown)
	if err != nil {
		return err
	}

	c.out.printf("\n%s [%s]%s\n", fateTitle(result, group.Fate, len(group.Projects)), group.Code, ownedBy(group.Projects))
	indented := *c.out
	indented.prefix = "    "
	// A relative path in a message is the project's, so no other may be shortened.
	indented.paths = wording.Paths{}
	for _, e := range examples {
		var rows [][]styled
		for _, project := range e.projects {
			rows = append(rows, cells(c.short(project.Dir()), ownerName(project), releaseName(project)))
		}
		c.out.table("  ", rows)
		indented.prose(styled{text: "why", colour: faint}, e.projects[0].Message())
		label := fixLabel
		if e.cure.MustWait {
			label.text = "fix, but only after the change"
		}
		for _, command := range e.cure.Commands {
			indented.command(label, command)
		}
		if e.cure.Advice != "" {
			indented.prose(hintLabel, e.cure.Advice)
		}
	}
	if rest := len(group.Projects) - len(shown); rest > 0 {
		c.out.printf("  and %d more, which --json lists\n", rest)
	}
	return nil
}

// auditRows has one row for each fate and code.
func (c *call) auditRows(result *audit.Report, groups []*audit.Group) [][]styled {
	var rows [][]styled
	for _, group := range audit.MergeByCode(groups) {
		where := c.short(group.Projects[0].Dir())
		if rest := len(group.Projects) - 1; rest > 0 {
			where += fmt.Sprintf(" and %d more", rest)
		}
		title := fateTitle(result, group.Fate, len(group.Projects))
		rows = append(rows, []styled{title, plain("[" + group.Code + "]"), plain(where)})
	}
	return rows
}

func ownerName(project *audit.Project) string { return or(project.Owner, "") }

func releaseName(project *audit.Project) string {
	switch {
	case project.Release() != "":
		return "CUDA.jl " + project.Release()
	case project.Packages == nil:
		return "release unknown"
	}
	return ""
}

// ownedBy returns the end of a group's title.
func ownedBy(projects []*audit.Project) string {
	owners := audit.Shares(projects, ownerName)
	if len(owners) == 0 {
		return ""
	}
	return ", owned by " + listShares(owners, "other user")
}

// listShares names the largest shares with their sizes, and counts the rest with the noun other.
func listShares(shares []audit.Share, other string) string {
	var names []string
	for _, share := range shares[:min(len(shares), namesInList)] {
		names = append(names, fmt.Sprintf("%s (%d)", share.Name, len(share.Projects)))
	}
	if rest := len(shares) - len(names); rest > 0 {
		names = append(names, count(rest, other))
	}
	return wording.List(names)
}

// printAuditOutcomes says what the projects that pass will use.
func (c *call) printAuditOutcomes(result *audit.Report) {
	passing := slices.DeleteFunc(slices.Clone(result.Projects), func(project *audit.Project) bool { return !project.OK })
	if len(passing) == 0 {
		return
	}
	label := styled{text: fmt.Sprintf("%d pass", len(passing)), colour: green}
	if len(passing) == 1 {
		label.text += "es"
	}
	c.out.prose(label, "Julia will use "+listShares(audit.Shares(passing, outcomeName), "other toolkit"))
}

func outcomeName(project *audit.Project) string {
	outcome := project.Outcome
	switch {
	case outcome == nil:
		return "what cudapin cannot tell"
	case outcome.Source == report.SourceNone && outcome.Because == report.BecauseDriver:
		return "what the compute node's driver allows"
	case outcome.Source == report.SourceNone:
		return "no CUDA"
	case outcome.Version == nil && outcome.Source == report.SourceLocal:
		return "the local toolkit"
	}
	return or(outcome.Version, "some") + " " + string(outcome.Source)
}

func (c *call) printAuditUnreadable(paths []audit.Unreadable) {
	if len(paths) == 0 {
		return
	}
	title := count(len(paths), "path") + " could not be read, and may hide projects:"
	c.out.printf("\n%s\n", styled{text: title, colour: yellow})
	shown := paths[:min(len(paths), unreadableShown)]
	for _, path := range shown {
		c.out.item(fmt.Sprintf("%s: %s", c.fileLine(path.At), path.Cause))
	}
	if rest := len(paths) - len(shown); rest > 0 {
		c.out.printf("  and %d more, which --json lists\n", rest)
	}
}

func (c *call) printAuditLinks(links []string) {
	if len(links) == 0 {
		return
	}
	c.out.printf("\n")
	c.out.prose(styled{text: "not entered", colour: yellow},
		fmt.Sprintf("%s, such as %s; name a link to audit what it leads to", count(len(links), "directory link"), links[0]))
}
