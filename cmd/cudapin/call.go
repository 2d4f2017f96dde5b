package main

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/cudapin/cudapin/cmd/internal/consumer"
	"github.com/cudapin/cudapin/cmd/internal/probe"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/prefs"
)

// call is one run of a command. Its methods turn flags into the libraries' options.
type call struct {
	*process
	*cli.Context
}

func toggle(name, usage string) cli.Flag {
	return &cli.BoolFlag{Name: name, Usage: usage, DisableDefaultText: true}
}

func option(name, usage string) cli.Flag { return &cli.StringFlag{Name: name, Usage: usage} }

func repeated(name, usage string) cli.Flag {
	return &cli.StringSliceFlag{Name: name, Usage: usage, KeepSpace: true}
}

func jsonFlag() cli.Flag { return toggle("json", "print one object on one line") }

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

func (c *call) setting(flag string) string { return cmp.Or(c.String(flag), c.variable(flag)) }

// words returns a repeated flag's values, which commas and blanks also separate.
func (c *call) words(flag string) []string {
	text := cmp.Or(strings.Join(c.StringSlice(flag), ","), c.variable(flag))
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })
}

// either reads --NAME and --no-NAME. It returns nil if neither is given.
func (c *call) either(name string) (*bool, error) {
	switch yes, no := c.IsSet(name), c.IsSet("no-"+name); {
	case yes && no:
		return nil, usagef("--%s and --no-%s contradict each other", name, name)
	case yes:
		return new(c.Bool(name)), nil
	case no:
		return new(!c.Bool("no-" + name)), nil
	}
	return nil, nil
}

// abs fails for a relative path when the working directory is gone.
func (c *call) abs(path string) (string, error) {
	switch {
	case filepath.IsAbs(path):
		return filepath.Clean(path), nil
	case c.dir == "":
		return "", usagef("%s is a relative path, and the working directory is gone", path)
	}
	return filepath.Join(c.dir, path), nil
}

func (c *call) short(path string) string { return wording.ShortPath(c.dir, path) }

func (c *call) place(o prefs.Origin) string { return wording.FileLine(c.dir, o) }

func (c *call) prefsOptions() (prefs.Options, error) {
	opts := prefs.Options{Env: c.env, Dir: c.dir, Project: c.setting("project"), NoSearch: c.Bool("no-project"), Julia: c.setting("julia")}
	opts.Waiting = c.noteWaiting
	if opts.NoSearch && c.IsSet("project") {
		return opts, usagef("--project and --no-project contradict each other")
	}
	if opts.NoSearch {
		opts.Project = ""
	}
	return opts, nil
}

func (c *call) noteWaiting(message string) { c.say(noteLabel, "%s", message) }

func (c *call) config() (*prefs.Config, error) {
	opts, err := c.prefsOptions()
	if err != nil {
		return nil, err
	}
	return prefs.Load(opts)
}

func (c *call) detectOptions(prefer prefs.Version) detect.Options {
	roots := c.StringSlice("toolkit")
	if len(roots) == 0 {
		roots = filepath.SplitList(c.variable("toolkit"))
	}
	roots = slices.Clone(roots)
	for i, root := range roots {
		if path, err := c.abs(root); err == nil {
			roots[i] = path
		}
	}
	return detect.Options{Env: c.env, Dir: c.dir, Roots: roots, Prefer: detect.Version(prefer), SysRoot: c.sysRoot, Probe: probe.New(c.environ)}
}

// world returns the machine, with the pin that chooses among its toolkits.
func (c *call) world() (consumer.World, *prefs.Config, error) {
	config, err := c.config()
	if err != nil {
		return consumer.World{}, nil, err
	}
	world := consumer.NewWorld(c.detectOptions(config.Runtime.Version.Value))
	// With a Manifest that cannot be read, the newest search is followed. check reports the file.
	releases, _ := config.Releases()
	world.Discovery = releases.Versions.Discovery
	return world, config, nil
}

// consumer returns nil if none is named.
func (c *call) consumer() (*consumer.Consumer, error) {
	name := strings.ToLower(c.setting("for"))
	if named := consumer.Lookup(name); named != nil || name == "" {
		return named, nil
	}
	return nil, choice("consumer", name, consumer.Names())
}

func noToolkit(opts detect.Options) *failure {
	if denied := detect.New(opts).Denied(); denied != "" {
		return refusef("cannot read the CUDA toolkit: %s: permission denied", denied).with("its owner can give access with chmod -R go+rX")
	}
	if len(opts.Roots) > 0 {
		return refusef("there is no CUDA toolkit at %s", wording.List(opts.Roots))
	}
	return refusef("no CUDA toolkit was found").with("cudapin detect --verbose lists the places searched; --toolkit names another")
}
