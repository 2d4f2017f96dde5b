package main

import (
	"cmp"
	"io"

	"github.com/cudapin/cudapin/cmd/internal/consumer"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/cmd/internal/shellenv"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/prefs"
)

func envCommand() command {
	return command{name: "env", summary: "print the settings that lead a consumer to the pinned toolkit", run: runEnv,
		flags: withCommon(forFlag(), option("format", "write for `FORMAT`: sh (the default), csh, fish, powershell, lmod or tcl")),
		about: `Takes the first toolkit of the pinned version, and exits 1 if there is none.

Examples:
  eval "$(cudapin env)"
  cudapin env --for xla --format fish | source`}
}

func formatNames() (names []string) {
	for _, f := range shellenv.Formats {
		names = append(names, f.Name)
	}
	return names
}

func runEnv(c *call) error {
	format := cmp.Or(c.String("format"), "sh")
	if err := choice("format", format, formatNames()); err != nil {
		return err
	}
	user, err := c.consumer()
	if err != nil {
		return err
	}
	w, config, err := c.world()
	if err != nil {
		return err
	}
	t, err := c.pinnedToolkit(w, config)
	if err != nil {
		return err
	}
	settings := c.settings(cmp.Or(user, consumer.Julia), w, t, config.Runtime)
	if c.Bool("json") {
		return c.out.json(struct {
			Schema   int                `json:"schema"`
			Toolkit  *report.Toolkit    `json:"toolkit"`
			Settings []shellenv.Setting `json:"settings"`
		}{report.Schema, report.ToolkitOf(t), settings})
	}
	script, err := shellenv.Lookup(format).Script(settings)
	if err != nil {
		return refusef("%w", err)
	}
	if format == "tcl" {
		script = "#%Module1.0\n" + script
	}
	_, err = io.WriteString(c.out, script)
	return err
}

// pinnedToolkit returns the toolkit that was named, else the first of the pinned version, else with no pin the one in effect.
func (c *call) pinnedToolkit(w consumer.World, config *prefs.Config) (*detect.Toolkit, error) {
	t, pin := w.Machine.Toolkit(), config.Runtime.Version
	switch {
	case t == nil:
		return nil, noToolkit(w.Options)
	case len(w.Options.Roots) > 0:
		return t, nil
	case len(config.Invalid) > 0:
		return nil, config.Invalid[0]
	case pin.State != prefs.Set || t.Version == detect.Version(pin.Value):
		return t, nil
	}
	var others []string
	for _, t := range w.Machine.Toolkits() {
		if t.Version == detect.Version(pin.Value) {
			return t, nil
		}
		others = append(others, or(report.ToolkitOf(t).Version, "an unknown version")+" at "+t.Root)
	}
	return nil, refusef("pinned to %s (%s), but here there is only %s", pin.Value, c.place(pin.Origin), wording.List(others)).
		with("name a toolkit with --toolkit, or pin this one with cudapin set --detect")
}

// settings also says where they do not suit the pin.
func (c *call) settings(user *consumer.Consumer, w consumer.World, t *detect.Toolkit, pin prefs.Pin) []shellenv.Setting {
	pinned := pin.Version.State == prefs.Set
	if pinned && !t.Version.IsZero() && t.Version != detect.Version(pin.Version.Value) {
		c.say(warningLabel, "pinned to %s, but the toolkit at %s is %s", pin.Version.Value, t.Root, t.Version)
	}
	artifacts := user == consumer.Julia && pinned && !pin.Local.Value
	if artifacts {
		c.say(noteLabel, "the pin is not local, so Julia uses its own libraries; LD_LIBRARY_PATH is left alone, or the toolkit's would hide them")
	}
	return user.Settings(w, t, !artifacts)
}
