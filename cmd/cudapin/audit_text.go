package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/audit"
	"github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/cmd/internal/wording"
)

// These bounds keep the summary of any number of projects to about one screen.
const (
	namesInList     = 4
	unreadableShown = 5
)

var whyLabel = styled{text: "why", colour: faint}

func (c *call) printAudit(result *audit.Report) {
	c.out.paragraph(c.auditHeadline(result))
	printSiteFixes(c.out, result)
	for _, group := range result.Summary.Detailed {
		c.printAuditGroup(result, group)
	}
	if len(result.Summary.Others) > 0 {
		c.out.printf("\n")
		c.out.table("", c.auditRows(result))
	}

	c.printAuditSkipped(c.out, result)
	if len(result.Projects) == 0 {
		return
	}
	c.out.printf("\n")
	printAuditOutcomes(c.out, result.Passing())
	if result.HasTypes {
		c.out.prose(styled{text: "checked on", colour: faint}, listNodes(result.Nodes))
	}
	printAuditUnchecked(c.out, result)
}

// printSiteFixes tells the admin once what every owner would otherwise have to work around.
func printSiteFixes(out *stream, result *audit.Report) {
	for _, fix := range result.SiteFixes() {
		out.printf("\n")
		out.prose(hintLabel, "the site lacks --legacy, so CUDA.jl 4 does not see its local mode; one command fixes that for "+
			count(len(fix.Projects), "project"))
		out.command(fixLabel, fix.Name)
	}
}

func printAuditUnchecked(out *stream, result *audit.Report) {
	out.prose(styled{text: "not checked", colour: faint}, strings.Join(result.Unchecked, "; "))
}

func noProjectFound(result *audit.Report) styled {
	if !result.OK() {
		return styled{text: "no project that uses CUDA could be read", colour: red}
	}
	return styled{text: "no project that uses CUDA was found", colour: bold}
}

func (c *call) auditHeadline(result *audit.Report) styled {
	if len(result.Projects) == 0 {
		return noProjectFound(result)
	}
	worst, rest := audit.Fails, ""
	if result.IsComparison() {
		worst, rest = audit.Breaks, " with "+c.changeAsGiven()
	} else if n := result.Count(audit.FailsOnSome); n > 0 {
		rest = fmt.Sprintf(", and %d %s on only some node types", n, statusVerb(audit.Fails, n))
	}
	headline := styled{colour: red}
	if result.OK() {
		headline.colour = green
	}
	n := result.Count(worst)
	verb := statusVerb(worst, n)
	if len(result.Projects) == 1 {
		verb = statusVerb(worst, 1)
	}
	headline.text = fmt.Sprintf("%d of %s %s%s", n, count(len(result.Projects), "CUDA project"), verb, rest)
	return headline
}

// changeAsGiven repeats the flags that describe the change.
func (c *call) changeAsGiven() string {
	var words []string
	for _, flag := range c.flagsNamed(changeFlags...) {
		words = append(words, strings.Replace(flag, "=", " ", 1))
	}
	return strings.Join(words, " ")
}

func statusVerb(status audit.Status, n int) string {
	verb := "fail"
	switch status {
	case audit.Breaks:
		verb = "break"
	case audit.Warned:
		verb = "get"
	}
	if n == 1 {
		verb += "s"
	}
	return verb
}

// groupTitle says what happens to a group, and on which nodes unless on all.
func groupTitle(result *audit.Report, group *audit.Group) styled {
	n, on := len(group.Projects), onWhichNodes(result, group.Projects)
	title := styled{text: fmt.Sprintf("%d %s", n, statusVerb(group.Status, n)), colour: red}
	switch {
	case group.Status == audit.Warned && result.IsComparison():
		return styled{text: title.text + " a new warning" + on, colour: yellow}
	case group.Status == audit.Warned:
		return styled{text: title.text + " a warning" + on, colour: yellow}
	case group.Status != audit.Breaks && result.IsComparison() && !slices.ContainsFunc(group.Projects, func(p *audit.Project) bool { return p.HasNewError }):
		on += " with no new error"
	}
	title.text += on
	return title
}

// onWhichNodes counts the projects on each node only where the nodes differ.
func onWhichNodes(result *audit.Report, projects []*audit.Project) string {
	shares := audit.ByNode(projects)
	var names []string
	for _, share := range shares {
		if len(share.Projects) < len(projects) {
			return " on " + listShares(shares, "other type")
		}
		names = append(names, share.Name)
	}
	if len(names) == 0 || len(names) == len(result.Nodes) {
		return ""
	}
	return " on " + listNodes(names)
}

