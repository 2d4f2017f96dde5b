package main

import (
	"cmp"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/prefs"
)

func setCommand() command {
	return command{name: "set", args: "[VERSION]", most: 1, summary: "write the pin", run: runSet,
		flags: withCommon(append(pinFlags(),
			toggle("export", "write into Project.toml, which is shared, and not LocalPreferences.toml"),
			toggle("tests", "also make Pkg.test see the pin"))...),
		about: `Changes only what is named, and leaves every other byte of the files as it is.
The compiler gets the same pin as the runtime.

Examples:
  cudapin set 12.6               # Julia downloads CUDA 12.6, even where there is no driver
  cudapin set --detect --local   # use the toolkit that is installed here
  cudapin set --no-local         # opt out of a site's local mode
  cudapin set --tests            # make Pkg.test see the pin that is there`}
}

func pinFlags() []cli.Flag {
	return []cli.Flag{
		toggle("detect", "pin the version of the toolkit that is installed"),
		toggle("no-version", "pin no version"),
		toggle("local", "use the system's toolkit and download none"),
		toggle("no-local", "use Julia's artifacts"),
		toggle("compat", "let Julia use a forward-compatible driver library"),
		toggle("no-compat", "keep Julia to the system's driver library"),
		toggle("legacy", "write local mode in the form that CUDA.jl 4 reads too"),
		option("only", "write only the table of `PACKAGE`: runtime or compiler"),
		dryRunFlag(),
	}
}

func dryRunFlag() cli.Flag { return toggle("dry-run", "print a diff and write nothing") }

func parsePin(text string) (prefs.Version, error) {
	v, err := prefs.ParseVersion(text)
	switch {
	case text == "local":
		return v, usagef(`"local" is not a version`).with("local mode is --local; the form of CUDA.jl 4 is --legacy")
	case err != nil || strings.Trim(strings.TrimPrefix(text, "v"), ".0123456789") != "" || v.Major == 0 || v.Major > 99 || v.Minor > 99:
		return v, usagef("%q is not a CUDA version, such as 12.4", text)
	}
	return v, nil
}

// change reads the arguments that set and site share.
func (c *call) change(version string, opts detect.Options) (change prefs.Change, err error) {
	change = prefs.Change{NoVersion: c.Bool("no-version"), Legacy: c.Bool("legacy"), DryRun: c.Bool("dry-run"), Detect: c.detector(opts)}
	if change.Local, err = c.either("local"); err != nil {
		return change, err
	}
	if change.Compat, err = c.either("compat"); err != nil {
		return change, err
	}
	if only := c.String("only"); only != "" {
		change.Only = map[string]string{"runtime": prefs.Runtime, "compiler": prefs.Compiler}[only]
		if err := choice("package", only, []string{"runtime", "compiler"}); err != nil {
			return change, err
		}
	}
	var v prefs.Version
	switch detects := c.Bool("detect"); {
	case version != "" && (detects || change.NoVersion) || detects && change.NoVersion:
		return change, usagef("give only one of VERSION, --detect and --no-version")
	case change.Legacy && (change.Local != nil && !*change.Local || change.Only == prefs.Compiler):
		return change, usagef("--legacy is a form of the runtime's local mode, so it cannot go with --no-local or --only compiler")
	case detects:
		v, err = change.Detect()
	case version != "":
		v, err = parsePin(version)
	default:
		return change, nil
	}
	change.Version = &v
	return change, err
}

func isEmpty(change prefs.Change) bool {
	return change.Version == nil && !change.NoVersion && change.Local == nil && change.Compat == nil && !change.Legacy
}

