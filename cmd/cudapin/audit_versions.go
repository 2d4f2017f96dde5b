package main

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/audit"
)

// These bounds keep the table of versions to one screen.
const (
	siteRowsShown = 10
	// siteColumnsWidth is what 80 columns leave for the types.
	siteColumnsWidth = 46
)

func (c *call) printAuditVersions(result *audit.Report) {
	if len(result.Projects) == 0 {
		c.printAudit(result)
		return
	}
	versions := result.Versions
	c.out.paragraph(siteVersionsHeadline(versions))
	c.out.printf("\nOf %s, how many work on each type, and how many would break:\n", count(versions.ProjectCount, "CUDA project"))

	// The rows around the best one are the choices.
	rows := foldSiteRows(versions)
	first := max(0, min(slices.Index(rows, versions.BestRow)-siteRowsShown/2, len(rows)-siteRowsShown))
	shown := slices.Clone(rows[first:min(first+siteRowsShown, len(rows))])
	isCut := len(shown) < len(rows)
	if !maps.Equal(versions.Unpinned.Works, versions.Today.Works) {
		shown = append(shown, versions.Unpinned)
	}
	shown = append(shown, versions.Today)
	c.out.table("  ", siteTable(result, shown))
	if slices.ContainsFunc(shown, func(row *audit.Row) bool { return !maps.Equal(row.Works, row.Served) }) {
		c.out.item("* some only if the forward-compatible driver starts")
	}
	if isCut {
		c.out.item("--json lists the other versions")
	}

	c.printAuditSkipped(c.out, result)
	c.out.printf("\n")
	if versions.SelfPinned > 0 {
		c.out.paragraph(plain("The site's version does not reach " + count(versions.SelfPinned, "project") + ", where another pin comes first."))
	}
	printAuditScope(c.out, result)
	if versions.Best != nil {
		c.out.command(nextLabel, versions.Command)
	}
}

func siteVersionsHeadline(versions *audit.Versions) styled {
	switch best, unpinned := versions.BestRow, versions.Unpinned.Served.Total(); {
	case best == nil && unpinned > 0:
		return styled{text: "No version works as the site's pin, so every pin is worse than none.", colour: red}
	case best == nil:
		return styled{text: "No version works as the site's pin.", colour: red}
	case best.Served.Total() < unpinned:
		return styled{text: "Every pin is worse than none. If the site must have one, CUDA " + best.Version + " is the best.", colour: yellow}
	}
	return styled{text: "CUDA " + *versions.Best + " is the best pin for the site.", colour: green}
}

// foldSiteRows joins the neighbours that have the same counts. The best row stands alone.
func foldSiteRows(versions *audit.Versions) (folded []*audit.Row) {
	var newest *audit.Row
	for _, row := range versions.Rows {
		if newest != nil && newest != versions.BestRow && newest.Breaks == row.Breaks && maps.Equal(newest.Works, row.Works) && maps.Equal(newest.Served, row.Served) {
			span := *row
			span.Version += " to " + newest.Version
			folded[len(folded)-1] = &span
		} else {
			newest = row
			folded = append(folded, row)
		}
	}
	return folded
}

// siteTable has a column for the nodes that have the same counts, or only a sum if there are too many.
func siteTable(result *audit.Report, rows []*audit.Row) [][]styled {
	var titles []string
	var columns [][]string
	for _, node := range result.Nodes.Names() {
		column := siteColumn(rows, func(counts audit.Counts) int { return counts[node] })
		if i := slices.IndexFunc(columns, func(other []string) bool { return slices.Equal(other, column) }); i >= 0 {
			titles[i] += ", " + node
		} else {
			titles, columns = append(titles, node), append(columns, column)
		}
	}
	if len(strings.Join(titles, "    ")) > siteColumnsWidth {
		titles = []string{fmt.Sprintf("summed over %d types", len(result.Nodes.Taken))}
		columns = [][]string{siteColumn(rows, audit.Counts.Total)}
	}

	table := [][]styled{heading(slices.Concat([]string{"CUDA"}, titles, []string{"break"})...)}
	for i, row := range rows {
		line := cells(row.Version)
		for _, column := range columns {
			line = append(line, plain(column[i]))
		}
		if row != result.Versions.Today {
			line = append(line, plain(strconv.Itoa(row.Breaks)))
		}
		if row == result.Versions.BestRow {
			line = append(line, styled{text: "best", colour: green})
		}
		table = append(table, line)
	}
	return table
}

func siteColumn(rows []*audit.Row, countOf func(audit.Counts) int) (column []string) {
	for _, row := range rows {
		cell := strconv.Itoa(countOf(row.Works))
		if countOf(row.Served) < countOf(row.Works) {
			cell += "*"
		}
		column = append(column, cell)
	}
	return column
}
