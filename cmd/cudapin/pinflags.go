package main

import (
	"strings"
	"sync"

	"github.com/urfave/cli/v2"

	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/prefs/release"
)

// The arguments that set and site share.

// onlyNames are the values of --only.
var onlyNames = []string{"runtime", "compiler"}

func (c *call) pinFlags() []cli.Flag {
	return []cli.Flag{
		toggle(&c.given.detect, "detect", "pin the version of the toolkit that is installed"),
		toggle(&c.given.noVersion, "no-version", "pin no version"),
		either(&c.given.local, "local", "local mode: use an installed toolkit instead of downloading one"),
		either(&c.given.local, "no-local", "use the toolkit that Julia downloads as artifacts"),
		either(&c.given.compat, "compat", "let Julia use a forward-compatible driver library"),
		either(&c.given.compat, "no-compat", "make Julia use only the system's driver library"),
		either(&c.given.legacy, "legacy", "write local mode in the form that CUDA.jl 4 reads too"),
		option(&c.given.only, "only", "pin only this `PACKAGE`: runtime or compiler"),
		c.dryRunFlag(),
	}
}

// pinChange reads the flags and the version, which may be "". search points to the toolkit whose version may be detected.
func (c *call) pinChange(typedVersion string, search detect.Options) (prefs.Change, error) {
	change := prefs.Change{
		NoVersion: c.given.noVersion,
		Local:     c.given.local,
		Compat:    c.given.compat,
		Legacy:    c.given.legacy != nil && *c.given.legacy,
		DryRun:    c.given.dryRun,
		// A write is planned more than once, and the user should hear of the toolkit only once.
		Detect: sync.OnceValues(func() (cuda.Version, error) { return c.detectVersion(search) }),
	}
	var err error
	if change.Only, err = c.onlyPackage(); err != nil {
		return change, err
	}

	isTyped := typedVersion != ""
	detects := c.given.detect
	turnsLocalModeOff := change.Local != nil && !*change.Local
	var version cuda.Version
	switch {
	case isTyped && detects, isTyped && change.NoVersion, detects && change.NoVersion:
		return change, usagef("give only one of VERSION, --detect and --no-version")
	case change.Legacy && (turnsLocalModeOff || change.Only == prefs.Compiler):
		return change, usagef("--legacy is a form of the runtime's local mode, so it cannot go with --no-local or --only compiler")
	case detects:
		version, err = change.Detect()
	case isTyped:
		version, err = parseVersion(typedVersion)
	default:
		return change, nil
	}
	change.Version = &version
	return change, err
}

// onlyPackage returns the JLL that --only names, or "".
func (c *call) onlyPackage() (string, error) {
	switch name := c.given.only; name {
	case "":
		return "", nil
	case "runtime":
		return prefs.Runtime, nil
	case "compiler":
		return prefs.Compiler, nil
	default:
		return "", choice("package", name, onlyNames)
	}
}

func parseVersion(text string) (cuda.Version, error) {
	if text == "local" {
		return cuda.Version{}, usagef(`"local" is not a version`).with("local mode is --local; the form of CUDA.jl 4 is --legacy")
	}
	// Julia also takes 124 or 12.4-rc1, but those are mistakes.
	version, err := prefs.ParseVersion(text)
	isNumber := strings.Trim(strings.TrimPrefix(text, "v"), ".0123456789") == ""
	isPlausible := version.Major >= 1 && version.Major <= 99 && version.Minor <= 99
	if err != nil || !isNumber || !isPlausible {
		return version, usagef("%q is not a CUDA version, such as 12.4", text)
	}
	known := release.Toolkits()
	mayBeNew := version.Exceeds(known[len(known)-1]) && version.Major < 20 && version.Minor < 10
	if !release.ToolkitExists(version) && !mayBeNew {
		return version, refusef("there is no CUDA %s", version).with("cudapin versions lists those that a project can use")
	}
	return version, nil
}

// detectVersion returns the version of the toolkit in effect, and tells the user where that is.
func (c *call) detectVersion(search detect.Options) (cuda.Version, error) {
	const hint = "name the version, as in: cudapin set 12.4 --local"
	toolkit := detect.New(search).Toolkit()
	switch {
	case toolkit == nil:
		return cuda.Version{}, refusef("%w, so its version cannot be detected", noToolkit(search).err).with(hint)
	case toolkit.Version.IsZero():
		return cuda.Version{}, refusef("cannot find the version of the toolkit at %s", toolkit.Root).with(hint)
	}
	c.say(noteLabel, "detected CUDA %s at %s, via %s", toolkit.Version, toolkit.Root, toolkit.FoundVia)
	return toolkit.Version, nil
}
