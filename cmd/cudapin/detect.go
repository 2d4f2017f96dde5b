package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/detect"
)

func detectCommand() command {
	return command{name: "detect", summary: "find toolkits and the driver", run: runDetect,
		flags: withCommon(
			toggle("all", "list every toolkit, the one in effect first"),
			toggle("components", "list each component with its size and licence"),
			toggle("call", "load libcudart and ask it, and report if that disagrees"),
			toggle("verbose", "list every place searched, and why it was passed over")),
		about: `Exits 1 if there is no toolkit.

Examples:
  cudapin detect --all
  cudapin detect --components --toolkit /opt/cuda`}
}

type detected struct {
	*report.Toolkit
	Layout     string             `json:"layout"`
	Prefixes   []string           `json:"prefixes"`
	Defect     *string            `json:"defect"`
	Call       *called            `json:"call,omitempty"`
	Components []detect.Component `json:"components,omitzero"`
}

// called is the outcome of --call.
type called struct {
	Version *string `json:"version"`
	Error   *string `json:"error"`
	Agrees  *bool   `json:"agrees"`
}

func runDetect(c *call) error {
	w, _, err := c.world()
	if err != nil {
		return err
	}
	var toolkits []*detect.Toolkit
	if c.Bool("all") {
		toolkits = w.Machine.Toolkits()
	} else if t := w.Machine.Toolkit(); t != nil {
		toolkits = append(toolkits, t)
	}
	result := struct {
		Schema   int            `json:"schema"`
		Toolkits []detected     `json:"toolkits"`
		Driver   *report.Driver `json:"driver"`
		Searched []detect.Place `json:"searched,omitempty"`
	}{Schema: report.Schema, Toolkits: []detected{}, Driver: report.DriverOf(w.Machine.Driver())}
	for _, t := range toolkits {
		d := detected{Toolkit: report.ToolkitOf(t), Layout: t.Layout, Prefixes: t.Prefixes}
		if t.Defect != nil {
			d.Defect = new(t.Defect.Error())
		}
		if c.Bool("call") {
			c.callLibrary(t, &d)
		}
		if c.Bool("components") {
			d.Components = t.Components()
		}
		result.Toolkits = append(result.Toolkits, d)
	}
	if c.Bool("verbose") {
		result.Searched = w.Machine.Searched()
	}
	if c.Bool("json") {
		err = c.out.json(result)
	} else {
		c.printSearch(result.Searched)
		for i, d := range result.Toolkits {
			c.printToolkit(d, i == 0 && c.Bool("all"))
		}
		c.out.table("", [][]styled{slices.Replace(driverRow(result.Driver), 0, 1, styled{"driver   ", bold})})
	}
	if err == nil && len(toolkits) == 0 {
		return noToolkit(w.Options)
	}
	return err
}

// callLibrary lets the call's answer stand, since that is the one that Julia gets.
func (c *call) callLibrary(t *detect.Toolkit, d *detected) {
	v, err := t.Call()
	if err != nil {
		d.Call = &called{Error: report.Known(err.Error())}
		c.say(warningLabel, "cannot call the libcudart of %s: %v", t.Root, err)
		return
	}
	d.Call = &called{Version: report.Known(v.String()), Agrees: new(v == t.Version)}
	if v != t.Version {
		c.say(warningLabel, "the call and the %s disagree: %s returns %s, but reads as %s", t.VersionFrom, t.Libcudart, v, t.Version)
	}
	d.Version, d.VersionFrom = d.Call.Version, new("call")
}

func (c *call) printSearch(places []detect.Place) {
	for _, subject := range []string{"toolkit", "driver"} {
		var rows [][]styled
		for _, p := range places {
			if p.For == subject {
				rows = append(rows, cells(p.Via, strings.TrimPrefix(p.Path+": ", ": ")+p.Result))
			}
		}
		if len(rows) > 0 {
			c.out.printf("%s\n", styled{"searched for the " + subject, bold})
			c.out.table("  ", rows)
			c.out.printf("\n")
		}
	}
}

func (c *call) printToolkit(d detected, wins bool) {
	line := func(label, text string) []styled { return []styled{{label, bold}, plain(text)} }
	title := line("toolkit  ", d.Root)
	if wins {
		title = append(title, styled{"(in effect)", green})
	}
	version := "unknown"
	if d.Version != nil {
		version = *d.Version + ", from " + or(d.VersionFrom, "")
	}
	rows := [][]styled{title, line("version", version), line("libcudart", or(d.Libcudart, "none")), line("found via", d.FoundVia), line("layout", d.Layout)}
	for _, prefix := range d.Prefixes {
		if prefix != d.Root {
			rows = append(rows, line("also", prefix))
		}
	}
	if d.Defect != nil {
		rows = append(rows, []styled{{"defect", red}, plain(*d.Defect)})
	}
	c.out.table("", rows)
	c.out.printf("\n")
	if d.Components != nil {
		c.printComponents(d.Components)
	}
}

func (c *call) printComponents(components []detect.Component) {
	right := func(bytes int64) string { return fmt.Sprintf("%9s", size(bytes)) }
	rows := [][]styled{heading("component", "group", "     size", "redistributable", "path")}
	var groups []string
	totals, free := map[string]int64{}, map[string]int64{}
	for _, comp := range components {
		rows = append(rows, cells(comp.Name, comp.Group, right(comp.Size), map[bool]string{true: "yes", false: "no"}[comp.Redistributable], comp.Path))
		groups = append(groups, comp.Group)
		for _, key := range []string{comp.Group, "total"} {
			if totals[key] += comp.Size; comp.Redistributable {
				free[key] += comp.Size
			}
		}
	}
	c.out.table("  ", rows)
	rows = [][]styled{heading("group", "     size", "redistributable")}
	for _, group := range append(slices.Compact(groups), "total") {
		rows = append(rows, cells(group, right(totals[group]), right(free[group])))
	}
	c.out.printf("\n")
	c.out.table("  ", rows)
	c.out.printf("\n")
}
