package main

import (
	"context"
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/cudapin/cudapin/artifacts"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/prefs"
)

func (c *call) fetchCommand() *cli.Command {
	return &cli.Command{
		Name:   "fetch",
		Usage:  "download the pinned artifacts into a depot",
		Action: c.action(runFetch, 0, 0),
		Flags: c.withProject(
			toggle(&c.given.dryRun, "dry-run", "list what is present and missing, with no request"),
			toggle(&c.given.verify, "verify", "hash what is installed again, with no request; exit 1 if anything is damaged or missing"),
			c.path(&c.given.artifactsTOML, "artifacts-toml", "fetch what `FILE` lists, and not the Manifest's artifacts"),
			c.path(&c.given.depot, "depot", "install into the depot `DIR`, whatever other depots have"),
			c.platformFlag(),
			repeated(&c.given.on, "on", "download for these node `TYPES` only [$CUDAPIN_ON]"),
			duration(&c.given.timeout, "stall-timeout", "how long a transfer may yield nothing: a `DURATION`, by default 20s")),
	}
}

// fetchReport is the output of fetch --json.
type fetchReport struct {
	Schema    int                  `json:"schema"`
	Platforms []string             `json:"platforms"`
	Artifacts []artifacts.Artifact `json:"artifacts"`
	Sources   []artifacts.Artifact `json:"sources"`
}

func runFetch(c *call) error {
	platforms, err := c.fetchPlatforms()
	if err != nil {
		return err
	}
	config, err := c.config()
	if err != nil {
		return err
	}
	ctx, stop := interruptible()
	defer stop()

	// Each plan is made after the work of the one before, so that no source is downloaded twice.
	all := &artifacts.Plan{Inventory: artifacts.Inventory{Artifacts: []artifacts.Artifact{}, Sources: []artifacts.Artifact{}}}
	var workErr error
	for i, platform := range platforms {
		plan, err := artifacts.Select(config, artifacts.Options{Env: c.env, Platform: platform, Depot: c.given.depot, File: c.given.artifactsTOML})
		if err != nil {
			return c.fetchRefusal(err, config)
		}
		workErr = c.carryOut(ctx, plan)
		platforms[i] = plan.Platform
		addPlan(all, plan)
		if workErr != nil {
			break
		}
	}

	if c.given.json {
		c.out.json(fetchReport{Schema: report.Schema, Platforms: platforms, Artifacts: all.Artifacts, Sources: all.Sources})
	} else {
		c.printInventory(&all.Inventory, platforms)
	}
	c.sayFetchWarnings(all)
	faulty := c.sayInventoryFaults(&all.Inventory)
	switch {
	case errors.Is(workErr, artifacts.ErrUnreachable):
		return &failure{
			status: exitIO,
			err:    workErr,
			hint:   "run fetch on a node with a network, or set https_proxy or JULIA_PKG_SERVER",
		}
	case workErr != nil:
		return workErr
	case faulty:
		return errNo
	}
	return nil
}

// fetchPlatforms lists the triplets to download for. This machine's is "".
func (c *call) fetchPlatforms() ([]string, error) {
	request, err := c.nodeRequest()
	if err != nil {
		return nil, err
	}
	if request.Flags.Platform != "" && c.given.on == nil {
		return []string{request.Flags.Platform}, nil
	}
	set, err := chooseNodes(request, nil) // No GPU changes this machine's platform, so the driver need not start.
	if err != nil {
		return nil, err
	}
	return set.Platforms(), nil
}

func (c *call) carryOut(ctx context.Context, plan *artifacts.Plan) error {
	switch {
	case c.given.verify:
		return plan.Verify(ctx)
	case c.given.dryRun:
		return nil
	}
	display := newProgress(c.err)
	defer display.close()
	return plan.Fetch(ctx, artifacts.FetchOptions{Stall: c.given.timeout, Progress: display.update})
}

// addPlan adds what a plan reports to the sum of several, each source and artifact once.
func addPlan(sum, plan *artifacts.Plan) {
	addNew := func(list, more []artifacts.Artifact) []artifacts.Artifact {
		known := slices.Clone(list)
		for _, a := range more {
			if !slices.ContainsFunc(known, func(other artifacts.Artifact) bool { return other.Path == a.Path }) {
				list = append(list, a)
			}
		}
		return list
	}
	sum.Sources = addNew(sum.Sources, plan.Sources)
	sum.Artifacts = addNew(sum.Artifacts, plan.Artifacts)
	sum.Gaps = append(sum.Gaps, plan.Gaps...)
	sum.Warnings = append(sum.Warnings, plan.Warnings...)
	sum.Private = append(sum.Private, plan.Private...)
}

// fetchRefusal adds to an error of artifacts.Select what the user can do about it.
func (c *call) fetchRefusal(err error, config *prefs.Config) error {
	const pinFirst = "pin one first: cudapin fix chooses a version that works"
	version := config.Runtime.Version
	releases, _ := config.Releases()
	switch {
	case errors.Is(err, artifacts.ErrLocal):
		return refusef("refusing to fetch: %w", err).
			with("cudapin sync installs what CUDA.jl still needs; to use Julia's artifacts instead: cudapin set --no-local")
	case errors.Is(err, artifacts.ErrNoVersion) && version.State == prefs.Invalid:
		return refusef("%s: Julia drops the invalid version %s", c.fileLine(version.Origin), version.Text).with(pinFirst)
	case errors.Is(err, artifacts.ErrNoVersion) && releases.Manifest != "" && len(releases.Own) == 0:
		return refusef("there is nothing to download: %s has no CUDA.jl", c.short(releases.Manifest))
	case errors.Is(err, artifacts.ErrNoVersion):
		return refusef("%w, so there is no telling what the compute nodes need", err).with(pinFirst)
	case errors.Is(err, artifacts.ErrNoManifest):
		if unused := config.UnusedManifests(); len(unused) > 0 {
			return refusef("%s is for another Julia than %s", c.short(unused[0]), config.Julia.Version).with("name that Julia with --julia")
		}
		if uses, _ := config.UsesCUDA(); uses {
			return refusef("%w: %s", err, config.Project).with("cudapin sync has Pkg write one, and then fetches")
		}
		return refusef("%w: %s", err, config.Project).with("add CUDA.jl to the project first, or name a file with --artifacts-toml")
	}
	return err
}
