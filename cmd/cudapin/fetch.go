package main

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/cudapin/cudapin/artifacts"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/cmd/internal/shellenv"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/prefs"
)

func fetchCommand() command {
	return command{
		name:    "fetch",
		summary: "download the pinned artifacts into a depot",
		run:     runFetch,
		flags: withProject(
			toggle("dry-run", "list what is present and missing, with no request"),
			toggle("verify", "hash what is installed again, with no request; exit 1 if anything is damaged or missing"),
			option("artifacts-toml", "fetch what `FILE` lists, and not what the Manifest leads to"),
			option("depot", "install into the depot `DIR`, whatever other depots have"),
			option("platform", "prepare for another machine: a `TRIPLET` such as aarch64-linux-gnu"),
			option("stall-timeout", "how long a transfer may yield nothing: a `DURATION`, by default 20s")),
		about: `Afterwards Julia needs no network for the project's CUDA artifacts. In local mode
it refuses, whatever the flags.

Examples:
  cudapin set 12.6 && cudapin fetch
  cudapin fetch --platform aarch64-linux-gnu --depot /scratch/depot`,
	}
}

// fetchReport is the output of fetch --json.
type fetchReport struct {
	Schema    int                  `json:"schema"`
	Platform  string               `json:"platform"`
	Artifacts []artifacts.Artifact `json:"artifacts"`
	Sources   []artifacts.Artifact `json:"sources"`
}