func listNodes(names []string) string { return listFirst(nodes.Titles(names), "other type") }

func (c *call) printAuditGroup(result *audit.Report, group *audit.Group) {
	c.out.printf("\n%s [%s]%s\n", groupTitle(result, group), group.Code, ownedBy(group.Projects))
	// A relative path in a message is the project's, so no other may be shortened.
	indented := withWholePaths(c.out, "    ")
	for _, example := range group.Examples {
		var rows [][]styled
		for _, project := range example.Projects {
			rows = append(rows, cells(c.short(project.Dir()), ownerName(project), releaseName(project)))
		}
		c.out.table("  ", rows)
		for _, reason := range example.Reasons {
			indented.prose(whyLabel, reason)
		}
		printAuditPlan(indented, example.Commands, example.Advice, example.MustWait)
	}
	if group.Unshown > 0 {
		c.out.printf("  and %d more, which --json lists\n", group.Unshown)
	}
}

// withWholePaths returns a stream that shortens no path, and starts labelled lines with a prefix.
func withWholePaths(out *stream, prefix string) *stream {
	whole := *out
	whole.prefix, whole.paths = prefix, wording.Paths{}
	return &whole
}

func printAuditPlan(out *stream, commands []string, advice string, mustWait bool) {
	label := fixLabel
	if mustWait {
		label.text = "fix, but only after the change"
	}
	for _, command := range commands {
		out.command(label, command)
	}
	if advice != "" {
		out.prose(hintLabel, advice)
	}
}

func (c *call) auditRows(result *audit.Report) [][]styled {
	var rows [][]styled
	for _, group := range result.Summary.Others {
		where := c.short(group.Projects[0].Dir())
		if rest := len(group.Projects) - 1; rest > 0 {
			where += fmt.Sprintf(" and %d more", rest)
		}
		rows = append(rows, []styled{groupTitle(result, group), plain("[" + group.Code + "]"), plain(where)})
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
	for _, share := range shares {
		names = append(names, fmt.Sprintf("%s (%d)", share.Name, len(share.Projects)))
	}
	return listFirst(names, other)
}

// listFirst lists the first few names, and counts the rest with the noun other.
func listFirst(names []string, other string) string {
	if rest := len(names) - namesInList; rest > 0 {
		names = append(slices.Clone(names[:namesInList]), count(rest, other))
	}
	return wording.List(names)
}

// printAuditOutcomes says what the projects that pass will use.
func printAuditOutcomes(out *stream, passing []*audit.Project) {
	if len(passing) == 0 {
		return
	}
	label := styled{text: fmt.Sprintf("%d pass", len(passing)), colour: green}
	if len(passing) == 1 {
		label.text += "es"
	}
	out.prose(label, "Julia will use "+listShares(audit.Shares(passing, outcomeName), "other toolkit"))
}

func outcomeName(project *audit.Project) string {
	outcome := project.Outcome
	switch {
	case outcome == nil:
		return "what cudapin cannot tell"
	case outcome.Source == predict.NoCUDA && outcome.Because == predict.ByDriver:
		return "what the compute node's driver allows"
	case outcome.Source == predict.NoCUDA:
		return "no CUDA"
	case outcome.Version == nil && outcome.Source == predict.FromLocal:
		return "the local toolkit"
	}
	return or(outcome.Version, "some") + " " + string(outcome.Source)
}

// printAuditSkipped says where projects may hide.
func (c *call) printAuditSkipped(out *stream, result *audit.Report) {
	if paths := result.Unreadable; len(paths) > 0 {
		title := count(len(paths), "path") + " could not be read, and may hide projects:"
		out.printf("\n%s\n", styled{text: title, colour: yellow})
		shown := paths[:min(len(paths), unreadableShown)]
		for _, path := range shown {
			out.item(fmt.Sprintf("%s: %s", c.fileLine(path.At), path.Cause))
		}
		if rest := len(paths) - len(shown); rest > 0 {
			out.printf("  and %d more, which --json lists\n", rest)
		}
	}
	if links := result.Links; len(links) > 0 {
		out.printf("\n")
		out.prose(styled{text: "not entered", colour: yellow},
			fmt.Sprintf("%s, such as %s; name a link to audit what it points to", count(len(links), "directory link"), links[0]))
	}
}
