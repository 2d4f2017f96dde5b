package main

import (
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/cmd/internal/plan"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/detect/cuda"
)

// versionRun is some versions in a row that have the same answer on each node.
type versionRun struct {
	oldest, newest cuda.Version
	// troubles has the main one of each node, or nil. They are those of the version nearest to the best.
	troubles []*check.Finding
	answers  []styled
	marks    string
}

// foldVersions keeps the best and the pinned version in rows of their own.
func foldVersions(table *plan.Table, shown []*report.Summary, best, pinned cuda.Version) (runs []*versionRun) {
	for i, row := range shown {
		version := table.Rows[i].Version
		run := &versionRun{oldest: version, newest: version}
		for _, result := range row.Results {
			run.troubles = append(run.troubles, result.Findings.Main())
			run.answers = append(run.answers, answerOf(result.Findings.Main()))
		}
		if version == best {
			run.marks = "best"
		}
		if version == pinned {
			run.marks = wording.Join(", ", run.marks, "pinned")
		}

		if i == 0 || run.marks+runs[len(runs)-1].marks != "" || !slices.Equal(run.answers, runs[len(runs)-1].answers) {
			runs = append(runs, run)
			continue
		}
		above := runs[len(runs)-1]
		above.oldest = version
		if best.Before(version) {
			above.troubles = run.troubles
		}
	}
	return runs
}

func answerOf(trouble *check.Finding) styled {
	switch {
	case trouble == nil:
		return styled{text: "yes", colour: green}
	case trouble.Effect == check.Fails:
		return styled{text: "no", colour: red}
	}
	return styled{text: "?", colour: yellow}
}

// printVersions prints the best version, the nodes on which the version makes no difference, and a table of the others.
func (c *call) printVersions(table *plan.Table, shown []*report.Summary, best cuda.Version, today *check.Result) {
	runs, names := foldVersions(table, shown, best, today.Pin.Written), shown[0].Nodes.Names()
	switch {
	case !best.IsZero():
		c.out.paragraph(styled{text: "CUDA " + best.String() + " is best.", colour: green})
	case today.Pin.Local:
		c.out.paragraph(plain("In local mode the version must be that of the nodes' toolkit."))
	default:
		c.out.paragraph(styled{text: "No CUDA version works.", colour: red})
	}

	var columns []int
	var constants []string
	alike := map[string][]string{}
	for node, name := range names {
		first := runs[0].troubles[node]
		if slices.ContainsFunc(runs, func(run *versionRun) bool { return run.answers[node] != runs[0].answers[node] }) {
			columns = append(columns, node)
			continue
		}
		text := "every version works"
		if first != nil {
			text = map[check.Effect]string{check.Fails: "none works: ", check.Risk: "none is certain: "}[first.Effect] + first.Short()
		}
		if alike[text] == nil {
			constants = append(constants, text)
		}
		alike[text] = append(alike[text], name)
	}
	for _, text := range constants {
		if len(names) > 1 {
			text = "on " + nodes.List(alike[text]) + " " + text
		}
		c.out.paragraph(plain(wording.Sentence(text)))
	}
	c.out.printf("\n")
	c.out.table("", c.versionRows(runs, names, columns, today))
}

// versionRows gives each row one reason, for the first node whose answer is not that of the best version.
func (c *call) versionRows(runs []*versionRun, names []string, columns []int, today *check.Result) [][]styled {
	rows := [][]styled{heading("CUDA")}
	for _, node := range columns {
		rows[0] = append(rows[0], heading(names[node])...)
	}
	if len(names) == 1 && columns != nil {
		rows[0][1].text = "works"
	}
	release := "with the newest CUDA.jl"
	if !today.CUDAJL.Version.IsZero() {
		release = "with " + today.CUDAJLName()
	}
	rows[0] = append(rows[0], styled{text: release, colour: faint})
	for _, run := range runs {
		row := cells(run.newest.String())
		if run.oldest != run.newest {
			row = cells(run.oldest.String() + " to " + run.newest.String())
		}
		var troubles check.Findings
		for _, node := range columns {
			row = append(row, run.answers[node])
			if run.troubles[node] != nil {
				troubles = append(troubles, *run.troubles[node])
			}
		}
		reason := ""
		if main := troubles.Main(); main != nil {
			reason = main.Short()
		}
		rows = append(rows, append(row, plain(wording.Join("; ", run.marks, reason))))
	}
	// A reason that would make its row wrap gives way to its mark.
	for i, run := range runs {
		if row := rows[i+1]; !c.out.fits("", rows, i+1) {
			row[len(row)-1].text = run.marks
		}
	}
	return rows
}