func runFetch(c *call) error {
	stall, err := c.stallTimeout()
	if err != nil {
		return err
	}
	plan, err := c.fetchPlan()
	if err != nil {
		return err
	}
	ctx, stop := interruptible()
	defer stop()

	var workErr error
	switch {
	case c.Bool("verify"):
		workErr = plan.Verify(ctx)
	case !c.Bool("dry-run"):
		display := newProgress(c.err)
		workErr = plan.Fetch(ctx, artifacts.FetchOptions{Stall: stall, Progress: display.update})
		display.close()
	}

	if err := c.printInventory(&plan.Inventory); err != nil {
		return err
	}
	c.sayFetchWarnings(plan)
	faulty := c.sayInventoryFaults(&plan.Inventory)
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

// stallTimeout returns zero, for the library's default, if the flag is not given.
func (c *call) stallTimeout() (time.Duration, error) {
	text := c.String("stall-timeout")
	if text == "" {
		return 0, nil
	}
	stall, err := time.ParseDuration(text)
	if err != nil || stall <= 0 {
		return 0, usagef("--stall-timeout takes a duration such as 30s or 2m, not %q", text)
	}
	return stall, nil
}

func (c *call) fetchPlan() (*artifacts.Plan, error) {
	config, err := c.config()
	if err != nil {
		return nil, err
	}
	opts := artifacts.Options{Env: c.env, Platform: c.String("platform")}
	if c.IsSet("depot") {
		if opts.Depot, err = c.abs(c.String("depot")); err != nil {
			return nil, err
		}
	}
	if c.IsSet("artifacts-toml") {
		if opts.File, err = c.abs(c.String("artifacts-toml")); err != nil {
			return nil, err
		}
	}
	plan, err := artifacts.Select(config, opts)
	if err != nil {
		return nil, c.fetchRefusal(err, config)
	}
	return plan, nil
}

// fetchRefusal adds to an error of artifacts.Select what the user can do about it.
func (c *call) fetchRefusal(err error, config *prefs.Config) error {
	const pinFirst = "pin one first, as in: cudapin set 12.6"
	version := config.Runtime.Version
	switch {
	case errors.Is(err, artifacts.ErrLocal):
		return refusef("refusing to fetch: %w", err).with("to use Julia's artifacts instead: cudapin set --no-local")
	case errors.Is(err, artifacts.ErrNoVersion) && version.State == prefs.Invalid:
		return refusef("%s: Julia drops the invalid version %s", c.fileLine(version.Origin), version.Text).with(pinFirst)
	case errors.Is(err, artifacts.ErrNoVersion):
		return refusef("%w, so there is no telling what the compute nodes need", err).with(pinFirst)
	case errors.Is(err, artifacts.ErrNoManifest):
		if unused := config.UnusedManifests(); len(unused) > 0 {
			return refusef("%s is for another Julia than %s", c.short(unused[0]), config.Julia.Version).with("name that Julia with --julia")
		}
		return refusef("%w: %s", err, config.Project).with("add CUDA.jl to the project first, or name a file with --artifacts-toml")
	}
	return err
}

func (c *call) printInventory(inventory *artifacts.Inventory) error {
	if c.Bool("json") {
		return c.out.json(fetchReport{
			Schema:    report.Schema,
			Platform:  inventory.Platform,
			Artifacts: inventory.Artifacts,
			Sources:   inventory.Sources,
		})
	}
	var rows [][]styled
	for _, a := range slices.Concat(inventory.Sources, inventory.Artifacts) {
		rows = append(rows, []styled{
			styledArtifactState(a.State),
			plain(a.Package),
			plain(cmp.Or(a.Name, "(source)")),
			{text: a.Path, colour: faint},
		})
	}
	if len(rows) == 0 && len(inventory.Gaps) == 0 {
		c.out.printf("the project has no CUDA artifacts for %s\n", inventory.Platform)
	}
	c.out.table("", rows)
	return nil
}

func styledArtifactState(state artifacts.State) styled {
	cell := plain(string(state))
	switch state {
	case artifacts.Installed:
		cell.colour = green
	case artifacts.Missing:
		cell.colour = yellow
	case artifacts.Corrupt, artifacts.Unreadable:
		cell.colour = red
	}
	return cell
}

func (c *call) sayFetchWarnings(plan *artifacts.Plan) {
	for _, warning := range plan.Warnings {
		c.say(warningLabel, "%s", warning)
	}
	if len(plan.Private) > 0 {
		share := slices.Concat([]string{"chmod", "-R", "go+rX"}, plan.Private)
		c.say(warningLabel, "because of your umask, other users cannot read what was installed")
		c.err.command(hintLabel, "if the depot is shared: "+shellenv.Command(share...))
	}
}

// sayInventoryFaults prints what is wrong, and reports whether it printed an error.
// Only --verify takes it for an error that something has yet to be fetched.
func (c *call) sayInventoryFaults(inventory *artifacts.Inventory) (faulty bool) {
	say := func(isError bool, format string, args ...any) {
		label := warningLabel
		if isError {
			label = errorLabel
			faulty = true
		}
		c.say(label, format, args...)
	}
	verifying := c.Bool("verify")

	var missing, denied []string
	for _, a := range slices.Concat(inventory.Sources, inventory.Artifacts) {
		name := cmp.Or(a.Name, "the source of "+a.Package)
		if a.State == artifacts.Missing {
			missing = append(missing, name)
		}
		if a.Denied != "" && !slices.Contains(denied, a.Denied) {
			denied = append(denied, a.Denied)
			say(a.State != artifacts.Missing, "Julia cannot load %s: %s: permission denied", name, a.Denied)
		}
		switch {
		case a.Dangling:
			say(verifying, "%s overrides %s with %s, which does not exist", c.fileLine(a.Origin), a.Name, a.Path)
		case a.Empty != "":
			say(false, "%s has no files, but Julia takes it for %s and will not download that", a.Empty, name)
		case a.State == artifacts.Corrupt:
			say(true, "%s is corrupt: its files no longer give the tree hash %s", a.Name, a.Tree)
			c.err.command(hintLabel, "remove it and fetch again: "+shellenv.Command("rm", "-rf", a.Path))
		}
	}
	if len(denied) > 0 {
		c.say(hintLabel, "ask the owner for access (chmod -R go+rX on the artifact), or take that depot out of JULIA_DEPOT_PATH")
	}
	for _, gap := range inventory.Gaps {
		say(true, "%s", gap.Reason)
	}
	if verifying && len(missing) > 0 {
		say(true, "not installed: %s", wording.List(missing))
		c.say(hintLabel, "run fetch without --verify")
	}
	for _, source := range inventory.Sources {
		if source.State == artifacts.Missing {
			c.say(noteLabel, "which artifacts a package has is known only once its source is there")
			break
		}
	}
	return faulty
}
