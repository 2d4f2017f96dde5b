// Package check holds the rules: what is wrong with a prediction, and what would fix it.
//
// Start with [Run]. A rule reads no file, never chooses a version, and knows
// nothing of the flags that decide what is shown or what passes.
package check

import (
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/prefs"
)

// Check is one project under one pin, checked on each of some nodes.
type Check struct {
	Facts *predict.Facts
	// Config is the pin.
	Config *prefs.Config
	Nodes  nodes.Set
	// Require, if not nil, adds the rule that the version is in a range.
	Require *Range
	// Results is parallel to Nodes.Taken.
	Results []*Result
}

// Result is the check on one node.
type Result struct {
	*predict.Prediction
	Findings Findings
}

// Run checks the project as its files are.
func Run(facts *predict.Facts, set nodes.Set, require *Range) *Check {
	return Check{Facts: facts, Config: facts.Prefs, Nodes: set, Require: require}.run()
}

// Under checks another pin on the same nodes.
func (c Check) Under(pin *prefs.Config) *Check {
	c.Config = pin
	return c.run()
}

// Edited checks the pin as a change would leave it. It writes nothing.
func (c *Check) Edited(change prefs.Change) (*Check, error) {
	edit, err := c.Facts.Try(c.Config, change)
	if err != nil {
		return nil, err
	}
	return c.Under(edit.Config), nil
}

// Given checks the same pin with other facts.
func (c Check) Given(facts *predict.Facts) *Check {
	c.Facts = facts
	return c.run()
}

// Of checks the same nodes with the facts gathered afresh, for a project that has changed.
func (c *Check) Of(config *prefs.Config, opts predict.Options) *Check {
	return Run(predict.Gather(config, c.Facts.Machine, opts), c.Nodes, c.Require)
}

// Downloaded checks the same pin as it is once all that it needs is downloaded.
func (c *Check) Downloaded() *Check { return c.Given(c.Facts.Downloaded()) }

// On checks the same pin on other nodes.
func (c Check) On(set nodes.Set) *Check {
	c.Nodes = set
	return c.run()
}

// Here returns the result for this machine, or for the node that was declared in its place.
func (c *Check) Here() *Result {
	if i := slices.Index(c.Nodes.Taken, c.Nodes.Here); i >= 0 {
		return c.Results[i]
	}
	return c.On(nodes.Alone(c.Nodes.Here)).Results[0]
}

// All returns the findings of every node, one node after the other.
func (c *Check) All() (all Findings) {
	for _, result := range c.Results {
		all = append(all, result.Findings...)
	}
	return all
}

func (c Check) run() *Check {
	c.Results = nil
	for _, n := range c.Nodes.Taken {
		c.Results = append(c.Results, c.runOn(n))
	}
	ofProject := apply(projectRules, c.Results[0].Prediction)
	for _, result := range c.Results {
		result.Findings = slices.Concat(ofProject, result.Findings)
	}
	return &c
}

// runOn applies the rules about a node.
func (c *Check) runOn(n *nodes.Node) *Result {
	rules := nodeRules
	if c.Require != nil {
		rules = slices.Concat(rules, []Rule{c.Require.rule()})
	}
	prediction := c.Facts.Predict(c.Config, n)
	return &Result{Prediction: prediction, Findings: apply(rules, prediction)}
}

// HasError reports whether CUDA will not work on the node.
func (r *Result) HasError() bool { return r.Findings.With(Fails) != nil }

// IsUnfit reports whether the version, the releases, the driver and the GPUs do not go together.
func (r *Result) IsUnfit() bool { return r.Findings.Any(Finding.IsUnfit) }

// NeedsCompatDriver reports whether CUDA works only if the forward-compatible driver starts.
func (r *Result) NeedsCompatDriver() bool { return r.Findings.Any(Finding.NeedsCompatDriver) }

// HasWholeToolkit reports whether the project is in local mode, and gets all that it needs from a toolkit here.
func (r *Result) HasWholeToolkit() bool {
	lacks := r.Findings.Has(ComponentMissing) || r.Findings.Has(ComponentMisplaced) || r.Findings.Has(ToolkitUnreachable)
	return r.Pin.Local && r.Toolkit != nil && !lacks
}

// Group is some nodes on which a project has the same trouble.
type Group struct {
	// Cause is the main finding of the first of them.
	Cause   Finding
	Results []*Result
}

// ByCause groups results by their main finding. One that has none is left out.
func ByCause(results []*Result) (groups []Group) {
	for _, result := range results {
		cause := result.Findings.Main()
		if cause == nil {
			continue
		}
		i := slices.IndexFunc(groups, func(g Group) bool {
			return g.Cause.ID() == cause.ID() && g.Cause.Fix.Get == cause.Fix.Get && g.Cause.Effect == cause.Effect
		})
		if i < 0 {
			i = len(groups)
			groups = append(groups, Group{Cause: *cause})
		}
		groups[i].Results = append(groups[i].Results, result)
	}
	return groups
}

// Names returns the names of the results' nodes.
func Names(results []*Result) (names []string) {
	for _, result := range results {
		names = append(names, result.Node.Name)
	}
	return names
}
