package main

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/cudapin/cudapin/cmd/internal/consumer"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/detect/fspath"
	"github.com/cudapin/cudapin/detect/probe"
	"github.com/cudapin/cudapin/prefs"
)

// call is one run of a command. Its methods turn flags into the libraries' options.
type call struct {
	*process
	commandLine
	// command is nil if the line names none that exists.
	command *cli.Command
	given   given
	// slow fires if the command takes longer than it should. Stop it before a wait that is expected.
	slow *time.Timer
}

// abs fails for a relative path when the working directory is gone.
func (c *call) abs(path string) (string, error) {
	if whole := fspath.Abs(c.dir, path); whole != "" {
		return whole, nil
	}
	return "", usagef("%s is a relative path, and the working directory is gone", path)
}

// pathArgs returns the arguments as absolute paths.
func (c *call) pathArgs() (paths []string, err error) {
	for _, arg := range c.args {
		path, err := c.abs(arg)
		if err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}

// short spells a path for people. A command to paste needs the whole path.
func (c *call) short(path string) string { return c.out.paths.Short(path) }

// fileLine returns FILE:LINE, with the file as short gives it.
func (c *call) fileLine(origin prefs.Origin) string {
	origin.File = c.short(origin.File)
	return origin.String()
}

func (c *call) prefsOptions() prefs.Options {
	opts := prefs.Options{
		Env:      c.env,
		Dir:      c.dir,
		NoSearch: c.given.noProject,
		Julia:    cmp.Or(c.given.julia, c.env["CUDAPIN_JULIA"]),
		Waiting:  c.noteWaiting,
	}
	if !opts.NoSearch {
		opts.Project = cmp.Or(c.given.project, c.env["CUDAPIN_PROJECT"])
	}
	return opts
}

func (c *call) config() (*prefs.Config, error) { return prefs.Load(c.prefsOptions()) }

func (c *call) detectOptions(prefer cuda.Version) detect.Options {
	roots := c.given.toolkits
	if len(roots) == 0 {
		roots = filepath.SplitList(c.env["CUDAPIN_TOOLKIT"])
	}
	roots = slices.Clone(roots)
	for i, root := range roots {
		if path, err := c.abs(root); err == nil {
			roots[i] = path
		}
	}
	return detect.Options{
		Env:     c.env,
		Dir:     c.dir,
		Roots:   roots,
		Prefer:  prefer,
		SysRoot: c.sysRoot,
		Probe:   probe.New(c.environ, probe.Usual),
	}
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
	name := strings.ToLower(cmp.Or(c.given.consumer, c.env["CUDAPIN_FOR"]))
	if name == "" {
		return nil, nil
	}
	return consumer.Lookup(name), choice("consumer", name, consumer.Names())
}

// noToolkit says why a search found no toolkit.
func noToolkit(opts detect.Options) *failure {
	if denied := detect.New(opts).Denied(); denied != "" {
		return refusef("cannot read the CUDA toolkit: %s: permission denied", denied).with("its owner can give access with chmod -R go+rX")
	}
	if len(opts.Roots) > 0 {
		return refusef("there is no CUDA toolkit at %s", wording.List(opts.Roots))
	}
	return refusef("no CUDA toolkit was found").with("cudapin detect --verbose lists the places searched; --toolkit names another")
}
