package main

import (
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/solve"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/prefs"
)

func setCommand() command {
	return command{name: "set", args: "[VERSION]", most: 1, summary: "write the pin", run: runSet,
		flags: withCommon(append(pinFlags(),
			toggle("export", "write into Project.toml, which is shared, and not LocalPreferences.toml"),
			repeated("drop-key", "remove a misspelt `KEY` from the CUDA packages' tables"),
			toggle("tests", "also make Pkg.test see the pin"))...),
		about: `Changes only what is named, and leaves every other byte of the files as it is.
The compiler gets the same pin as the runtime. It prints the errors and warnings
that the new pin causes, and still exits 0.

Examples:
  cudapin set 12.6               # Julia downloads CUDA 12.6, driver or none
  cudapin set --detect --local   # use the toolkit that is installed here
  cudapin set --no-local         # opt out of a site's local mode
  cudapin set --tests            # make Pkg.test see the pin that is there`}
}

// onlyNames are the values of --only.
var onlyNames = []string{"runtime", "compiler"}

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
		if err := choice("package", only, onlyNames); err != nil {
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
	return change.Version == nil && !change.NoVersion && change.Local == nil && change.Compat == nil &&
		!change.Legacy && !change.Tests && len(change.DropKeys) == 0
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
	// set has no flags for the node, but a site may have put it into check's variables.
	opts, err := c.checkOptions()
	if err != nil {
		return err
	}
	before, err := opts.evaluate()
	if err != nil {
		return err
	}
	config := before.Project.Config
	typedVersion := c.Args().First()
	change, err := c.change(typedVersion, c.detectOptions(config.Runtime.Version.Value))
	if err != nil {
		return err
	}
	change.Export = c.Bool("export")
	change.Tests = c.Bool("tests")
	change.DropKeys = c.StringSlice("drop-key")
	if isEmpty(change) {
		return usagef("set needs a version, or a flag such as --local")
	}

	testsBefore := config.Tests()
	ctx, stop := interruptible()
	defer stop()
	edit, err := prefs.Write(ctx, opts.prefs, change)
	if err != nil {
		return err
	}
	if err := c.printEdit(edit, nil); err != nil {
		return err
	}

	c.warnOverridden(edit.Config, change)
	c.noteLegacy(config, edit.Config, change)
	if change.Tests {
		c.noteTests(testsBefore, edit.Config.Tests())
	} else {
		c.warnTestsLeftBehind(edit)
	}
	c.noteSurprises(edit, change, typedVersion)
	c.noteProject(edit)

	after := check.Evaluate(before.Node, before.Project.With(edit.Config), before.Policy)
	printPlan(c.err, solve.Solve(after).CausedSince(before))
	return nil
}
