package main

import (
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/cudapin/cudapin/cmd/internal/audit"
	"github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/cmd/internal/site"
	"github.com/cudapin/cudapin/detect"
)

func (c *call) auditCommand() *cli.Command {
	return &cli.Command{
		Name:      "audit",
		ArgsUsage: "DIR...",
		Usage:     "check many projects, or say which of them a change would break",
		Action:    c.action(runAudit, 1, noLimit),
		Flags:     c.auditFlags(),
	}
}

// auditFlags are check's, but for those that name one project.
func (c *call) auditFlags() []cli.Flag {
	shared := slices.DeleteFunc(c.checkFlags(c.onFlag()), func(flag cli.Flag) bool {
		return lookup(c.projectFlags(), flag.Names()[0]) != nil
	})
	own := []cli.Flag{
		c.path(&c.given.site, "site", "check with the site at `DIR`, and its toolkit, in place of every site on JULIA_LOAD_PATH"),
		c.path(&c.given.nodes, "nodes", "check on the node types of `FILE` in place of today's, as before a driver upgrade"),
		option(&c.given.julia, "julia", "apply the rules of Julia `X.Y` to all projects; by default those of each one's Manifest [$CUDAPIN_JULIA]"),
		toggle(&c.given.versions, "versions", "try each CUDA version as the site's pin, and name the best"),
		option(&c.given.owner, "owner", "keep only the projects of `USER`, a name or a uid, and print text to mail to them"),
	}
	return append(own, shared...)
}

// changeFlags describe a change to the cluster. Their variables describe it as it is.
var changeFlags = []string{"site", "nodes", "driver", "gpu", "toolkit"}

func runAudit(c *call) error {
	opts, err := c.auditOptions()
	if err != nil {
		return err
	}
	counter := auditCounter{out: c.err}
	if c.err.isTerminal() {
		opts.Progress = counter.show
	}
	result, err := audit.Run(opts)
	counter.erase()
	if errors.Is(err, audit.ErrTooMany) {
		return usagef("%w", err).with("name fewer directories")
	}
	if err != nil {
		return err
	}

	switch {
	case c.given.versions && c.given.json:
		c.out.json(result.Versions)
	case c.given.versions:
		c.printAuditVersions(result)
	case c.given.json:
		c.out.json(result)
	case c.given.owner != "":
		c.printAuditForOwner(result)
	default:
		c.printAudit(result)
	}
	if !result.OK() {
		return errNo
	}
	return nil
}

func (c *call) auditPurpose() audit.Purpose {
	switch {
	case c.given.versions:
		return audit.ForVersions
	case c.given.json:
		return audit.ForJSON
	case c.given.owner != "":
		return audit.ForOwner
	}
	return audit.ForSummary
}

func (c *call) auditOptions() (audit.Options, error) {
	given, err := c.checkOptions()
	if err != nil {
		return audit.Options{}, err
	}
	replaced := c.takeTypesOfSite()
	// The nodes are chosen for each setup, and the file is read only once.
	given.nodes.Types = sync.OnceValues(c.nodeTypes)
	if _, err := chooseNodes(given.nodes, nil); err != nil {
		return audit.Options{}, err
	}
	opts := audit.Options{
		Julia:   given.project.Julia,
		Policy:  given.policy,
		For:     given.project.For,
		Require: given.require,
		Setup:   audit.Setup{Search: given.search, Request: given.nodes}.ForOthers(),
		Limit:   audit.UsualLimit,
		Purpose: c.auditPurpose(),
	}
	if c.given.owner != "" {
		if opts.Owner, err = audit.UserID(c.given.owner); err != nil {
			return opts, usagef("--owner: %w", err).with("give the user's number, which id -u USER prints")
		}
	}
	if opts.Dirs, err = c.pathArgs(); err != nil || c.flagsNamed(changeFlags...) == nil {
		return opts, err
	}

	before, err := c.withoutChangeFlags(opts.Setup, replaced)
	if err != nil {
		return opts, err
	}
	opts.Before = &before
	if opts.Setup, err = c.withNodesFlag(opts.Setup); err != nil {
		return opts, err
	}
	opts.Setup, err = c.withSiteFlag(opts.Setup)
	if err != nil || c.given.toolkits == nil {
		return opts, err
	}
	// A toolkit that is not there would be only a warning, and a mistyped path would break nothing.
	opts.Setup.Search.Roots = given.search.Roots
	if detect.New(opts.Setup.Search).Toolkit() == nil {
		return opts, usagef("--toolkit: %w", noToolkit(opts.Setup.Search).err)
	}
	return opts, nil
}

