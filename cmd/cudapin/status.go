package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/prefs"
)

func statusCommand() command {
	return command{name: "status", summary: "show the pin, the toolkit, the driver and what is wrong", run: runStatus,
		flags: checkFlags(toggle("explain", "list every layer, the values that lost, and the files that Julia skips")),
		about: `The same report as check's, for people. Exits 1 only if Julia would reject a file.

Examples:
  cudapin
  cudapin status --explain --project ~/model`}
}

func runStatus(c *call) error {
	opts, err := c.checkOptions()
	if err != nil {
		return err
	}
	judged, err := opts.evaluate()
	if err != nil {
		return err
	}
	result := struct {
		*report.Report
		*explanation
	}{Report: judged.Report(hostName())}
	if c.Bool("explain") {
		result.explanation = explain(judged.Project.Config)
	}
	if c.Bool("json") {
		err = c.out.json(result)
	} else {
		c.out.table("", slices.Concat(c.projectRows(judged.Project.Config), c.pinRows(judged.Project.Config), c.machineRows(result.Report)))
		c.printExplanation(result.explanation)
		c.printFindings(result.Findings)
	}
	if err == nil && slices.ContainsFunc(result.Findings, func(f report.Finding) bool { return f.Code == "file-invalid" }) {
		return errNo
	}
	return err
}

func row(label, value, detail string) []styled {
	return []styled{{label, bold}, plain(value), {detail, faint}}
}

const searchedNote = "Julia sees this project only with --project or JULIA_PROJECT"

func (c *call) projectRows(config *prefs.Config) [][]styled {
	rows := [][]styled{row("project", cmp.Or(config.Project, "none"), "")}
	switch {
	case config.ProjectFrom == "search":
		rows = append(rows, []styled{{}, {"found by searching; " + searchedNote, faint}})
	case config.ProjectFrom == "default" && config.Project != "":
		rows = append(rows, []styled{{}, {"Julia's default environment", faint}})
	}
	from := "from " + c.short(config.Julia.From)
	if config.Julia.From == "assumed" {
		from = "assumed: no Julia was found, so the newest rules apply"
	}
	return append(rows, row("julia", config.Julia.Version, from))
}

// source says where a setting stands, and whose layer that is.
func (c *call) source(config *prefs.Config, state prefs.State, at prefs.Origin) string {
	if state == prefs.Unset {
		return "not set"
	}
	text := map[prefs.State]string{prefs.Cleared: "cleared at ", prefs.Invalid: "invalid at "}[state] + c.place(at)
	for _, layer := range config.Layers {
		switch {
		case filepath.Dir(layer.Path) != filepath.Dir(at.File) || layer.Path == config.Project:
		case layer.Entry == "workspace":
			return text + " (workspace)"
		case strings.HasPrefix(layer.Entry, "@"):
			return text + " (environment " + layer.Entry + ")"
		default:
			return text + " (site)"
		}
	}
	return text
}

func (c *call) pinRows(config *prefs.Config) [][]styled {
	run, own := config.Runtime, config.Compiler
	compiler := "follows the runtime"
	if !own.Follows {
		compiler = c.source(config, prefs.Set, cmp.Or(own.Version.Origin, own.Local.Origin, own.Legacy))
	}
	rows := [][]styled{
		row("version", or(report.PinOf(run).Version, "none"), c.source(config, run.Version.State, run.Version.Origin)),
		row("local", strconv.FormatBool(run.Local.Value), c.source(config, run.Local.State, run.Local.Origin)),
		row("compiler", wording.Pin(own), compiler),
	}
	if compat := config.Compat; compat.State == prefs.Set {
		rows = append(rows, row("compat", strconv.FormatBool(compat.Value), c.source(config, compat.State, compat.Origin)))
	}
	return rows
}

func (c *call) machineRows(r *report.Report) [][]styled {
	toolkit := row("toolkit", "none", "")
	if t := r.Toolkit; t != nil {
		toolkit = row("toolkit", or(t.Version, "unknown"), t.Root+", via "+t.FoundVia)
	}
	return [][]styled{toolkit, driverRow(r.Driver)}
}

func driverRow(d *report.Driver) []styled {
	switch {
	case d == nil:
		return row("driver", "none", "")
	case d.Stub:
		return row("driver", "a stub", or(d.Path, ""))
	}
	var details []string
	if d.CUDA != nil {
		details = append(details, "for CUDA "+*d.CUDA)
	}
	gpus := slices.Sorted(slices.Values(d.GPUs))
	for _, gpu := range slices.Compact(slices.Clone(gpus)) {
		n := len(slices.DeleteFunc(slices.Clone(gpus), func(other string) bool { return other != gpu }))
		details = append(details, fmt.Sprintf("%d x sm_%s", n, strings.ReplaceAll(gpu, ".", "")))
	}
	return row("driver", or(d.Version, "unknown"), strings.Join(append(details, or(d.Path, "as declared")), ", "))
}

func (c *call) printFindings(findings []report.Finding) {
	if len(findings) == 0 {
		c.out.printf("\n%s\n", styled{"no findings", green})
	}
	for _, f := range findings {
		c.out.printf("\n%s: %s [%s]\n", labelOf(f.Severity), f.Message, f.Code)
		if f.Fix != nil {
			c.out.printf("  %s: %s\n", fixLabel, *f.Fix)
		}
	}
}
