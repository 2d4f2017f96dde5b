package cluster

import (
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/check"
	node "github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/cmd/internal/shell"
	"github.com/cudapin/cudapin/prefs"
)

// Check is one project, checked on each of some nodes.
type Check struct {
	Nodes   Nodes
	Project *predict.Project
	Policy  check.Policy
	// Results is parallel to Nodes.Taken.
	Results []*check.Result
}

// Check checks a project on each node that is taken.
func (n Nodes) Check(project *predict.Project, policy check.Policy) *Check {
	c := &Check{Nodes: n, Project: project, Policy: policy}
	for _, taken := range n.Taken {
		c.Results = append(c.Results, checkOne(taken, project, policy))
	}
	return c
}

// checkOne predicts what a project gets on a node, and applies the rules.
//
// With no Manifest, the newest CUDA.jl that [compat] allows is assumed. If that
// one refuses the node or the pin, it is the newest that does not.
func checkOne(n *node.Node, project *predict.Project, policy check.Policy) *check.Result {
	newest := check.Run(policy.Answer(n, project), policy)
	if !newest.IsRefusedByRelease() {
		return newest
	}
	for _, cudaJL := range slices.Backward(newest.Releases.Allowed) {
		if older := check.Run(policy.Answer(n, project.Assuming(cudaJL)), policy); !older.IsRefusedByRelease() {
			return older
		}
	}
	return newest
}

// Here returns the result for this machine, or for the node that was declared in its place.
func (c *Check) Here() *check.Result {
	if i := slices.Index(c.Nodes.Taken, c.Nodes.Here); i >= 0 {
		return c.Results[i]
	}
	return checkOne(c.Nodes.Here, c.Project, c.Policy)
}

// Alone returns the check of one of the nodes by itself.
func (c *Check) Alone(result *check.Result) *Check {
	return &Check{Nodes: Alone(result.Node), Project: c.Project, Policy: c.Policy, Results: []*check.Result{result}}
}

// With checks another project on the same nodes.
func (c *Check) With(project *predict.Project) *Check { return c.Nodes.Check(project, c.Policy) }

// WithPin checks the project as if a change had been written. It writes nothing.
func (c *Check) WithPin(change prefs.Change) (*Check, error) {
	project, err := c.Project.Try(change)
	if err != nil {
		return nil, err
	}
	return c.With(project), nil
}

// WithEnv checks a project in a shell that has made some settings.
func (c *Check) WithEnv(project *predict.Project, settings []shell.Setting) *Check {
	return c.Nodes.with(settings).Check(project, c.Policy)
}

// IsForJulia reports whether the consumer is CUDA.jl.
func (c *Check) IsForJulia() bool { return c.Results[0].IsForJulia() }

// ForJulia checks the project for CUDA.jl, whichever consumer was named.
func (c *Check) ForJulia() *Check {
	policy := c.Policy
	policy.Question = predict.Question{}
	return c.Nodes.Check(c.Project, policy)
}
