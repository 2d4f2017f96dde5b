package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/audit"
	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/cmd/internal/wording"
)

// printAuditForOwner prints a letter to the owner. What is meant for the admin,
// and may name other people's files, goes to standard error.
func (c *call) printAuditForOwner(result *audit.Report) {
	if len(result.Projects) == 0 {
		c.out.paragraph(plain("No Julia project of " + c.given.owner + " that uses CUDA was found."))
	} else {
		c.printLetter(result)
	}
	for _, command := range result.SitePlan {
		printSiteFix(c.err, command)
	}
	c.printAuditSkipped(c.err, result)
}

func (c *call) printLetter(result *audit.Report) {
	troubled := slices.DeleteFunc(slices.Clone(result.Projects), func(p *audit.Project) bool { return p.IsFine })
	slices.SortStableFunc(troubled, func(a, b *audit.Project) int { return cmp.Compare(a.Status, b.Status) })
	owner := or(result.Projects[0].Owner, c.given.owner)
	c.out.paragraph(plain(fmt.Sprintf("Julia projects of %s that use CUDA and need attention: %d of %d.", owner, len(troubled), len(result.Projects))))
	if result.IsComparison {
		c.out.paragraph(plain("This is how they will do after a planned change to " + c.changeInWords() + "."))
	}

	out, isSaid := indented(c.out), map[string]bool{}
	for _, project := range troubled {
		c.out.printf("\n%s\n", styled{text: project.Dir(), colour: bold})
		fate := "passed with a warning"
		if project.Status != audit.Passes {
			fate = fateOf(result, project)
		}
		out.prose(plain("status"), fate+releaseOf(project))
		for _, finding := range project.Findings {
			message := finding.Message
			if isSaid[message] {
				message = "as above"
			}
			isSaid[finding.Message] = true
			if finding.Severity != report.Note || finding.Code == check.NodeUnfit {
				out.prose(plain(string(finding.Severity)), message+" ["+finding.Code+"]")
			}
		}
		printProjectPlan(out, project, true)
	}
	c.out.printf("\n")
	printAuditScope(c.out, result)
	c.out.paragraph(plain("To check your artifacts and precompile caches too, run this in a project:"))
	c.out.printf("  cudapin check\n")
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
