package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/cudapin/cudapin/cmd/internal/needs"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/detect"
)

func (c *call) needsCommand() *cli.Command {
	return &cli.Command{
		Name:      "needs",
		ArgsUsage: "PATH...",
		Usage:     "list the CUDA components that binaries use",
		Action:    c.action(runNeeds, 1, noLimit),
		Flags:     c.withCommon(repeated(&c.given.forbid, "forbid", "exit 1 if they use `WHAT`: a component, or monolithic for an all-in-one package")),
	}
}

type needsResult struct {
	Schema int `json:"schema"`
	*needs.Result
}

func runNeeds(c *call) error {
	forbidden := c.words(c.given.forbid, "CUDAPIN_FORBID")
	for _, name := range forbidden {
		if err := choice("component", name, forbiddableNames()); err != nil {
			return err
		}
	}
	world, _, err := c.world()
	if err != nil {
		return err
	}
	paths, err := c.pathArgs()
	if err != nil {
		return err
	}

	result := needs.Scan(world.Options, paths)
	if c.given.json {
		c.out.json(needsResult{Schema: report.Schema, Result: result})
	} else {
		c.printNeeds(result)
	}
	return c.judgeNeeds(result, forbidden)
}

// judgeNeeds tells of the files that were skipped and of what is forbidden. The latter decides the status first.
func (c *call) judgeNeeds(result *needs.Result, forbidden []string) (err error) {
	if result.Files == 0 && len(result.Skipped) > 0 {
		err = errNo
	}
	for _, skip := range result.Skipped {
		label := warningLabel
		if skip.Failed {
			label, err = errorLabel, &failure{status: exitIO}
		}
		c.say(label, "%s: %s", c.short(skip.Path), skip.Reason)
	}
	for _, lead := range result.MonolithicPaths {
		if slices.Contains(forbidden, monolithic) {
			c.say(errorLabel, "%s points into a monolithic package: %s", c.short(lead.From), lead.Path)
			err = errNo
		}
	}
	for _, component := range slices.Concat(result.Components, result.MissingComponents()) {
		if slices.Contains(forbidden, component.Name) {
			c.say(errorLabel, "%s is forbidden, but needed: %s", component.Name, component.Path)
			err = errNo
		}
	}
	return err
}

// monolithic stands for any all-in-one package among the values of --forbid.
const monolithic = "monolithic"

func forbiddableNames() []string {
	return append([]string{monolithic}, wording.Names(detect.Catalog())...)
}

func (c *call) printNeeds(result *needs.Result) {
	rows := [][]styled{heading("component", "     size", "nixpkgs", "conda-forge", "path")}
	for _, found := range result.Components {
		rows = append(rows, cells(found.Name, sizeColumn(found.Size), found.Packages.Nix, found.Packages.Conda, found.Path))
	}
	for _, missing := range result.MissingComponents() {
		row := cells(missing.Name, "", missing.Packages.Nix, missing.Packages.Conda)
		rows = append(rows, append(row, styled{text: missing.Path + " is missing", colour: yellow}))
	}
	if len(rows) > 1 {
		c.out.table("", rows)
		c.out.printf("\n")
	}

	c.out.prose(plain(count(result.Files, "ELF file")), needsSummary(result))
	for _, lead := range result.MonolithicPaths {
		c.out.prose(plain("monolithic"), lead.Path+", from "+c.short(lead.From))
	}
	if len(result.Unresolved) > 0 {
		c.out.prose(plain("not found, so not followed"), strings.Join(result.Unresolved, ", "))
	}
	c.out.paragraph(styled{text: "Libraries that are loaded at run time (dlopen) or linked statically are not seen.", colour: faint})
}

func needsSummary(result *needs.Result) string {
	summary := "no CUDA component"
	if n := len(result.Components) + len(result.Missing); n > 0 {
		summary = count(n, "component") + ", " + size(result.Size)
	}
	if len(result.Components) > 0 && result.ToolkitSize != nil {
		if whole := *result.ToolkitSize; whole > 0 && whole >= result.Size {
			summary += fmt.Sprintf(" of the toolkit's %s (%d%%)", size(whole), 100*result.Size/whole)
		}
	}
	if result.Driver {
		summary += ", and the driver"
	}
	return summary
}
