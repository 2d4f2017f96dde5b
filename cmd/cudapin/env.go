package main

import (
	"cmp"
	"io"

	"github.com/urfave/cli/v2"

	"github.com/cudapin/cudapin/cmd/internal/consumer"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/cmd/internal/shell"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/prefs"
)

func (c *call) envCommand() *cli.Command {
	return &cli.Command{
		Name:   "env",
		Usage:  "print the environment variables that select the pinned toolkit",
		Action: c.action(runEnv, 0, 0),
		Flags:  c.withCommon(c.forFlag(), option(&c.given.format, "format", "the output's `FORMAT`: sh (the default), csh, fish, powershell, lmod or tcl")),
	}
}

func formatNames() []string {
	var names []string
	for _, format := range shell.Formats {
		names = append(names, format.Name)
	}
	return names
}

// envResult is the JSON of env.
type envResult struct {
	Schema   int             `json:"schema"`
	Toolkit  *report.Toolkit `json:"toolkit"`
	Settings []shell.Setting `json:"settings"`
}

func runEnv(c *call) error {
	format := cmp.Or(c.given.format, "sh")
	if err := choice("format", format, formatNames()); err != nil {
		return err
	}
	named, err := c.consumer()
	if err != nil {
		return err
	}
	world, config, err := c.world()
	if err != nil {
		return err
	}
	toolkit, err := c.pinnedToolkit(world, config)
	if err != nil {
		return err
	}

	settings := c.settings(cmp.Or(named, consumer.Julia), world, toolkit, config)
	if len(settings) == 0 {
		c.say(noteLabel, "the toolkit at %s needs no settings", toolkit.Root)
	}
	if c.given.json {
		c.out.json(envResult{Schema: report.Schema, Toolkit: report.ToolkitOf(toolkit), Settings: settings})
		return nil
	}

	script, err := shell.Lookup(format).Script(settings)
	if err != nil {
		return refusef("%w", err)
	}
	if format == "tcl" {
		script = "#%Module1.0\n" + script
	}
	_, err = io.WriteString(c.out, script)
	return err
}

// pinnedToolkit returns the toolkit that was named, else the first of the pinned version, or
// with no pin the one in effect. If there is none such, the error says what there is instead.
func (c *call) pinnedToolkit(world consumer.World, config *prefs.Config) (*detect.Toolkit, error) {
	inEffect := world.Machine.Toolkit()
	pin := config.Runtime.Version
	switch {
	case inEffect == nil:
		return nil, noToolkit(world.Options)
	case len(world.Options.Roots) > 0:
		return inEffect, nil
	case len(config.Invalid) > 0:
		return nil, config.Invalid[0]
	case pin.State != prefs.Set || inEffect.Version == pin.Value:
		return inEffect, nil
	}

	var others []string
	for _, toolkit := range world.Machine.Toolkits() {
		if toolkit.Version == pin.Value {
			return toolkit, nil
		}
		others = append(others, or(report.ToolkitOf(toolkit).Version, "an unknown version")+" at "+toolkit.Root)
	}
	return nil, refusef("pinned to %s (%s), but here there is only %s", pin.Value, c.fileLine(pin.Origin), wording.List(others)).
		with("name a toolkit with --toolkit, or pin this one with cudapin set --detect")
}

// settings returns the variables that point a consumer to a toolkit, and warns where that does not suit the pin or is not enough.
func (c *call) settings(target *consumer.Consumer, world consumer.World, toolkit *detect.Toolkit, config *prefs.Config) []shell.Setting {
	c.warnOtherVersion(config.Runtime, toolkit)
	if target == consumer.Julia && config.UsesArtifacts() {
		c.noteLibrariesLeftOut()
		return target.Settings(world, toolkit, false)
	}

	for _, conflict := range target.Audit(target.After(world, toolkit), toolkit).Conflicts {
		c.say(warningLabel, "even with these settings, %s", conflict.Message)
	}
	return target.Settings(world, toolkit, true)
}

func (c *call) warnOtherVersion(pin prefs.Pin, toolkit *detect.Toolkit) {
	if pin.Version.State == prefs.Set && !toolkit.Version.IsZero() && toolkit.Version != pin.Version.Value {
		c.say(warningLabel, "pinned to %s, but the toolkit at %s is %s", pin.Version.Value, toolkit.Root, toolkit.Version)
	}
}

func (c *call) noteLibrariesLeftOut() {
	c.say(noteLabel, "the pin is not local, so Julia uses its own libraries; LD_LIBRARY_PATH is left alone, or the toolkit's would hide them")
}
