// Package plan turns the findings of a check into the steps that fix them.
//
// Rules only propose. [Make] goes through fixed stages: the project's edits, the
// version, the caches that are still stale, the user's steps and the download.
// Whatever [Fix] would do is first checked in memory on every node.
package plan

import (
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/cmd/internal/shell"
	"github.com/cudapin/cudapin/prefs"
)

// Plan is what to do about the findings of a check.
type Plan struct {
	// Check is what the plan starts from.
	Check *check.Check
	// Edit is the change to the project's files, or nil. Remove lists precompile caches. [Fix] does both.
	Edit   *prefs.Change
	Remove []string
	// Why says why the plan pins the version that it does, if it had a choice. Causes lists the findings that proposed the other edits.
	Why    string
	Causes check.Findings
	// After is the check once the automatic steps are taken, and all that it needs is downloaded.
	After *check.Check
	// NoLocal is the command that leaves local mode, if that lacks a toolkit or a library which artifacts would bring. It is no step.
	NoLocal string
	// Upgrade is the releases of CUDA.jl to which a step moves, if one does.
	Upgrade check.Releases
	Steps   []Step
	// Advice says what the steps cannot fix, and what would.
	Advice []Advice
	// IsRefused reports whether a pin is wanted and must not be written. The advice says why.
	IsRefused bool
	// WaitsForUser reports that the steps change what Julia reads, and that nothing else can be planned until then.
	WaitsForUser bool
	// GivesUp names the node types that --on leaves out, that work today, and that the new pin breaks.
	GivesUp []string
	// Table is nil unless another version was looked for.
	Table *Table
}

// Step is one command for sh.
type Step struct {
	Command string
	// IsAutomatic reports whether [Fix] does this step itself.
	IsAutomatic bool
	// IsUpgrade reports a step that sync does with --upgrade, and IsDownload one that it does anyway.
	IsUpgrade, IsDownload bool
	Purpose
}

// Advice is a sentence on what no step fixes.
type Advice struct {
	Text string
	Purpose
}

// Purpose says what a step or some advice is for.
type Purpose struct {
	// Findings is nil if it is for the project as a whole.
	Findings []NodeFinding
	// Wins names the node types that are left out, if it is only for them.
	Wins []string
}

// NodeFinding is a finding on one node.
type NodeFinding struct {
	Node *nodes.Node
	check.ID
}

// Make returns the plan for a check.
func Make(c *check.Check) *Plan {
	p := &Plan{Check: c, After: c}
	if p.addWhatComesFirst(); p.WaitsForUser {
		return p
	}

	pinned, err := draftPin(c)
	p.Table = pinned.table
	reason, isRefusal := obstacle(c, pinned.edit, err)
	mayWrite := reason == "" && !p.Table.isHopeless(pinned.Check)
	after := c
	if mayWrite && pinned.edit != nil {
		after = p.addEdit(pinned)
	}
	canWork := mayWrite || !p.Table.isHopeless(c.Downloaded())
	if canWork {
		after = p.addRemoval(after)
	}
	p.addUsersSteps(after, canWork)
	p.After = after.Downloaded()
	if left := after.All(); left.Has(check.ToolkitMissing) || left.Has(check.LocalStarvesJLL) {
		if change := otherMode(after); change != nil {
			p.NoLocal = c.Commands().Set(*change, "")
		}
	}

	if reason != "" {
		p.IsRefused = isRefusal
		p.advise(reason, Purpose{Findings: gone(c, pinned.Given(c.Facts))})
	} else {
		p.adviseOnNodes(pinned.Check)
	}
	return p
}

func (p *Plan) addWhatComesFirst() {
	c := p.Check
	for result, f := range troubles(c.Results) {
		if !comesFirst(c, f) {
			continue
		}
		p.WaitsForUser = true
		// Only the project's own files can be changed in memory, so an edit for another is tried there.
		if f.Fix.Edit != nil && p.WhyNotEdit(f) == "" {
			p.addStep(c.Commands().Set(*f.Fix.Edit, f.Fix.In), result, f, nil)
		}
		p.addStep(f.Fix.Run, result, f, nil)
	}
}

func (p *Plan) addEdit(pinned draft) (after *check.Check) {
	c := p.Check
	after = c.Under(pinned.Config)
	p.Edit, p.Why, p.Causes = pinned.edit, pinned.why, pinned.causes
	p.Steps = append(p.Steps, Step{Command: c.Commands().Set(*p.Edit, ""), IsAutomatic: true, Purpose: Purpose{Findings: gone(c, after)}})
	if c.Nodes.IsJob && p.Why != "" {
		// The version suits this node, and might break the others.
		p.Steps[0].Command = c.Commands().Cudapin("fix")
		p.advise("on a cluster, choose the pin on the login node, where every node type counts", p.Steps[0].Purpose)
	}
	if p.GivesUp = GivenUp(c, after); p.GivesUp != nil {
		p.advise("no version works on "+nodes.List(p.GivesUp)+" too, so this pin gives that up", p.Steps[0].Purpose)
	}
	return after
}

// addRemoval comes after the pin, since without one Julia may make the same cache again.
func (p *Plan) addRemoval(before *check.Check) (after *check.Check) {
	after, paths := withoutBadCaches(before)
	// Reactant_jll recompiles when its key gpu changes, but not for its version alone.
	if today := p.Check.Results[0].Reactant; p.Edit != nil && p.Edit.Reactant != nil && today.GPU == "cuda" {
		paths = append(paths, today.Caches...)
	}
	if paths == nil || harm(before.Downloaded(), after.Downloaded()) != "" {
		return before
	}
	p.Remove = paths
	command := shell.Command(append([]string{"rm", "-f"}, paths...)...)
	p.Steps = append(p.Steps, Step{Command: command, IsAutomatic: true, Purpose: Purpose{Findings: gone(before, after)}})
	return after
}

// gone returns the findings that a change cures.
func gone(before, after *check.Check) (cured []NodeFinding) {
	for i, result := range before.Results {
		for _, f := range result.Findings {
			if f.Effect != check.Unknown && after.Results[i].Findings.Find(f.ID()) == nil {
				cured = append(cured, NodeFinding{Node: result.Node, ID: f.ID()})
			}
		}
	}
	return cured
}

func (p *Plan) advise(text string, purpose Purpose) {
	if !slices.ContainsFunc(p.Advice, func(other Advice) bool { return other.Text == text }) {
		p.Advice = append(p.Advice, Advice{Text: text, Purpose: purpose})
	}
}

// StepFor returns the step that cures a finding on a node, or nil.
func (p *Plan) StepFor(n *nodes.Node, f check.Finding) *Step {
	for i, step := range p.Steps {
		if slices.Contains(step.Findings, NodeFinding{Node: n, ID: f.ID()}) {
			return &p.Steps[i]
		}
	}
	return nil
}

// Served names the nodes on which the present pin has no error, once its artifacts are downloaded, and needs no forward-compatible driver.
func (p *Plan) Served() (names []string) {
	for _, result := range p.Check.Downloaded().Results {
		if !result.HasError() && p.Table.Serves(result) {
			names = append(names, result.Node.Name)
		}
	}
	return names
}
