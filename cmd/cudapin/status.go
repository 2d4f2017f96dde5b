package main

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/plan"
	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/prefs"
)

func (c *call) statusCommand() *cli.Command {
	return &cli.Command{
		Name:   "status",
		Usage:  "show which CUDA Julia will use, why, and what is wrong",
		Action: c.action(runStatus, 0, 0),
		Flags:  c.checkFlags(toggle(&c.given.explain, "explain", "list every layer, the values that lost, and the files that Julia skips"), c.onFlag()),
	}
}

func runStatus(c *call) error {
	checked, policy, err := c.checkProject()
	if err != nil {
		return err
	}
	summary := report.Explain(plan.Make(checked), policy)
	result := summary.Here()
	status := struct {
		*report.Report
		setup
		*explanation
	}{Report: summary.Report(hostName()), setup: c.setupOf(result.Config)}
	if c.given.explain {
		status.explanation = explanationOf(result.Config)
	}

	if c.given.json {
		c.out.json(status)
	} else {
		if c.out.isTerminal() {
			printHeadline(c.out, summary)
			c.out.printf("\n")
		}
		rows := slices.DeleteFunc(c.statusRows(result, status.Report), saysOnlyNone)
		c.out.sheet(append(rows, status.rows(c.out.paths, result.IsForJulia())...))
		c.printExplanation(status.explanation)
		if c.given.explain {
			c.printCaches(result.Caches)
		}
		c.printNodeTypes(summary)
		c.printFindings(summary)
	}
	if result.Findings.Has(check.FileInvalid) {
		return errNo
	}
	return nil
}

func row(label, value, detail string) []styled {
	return []styled{{text: label, colour: bold}, plain(value), {text: detail, colour: faint}}
}

func saysOnlyNone(row []styled) bool { return row[1].text == "none" && row[2].text == "" }

func (c *call) statusRows(result *check.Result, shaped *report.Report) [][]styled {
	machine := [][]styled{c.toolkitRow(shaped.Toolkit), driverRow(shaped.Driver)}
	if !result.IsForJulia() {
		return machine
	}
	config := result.Config
	rows := [][]styled{outcomeRow(result.Outcome), c.projectRow(config), c.releasesRow(result.Releases), c.juliaRow(config)}
	rows = append(rows, c.pinRows(config, result.CompilerTableIsRead())...)
	if c.env[predict.CompatVariable] != "" && !result.CompatKeyDecides() {
		rows = append(rows, row("compat", c.env[predict.CompatVariable], "from "+predict.CompatVariable))
	}
	if result.UsesNoCUDA() {
		rows[0] = row("Julia will use", "no CUDA", "the project has none of CUDA's packages")
	}
	if result.HasOnlyReactant() {
		rows[0] = row("Julia will use", "Reactant's own CUDA", "CUDA.jl's pin does not change it")
	}
	if result.Outcome != nil {
		rows = append(rows, c.cacheRow(result.Caches))
	}
	return append(rows, machine...)
}

func outcomeRow(outcome *predict.Outcome) []styled {
	const label = "Julia will use"
	if outcome == nil {
		return row(label, "not known", "")
	}
	return row(label, outcome.String(), outcome.Why)
}

func (c *call) projectRow(config *prefs.Config) []styled {
	detail := ""
	switch {
	case config.Project == "":
		return row("project", "none", "")
	case config.ProjectFrom == prefs.FromSearch:
		detail = "found by searching; Julia sees it only with --project"
	case config.ProjectFrom == prefs.FromDefault:
		detail = "Julia's default environment"
	}
	return row("project", c.short(config.Project), detail)
}

func (c *call) releasesRow(releases prefs.Releases) []styled {
	if releases.Manifest == "" {
		return row("CUDA.jl", "not known", "no Manifest")
	}
	version := cmp.Or(releases.Own["CUDACore"], releases.Own["CUDA"], "none")
	detail := "from " + c.short(releases.Manifest)
	if runtime := releases.Own[prefs.Runtime]; runtime != "" {
		detail += ", with " + prefs.Runtime + " " + runtime
	}
	return row("CUDA.jl", version, detail)
}

func (c *call) juliaRow(config *prefs.Config) []styled {
	from := "from " + c.short(config.Julia.From)
	if config.Julia.From == prefs.JuliaAssumed {
		from = "assumed: no Julia was found, so the newest rules apply"
	}
	return row("julia", config.Julia.Version, from)
}

