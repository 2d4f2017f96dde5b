package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/needs"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/detect"
)

func needsCommand() command {
	return command{name: "needs", args: "PATH...", least: 1, most: -1, run: runNeeds,
		summary: "list the CUDA components that binaries use",
		flags:   withCommon(repeated("forbid", "exit 1 if they use `WHAT`: a component, or monolithic for an all-in-one package")),
		about: `Reads the ELF dependencies of files or whole directories, without running them.
Libraries that are loaded at run time, or linked statically, are not seen.

Examples:
  cudapin needs build/solver
  cudapin needs result/ --forbid monolithic`}
}

func runNeeds(c *call) error {
	known := []string{"monolithic"}
	for _, component := range detect.Catalog() {
		known = append(known, component.Name)
	}
	forbidden := c.words("forbid")
	for _, name := range forbidden {
		if err := choice("component", name, known); err != nil {
			return err
		}
	}
	w, _, err := c.world()
	if err != nil {
		return err
	}
	paths := c.Args().Slice()
	for i := range paths {
		if paths[i], err = c.abs(paths[i]); err != nil {
			return err
		}
	}
	r := needs.Scan(w.Options, paths)
	if !c.Bool("json") {
		c.printNeeds(r)
	} else if err := c.out.json(struct {
		Schema int `json:"schema"`
		*needs.Result
	}{report.Schema, r}); err != nil {
		return err
	}
	for _, skip := range r.Skipped {
		if skip.Failed {
			c.say(errorLabel, "%s: %s", c.short(skip.Path), skip.Reason)
			err = &failure{status: exitIO}
		} else {
			c.say(warningLabel, "%s: %s", c.short(skip.Path), skip.Reason)
		}
	}
	if c.sayForbidden(r, forbidden) || err == nil && r.Files == 0 && len(r.Skipped) > 0 {
		return errNo
	}
	return err
}

func (c *call) sayForbidden(r *needs.Result, forbidden []string) (found bool) {
	if slices.Contains(forbidden, "monolithic") {
		for _, lead := range r.MonolithicPaths {
			found = true
			c.say(errorLabel, "%s leads into a monolithic package: %s", c.short(lead.From), lead.Path)
		}
	}
	used := slices.Clone(r.Components)
	for _, soname := range r.Missing {
		component, _ := detect.Identify(soname)
		component.Path = soname
		used = append(used, component)
	}
	for _, component := range used {
		if slices.Contains(forbidden, component.Name) {
			found = true
			c.say(errorLabel, "%s is forbidden, but needed: %s", component.Name, component.Path)
		}
	}
	return found
}

func (c *call) printNeeds(r *needs.Result) {
	rows := [][]styled{heading("component", "     size", "nixpkgs", "conda-forge", "path")}
	for _, comp := range r.Components {
		rows = append(rows, cells(comp.Name, fmt.Sprintf("%9s", size(comp.Size)), comp.Packages.Nix, comp.Packages.Conda, comp.Path))
	}
	for _, soname := range r.Missing {
		comp, _ := detect.Identify(soname)
		rows = append(rows, append(cells(comp.Name, "", comp.Packages.Nix, comp.Packages.Conda), styled{soname + " is missing", yellow}))
	}
	total := "no CUDA component"
	if len(rows) > 1 {
		c.out.table("", rows)
		c.out.printf("\n")
		total = count(len(rows)-1, "component") + ", " + size(r.Size)
	}
	if len(r.Components) > 0 && r.ToolkitSize != nil && *r.ToolkitSize >= max(r.Size, 1) {
		total += fmt.Sprintf(" of the toolkit's %s (%d%%)", size(*r.ToolkitSize), 100*r.Size / *r.ToolkitSize)
	}
	if r.Driver {
		total += ", and the driver"
	}
	c.out.printf("%s: %s\n", count(r.Files, "ELF file"), total)
	for _, lead := range r.MonolithicPaths {
		c.out.printf("monolithic: %s, from %s\n", lead.Path, c.short(lead.From))
	}
	if len(r.Unresolved) > 0 {
		c.out.printf("not found, so not followed: %s\n", strings.Join(r.Unresolved, ", "))
	}
	c.out.printf("%s\n", styled{"Libraries that are loaded at run time (dlopen) or linked statically are not seen.", faint})
}
