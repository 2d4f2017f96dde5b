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

func (c *call) runScan(file string) error {
	srunFlags := c.args[1:]
	switch {
	case len(srunFlags) > 0 && !strings.HasPrefix(srunFlags[0], "-"):
		return usagef("unexpected argument %q", srunFlags[0])
	case len(srunFlags) > 0 && !c.given.probe:
		return usagef("the flags after -- are for srun, which only --probe runs")
	case c.given.timeout > longestTimeout:
		return usagef("--timeout takes a duration of up to 12h")
	}
	const byHand = "record each kind of node with cudapin nodes add NAME"
	types, skipped, err := c.scanTypes(file, srunFlags)
	if errors.Is(err, nodes.ErrNoSlurm) {
		return refusef("%w", err).with(byHand)
	}
	if err != nil {
		return err
	}

	result, done := listed(types), "Recorded"
	result.Skipped = append([]nodes.Skipped{}, skipped...)
	if c.given.dryRun {
		done = "Would record"
	}
	if types != nil || c.given.json {
		c.printTypes(done, result)
	}
	switch {
	case types == nil:
		return refusef("Slurm shows no NVIDIA GPU that cudapin can name").with(byHand)
	case !c.given.probe && !c.given.json && slices.ContainsFunc(types, func(t nodes.Type) bool { return t.Written.Driver == "" }):
		c.out.printf("\nSlurm does not know the drivers. A short job on each kind of node can ask.\n")
		c.out.command(nextLabel, shell.Command(append([]string{"cudapin", "nodes", "scan", "--probe"}, c.flagsNamed("file")...)...))
	}
	return nil
}

// longestTimeout is below what srun's --immediate can count.
const longestTimeout = 12 * time.Hour

// scanTypes records the types that Slurm knows of, and warns of the nodes that it leaves out.
// It prints nothing on standard output. Without Slurm the error is [nodes.ErrNoSlurm].
func (c *call) scanTypes(file string, srunFlags []string) (types []nodes.Type, skipped []nodes.Skipped, err error) {
	// A file that cannot take the answer should not cost any jobs.
	recorded, err := nodes.ReadTypes(file)
	if err != nil {
		return nil, nil, badTypes(err)
	}
	cluster, err := c.askSlurm(srunFlags)
	if err != nil {
		return nil, nil, err
	}
	updates, skipped, unprobed := cluster.Types(recorded, c.given.offline)
	for _, group := range skipped {
		c.say(warningLabel, "skipped %s: %s", fleet.Fold(group.Nodes), group.Reason)
	}
	for _, group := range unprobed {
		c.say(warningLabel, "the driver of %s was not seen: %s", fleet.Fold(group.Nodes), group.Reason)
	}
	types, err = c.mergeTypes(file, updates...)
	return types, skipped, err
}

func (c *call) askSlurm(srunFlags []string) (*nodes.Cluster, error) {
	c.slow.Stop()
	ctx, stop := interruptible()
	defer stop()
	timeout := cmp.Or(c.given.timeout, nodes.UsualTimeout)
	cluster, err := nodes.Scan(ctx, c.env, timeout)
	if err != nil || !c.given.probe {
		return cluster, err
	}
	jobs := cluster.Jobs(timeout, srunFlags)
	if c.given.dryRun {
		for _, job := range jobs {
			c.err.command(plain("would run"), shell.Command(job...))
		}
		return cluster, nil
	}
	c.say(noteLabel, "starting %s, and waiting up to %s for the queue", count(len(jobs), "short job"), timeout)
	return cluster, cluster.Probe(ctx, timeout, srunFlags)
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
		types, _, err := c.scanTypes(file, nil)
		if err != nil {
			return nodes.Set{}, err
		}
		opts.nodes.Types = func() ([]nodes.Type, error) { return types, nil }
		return nodes.Choose(opts.nodes, here.Driver)
	}
}