// source says where a setting stands, and whose layer that is.
func (c *call) source(config *prefs.Config, state prefs.State, at prefs.Origin) string {
	text := c.fileLine(at)
	switch state {
	case prefs.Unset:
		return "not set"
	case prefs.Cleared:
		text = "cleared at " + text
	case prefs.Invalid:
		text = "invalid at " + text
	case prefs.Set:
	}
	if kind := layerKind(config, at); kind != "" {
		text += " (" + kind + ")"
	}
	return text
}

// layerKind names the kind of layer that a setting stands in. It is "" for the project's own.
func layerKind(config *prefs.Config, at prefs.Origin) string {
	for _, layer := range config.Layers {
		if filepath.Dir(layer.Path) != filepath.Dir(at.File) || layer.Path == config.Project {
			continue
		}
		switch {
		case layer.Entry == "workspace":
			return "workspace"
		case strings.HasPrefix(layer.Entry, "@"):
			return "environment " + layer.Entry
		}
		return "site"
	}
	return ""
}

func (c *call) pinRows(config *prefs.Config, withCompiler bool) [][]styled {
	runtime, compiler := config.Runtime, config.Compiler
	rows := [][]styled{
		row("version", or(report.PinOf(runtime).Version, "none"), c.source(config, runtime.Version.State, runtime.Version.Origin)),
		row("local", strconv.FormatBool(runtime.Local.Value), c.source(config, runtime.Local.State, runtime.Local.Origin)),
	}
	if withCompiler {
		source := "follows the runtime"
		if !compiler.Follows {
			source = c.source(config, prefs.Set, cmp.Or(compiler.Version.Origin, compiler.Local.Origin, compiler.Legacy))
		}
		rows = append(rows, row("compiler", wording.Pin(compiler), source))
	}
	if compat := config.Compat; compat.State == prefs.Set {
		rows = append(rows, row("compat", strconv.FormatBool(compat.Value), c.source(config, compat.State, compat.Origin)))
	}
	return rows
}

func (c *call) toolkitRow(toolkit *report.Toolkit) []styled {
	if toolkit == nil {
		return row("toolkit", "none", "")
	}
	return row("toolkit", or(toolkit.Version, "unknown"), toolkit.Root+", via "+toolkit.FoundVia)
}

func driverRow(driver *report.Driver) []styled {
	switch {
	case driver == nil:
		return row("driver", "none", "")
	case driver.Stub:
		return row("driver", "a stub", or(driver.Path, ""))
	}
	var details []string
	if driver.CUDA != nil {
		details = append(details, "for CUDA "+*driver.CUDA)
	}
	counts := map[string]int{}
	for _, gpu := range driver.GPUs {
		counts[gpu]++
	}
	for _, gpu := range slices.Sorted(maps.Keys(counts)) {
		details = append(details, fmt.Sprintf("%d x sm_%s", counts[gpu], strings.ReplaceAll(gpu, ".", "")))
	}
	details = append(details, or(driver.Path, "as declared"))
	return row("driver", or(driver.Version, "unknown"), strings.Join(details, ", "))
}

// printFindings prints the findings, the plan, and what could not be checked.
func (c *call) printFindings(summary *report.Summary) {
	groups := summary.Groups()
	if len(groups) == 0 {
		c.out.printf("\n%s\n", styled{text: "no findings", colour: green})
	}
	for _, group := range groups {
		c.out.printf("\n")
		printGroup(c.out, group, summary)
	}
	if len(summary.Unchecked()) > 0 || !c.out.isTerminal() {
		c.out.printf("\n")
	}
	printUnchecked(c.out, summary.Unchecked())
	if c.out.isTerminal() {
		c.printNext(c.out, summary)
	} else {
		printSteps(c.out, summary)
		printVerdict(c.out, summary)
	}
}

// printNodeTypes prints one row for each node type that is taken.
func (c *call) printNodeTypes(summary *report.Summary) {
	if !summary.Nodes.HasTypes {
		return
	}
	rows := [][]styled{heading("node type", "driver", "GPU", "verdict", "Julia will use")}
	for _, result := range summary.Results {
		driver := "unknown"
		if !result.Node.DriverCUDA().IsZero() {
			driver = cmp.Or(result.Node.Driver.Version, "CUDA "+result.Node.Driver.CUDA.String())
		}
		var gpus []string
		for _, gpu := range result.Node.GPUs {
			gpus = append(gpus, gpu.SM())
		}
		line := cells(result.Node.Name, driver, cmp.Or(strings.Join(gpus, ","), "unknown"))
		line = append(line, styledVerdict(report.VerdictOf(result)))
		if !result.UsesNoCUDA() {
			line = append(line, outcomeRow(result.Outcome)[1])
		}
		rows = append(rows, line)
	}
	c.out.printf("\n")
	c.out.table("", rows)
}
