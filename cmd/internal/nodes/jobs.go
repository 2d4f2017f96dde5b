package nodes

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// statusNotStarted is what srun is told to exit with when its job has waited too long.
	statusNotStarted = 75
	// jobLimit allows for nvidia-smi, which takes up to 40 seconds on a node with many GPUs.
	jobLimit = 2 * time.Minute
)

// smiLine is a driver and a product. Anything else is a site's prolog talking.
var smiLine = regexp.MustCompile(`(?m)^(\d{3}\.\d+(?:\.\d+)?), *(\S.*?)\s*$`)

// Jobs returns the commands that [Cluster.Probe] would run. flags are the user's for srun.
func (c *Cluster) Jobs(timeout time.Duration, flags []string) (commands [][]string) {
	for _, k := range c.kinds {
		if k.target() != nil {
			commands = append(commands, k.job(timeout, flags))
		}
	}
	return commands
}

// Probe runs one short job on each kind of node, all at once, to learn its driver.
// A job that fails is no error: [Cluster.Types] reports it.
func (c *Cluster) Probe(ctx context.Context, timeout time.Duration, flags []string) error {
	if jobs := len(c.Jobs(timeout, flags)); jobs > mostTypes {
		return fmt.Errorf("there are %d kinds of node, and a scan starts at most %d jobs; use cudapin nodes add", jobs, mostTypes)
	}
	name := "cudapin-scan-" + rand.Text()
	flags = append([]string{"--job-name=" + name}, flags...)
	var group sync.WaitGroup
	for _, k := range c.kinds {
		group.Go(func() { k.probe(ctx, c.slurm, timeout, flags) })
	}
	group.Wait()
	if ctx.Err() != nil {
		// An srun that is stopped as it submits cannot take its job back.
		_, _ = c.slurm.run(context.WithoutCancel(ctx), c.slurm.patience, "scancel", "--name="+name)
	}
	return context.Cause(ctx)
}

// target returns the node on which a job starts soonest, or nil.
func (k *kind) target() *host {
	best := slices.MaxFunc(k.hosts, func(a, b *host) int { return a.readiness() - b.readiness() })
	if best.readiness() == 0 {
		return nil
	}
	return best
}

// job names the node, since no constraint can leave out the nodes that have more features. It runs
// nvidia-smi, since cudapin may not be on the node, and asks for no compute_cap, which driver 470 lacks.
func (k *kind) job(timeout time.Duration, flags []string) []string {
	h := k.target()
	words := []string{"srun", "--partition=" + strings.Join(h.open, ","), "--nodelist=" + h.name, "-N1", "-n1", "--input=none"}
	words = append(words, fmt.Sprintf("--time=%.0f", jobLimit.Minutes()), fmt.Sprintf("--immediate=%.0f", math.Ceil(timeout.Seconds())))
	if k.request != "" {
		words = append(words, "--gres="+k.request)
	}
	return slices.Concat(words, flags, []string{"nvidia-smi", "--query-gpu=driver_version,name", "--format=csv,noheader"})
}

func (k *kind) probe(ctx context.Context, s slurm, timeout time.Duration, flags []string) {
	if k.target() == nil {
		k.failure = "no job was sent, since the nodes are down, drained, reserved or powered off"
		return
	}
	output, err := s.run(ctx, timeout+jobLimit, k.job(timeout, flags)...)
	exit, _ := errors.AsType[*exec.ExitError](err)
	lines := smiLine.FindAllStringSubmatch(output, -1)
	switch {
	case exit != nil && exit.ExitCode() == statusNotStarted:
		k.failure = fmt.Sprintf("the job did not start within %s", timeout)
	case err != nil:
		k.failure = err.Error()
	case lines == nil:
		k.failure = fmt.Sprintf("nvidia-smi named no driver: %.120q", strings.TrimSpace(output))
	}
	for _, line := range lines {
		if _, err := ParseDriver(line[1]); err != nil {
			k.failure = err.Error()
			return
		}
		// In the file a comma would separate two GPUs.
		k.driver, k.seen = line[1], joinGPUs(k.seen, []string{strings.ReplaceAll(line[2], ",", " ")})
	}
}
