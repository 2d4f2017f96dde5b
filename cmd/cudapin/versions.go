package main

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"github.com/cudapin/cudapin/cmd/internal/check"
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
	var unchecked string
	for _, row := range table.Rows {
		rows = append(rows, report.Sum(row.Check, policy))
		if row == bestRow {
			best, unchecked = row.Version, uncheckedSubjects(rows[len(rows)-1])
		}
	}
	switch {
	case c.given.json:
		c.out.json(reportVersions(table, rows, best))
		return nil
	case rows == nil:
		return refusef("there are no versions to choose from: %s", whyNoVersions(report.Sum(checked, policy)))
	}
	c.printVersions(table, rows, best, checked.Results[0])
	if unchecked != "" {
		c.out.paragraph(styled{text: "Not checked: " + unchecked + ".", colour: faint})
	}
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
