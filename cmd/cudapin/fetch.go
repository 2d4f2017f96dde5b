package main

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/cudapin/cudapin/artifacts"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/cmd/internal/shellenv"
	"github.com/cudapin/cudapin/prefs"
)

func fetchCommand() command {
	return command{name: "fetch", summary: "download the pinned artifacts into a depot", run: runFetch,
		flags: withCommon(
			toggle("dry-run", "list what is present and missing, with no request"),
			toggle("verify", "hash what is installed again, with no request, and exit 1 on damage"),
			option("artifacts-toml", "fetch what `FILE` lists, and not what the Manifest leads to"),
			option("depot", "install into the depot `DIR`, whatever other depots have"),
			option("platform", "prepare for another machine: a `TRIPLET` such as aarch64-linux-gnu"),
			option("stall-timeout", "how long a transfer may yield nothing: a `DURATION`, by default 15s")),
		about: `Afterwards Julia needs no network for the project's CUDA artifacts. In local mode
it refuses, whatever the flags.

Examples:
  cudapin set 12.6 && cudapin fetch
  cudapin fetch --platform aarch64-linux-gnu --depot /scratch/depot`}
}

func (c *call) fetchPlan() (*artifacts.Plan, error) {
	config, err := c.config()
	if err != nil {
		return nil, err
	}
	opts := artifacts.Options{Env: c.env, Platform: c.String("platform")}
	for flag, path := range map[string]*string{"depot": &opts.Depot, "artifacts-toml": &opts.File} {
		if c.IsSet(flag) {
			if *path, err = c.abs(c.String(flag)); err != nil {
				return nil, err
			}
		}
	}
	plan, err := artifacts.Select(config, opts)
	switch {
	case errors.Is(err, artifacts.ErrLocal):
		return nil, refusef("refusing to fetch: %w", err).with("to use Julia's artifacts instead: cudapin set --no-local")
	case errors.Is(err, artifacts.ErrNoVersion) && config.Runtime.Version.State == prefs.Invalid:
		return nil, refusef("%s: Julia drops the invalid version %s", c.place(config.Runtime.Version.Origin), config.Runtime.Version.Text).
			with("pin one first, as in: cudapin set 12.6")
	case errors.Is(err, artifacts.ErrNoVersion):
		return nil, refusef("%w, so there is no telling what the compute nodes need", err).with("pin one first, as in: cudapin set 12.6")
	case errors.Is(err, artifacts.ErrNoManifest):
		return nil, refusef("%w: %s", err, config.Project).with("add CUDA.jl to the project first, or name a file with --artifacts-toml")
	}
	return plan, err
}

func runFetch(c *call) error {
	stall, err := time.ParseDuration(cmp.Or(c.String("stall-timeout"), "15s"))
	if err != nil || stall <= 0 {
		return usagef("--stall-timeout takes a duration such as 30s or 2m, not %q", c.String("stall-timeout"))
	}
	plan, err := c.fetchPlan()
	if err != nil {
		return err
	}
	ctx, stop := interruptible()
	defer stop()
	switch {
	case c.Bool("verify"):
		err = plan.Verify(ctx)
	case !c.Bool("dry-run"):
		bars := newProgress(c.err)
		err = plan.Fetch(ctx, artifacts.FetchOptions{Stall: stall, Progress: bars.update})
		bars.close()
	}
	if !c.Bool("json") {
		c.printInventory(&plan.Inventory)
	} else if err := c.out.json(struct {
		Schema    int                  `json:"schema"`
		Platform  string               `json:"platform"`
		Artifacts []artifacts.Artifact `json:"artifacts"`
		Sources   []artifacts.Artifact `json:"sources"`
	}{report.Schema, plan.Platform, plan.Artifacts, plan.Sources}); err != nil {
		return err
	}
	switch faulty := c.sayFaults(&plan.Inventory); {
	case errors.Is(err, artifacts.ErrUnreachable):
		return &failure{exitIO, err, "run fetch on a node with a network, or set https_proxy or JULIA_PKG_SERVER"}
	case err == nil && faulty:
		return errNo
	}
	return err
}

func (c *call) printInventory(inventory *artifacts.Inventory) {
	colours := map[artifacts.State]string{artifacts.Missing: yellow, artifacts.Corrupt: red, artifacts.Installed: green}
	var rows [][]styled
	for _, a := range slices.Concat(inventory.Sources, inventory.Artifacts) {
		rows = append(rows, []styled{{string(a.State), colours[a.State]}, plain(a.Package), plain(cmp.Or(a.Name, "(source)")), {a.Path, faint}})
	}
	if len(rows)+len(inventory.Gaps) == 0 {
		c.out.printf("the project has no CUDA artifacts for %s\n", inventory.Platform)
	}
	c.out.table("", rows)
}

// sayFaults reports whether there is one that no download would mend.
func (c *call) sayFaults(inventory *artifacts.Inventory) (faulty bool) {
	if slices.ContainsFunc(inventory.Sources, func(a artifacts.Artifact) bool { return a.State == artifacts.Missing }) {
		c.say(noteLabel, "which artifacts a package has is known only once its source is there")
	}
	for _, a := range inventory.Artifacts {
		if a.Dangling {
			c.say(warningLabel, "%s overrides %s with %s, which does not exist", c.place(a.Origin), a.Name, a.Path)
		}
		if a.State == artifacts.Corrupt {
			faulty = true
			c.say(errorLabel, "%s is corrupt: its files no longer give the tree hash %s", a.Name, a.Tree)
			c.say(hintLabel, "remove it and fetch again: %s", shellenv.Command("rm", "-rf", a.Path))
		}
	}
	for _, gap := range inventory.Gaps {
		faulty = true
		c.say(errorLabel, "%s", gap.Reason)
	}
	return faulty
}
