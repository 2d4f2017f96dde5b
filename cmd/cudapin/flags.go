package main

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"
)

// given holds the values of the flags. A nil *bool is a flag that was left out.
type given struct {
	// Which project, toolkit and nodes are meant.
	project, julia, consumer, platform string
	toolkits, drivers, gpus, on        []string
	noProject                          bool
	offline                            *bool

	// What a check demands.
	strict, certain, requireGPU, warn *bool
	ignore                            []string
	require                           string

	// What set and site write.
	local, compat, legacy                              *bool
	detect, noVersion, export, tests, noToolkit, force bool
	only, reactant                                     string
	dropKeys, env, noEnv                               []string

	// The rest belongs to one or two commands each.
	json, dryRun, explain, upgrade, noPrecompile, verify, probe, versions bool
	all, components, call, verbose, noInherit, resetCompat                bool
	site, nodes, file, depot, artifactsTOML, owner, format, expect        string
	forbid                                                                []string
	timeout                                                               time.Duration
}

// toggle declares a flag that takes no value.
func toggle(into *bool, name, usage string) cli.Flag {
	return &cli.BoolFlag{Name: name, Usage: usage, Destination: into}
}

// either declares a toggle that differs from false if it is left out. One that starts with "no-" gives the opposite.
func either(into **bool, name, usage string) cli.Flag {
	return &cli.BoolFlag{Name: name, Usage: usage, Action: func(_ *cli.Context, value bool) error {
		*into = new(value != strings.HasPrefix(name, "no-"))
		return nil
	}}
}

// option declares a flag that takes one value. The usage has the word for that value in backquotes.
func option(into *string, name, usage string) cli.Flag {
	return &cli.StringFlag{Name: name, Usage: usage, Destination: into}
}

// repeated declares an option that may be given several times.
func repeated(into *[]string, name, usage string) cli.Flag {
	return &cli.StringSliceFlag{Name: name, Usage: usage, KeepSpace: true, Action: func(_ *cli.Context, values []string) error {
		*into = values
		return nil
	}}
}

// path declares an option whose value is made absolute.
func (c *call) path(into *string, name, usage string) cli.Flag {
	return &cli.StringFlag{Name: name, Usage: usage, Action: func(_ *cli.Context, value string) (err error) {
		*into, err = c.abs(value)
		return err
	}}
}

// duration declares an option that stays zero if it is left out.
func duration(into *time.Duration, name, usage string) cli.Flag {
	return &cli.StringFlag{Name: name, Usage: usage, Action: func(_ *cli.Context, value string) (err error) {
		if *into, err = time.ParseDuration(value); err != nil || *into <= 0 {
			return usagef("--%s takes a duration such as 90s or 5m, not %q", name, value)
		}
		return nil
	}}
}

func (c *call) jsonFlag() cli.Flag {
	return toggle(&c.given.json, "json", "print the result as one line of JSON")
}

func (c *call) dryRunFlag() cli.Flag {
	return toggle(&c.given.dryRun, "dry-run", "print a diff and write nothing")
}

func (c *call) forFlag() cli.Flag {
	return option(&c.given.consumer, "for",
		"the program (`CONSUMER`) that uses the toolkit: cuda.jl (the default), numba, xla (or jax, tensorflow) or nvcc [$CUDAPIN_FOR]")
}

// withCommon adds the flags that say which project and which toolkit are meant.
func (c *call) withCommon(flags ...cli.Flag) []cli.Flag {
	toolkit := repeated(&c.given.toolkits, "toolkit", "use the toolkit at `ROOT` and do not search; repeat it for a split toolkit [$CUDAPIN_TOOLKIT]")
	return slices.Concat(flags, c.projectFlags(), []cli.Flag{toolkit, c.jsonFlag()})
}

// withProject is withCommon for a command that looks at no toolkit.
func (c *call) withProject(flags ...cli.Flag) []cli.Flag {
	return slices.Concat(flags, c.projectFlags(), []cli.Flag{c.jsonFlag()})
}

func (c *call) projectFlags() []cli.Flag {
	return []cli.Flag{
		option(&c.given.project, "project", "as julia --project=`P`; by default JULIA_PROJECT, else the nearest project in or above this directory [$CUDAPIN_PROJECT]"),
		toggle(&c.given.noProject, "no-project", "do not search for a project, like julia without --project"),
		option(&c.given.julia, "julia", "assume Julia `X.Y`; by default the version of the julia on PATH [$CUDAPIN_JULIA]"),
	}
}

// lookup returns the flag of a name, or nil.
func lookup(flags []cli.Flag, name string) cli.DocGenerationFlag {
	for _, flag := range flags {
		if flag.Names()[0] == name {
			return flag.(cli.DocGenerationFlag)
		}
	}
	return nil
}

// words returns a repeated flag's values, or else its variable's. Commas and blanks separate them too.
func (c *call) words(values []string, variable string) []string {
	text := cmp.Or(strings.Join(values, ","), c.env[variable])
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })
}

// switchedOn returns a flag's value, or else its variable's. An empty variable is off.
func (c *call) switchedOn(flag *bool, variable string) (bool, error) {
	if flag != nil {
		return *flag, nil
	}
	switch strings.ToLower(c.env[variable]) {
	case "1", "true", "yes", "on":
		return true, nil
	case "", "0", "false", "no", "off":
		return false, nil
	}
	return false, usagef("%s must be 1 or 0, not %q", variable, c.env[variable])
}
