package main

import (
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/detect"
)

func (c *call) detectCommand() *cli.Command {
	return &cli.Command{
		Name:   "detect",
		Usage:  "find the installed CUDA toolkits and the driver",
		Action: c.action(runDetect, 0, 0),
		Flags: c.withCommon(
			toggle(&c.given.all, "all", "list every toolkit, the one in effect first"),
			toggle(&c.given.components, "components", "list each component with its size and licence"),
			toggle(&c.given.call, "call", "also load libcudart and ask for its version, and warn if the files say otherwise"),
			toggle(&c.given.verbose, "verbose", "list every place searched, and why it was skipped")),
	}
}

type detectResult struct {
	Schema   int               `json:"schema"`
	Toolkits []detectedToolkit `json:"toolkits"`
	Driver   *report.Driver    `json:"driver"`
	Searched []detect.Place    `json:"searched,omitempty"`
}

type detectedToolkit struct {
	*report.Toolkit
	Layout     string             `json:"layout"`
	Prefixes   []string           `json:"prefixes"`
	Defect     *string            `json:"defect"`
	Call       *callResult        `json:"call,omitempty"`
	Components []detect.Component `json:"components,omitzero"`
}

// callResult is what --call found.
type callResult struct {
	Version *string `json:"version"`
	Error   *string `json:"error"`
	Agrees  *bool   `json:"agrees"`
}

func runDetect(c *call) error {
	world, _, err := c.world()
	if err != nil {
		return err
	}
	machine := world.Machine
	var toolkits []*detect.Toolkit
	if c.given.all {
		toolkits = machine.Toolkits()
	} else if t := machine.Toolkit(); t != nil {
		toolkits = append(toolkits, t)
	}

	driver := machine.Driver()
	result := detectResult{Schema: report.Schema, Toolkits: []detectedToolkit{}, Driver: report.DriverOf(driver)}
	for _, t := range toolkits {
		result.Toolkits = append(result.Toolkits, c.describeToolkit(t))
	}
	if c.given.verbose {
		result.Searched = machine.Searched()
	}

	if c.given.json {
		c.out.json(result)
	} else {
		c.printSearch(result.Searched)
		for i, d := range result.Toolkits {
			c.printToolkit(d, i == 0 && c.given.all)
		}
		c.printDriver(driver)
	}
	if len(toolkits) == 0 {
		return noToolkit(world.Options)
	}
	return nil
}

func (c *call) describeToolkit(t *detect.Toolkit) detectedToolkit {
	d := detectedToolkit{Toolkit: report.ToolkitOf(t), Layout: t.Layout, Prefixes: t.Prefixes}
	if t.Defect != nil {
		d.Defect = new(t.Defect.Error())
	}
	if c.given.call {
		d.Call = c.callLibcudart(t)
		// The call's answer stands, since that is the one that Julia gets.
		if d.Call.Version != nil {
			d.Version = d.Call.Version
			d.VersionFrom = new("call")
		}
	}
	if c.given.components {
		d.Components = t.Components()
	}
	return d
}

// callLibcudart warns if the call fails or disagrees with the files.
func (c *call) callLibcudart(t *detect.Toolkit) *callResult {
	v, err := t.Call()
	if err != nil {
		c.say(warningLabel, "cannot call the libcudart of %s: %v", t.Root, err)
		return &callResult{Error: new(err.Error())}
	}
	if t.Version.IsZero() {
		return &callResult{Version: new(v.String())} // there is nothing to agree with
	}
	if v != t.Version {
		c.say(warningLabel, "the call and the %s disagree: %s returns %s, but reads as %s", t.VersionFrom, t.Libcudart, v, t.Version)
	}
	return &callResult{Version: new(v.String()), Agrees: new(v == t.Version)}
}

// printDriver also names the GPUs, or says why there are none to name.
func (c *call) printDriver(driver *detect.Driver) {
	row := driverRow(report.DriverOf(driver))
	row[0] = toolkitLabel("driver")
	c.out.table("", [][]styled{row})
	if driver == nil {
		return
	}
	var rows [][]styled
	add := func(label string, texts ...string) {
		for _, text := range texts {
			if text != "" {
				rows = append(rows, []styled{toolkitLabel(label), plain(text)})
			}
		}
	}
	add("gpu", slices.Compact(slices.Sorted(slices.Values(driver.GPUNames)))...)
	add("no gpu", driver.Reason)
	add("unchecked", driver.Unchecked...)
	c.out.table("", rows)
}

// toolkitLabel pads a label, so that the driver's row lines up with the toolkits'.
func toolkitLabel(text string) styled {
	return styled{text: fmt.Sprintf("%-9s", text), colour: bold}
}

func (c *call) printSearch(places []detect.Place) {
	for _, subject := range []string{"toolkit", "driver"} {
		var rows [][]styled
		for _, place := range places {
			if place.For != subject {
				continue
			}
			text := place.Result
			if place.Path != "" {
				text = place.Path + ": " + text
			}
			rows = append(rows, cells(place.Via, text))
		}
		if len(rows) > 0 {
			c.out.printf("%s\n", styled{text: "searched for the " + subject, colour: bold})
			c.out.table("  ", rows)
			c.out.printf("\n")
		}
	}
}

func (c *call) printToolkit(d detectedToolkit, markInEffect bool) {
	row := func(label, text string) []styled { return []styled{toolkitLabel(label), plain(text)} }
	title := row("toolkit", d.Root)
	if markInEffect {
		title = append(title, styled{text: "(in effect)", colour: green})
	}
	version := "unknown"
	if d.Version != nil {
		version = *d.Version + ", from " + or(d.VersionFrom, "")
	}
	rows := [][]styled{
		title,
		row("version", version),
		row("libcudart", or(d.Libcudart, "none")),
		row("found via", d.FoundVia),
		row("layout", d.Layout),
	}
	for _, prefix := range d.Prefixes {
		if prefix != d.Root {
			rows = append(rows, row("also", prefix))
		}
	}
	if d.Defect != nil {
		rows = append(rows, []styled{{text: "defect", colour: red}, plain(*d.Defect)})
	}
	c.out.table("", rows)
	c.out.printf("\n")
	if d.Components != nil {
		c.printComponents(d.Components)
		c.printGroupSizes(d.Components)
	}
}

// sizeColumn aligns a size to the right.
func sizeColumn(bytes int64) string { return fmt.Sprintf("%9s", size(bytes)) }

func (c *call) printComponents(components []detect.Component) {
	rows := [][]styled{heading("component", "group", "     size", "redistributable", "path")}
	for _, component := range components {
		redistributable := "no"
		if component.Redistributable {
			redistributable = "yes"
		}
		rows = append(rows, cells(component.Name, component.Group, sizeColumn(component.Size), redistributable, component.Path))
	}
	c.out.table("  ", rows)
	c.out.printf("\n")
}

func (c *call) printGroupSizes(components []detect.Component) {
	const total = "total"
	var groups []string
	all, redistributable := map[string]int64{}, map[string]int64{}
	for _, component := range components {
		if !slices.Contains(groups, component.Group) {
			groups = append(groups, component.Group)
		}
		for _, group := range []string{component.Group, total} {
			all[group] += component.Size
			if component.Redistributable {
				redistributable[group] += component.Size
			}
		}
	}
	rows := [][]styled{heading("group", "     size", "redistributable")}
	for _, group := range append(groups, total) {
		rows = append(rows, cells(group, sizeColumn(all[group]), sizeColumn(redistributable[group])))
	}
	c.out.table("  ", rows)
	c.out.printf("\n")
}
