package plan

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/prefs/release"
)

// The steps that are left for the user. They cannot be tried in memory.

// addUsersSteps takes the check after the automatic steps.
func (p *Plan) addUsersSteps(after *check.Check, canWork bool) {
	var kept, leftOut []*check.Result
	for _, result := range after.Results {
		if canWork && result.IsUnfit() {
			leftOut = append(leftOut, result)
		} else {
			kept = append(kept, result)
		}
	}

	// Each change to the search for CUDA is worked out from today's environment, so a second one would undo the first.
	var env string
	for result, f := range troubles(kept) {
		env = cmp.Or(env, f.Fix.Env)
		if f.Fix.Env == env {
			p.addStep(env, result, f, nil)
		}
	}

	move := bestMove(after)
	addOthers := func(results []*check.Result, wins []string) {
		for result, f := range troubles(results) {
			p.addStep(f.Fix.Run, result, f, wins)
			if !f.Fix.Release.IsEmpty() {
				p.addStep(move, result, f, wins)
			}
		}
	}
	addOthers(kept, nil)
	// The download is for the final pin and releases. Gigabytes for a pin that cannot work would be wasted.
	for result, f := range troubles(kept) {
		if f.Fix.Fetch && canWork {
			p.addStep(fetchCommand(after, result.Node), result, f, nil)
		}
	}
	for _, group := range check.ByCause(leftOut) {
		addOthers(group.Results, check.Names(group.Results))
	}
}

// troubles yields each error and warning with its result. A note fails no check, so the plan does not act on it.
func troubles(results []*check.Result) iter.Seq2[*check.Result, check.Finding] {
	return func(yield func(*check.Result, check.Finding) bool) {
		for _, result := range results {
			for _, f := range result.Findings {
				if f.IsTrouble() && !yield(result, f) {
					return
				}
			}
		}
	}
}

// addStep records that a command cures a finding. An empty one is no step.
func (p *Plan) addStep(command string, result *check.Result, f check.Finding, wins []string) {
	if command == "" {
		return
	}
	i := slices.IndexFunc(p.Steps, func(step Step) bool { return step.Command == command })
	if i < 0 {
		i = len(p.Steps)
		p.Steps = append(p.Steps, Step{Command: command, Purpose: Purpose{Wins: wins}})
	}
	p.Steps[i].Findings = append(p.Steps[i].Findings, NodeFinding{Node: result.Node, ID: f.ID()})
}

func fetchCommand(c *check.Check, n *nodes.Node) string {
	words := []string{"fetch"}
	// One fetch gets the platforms of all types.
	coversTypes := c.Nodes.HasTypes && !c.Nodes.Here.IsForeign
	switch {
	case coversTypes && c.Nodes.Named != nil:
		words = append(words, "--on", strings.Join(c.Nodes.Named, ","))
	case !coversTypes && n.IsForeign:
		words = append(words, "--platform", n.Platform)
	}
	return c.Commands().Cudapin(words...)
}

// bestMove returns the one command that installs another CUDA.jl, since a second would undo it. It takes the
// newest releases that win the most nodes, and gives up none that may work today. It is "" if there are none.
func bestMove(c *check.Check) string {
	findings := c.All()
	i := slices.IndexFunc(findings, func(f check.Finding) bool { return !f.Fix.Release.IsEmpty() })
	if i < 0 {
		return ""
	}
	asked := findings[i].Fix.Release
	worth := func(cudaJL release.CUDAJL) int {
		gained := 0
		for _, result := range c.Results {
			switch suits := result.Suits(cudaJL); {
			case !suits && !result.IsUnfit():
				return 0
			case suits && result.IsUnfit():
				gained++
			}
		}
		// Among equals, the releases that the finding asks for win.
		if asked.Has(cudaJL.Version) {
			return 2*gained + 1
		}
		return 2 * gained
	}
	best := 0
	for _, cudaJL := range release.CUDAJLs() {
		best = max(best, worth(cudaJL))
	}
	if best == 0 {
		return ""
	}
	return c.Commands().Move(check.NewestRun(func(cudaJL release.CUDAJL) bool { return worth(cudaJL) == best }))
}
