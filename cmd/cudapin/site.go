package main

import (
	"cmp"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/cudapin/cudapin/cmd/internal/consumer"
	"github.com/cudapin/cudapin/cmd/internal/site"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/prefs"
)

func siteCommand() command {
	flags := append(pinFlags(),
		toggle("no-legacy", "leave the form of CUDA.jl 4, which otherwise stays"),
		repeated("toolkit", "let the scripts also lead to the toolkit at `ROOT`; later runs keep it"),
		toggle("no-toolkit", "take the toolkit out of the scripts again"),
		toggle("force", "overwrite scripts that were edited"),
		&cli.StringFlag{Name: "julia", Hidden: true}, // for scripts that pass it to every command
		jsonFlag())
	return command{name: "site", args: "DIR [VERSION]", least: 1, most: 2, flags: flags, run: runSite,
		summary: "write a site-wide pin, with modulefiles that load it",
		about: `Writes DIR/Project.toml, modulefile.lua, modulefile.tcl and activate.sh. The scripts
append DIR to JULIA_LOAD_PATH, so users' own projects still win. Run it again to
update the pin.

Examples:
  cudapin site /apps/julia/cuda 12.4 --local --toolkit /apps/cuda/12.4
  cudapin site /apps/julia/cuda 12.4 --legacy    # for CUDA.jl 4 too`}
}

func runSite(c *call) error {
	dir, err := c.abs(c.Args().First())
	if err != nil {
		return err
	}
	// The site must stand alone, so none of the admin's own layers may count.
	opts := prefs.Options{Env: map[string]string{"JULIA_LOAD_PATH": "@"}, Dir: c.dir, Project: dir, Julia: "1.10"}
	before, err := prefs.Load(opts)
	if err != nil {
		return err
	}
	search := c.detectOptions(before.Runtime.Version.Value)
	switch {
	case c.Bool("no-toolkit") && c.IsSet("toolkit"):
		return usagef("--toolkit and --no-toolkit contradict each other")
	case c.Bool("no-toolkit"):
		search.Roots = nil
	case len(search.Roots) == 0:
		search.Roots = site.Roots(dir)
	}
	change, err := c.siteChange(before, search)
	if err != nil {
		return err
	}

	// Everything is planned first, so that a refusal leaves nothing half made.
	ctx, stop := interruptible()
	defer stop()
	trial := change
	trial.DryRun = true
	edit, err := prefs.Write(ctx, opts, trial)
	if err != nil {
		return err
	}
	scripts, err := c.planScripts(dir, search, edit.Config.Runtime)
	if err == nil && !change.DryRun {
		if edit, err = prefs.Write(ctx, opts, change); err == nil {
			err = site.Write(scripts)
		}
	}
	if err == nil {
		err = c.printEdit(edit, scripts)
	}
	if err != nil {
		return err
	}
	c.warnOverridden(edit.Config, change)
	c.noteLegacy(before, edit.Config, change)
	c.noteScripts(dir, scripts)
	return nil
}

func (c *call) siteChange(before *prefs.Config, search detect.Options) (prefs.Change, error) {
	legacy, err := c.either("legacy")
	if err != nil {
		return prefs.Change{}, err
	}
	change, err := c.change(c.Args().Get(1), search)
	change.Export = true
	switch old := before.Runtime; {
	case err != nil:
	case isEmpty(change) && old.Version.State == prefs.Unset && old.Local.State == prefs.Unset:
		err = usagef("a new site needs a version, or a flag such as --local")
	case legacy != nil && !*legacy:
		change.Local = cmp.Or(change.Local, &old.Local.Value)
	case old.Legacy.File != "" && !isEmpty(change) && change.Only != prefs.Compiler && (change.Local == nil || *change.Local):
		change.Legacy = true // or an update would cut off the users of CUDA.jl 4
	}
	return change, err
}

func (c *call) planScripts(dir string, search detect.Options, pin prefs.Pin) ([]site.File, error) {
	s := &site.Site{Dir: dir, Roots: search.Roots}
	if len(s.Roots) > 0 {
		search.Prefer = detect.Version(pin.Version.Value)
		w := consumer.NewWorld(search)
		t := w.Machine.Toolkit()
		if t == nil {
			return nil, noToolkit(search).with("name the toolkit with --toolkit, or leave it out with --no-toolkit")
		}
		s.Settings = c.settings(consumer.Julia, w, t, pin)
	}
	files, err := s.Plan(c.Bool("force"))
	if err != nil {
		return nil, refusef("%w", err)
	}
	return files, nil
}

func (c *call) noteScripts(dir string, scripts []site.File) {
	for _, f := range scripts {
		switch name := c.short(f.Path); f.State {
		case site.Kept:
			c.say(noteLabel, "kept your edits of %s, which needs no change", name)
		case site.Conflict:
			c.say(warningLabel, "%s was edited, so it is left as it is, but it is out of date; merge %s.new into it, or overwrite it with --force", name, filepath.Base(name))
		}
	}
	if closed := site.Closed(dir); len(closed) > 0 {
		c.say(warningLabel, "other users cannot read the site, and Julia would ignore it in silence: check the modes of %s", wording.List(closed))
	}
}
