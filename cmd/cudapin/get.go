package main

import (
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/prefs"
)

var getNames = []string{"version", "local", "cudart-version"}

func (c *call) getCommand() *cli.Command {
	return &cli.Command{
		Name:      "get",
		ArgsUsage: strings.Join(getNames, "|"),
		Usage:     "print one value of the pin, for scripts and builds",
		Action:    c.action(runGet, 1, 1),
		Flags:     c.withProject(),
	}
}

func runGet(c *call) error {
	name := c.arg(0)
	if err := choice("value", name, getNames); err != nil {
		return err
	}
	config, err := c.config()
	if err != nil {
		return err
	}
	if len(config.Invalid) > 0 {
		return config.Invalid[0]
	}
	value, err := c.valueOf(config.Runtime, name)
	if err != nil {
		return err
	}

	if c.given.json {
		c.out.json(getResult{Schema: report.Schema, Name: name, Value: value})
	} else {
		c.out.printf("%s\n", value)
	}
	return nil
}

// getResult is the JSON of get.
type getResult struct {
	Schema int    `json:"schema"`
	Name   string `json:"name"`
	Value  string `json:"value"`
}

// valueOf spells the value that one of getNames stands for.
func (c *call) valueOf(pin prefs.Pin, name string) (string, error) {
	version := pin.Version
	switch {
	case name == "local":
		return strconv.FormatBool(pin.Local.Value), nil
	case version.State == prefs.Invalid:
		return "", refusef("%s: Julia drops the invalid version %s", c.fileLine(version.Origin), version.Text)
	case version.State != prefs.Set:
		return "", refusef("no version is pinned").with("cudapin status --explain shows what Julia reads")
	case name == "cudart-version":
		return strconv.Itoa(1000*version.Value.Major + 10*version.Value.Minor), nil
	}
	return version.Value.String(), nil
}
