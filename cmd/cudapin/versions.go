package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/cmd/internal/plan"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/detect/cuda"
)

func (c *call) versionsCommand() *cli.Command {
	return &cli.Command{
		Name:   "versions",
		Usage:  "show which CUDA versions work on which node types",
		Action: c.action(runVersions, 0, 0),
		Flags:  c.checkFlags(c.onFlag()),
	}
}

// versionsReport is the output of versions --json.
type versionsReport struct {
	Schema   int             `json:"schema"`
	Versions []versionReport `json:"versions"`
	Best     *string         `json:"best"`
}

type versionReport struct {
	Version string   `json:"version"`
	WorksOn []string `json:"works_on"`
	FailsOn []string `json:"fails_on"`
}

func runVersions(c *call) error {
	checked, policy, err := c.checkProject()
	if err != nil {
		return err
	}
	table, bestRow, err := plan.Versions(checked)
	if err != nil {
		return err
	}
	var rows []*report.Summary
	var best cuda.Version
	var unchecked []string
	for _, row := range table.Rows {
		rows = append(rows, report.Sum(row.Check, policy))
		if row == bestRow {
			best, unchecked = row.Version, rows[len(rows)-1].Unchecked()
		}
	}
	switch {
	case c.given.json:
		return c.out.json(reportVersions(table, rows, best))
	case rows == nil:
		return refusef("there are no versions to choose from: %s", whyNoVersions(report.Sum(checked, policy)))
	}
	c.out.table("", gridRows(table, rows, best, checked.Results[0]))
	printUnchecked(c.out, unchecked)
	return nil
}

func whyNoVersions(summary *report.Summary) string {
	result := summary.Results[0]
	switch {
	case result.UsesNoCUDA():
		return "the project uses no CUDA"
	case result.HasOnlyReactant():
		return "Reactant loads its own CUDA, and the project has no CUDA.jl"
	}
	return cmp.Or(summary.Caveat(), result.RuntimeName()+" has no toolkit for this kind of machine")
}

func reportVersions(table *plan.Table, rows []*report.Summary, best cuda.Version) versionsReport {
	shaped := versionsReport{Schema: report.Schema, Versions: []versionReport{}, Best: report.VersionOf(best)}
	for i, row := range rows {
		version := versionReport{Version: table.Rows[i].Version.String(), WorksOn: []string{}, FailsOn: []string{}}
		for _, result := range row.Results {
			switch trouble := result.Findings.Main(); {
			case trouble == nil:
				version.WorksOn = append(version.WorksOn, result.Node.Name)
			case trouble.Effect == check.Fails:
				version.FailsOn = append(version.FailsOn, result.Node.Name)
			}
		}
		shaped.Versions = append(shaped.Versions, version)
	}
	return shaped
}

// gridRows gives a reason only where a node's answer changes.
func gridRows(table *plan.Table, shown []*report.Summary, best cuda.Version, project *check.Result) [][]styled {
	mode := "artifacts"
	if project.Pin.Local {
		mode = "local mode"
	}
	if !project.CUDAJL.Version.IsZero() {
		mode = project.CUDAJLName() + ", " + mode
	}
	header := heading("CUDA")
	for _, result := range shown[0].Results {
		header = append(header, heading(result.Node.Name)...)
	}
	rows := [][]styled{append(header, styled{text: "(" + mode + ")", colour: faint})}

	for i, row := range shown {
		version := table.Rows[i].Version
		line := cells(version.String())
		for _, result := range row.Results {
			line = append(line, gridCell(result.Findings.Main()))
		}
		remarks := marksOf(version, best, project.Pin.Written)
		for _, r := range newReasons(shown[:i+1], version) {
			remarks = append(remarks, r.text(len(row.Results)))
		}
		rows = append(rows, append(line, plain(strings.Join(remarks, "; "))))
	}
	return rows
}

func gridCell(trouble *check.Finding) styled {
	switch {
	case trouble == nil:
		return styled{text: "yes", colour: green}
	case trouble.Effect == check.Fails:
		return styled{text: "no", colour: red}
	}
	return styled{text: "?", colour: yellow}
}

func marksOf(version, best, pinned cuda.Version) (marks []string) {
	if version == best {
		marks = append(marks, "best")
	}
	if version == pinned {
		marks = append(marks, "pinned")
	}
	return marks
}

// reason is why a version may not work on some nodes.
type reason struct {
	id     check.ID
	effect check.Effect
	nodes  []string
	why    string
}

// newReasons explains the cells of the last row that differ from those above them.
func newReasons(rows []*report.Summary, version cuda.Version) (reasons []reason) {
	row := rows[len(rows)-1]
	for column, result := range row.Results {
		trouble := result.Findings.Main()
		isAsAbove := len(rows) > 1 && gridCell(trouble) == gridCell(rows[len(rows)-2].Results[column].Findings.Main())
		if trouble == nil || isAsAbove {
			continue
		}
		i := slices.IndexFunc(reasons, func(r reason) bool { return r.id == trouble.ID() && r.effect == trouble.Effect })
		if i < 0 {
			why := strings.TrimPrefix(trouble.Problem, "CUDA "+version.String()+" ")
			if trouble.NeedsCompatDriver() {
				why = "needs the forward-compatible driver"
			}
			i = len(reasons)
			reasons = append(reasons, reason{id: trouble.ID(), effect: trouble.Effect, why: why})
		}
		reasons[i].nodes = append(reasons[i].nodes, result.Node.Name)
	}
	return reasons
}

func (r reason) text(allNodes int) string {
	if len(r.nodes) == allNodes {
		return r.why
	}
	return nodes.List(r.nodes) + ": " + r.why
}
