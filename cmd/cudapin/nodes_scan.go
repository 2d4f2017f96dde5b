package main

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/fleet"
	"github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/cmd/internal/shell"
)

// scan says how to learn the node types from Slurm. With only a file, it starts no job.
type scan struct {
	file          string
	probe, dryRun bool
	// offline and online set and unset that key of each type.
	offline, online bool
	timeout         time.Duration
	srunFlags       []string
}

// scanResult is the output of nodes scan --json.
type scanResult struct {
	nodesResult
	Skipped []nodes.Skipped `json:"skipped"`
}

func (c *call) runScan(file string) error {
	s := scan{file: file, probe: c.given.probe, dryRun: c.given.dryRun, timeout: c.given.timeout, srunFlags: c.args[1:]}
	s.offline, s.online = c.given.offline != nil && *c.given.offline, c.given.offline != nil && !*c.given.offline
	switch {
	case len(s.srunFlags) > 0 && !strings.HasPrefix(s.srunFlags[0], "-"):
		return usagef("unexpected argument %q", s.srunFlags[0])
	case len(s.srunFlags) > 0 && !s.probe:
		return usagef("the flags after -- are for srun, which only --probe runs")
	case s.timeout > longestTimeout:
		return usagef("--timeout takes a duration of up to 12h")
	}
	types, skipped, err := c.scanTypes(s)
	if errors.Is(err, nodes.ErrNoSlurm) {
		return refusef("%w", err).with("record each kind of node with cudapin nodes add NAME")
	}
	if err != nil {
		return err
	}

	if c.given.json {
		err = c.out.json(scanResult{nodesResult: listed(types), Skipped: append([]nodes.Skipped{}, skipped...)})
	} else {
		err = c.printTypes(types...)
	}
	switch {
	case err != nil:
		return err
	case types == nil:
		return refusef("Slurm shows no NVIDIA GPU that cudapin can name").with("record each kind of node with cudapin nodes add NAME")
	case s.dryRun:
		c.say(noteLabel, "this was a dry run, so nothing was written")
	case !s.probe && slices.ContainsFunc(types, func(t nodes.Type) bool { return t.Written.Driver == "" }):
		c.say(hintLabel, "Slurm does not know the drivers; cudapin nodes scan --probe asks with a short job on each kind of node")
	}
	return nil
}

// longestTimeout is below what srun's --immediate can count.
const longestTimeout = 12 * time.Hour

// scanTypes records the types that Slurm knows of, and warns of the nodes that it leaves out.
// It prints nothing on standard output. Without Slurm the error is [nodes.ErrNoSlurm].
func (c *call) scanTypes(s scan) (types []nodes.Type, skipped []nodes.Skipped, err error) {
	// A file that cannot take the answer should not cost any jobs.
	if _, err := nodes.ReadTypes(s.file); err != nil {
		return nil, nil, badTypes(err)
	}
	cluster, err := c.askSlurm(s)
	if err != nil {
		return nil, nil, err
	}
	updates, skipped, unprobed := cluster.Types()
	for _, group := range skipped {
		c.say(warningLabel, "skipped %s: %s", fleet.Fold(group.Nodes), group.Reason)
	}
	for _, group := range unprobed {
		c.say(warningLabel, "the driver of %s was not seen: %s", fleet.Fold(group.Nodes), group.Reason)
	}
	for i := range updates {
		updates[i].Offline, updates[i].IsOnline = s.offline, s.online
	}
	if s.dryRun {
		merged, err := nodes.TryMerge(s.file, updates)
		c.noteReplaced(merged)
		return merged.Types, skipped, err
	}
	types, err = c.mergeTypes(s.file, updates...)
	return types, skipped, err
}

func (c *call) askSlurm(s scan) (*nodes.Cluster, error) {
	c.slow.Stop()
	ctx, stop := interruptible()
	defer stop()
	timeout := cmp.Or(s.timeout, nodes.UsualTimeout)
	cluster, err := nodes.Scan(ctx, c.env, timeout)
	if err != nil || !s.probe {
		return cluster, err
	}
	jobs := cluster.Jobs(timeout, s.srunFlags)
	if s.dryRun {
		for _, job := range jobs {
			c.err.command(plain("would run"), shell.Command(job...))
		}
		return cluster, nil
	}
	c.say(noteLabel, "starting %s, and waiting up to %s for the queue", count(len(jobs), "short job"), timeout)
	return cluster, cluster.Probe(ctx, timeout, s.srunFlags)
}

// scanForSync returns the first step of sync, or nil if something is known of the nodes already.
func (c *call) scanForSync(checked *check.Check) func() (nodes.Set, error) {
	here, file := checked.Nodes.Here, nodes.UserFile(c.env)
	hasFlag := c.flagsNamed("driver", "gpu", "platform", "offline") != nil
	if checked.Nodes.HasTypes || hasFlag || !here.IsHere || here.Driver.MayHaveGPU() || file == "" {
		return nil
	}
	return func() (nodes.Set, error) {
		opts, err := c.checkOptions()
		if err != nil {
			return nodes.Set{}, err
		}
		types, _, err := c.scanTypes(scan{file: file, dryRun: c.given.dryRun})
		if err != nil {
			return nodes.Set{}, err
		}
		opts.nodes.Types = func() ([]nodes.Type, error) { return types, nil }
		return nodes.Choose(opts.nodes, here.Driver)
	}
}
