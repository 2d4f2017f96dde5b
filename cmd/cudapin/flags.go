package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// flagSpec declares a flag.
type flagSpec struct {
	name, usage string
	// value is the word in capitals that stands for the value, or "" for a switch.
	value   string
	repeats bool
}

// toggle declares a flag that takes no value.
func toggle(name, usage string) flagSpec { return flagSpec{name: name, usage: usage} }

// option declares a flag that takes one value. The usage has the word for that value in backquotes.
func option(name, usage string) flagSpec {
	_, rest, _ := strings.Cut(usage, "`")
	value, _, _ := strings.Cut(rest, "`")
	return flagSpec{name: name, usage: strings.ReplaceAll(usage, "`", ""), value: cmp.Or(value, "VALUE")}
}

// repeated declares an option that may be given several times.
func repeated(name, usage string) flagSpec {
	flag := option(name, usage)
	flag.repeats = true
	return flag
}

func (f flagSpec) takesValue() bool { return f.value != "" }

// spelling returns the flag as it is typed, such as "--project P".
func (f flagSpec) spelling() string { return strings.TrimSpace("--" + f.name + " " + f.value) }

func (f flagSpec) forParser() cli.Flag {
	switch {
	case f.repeats:
		return &cli.StringSliceFlag{Name: f.name, KeepSpace: true}
	case f.takesValue():
		return &cli.StringFlag{Name: f.name}
	}
	return &cli.BoolFlag{Name: f.name}
}

func jsonFlag() flagSpec { return toggle("json", "print the result as one line of JSON") }

func dryRunFlag() flagSpec { return toggle("dry-run", "print a diff and write nothing") }

func forFlag() flagSpec {
	return option("for", "the program (`CONSUMER`) that uses the toolkit: cuda.jl (the default), numba, xla (or jax, tensorflow) or nvcc [$CUDAPIN_FOR]")
}

// withCommon adds the flags that say which project and which toolkit are meant.
func withCommon(flags ...flagSpec) []flagSpec {
	toolkit := repeated("toolkit", "use the toolkit at `ROOT` and do not search; repeat it for a split toolkit [$CUDAPIN_TOOLKIT]")
	return slices.Concat(flags, projectFlags(), []flagSpec{toolkit, jsonFlag()})
}

// withProject is withCommon for a command that looks at no toolkit.
func withProject(flags ...flagSpec) []flagSpec {
	return slices.Concat(flags, projectFlags(), []flagSpec{jsonFlag()})
}

func projectFlags() []flagSpec {
	return []flagSpec{
		option("project", "as julia --project=`P`; by default JULIA_PROJECT, else the nearest project in or above this directory [$CUDAPIN_PROJECT]"),
		toggle("no-project", "do not search for a project, like julia without --project"),
		option("julia", "assume Julia `X.Y`; by default the version of the julia on PATH [$CUDAPIN_JULIA]"),
	}
}

// splitFlags separates a command's own flags from those that it shares: the
// flags that choose the project and the toolkit, and those that it takes over from check.
func (c command) splitFlags() (own, shared []flagSpec) {
	common := withCommon()
	if c.name != "check" && lookup(c.flags, "strict") != nil {
		common = checkFlags(onFlag())
	}
	for _, flag := range c.flags {
		if slices.Contains(common, flag) {
			shared = append(shared, flag)
		} else {
			own = append(own, flag)
		}
	}
	return own, shared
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
