package main

import (
	"fmt"

	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/prefs"
)

var getNames = []string{"version", "local", "cudart-version"}

func getCommand() command {
	return command{name: "get", args: "version|local|cudart-version", least: 1, most: 1, flags: withProject(), run: runGet,
		summary: "print one value of the pin, for scripts and builds",
		about: `Prints 12.4, true, or 12040 as CUDART_VERSION counts. Exits 1 if no version is
pinned; an unset local is false.

Examples:
  module load cuda/$(cudapin get version)`}
}

func runGet(c *call) error {
	name := c.Args().First()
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
	pin := config.Runtime
	text := fmt.Sprint(pin.Local.Value)
	switch v := pin.Version; {
	case name == "local":
	case v.State == prefs.Invalid:
		return refusef("%s: Julia drops the invalid version %s", c.fileLine(v.Origin), v.Text)
	case v.State != prefs.Set:
		return refusef("no version is pinned").with("cudapin status --explain shows what Julia reads")
	case name == "version":
		text = v.Value.String()
	default:
		text = fmt.Sprint(1000*v.Value.Major + 10*v.Value.Minor)
	}
	if c.Bool("json") {
		return c.out.json(struct {
			Schema int    `json:"schema"`
			Name   string `json:"name"`
			Value  string `json:"value"`
		}{report.Schema, name, text})
	}
	c.out.printf("%s\n", text)
	return nil
}
