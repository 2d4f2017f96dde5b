package main

import (
	"cmp"
	"strings"

	"github.com/urfave/cli/v2"
)

// toggle declares a flag that takes no value.
func toggle(name, usage string) cli.Flag {
	return &cli.BoolFlag{Name: name, Usage: usage, DisableDefaultText: true}
}

// option declares a flag that takes one value. The word in backquotes names the value in the help.
func option(name, usage string) cli.Flag { return &cli.StringFlag{Name: name, Usage: usage} }

// repeated declares a flag that may be given several times.
func repeated(name, usage string) cli.Flag {
	return &cli.StringSliceFlag{Name: name, Usage: usage, KeepSpace: true}
}

func jsonFlag() cli.Flag { return toggle("json", "print one object on one line") }

func dryRunFlag() cli.Flag { return toggle("dry-run", "print a diff and write nothing") }

func forFlag() cli.Flag {
	return option("for", "the `CONSUMER` of the toolkit: cuda.jl (the default), numba, xla (or jax, tensorflow) or nvcc [$CUDAPIN_FOR]")
}

// withCommon adds the flags that say which project and which toolkit are meant.
func withCommon(flags ...cli.Flag) []cli.Flag {
	return append(flags,
		option("project", "as julia --project=`P`; by default JULIA_PROJECT, else the nearest project upwards [$CUDAPIN_PROJECT]"),
		toggle("no-project", "do not search for a project: the view of plain julia"),
		option("julia", "apply the rules of Julia `X.Y`; by default those of the julia on PATH [$CUDAPIN_JULIA]"),
		repeated("toolkit", "use the toolkit at `ROOT` and do not search; repeat it for a split toolkit [$CUDAPIN_TOOLKIT]"),
		jsonFlag())
}

// variable returns the value of a flag's CUDAPIN_ variable. An empty one counts as unset.
func (c *call) variable(flag string) string { return c.env[variableOf(flag)] }

func variableOf(flag string) string {
	return "CUDAPIN_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

// setting returns the value of a flag, or else that of its variable.
func (c *call) setting(flag string) string { return cmp.Or(c.String(flag), c.variable(flag)) }

// words returns a repeated flag's values, which commas and blanks also separate.
func (c *call) words(flag string) []string {
	text := cmp.Or(strings.Join(c.StringSlice(flag), ","), c.variable(flag))
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })
}

// either reads --NAME and --no-NAME. It returns nil if neither is given.
func (c *call) either(name string) (*bool, error) {
	yes := c.IsSet(name)
	no := c.IsSet("no-" + name)
	switch {
	case yes && no:
		return nil, usagef("--%s and --no-%s contradict each other", name, name)
	case yes:
		return new(c.Bool(name)), nil
	case no:
		return new(!c.Bool("no-" + name)), nil
	}
	return nil, nil
}

// switchedOn reads a flag that takes no value, or else its variable.
func (c *call) switchedOn(flag string) (bool, error) {
	text := c.variable(flag)
	if c.IsSet(flag) || text == "" {
		return c.Bool(flag), nil
	}
	switch strings.ToLower(text) {
	case "1", "true", "yes", "on":
		return true, nil
	case "0", "false", "no", "off":
		return false, nil
	}
	return false, usagef("%s must be 1 or 0, not %q", variableOf(flag), text)
}