// takeTypesOfSite takes the file of node types that the site of --site names, if it names one. It then returns today's types.
func (c *call) takeTypesOfSite() (replaced []nodes.Type) {
	if c.given.site == "" {
		return nil
	}
	// withSiteFlag reports a site that cannot be read.
	if s, err := site.Read(c.given.site); err == nil && s.Env[nodes.TypesVariable] != "" {
		replaced, _ = c.nodeTypes() // A file that users cannot read today describes nothing.
		c.env[nodes.TypesVariable] = s.Env[nodes.TypesVariable]
	}
	return replaced
}

// withoutChangeFlags returns a setup as the variables of those flags alone describe it.
// A type that only the new site describes counts as it does there.
func (c *call) withoutChangeFlags(setup audit.Setup, replaced []nodes.Type) (audit.Setup, error) {
	if ofSite, err := setup.Types(); err == nil {
		setup.Types = func() ([]nodes.Type, error) { return nodes.Union(replaced, ofSite), nil }
	}
	// Detection takes a relative root from the working directory.
	setup.Search.Roots = filepath.SplitList(c.env["CUDAPIN_TOOLKIT"])
	if !setup.Flags.HasHardware() {
		return setup, nil
	}
	// One declared node cannot be compared with several types.
	setup.Types, setup.On = func() ([]nodes.Type, error) { return nil, nil }, nil
	setup.Flags.Driver, setup.Flags.GPUs = nil, nil
	var err error
	setup.Variables, err = c.declaredByVariables(setup.Flags)
	return setup, err
}

func (c *call) withNodesFlag(setup audit.Setup) (audit.Setup, error) {
	if c.given.nodes == "" {
		return setup, nil
	}
	if setup.Flags.HasHardware() {
		return setup, usagef("--nodes names node types, so it cannot go with --driver or --gpu")
	}
	types, err := c.typesOfFlag()
	if err != nil {
		return setup, err
	}
	if types == nil {
		return setup, usagef("--nodes: %s has no node type", c.short(c.given.nodes))
	}
	// CUDAPIN_DRIVER and CUDAPIN_GPU describe today's node, and would hide the file.
	setup.Variables, setup.Types = nodes.Declared{}, func() ([]nodes.Type, error) { return types, nil }
	_, err = chooseNodes(setup.Request, nil)
	return setup, err
}

func (c *call) withSiteFlag(setup audit.Setup) (_ audit.Setup, err error) {
	dir := c.given.site
	if dir == "" {
		return setup, nil
	}
	setup.Search, err = site.Switch(setup.Search, dir)
	if errors.Is(err, site.ErrNoSite) {
		return setup, usagef("--site: %s is not a site", c.short(dir)).with("cudapin site DIR VERSION makes one")
	}
	if err != nil {
		// Status 1 would say that a project breaks.
		return setup, usagef("--site: %w", err)
	}
	c.warnClosedSite(dir)
	if edited := site.Edited(dir); len(edited) > 0 {
		c.say(warningLabel, "the site is checked as it was written, without the edits in %s; to check those, load it and audit without --site", c.shortList(edited))
	}
	return setup, nil
}

// auditCounter keeps one line of a terminal up to date.
type auditCounter struct {
	out *stream
	// lastShown is zero until the line has been drawn.
	lastShown time.Time
}

func (a *auditCounter) show(dirs, projects int) {
	if time.Since(a.lastShown) < barInterval {
		return
	}
	a.lastShown = time.Now()
	a.out.printf("\rcudapin: directories read: %d, CUDA projects: %d", dirs, projects)
}

func (a *auditCounter) erase() {
	if !a.lastShown.IsZero() {
		a.out.printf("\r\x1b[K")
	}
}
