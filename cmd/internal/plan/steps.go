package plan

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/cmd/internal/wording"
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

	// There is one command that installs another CUDA.jl, since a second would undo it.
	var move string
	if moves := Moves(after); moves != nil {
		move, p.Upgrade = after.Commands().Move(moves[0]), moves[0].To
	}
	addOthers := func(results []*check.Result, wins []string) {
		for result, f := range troubles(results) {
			p.addStep(f.Fix.Run, result, f, wins)
			if !f.Fix.Release.IsEmpty() {
				p.addStep(move, result, f, wins)
			}
		}
	}
	addOthers(kept, nil)
	for _, group := range check.ByCause(leftOut) {
		addOthers(group.Results, check.Names(group.Results))
	}
	if i := slices.IndexFunc(p.Steps, func(step Step) bool { return step.Command == move }); i >= 0 {
		p.Steps[i].IsUpgrade = true
		if parents := after.Commands().ParentsOfCUDA(); parents != nil {
			p.advise("CUDA.jl comes with "+wording.List(parents)+", which must have a release that allows the new one", p.Steps[i].Purpose)
		}
	}

	firstDownload := len(p.Steps)
	// The download is for the final pin and releases. Gigabytes for a pin that cannot work would be wasted.
	for result, f := range troubles(kept) {
		if f.Fix.Fetch && canWork {
			p.addStep(fetchCommand(after, result.Node), result, f, nil)
		}
	}
	for i := firstDownload; i < len(p.Steps); i++ {
		p.Steps[i].IsDownload = true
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
	if c.Facts.NotInstalled != nil {
		words = []string{"sync"} // Only Pkg installs packages.
	}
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
