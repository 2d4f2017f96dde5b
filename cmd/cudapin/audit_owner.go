package main

import (
	"fmt"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/audit"
	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/cmd/internal/wording"
)

// printAuditForOwner prints a letter to the owner. What is meant for the admin,
// and may name other people's files, goes to standard error.
func (c *call) printAuditForOwner(result *audit.Report) {
	printSiteFixes(c.err, result)
	c.printAuditSkipped(c.err, result)

	out := withWholePaths(c.out, "")
	if len(result.Projects) == 0 {
		out.paragraph(plain("No Julia project of " + c.given.owner + " that uses CUDA was found."))
		return
	}
	troubled := result.Troubled()
	verb := "need"
	if len(troubled) == 1 {
		verb = "needs"
	}
	out.paragraph(plain(fmt.Sprintf("Julia projects of %s that use CUDA: %d of %d %s attention.",
		ownerName(result.Projects[0]), len(troubled), len(result.Projects), verb)))
	if result.HasTypes {
		out.paragraph(plain("They were checked on the node types " + wording.List(result.Nodes) + "."))
	}
	if result.IsComparison() {
		out.paragraph(plain("This is how they will do after a planned change to " + c.changeInWords() + "."))
	}

	indented := withWholePaths(c.out, "  ")
	for _, project := range troubled {
		out.printf("\n%s\n", styled{text: project.Dir(), colour: bold})
		indented.prose(plain("status"), ownerStatus(result, project))
		for _, finding := range project.Findings {
			if finding.Severity != report.Note || finding.Code == check.NodeUnfit {
				indented.prose(plain(string(finding.Severity)), finding.Message+" ["+finding.Code+"]")
			}
		}
		printAuditPlan(indented, project.Plan, project.Advice, project.MustWait)
	}
	out.printf("\n")
	if result.LacksHardware {
		out.paragraph(plain("Not every node's driver and GPU was known, so there may be more."))
		printAuditUnchecked(c.err, result)
	}
	out.paragraph(plain("Your downloaded artifacts and precompile caches were not checked. For that, run cudapin check in a project's directory."))
}

// changeInWords describes the change for someone who has not seen the flags.
func (c *call) changeInWords() string {
	names := map[string]string{"site": "the site", "nodes": "the node types", "driver": "driver", "gpu": "the GPU", "toolkit": "the toolkit"}
	var parts []string
	for _, word := range c.flagsNamed(changeFlags...) {
		flag, value, _ := strings.Cut(strings.TrimPrefix(word, "--"), "=")
		if flag != "driver" && flag != "gpu" {
			value, _ = c.abs(value) // The audit has used it already.
		}
		parts = append(parts, names[flag]+" "+value)
	}
	return wording.List(parts)
}

func ownerStatus(result *audit.Report, project *audit.Project) string {
	on := onWhichNodes(result, []*audit.Project{project})
	status := "passes, with a warning"
	switch {
	case project.Status == audit.Breaks:
		status = "the change breaks it" + on
	case project.Status <= audit.FailsOnSome:
		status = "fails" + on
	}
	return strings.TrimSuffix(status+" ("+releaseName(project)+")", " ()")
}
