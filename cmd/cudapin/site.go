package main

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/cmd/internal/shell"
	"github.com/cudapin/cudapin/cmd/internal/site"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/prefs"
)

func (c *call) siteCommand() *cli.Command {
	return &cli.Command{
		Name:      "site",
		ArgsUsage: "DIR [VERSION]",
		Usage:     "write a site-wide pin, with modulefiles that load it",
		Action:    c.action(runSite, 1, 2),
		Flags: append(c.pinFlags(),
			either(&c.given.legacy, "no-legacy", "stop using the form of CUDA.jl 4; otherwise later runs keep it"),
			repeated(&c.given.toolkits, "toolkit", "make the scripts also select the toolkit at `ROOT`; later runs keep it"),
			toggle(&c.given.noToolkit, "no-toolkit", "remove the toolkit from the scripts"),
			repeated(&c.given.env, "env", "make the scripts also set `NAME=VALUE`; repeat it for more; later runs keep it"),
			repeated(&c.given.noEnv, "no-env", "remove the variable `NAME` from the scripts"),
			c.path(&c.given.nodes, "nodes", "make the scripts set CUDAPIN_NODES to this `FILE` of node types; later runs keep it, until --no-env CUDAPIN_NODES"),
			toggle(&c.given.force, "force", "overwrite scripts that were edited"),
			c.jsonFlag()),
	}
}

func runSite(c *call) error {
	request, search, err := c.siteRequest()
	if err != nil {
		return err
	}
	ctx, stop := interruptible()
	defer stop()
	var update *site.Update
	if request.Pin.DryRun {
		update, err = site.Plan(ctx, request)
	} else {
		update, err = site.Apply(ctx, request, c.noteWaiting)
	}
	_, refused := errors.AsType[site.Refusal](err)
	switch {
	case errors.Is(err, site.ErrNoPin):
		return usagef("%w", err)
	case errors.Is(err, site.ErrNoToolkit):
		return noToolkit(search).with("name the toolkit with --toolkit, or leave it out with --no-toolkit")
	case refused:
		return refusef("%w", err)
	case err != nil:
		return err
	}

	if !c.given.json && (!c.given.dryRun || !update.Writes()) {
		c.printSite(update)
	} else {
		c.printEdit(update.Edit, update.Files)
	}
	c.warnOverridden(update.Edit.Config, update.Change)
	c.noteLegacy(update.Before, update.Edit.Config, update.Change)
	c.noteSite(update)
	c.warnUnserved(update, search)
	return nil
}

// printSite says what the site now pins, and how to load it.
func (c *call) printSite(update *site.Update) {
	config, dir := update.Edit.Config, c.short(update.Site.Dir)
	pin := wording.Pin(config.Runtime)
	if config.Runtime.Version.State == prefs.Set {
		pin = "CUDA " + pin
	}
	if !config.Compiler.Equal(config.Runtime) {
		pin += " (the compiler: " + wording.Pin(config.Compiler) + ")"
	}
	switch {
	case !update.Writes():
		c.out.paragraph(plain("Nothing to change: the site in " + dir + " pins " + pin + "."))
	case config.Runtime.Equal(update.Before.Runtime):
		c.out.paragraph(plain("Updated the site in " + dir + ", which pins " + pin + "."))
	default:
		c.out.paragraph(plain("Pinned " + pin + ", for the site in " + dir + "."))
		c.out.printf("To load it, link its modulefile.lua or modulefile.tcl among your modules, or:\n")
		c.out.printf("  %s\n", shell.Command(".", filepath.Join(update.Site.Dir, "activate.sh")))
	}
	for _, f := range c.reportEdit(update.Edit, update.Files).Files {
		if f.Target != "" {
			c.say(noteLabel, "%s points to %s, so that is the file which changed", c.short(f.Path), c.short(f.Target))
		}
	}
}

// siteRequest reads the arguments. It also returns the search for the site's toolkit, named now or earlier.
func (c *call) siteRequest() (request site.Request, search detect.Options, err error) {
	request = site.Request{NoToolkit: c.given.noToolkit, NoEnv: c.given.noEnv, Force: c.given.force}
	request.NoLegacy = c.given.legacy != nil && !*c.given.legacy
	request.Env, err = parseVariables(c.given.env, request.NoEnv)
	if err != nil {
		return request, search, err
	}
	if c.given.nodes != "" {
		if err := c.addNodesFile(&request); err != nil {
			return request, search, err
		}
	}
	request.Dir, err = c.abs(c.arg(0))
	if err != nil {
		return request, search, err
	}

	// A version may have to be detected, and then it is that of the site's toolkit.
	old, err := site.Read(request.Dir)
	if err != nil {
		return request, search, err
	}
	config, err := site.Config(request.Dir)
	if err != nil {
		return request, search, err
	}
	request.Search = c.detectOptions(config.Runtime.Version.Value)
	search = request.Search
	search.Roots = request.Toolkits(old)
	request.Pin, err = c.pinChange(c.arg(1), search)
	return request, search, err
}