// detector looks once, since a write is planned more than once.
func (c *call) detector(opts detect.Options) func() (prefs.Version, error) {
	var t *detect.Toolkit
	return func() (prefs.Version, error) {
		if t != nil {
			return prefs.Version(t.Version), nil
		}
		const hint = "name the version, as in: cudapin set 12.4 --local"
		switch t = detect.New(opts).Toolkit(); {
		case t == nil:
			return prefs.Version{}, refusef("%w, so its version cannot be detected", noToolkit(opts).err).with(hint)
		case t.Version.IsZero():
			return prefs.Version{}, refusef("nothing tells the version of the toolkit at %s", t.Root).with(hint)
		}
		c.say(noteLabel, "detected CUDA %s at %s, via %s", t.Version, t.Root, t.FoundVia)
		return prefs.Version(t.Version), nil
	}
}

func runSet(c *call) error {
	opts, err := c.prefsOptions()
	if err != nil {
		return err
	}
	before, err := prefs.Load(opts)
	if err != nil {
		return err
	}
	change, err := c.change(c.Args().First(), c.detectOptions(before.Runtime.Version.Value))
	if err != nil {
		return err
	}
	change.Export = c.Bool("export")
	change.Tests = c.Bool("tests")
	if isEmpty(change) && !change.Tests {
		return usagef("set needs a version, or a flag such as --local")
	}
	testsBefore := before.Tests()
	ctx, stop := interruptible()
	defer stop()
	edit, err := prefs.Write(ctx, opts, change)
	if err != nil {
		return err
	}
	if err := c.printEdit(edit, nil); err != nil {
		return err
	}
	c.warnOverridden(edit.Config, change)
	c.noteLegacy(before, edit.Config, change)
	if change.Tests {
		c.noteTests(testsBefore, edit.Config.Tests())
	} else {
		c.warnTestsLeftBehind(edit)
	}
	c.noteProject(edit.Config)
	return nil
}

// warnOverridden says where Julia will not see what was asked for.
func (c *call) warnOverridden(config *prefs.Config, change prefs.Change) {
	pin := config.Runtime
	if change.Only == prefs.Compiler {
		pin = config.Compiler
	}
	warn := func(key string, winner prefs.Origin) {
		if winner.File != "" {
			c.say(warningLabel, "%s is overridden by %s, so Julia will not see what was written", key, c.place(winner))
		}
	}
	if v := change.Version; v != nil && pin.Version.Value != *v || change.NoVersion && pin.Version.State == prefs.Set {
		warn("version", cmp.Or(pin.Version.Origin, pin.Legacy))
	}
	if change.Local != nil && *change.Local != pin.Local.Value || change.Legacy && !pin.Local.Value {
		warn("local", pin.Local.Origin)
	}
	if change.Compat != nil && (config.Compat.State != prefs.Set || *change.Compat != config.Compat.Value) {
		warn("compat", config.Compat.Origin)
	}
	own := config.Compiler
	if named := change.Version != nil || change.Local != nil; named && change.Only == "" && wording.Pin(own) != wording.Pin(pin) {
		warn("the compiler's pin", cmp.Or(own.Version.Origin, own.Local.Origin))
	}
}

// recompile is what users must run where Julia's cache does not notice a change.
const recompile = `julia -e 'Base.compilecache(Base.PkgId(Base.UUID("%s"), "%s"))'`

func (c *call) noteLegacy(before, after *prefs.Config, change prefs.Change) {
	if !change.Legacy {
		return
	}
	c.say(noteLabel, "CUDA.jl 4, 5 and 6 all read this form, at a cost: Julia does not recompile when only actual_version changes; "+
		"CUDA.jl 4 does not learn the version; and CUDA.jl 5.8.3 to 5.9.1 log an error and, without a driver, select no compiler")
	if old, now := before.Runtime, after.Runtime; old.Legacy.File != "" && old.Version.Value != now.Version.Value {
		c.say(warningLabel, "only actual_version changed, so Julia will keep the old one. Every user must run this in each project (add --project), on a node with the toolkit:")
		c.err.printf("  "+recompile+"\n", prefs.UUID(prefs.Runtime), prefs.Runtime)
	}
}
