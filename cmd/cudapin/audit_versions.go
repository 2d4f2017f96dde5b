package main

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/cudapin/cudapin/cmd/internal/audit"
	"github.com/cudapin/cudapin/cmd/internal/report"
)

// These bounds keep the table of versions to one screen.
const (
	versionRowsShown = 12
	typeColumnsShown = 6
)

// siteVersionsReport is the output of audit --versions --json.
type siteVersionsReport struct {
	Schema       int                 `json:"schema"`
	ProjectCount int                 `json:"project_count"`
	Versions     []siteVersionReport `json:"versions"`
	Best         *string             `json:"best"`
	auditSkipped
}

type siteVersionReport struct {
	Version string         `json:"version"`
	Works   map[string]int `json:"works"`
	Breaks  int            `json:"breaks"`
}

func siteVersionsJSON(result *audit.Report) siteVersionsReport {
	shaped := siteVersionsReport{
		Schema:       report.Schema,
		ProjectCount: len(result.Projects),
		Versions:     []siteVersionReport{},
		auditSkipped: skippedBy(result),
	}
	for _, row := range result.Versions.Rows {
		works := map[string]int{}
		for i, name := range result.Nodes {
			works[name] = row.Works[i]
		}
		shaped.Versions = append(shaped.Versions, siteVersionReport{Version: row.Version.String(), Works: works, Breaks: row.Breaks})
	}
	if best := result.Versions.Best; best != nil {
		shaped.Best = report.VersionOf(best.Version)
	}
	return shaped
}

func (c *call) printAuditVersions(result *audit.Report) error {
	switch {
	case c.given.json:
		return c.out.json(siteVersionsJSON(result))
	case len(result.Projects) == 0:
		c.out.paragraph(noProjectFound(result))
		c.printAuditSkipped(c.out, result)
		return nil
	}

	versions := result.Versions
	c.out.paragraph(siteVersionsHeadline(versions))
	c.out.printf("\nof %s, how many have no error on each type, and how many would break:\n", count(len(result.Projects), "CUDA project"))
	spans, omitted := versions.Spans(versionRowsShown)
	c.out.table("  ", siteVersionRows(result, spans))
	if omitted > 0 {
		c.out.printf("  and %s with lower counts, which --json lists\n", count(omitted, "version"))
	}

	c.printAuditSkipped(c.out, result)
	c.out.printf("\n")
	if versions.SelfPinned > 0 {
		c.out.prose(noteLabel, "the site's version does not reach "+count(versions.SelfPinned, "project")+", where another pin comes first")
	}
	if versions.Best != nil {
		c.out.command(styled{text: "to pin " + versions.Best.Version.String(), colour: green}, versions.Command(versions.Best))
	}
	printAuditUnchecked(c.out, result)
	return nil
}

func siteVersionsHeadline(versions *audit.Versions) styled {
	switch best := versions.Best; {
	case best == nil && versions.Unpinned.Served() > 0:
		return styled{text: "no version works as the site's pin, so every pin is worse than none", colour: red}
	case best == nil:
		return styled{text: "no version works as the site's pin", colour: red}
	case best.Served() < versions.Unpinned.Served():
		return styled{text: fmt.Sprintf("every pin is worse than none; if the site must have one, CUDA %s is the best", best.Version), colour: yellow}
	}
	return styled{text: fmt.Sprintf("CUDA %s is the best pin for the site", versions.Best.Version), colour: green}
}

// siteVersionRows has a column for each node, or only their sum if there are too many.
func siteVersionRows(result *audit.Report, spans []audit.Span) [][]styled {
	columns := result.Nodes
	isSummed := len(columns) > typeColumnsShown
	if isSummed {
		columns = []string{fmt.Sprintf("summed over %d types", len(columns))}
	}
	line := func(name string, row *audit.Row, breaks, remark string) []styled {
		counts := row.Works
		if isSummed {
			counts = []int{row.Total()}
		}
		texts := []string{name}
		for _, n := range counts {
			texts = append(texts, strconv.Itoa(n))
		}
		return cells(append(texts, breaks, remark)...)
	}

	rows := [][]styled{append(heading(slices.Concat([]string{"CUDA"}, columns, []string{"would break"})...), plain(""))}
	for _, span := range spans {
		name := span.Version.String()
		if span.Oldest != span.Version {
			name = span.Oldest.String() + " to " + name
		}
		rows = append(rows, line(name, span.Row, strconv.Itoa(span.Breaks), siteVersionRemark(result, span.Row)))
	}
	if !slices.Equal(result.Versions.Unpinned.Works, result.Versions.Today.Works) {
		rows = append(rows, line("no pin", result.Versions.Unpinned, strconv.Itoa(result.Versions.Unpinned.Breaks), ""))
	}
	return append(rows, line("today", result.Versions.Today, "", ""))
}

func siteVersionRemark(result *audit.Report, row *audit.Row) string {
	var nodes []string
	for i, n := range row.NeedCompatDriver {
		if n > 0 {
			nodes = append(nodes, result.Nodes[i])
		}
	}
	remark := ""
	if nodes != nil {
		remark = "forward-compatible driver on " + listFirst(nodes, "other type")
	}
	switch {
	case row != result.Versions.Best:
		return remark
	case remark == "":
		return "best"
	}
	return "best; " + remark
}