// addNodesFile makes the scripts name the file of --nodes. The file must be
// valid, since otherwise check would fail for everyone who loads the site.
func (c *call) addNodesFile(request *site.Request) error {
	if _, isSet := request.Env[nodes.TypesVariable]; isSet || slices.Contains(request.NoEnv, nodes.TypesVariable) {
		return usagef("--nodes sets %s, so --env and --no-env cannot name it", nodes.TypesVariable)
	}
	file := c.given.nodes
	if _, err := c.typesOfFlag(); err != nil {
		return err
	}
	if err := site.CheckVariable(nodes.TypesVariable, file); err != nil {
		return usagef("--nodes: %w", err)
	}
	c.warnClosedTypes(file)
	request.Env[nodes.TypesVariable] = file
	return nil
}

// typesOfFlag reads the file of --nodes.
func (c *call) typesOfFlag() ([]nodes.Type, error) {
	if _, err := os.Stat(c.given.nodes); errors.Is(err, os.ErrNotExist) {
		return nil, usagef("--nodes: %s does not exist", c.short(c.given.nodes)).with("cudapin nodes scan --file FILE creates it, and so does nodes add")
	}
	types, err := nodes.ReadTypes(c.given.nodes)
	if err != nil {
		return nil, badTypes(err)
	}
	return types, nil
}

// warnUnserved checks the site's pin on the node types that its users will have.
func (c *call) warnUnserved(update *site.Update, search detect.Options) {
	if file := update.Site.Env[nodes.TypesVariable]; file != "" {
		c.env[nodes.TypesVariable] = file
	}
	set, err := nodes.Choose(nodes.Request{Types: c.nodeTypes}, nil)
	if err != nil {
		c.say(warningLabel, "the pin was not checked against the node types: %s", err)
	}
	if !set.HasTypes {
		return
	}
	config := update.Edit.Config
	facts := predict.Gather(config, predict.ReadMachine(search), predict.Options{DepotsUnknown: true})
	for _, result := range check.Run(facts, set, nil).Results {
		i := slices.IndexFunc(result.Findings, check.Finding.IsUnfit)
		if i < 0 {
			i = slices.IndexFunc(result.Findings, check.Finding.NeedsCompatDriver)
		}
		if i >= 0 {
			c.say(warningLabel, "the pin does not serve %s: %s [%s]", result.Node.Name, result.Findings[i].Problem, result.Findings[i].Code)
		}
	}
}

// parseVariables reads the values of --env, and checks them against those of --no-env.
func parseVariables(pairs, removed []string) (map[string]string, error) {
	for _, name := range removed {
		if err := site.CheckVariable(name, ""); err != nil {
			return nil, usagef("--no-env: %w", err)
		}
	}
	env := map[string]string{}
	for _, pair := range pairs {
		name, value, found := strings.Cut(pair, "=")
		if !found {
			return nil, usagef("--env needs NAME=VALUE, not %q", pair)
		}
		if err := site.CheckVariable(name, value); err != nil {
			return nil, usagef("--env: %w", err)
		}
		if slices.Contains(removed, name) {
			return nil, usagef("--env and --no-env contradict each other about %s", name)
		}
		env[name] = value
	}
	return env, nil
}

func (c *call) noteSite(update *site.Update) {
	pin := update.Edit.Config.Runtime
	// A run that changes nothing repeats its warnings, but not its notes.
	changes := update.Writes()
	if update.Toolkit != nil {
		c.warnOtherVersion(pin, update.Toolkit)
		isNews := c.given.toolkits != nil || !update.Before.UsesArtifacts()
		if changes && isNews && update.Edit.Config.UsesArtifacts() {
			c.noteLibrariesLeftOut()
		}
	}
	if update.CausesDrift() {
		c.say(noteLabel, "jobs that have this site loaded get the new pin but keep their toolkit; a site for each version avoids that")
	}
	for _, f := range update.Files {
		name := c.short(f.Path)
		switch {
		case f.State == site.Kept && changes:
			c.say(noteLabel, "kept your edits of %s, which needs no change", name)
		case f.Blocked:
			c.say(warningLabel,
				"%s was edited and is out of date, but %s.new was edited too, so both are left as they are; "+
					"move that away and run site again, or overwrite the script with --force",
				name, filepath.Base(name))
		case f.State == site.Conflict:
			c.say(warningLabel,
				"%s was edited, so it is left as it is, but it is out of date; merge %s.new into it, or overwrite it with --force",
				name, filepath.Base(name))
		}
	}
	c.warnClosedSite(update.Site.Dir)
}

func (c *call) warnClosedSite(dir string) {
	if closed := site.Closed(dir); len(closed) > 0 {
		c.say(warningLabel, "other users cannot read the site, and Julia would silently ignore it: check the modes of %s", c.shortList(closed))
	}
}

func (c *call) shortList(paths []string) string {
	var short []string
	for _, path := range paths {
		short = append(short, c.short(path))
	}
	return wording.List(short)
}
