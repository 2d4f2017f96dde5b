package prepare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/cmd/internal/plan"
	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/prefs/safefile"
)

// candidate is a Manifest that Pkg has resolved, and that gains a node and loses none.
type candidate struct {
	files []safefile.Rewrite
	// pinned is the check with that Manifest and its best pin.
	pinned *check.Check
	gained []string
	// newFaults counts the known faults that it brings.
	newFaults int
}

// upgrade lets Pkg try each way to win a node, and takes the best result.
func (r *run) upgrade(ctx context.Context) Step {
	if !r.Upgrade {
		return step(Skipped, "--upgrade was not given")
	}
	today := pinned(r.Check)
	attempts := attemptsFor(today)
	switch {
	case attempts == nil:
		return step(Unchanged, "no other release would win a node")
	case r.DryRun:
		return step(Planned, "the packages that keep a node from working, if Pkg can")
	}

	var best *candidate
	var refusal error
	for _, args := range attempts {
		found, err := r.attempt(ctx, today, args)
		if err != nil {
			refusal = err
		} else if best == nil || cmp.Or(len(found.gained)-len(best.gained), best.newFaults-found.newFaults) > 0 {
			best = found
		}
		if ctx.Err() != nil || (best != nil && best.newFaults == 0 && attemptsFor(best.pinned) == nil) {
			break
		}
	}
	if best == nil {
		return failed(refusal)
	}
	if err := r.write(ctx, best.files); err != nil {
		return failed(err)
	}
	for _, widened := range best.files[1:] {
		r.Note("widened the [compat] entry of CUDA in " + widened.Path)
	}
	return step(Done, "%s, for %s", whatMoved(today.Facts, best.pinned.Facts), nodes.List(best.gained))
}

func whatMoved(before, after *predict.Facts) string {
	var moved []string
	for _, p := range after.Releases.Packages {
		if old := before.Package(p.Name); old != nil && old.Version != p.Version {
			moved = append(moved, p.Name+" "+old.Version+" to "+p.Version)
		}
	}
	if len(moved) > 4 {
		return fmt.Sprintf("%d packages, now with %s", len(moved), after.CUDAJLName())
	}
	return wording.List(moved)
}

// attemptsFor lists the arguments for the script's upgrade, the most desirable first.
func attemptsFor(c *check.Check) (attempts [][]string) {
	for _, move := range plan.Moves(c) {
		scope := "least"
		if move.UpdatesAll {
			scope = "all"
		}
		args := []string{scope, "CUDA@" + move.To.Range()}
		if move.KeepsCuDNN {
			args = append(args, prefs.CuDNN+"@"+check.LastCuDNNForOldGPUs)
		}
		attempts = append(attempts, args)
	}
	// Such a finding asks for Pkg.update of some package.
	if c.All().Any(func(f check.Finding) bool { return f.IsUnfit() && f.Fix.Run != "" }) {
		attempts = append(attempts, []string{"jlls"}, []string{"all"})
	}
	return attempts
}

func (r *run) attempt(ctx context.Context, today *check.Check, args []string) (*candidate, error) {
	files, told, err := r.resolveCopy(ctx, "upgrade", args...)
	if holders := told["holder"]; holders != nil {
		slices.Sort(holders)
		return nil, fmt.Errorf("%s is held back by %s, so the Manifest stays as it is", today.Facts.CUDAJLName(), wording.List(holders))
	}
	if err != nil {
		return nil, err
	}

	after := pinned(r.Check.Of(r.Check.Config.WithManifest(files[0].New), r.Check.Facts.Options))
	if after.Facts.Unreadable != nil || after.Facts.DependsOnCUDA != today.Facts.DependsOnCUDA {
		return nil, errors.New("what Pkg resolves has no CUDA.jl that cudapin can check, so the Manifest stays as it is")
	}
	found := &candidate{files: files, pinned: after}
	lost := plan.GivenUp(r.Check, after)
	if lost == nil {
		lost = plan.GivenUp(today, after) // The project may have no pin yet.
	}
	for i, result := range after.Results {
		switch before := today.Results[i]; {
		case fits(result) && !fits(before):
			found.gained = append(found.gained, result.Node.Name)
		case fits(before) && !fits(result):
			lost = append(lost, result.Node.Name)
		}
		for _, f := range result.Findings.Since(today.Results[i].Findings) {
			if f.Code == check.KnownFault {
				found.newFaults++
			}
		}
	}
	switch name := after.Facts.CUDAJLName(); {
	case lost != nil:
		return nil, fmt.Errorf("the resolver offers %s, which would lose %s, so the Manifest stays as it is", name, nodes.List(lost))
	case found.gained == nil:
		return nil, fmt.Errorf("the resolver offers %s, which wins no node, so the Manifest stays as it is", name)
	}
	return found, nil
}

// pinned returns a check as it is with the best pin, and all downloaded. No type is
// demanded while the pin is chosen, so that one which cannot work leaves the others theirs.
func pinned(c *check.Check) *check.Check {
	set := c.Nodes
	set.Named = nil
	c = c.On(set)
	if edit := plan.Make(c).Edit; edit != nil {
		if edited, err := c.Edited(*edit); err == nil {
			c = edited
		}
	}
	return c.Downloaded()
}

// fits reports whether the releases and the pin go with a node.
func fits(result *check.Result) bool {
	return !result.IsUnfit() && !result.NeedsCompatDriver() && !result.Findings.With(check.Fails).Has(check.KnownFault)
}
