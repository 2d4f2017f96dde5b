package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/audit"
	"github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/cmd/internal/wording"
)

// These bounds keep the summary of any number of projects to about one screen.
const (
	namesInList     = 3
	unreadableShown = 5
)

func (c *call) printAudit(result *audit.Report) {
	c.out.paragraph(c.auditHeadline(result))
	for i, group := range result.Groups {
		if group.Example != nil || result.Groups[i-1].Example != nil {
			c.out.printf("\n")
		}
		c.printAuditGroup(result, group)
	}
	c.printAuditSkipped(c.out, result)
	if len(result.Projects) == 0 {
		return
	}
	c.out.printf("\n")
	printAuditScope(c.out, result)
	if result.Groups != nil {
		c.out.prose(styled{text: "Owners to tell", colour: faint}, ownersOf(result.Groups))
		c.out.prose(nextLabel, "add --owner USER for text to mail, with each fix, or --json for all")
	}
	if result.LacksHardware() && !result.IsComparison {
		c.out.command(plain("To learn the drivers and GPUs"), "cudapin nodes scan --probe")
	}
}

func (c *call) auditHeadline(result *audit.Report) styled {
	headline := styled{colour: red}
	if result.OK() {
		headline.colour = green
	}
	all := count(len(result.Projects), "CUDA project")
	breaks, fails, failsOnSome := result.Count(audit.Breaks), result.Count(audit.Fails), result.Count(audit.FailsOnSome)
	switch {
	case len(result.Projects) == 0 && result.OK():
		headline.text = "No project that uses CUDA was found."
	case len(result.Projects) == 0:
		headline.text = "No project that uses CUDA could be read."
	case result.IsComparison:
		change := strings.Join(c.flagsNamed(changeFlags...), " ")
		headline.text = fmt.Sprintf("%d of %s would break with %s.", breaks, all, change)
	case failsOnSome > 0:
		headline.text = fmt.Sprintf("%d of %s failed, and %d failed on only some node types.", fails, all, failsOnSome)
	default:
		headline.text = fmt.Sprintf("%d of %s failed.", fails, all)
	}
	return headline
}

// printAuditGroup explains a group by its example. One that has none gets a line.
func (c *call) printAuditGroup(result *audit.Report, group *audit.Group) {
	title := styled{text: count(len(group.Projects), "project") + " " + fateOf(result, group.Projects...) + " [" + group.Code + "]", colour: red}
	if group.Status == audit.Warned {
		title.colour = yellow
	}
	var dirs []string
	for _, project := range group.Projects {
		dirs = append(dirs, c.short(project.Dir()))
	}
	out, example := indented(c.out), group.Example
	if example == nil {
		c.out.prose(title, listFirst(dirs, 1))
	} else {
		c.out.paragraph(title)
		out.item(dirs[0] + releaseOf(example))
		for _, reason := range example.Reasons {
			out.prose(styled{text: "why", colour: faint}, reason)
		}
	}
	if group.SiteFix != "" {
		printSiteFix(out, group.SiteFix)
	} else if example != nil && example.Diagnosis != nil {
		printProjectPlan(out, example, len(example.Plan) == 0)
	}
	if example != nil && len(dirs) > 1 {
		out.prose(styled{text: "also", colour: faint}, listFirst(dirs[1:], namesInList))
	}
}

// fateOf says what happens to projects of one status, and on which nodes unless on all.
func fateOf(result *audit.Report, projects ...*audit.Project) string {
	first, on := projects[0], ""
	switch {
	case slices.ContainsFunc(projects, func(p *audit.Project) bool { return !slices.Equal(p.On, first.On) }):
		on = " on various node types"
	case len(first.On) > 0 && len(first.On) < len(result.Nodes.Taken):
		on = " on " + listFirst(nodes.Titles(first.On), namesInList)
	}
	hasNewError := slices.ContainsFunc(projects, func(p *audit.Project) bool { return p.HasNewError })
	switch {
	case first.Status == audit.Breaks:
		return "would break" + on
	case first.Status == audit.Warned && result.IsComparison:
		return "would get a new warning" + on
	case first.Status == audit.Warned:
		return "passed with a warning" + on
	case result.IsComparison && hasNewError:
		return "would fail" + on
	case result.IsComparison:
		return "would fail" + on + ", with no new error"
	}
	return "failed" + on
}

func releaseOf(project *audit.Project) string {
	if project.Release() == "" {
		return ""
	}
	return " (CUDA.jl " + project.Release() + ")"
}

// indented returns a stream for the lines about one project.
func indented(out *stream) *stream {
	inner := *out
	inner.prefix = "  "
	return &inner
}

// printSiteFix tells the admin once what every owner would otherwise have to work around.
func printSiteFix(out *stream, command string) {
	out.prose(hintLabel, "the site lacks --legacy, so CUDA.jl 4 does not see its local mode")
	out.command(fixLabel, command)
}

func printProjectPlan(out *stream, project *audit.Project, withAdvice bool) {
	label := fixLabel
	if project.MustWait {
		label.text = "fix, but only after the change"
	}
	for _, command := range project.Plan {
		out.command(label, command)
	}
	if withAdvice && project.Advice != "" {
		out.prose(hintLabel, project.Advice)
	}
}

// ownersOf names those who have the most projects in the groups.
func ownersOf(groups []*audit.Group) string {
	owned := map[string]int{}
	for _, group := range groups {
		for _, project := range group.Projects {
			owned[or(project.Owner, "unknown")]++
		}
	}
	names := slices.SortedFunc(maps.Keys(owned), func(a, b string) int { return cmp.Or(owned[b]-owned[a], cmp.Compare(a, b)) })
	for i, name := range names {
		names[i] = fmt.Sprintf("%s (%d)", name, owned[name])
	}
	return listFirst(names, namesInList)
}

// listFirst lists the first few names, and counts the rest.
func listFirst(names []string, few int) string {
	if rest := len(names) - few; rest > 0 {
		names = append(slices.Clone(names[:few]), fmt.Sprint(rest, " more"))
	}
	return wording.List(names)
}

func printAuditScope(out *stream, result *audit.Report) {
	if result.Nodes.HasTypes {
		out.prose(styled{text: "Checked on", colour: faint}, listFirst(nodes.Titles(result.Nodes.Names()), 2*namesInList))
	}
	out.prose(styled{text: "Not checked", colour: faint}, strings.Join(result.Unchecked, "; "))
}

// printAuditSkipped says where projects may hide.
func (c *call) printAuditSkipped(out *stream, result *audit.Report) {
	if paths := result.Unreadable; len(paths) > 0 {
		out.printf("\n%s\n", styled{text: count(len(paths), "path") + " could not be read, and may hide projects:", colour: yellow})
		for _, path := range paths[:min(len(paths), unreadableShown)] {
			out.item(fmt.Sprintf("%s: %s", c.fileLine(path.At), path.Cause))
		}
		if len(paths) > unreadableShown {
			out.printf("  and %d more, which --json lists\n", len(paths)-unreadableShown)
		}
	}
	if links := result.Links; len(links) > 0 {
		out.printf("\n")
		out.prose(styled{text: "Not entered", colour: yellow},
			fmt.Sprintf("%s, such as %s; name a link to audit what it points to", count(len(links), "directory link"), c.short(links[0])))
	}
}
