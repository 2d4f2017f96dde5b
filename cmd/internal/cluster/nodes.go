// Package cluster checks one project on several nodes, and sums up the answers.
//
// [Choose] says which nodes a command takes, and [Nodes.Check] checks each with the same rules.
package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	node "github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/cmd/internal/shell"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/detect"
)

// The names of the nodes that are no type.
const (
	HereName     = "here"
	DeclaredName = "declared"
)

// Request is what the flags and variables say about the nodes to check.
type Request struct {
	Search detect.Options
	// Flags replaces this machine's driver and GPUs. Its platform and Offline hold for every node.
	Flags node.Declared
	// Variables holds CUDAPIN_DRIVER and CUDAPIN_GPU. Jobs inherit those, so they never hide a real GPU.
	Variables node.Declared
	// On names node types, or is "all". OnIsInherited says that it comes from a variable.
	On            []string
	OnIsInherited bool
	// Types reads the node types. It is nil for a command that looks at this node alone.
	Types func() ([]node.Type, error)
	// RequireGPU asks about this machine's GPU, and Certain about every node.
	RequireGPU, Certain bool
}

// Nodes is the nodes that a command takes. Like them, it is not safe for concurrent use.
type Nodes struct {
	// Taken is sorted by name, and never empty.
	Taken []*node.Node
	// Here is this machine, or the node that was declared in its place. It need not be taken.
	Here *node.Node
	// HasTypes reports whether node types are taken, and Named lists them if the user named them.
	HasTypes bool
	Named    []string
	// Others holds the recorded types that were not named.
	Others []*node.Node
	// AllMustPass is false where the project need not work on every type.
	AllMustPass bool
}

// ErrUnknownType is in the error for a name that is no node type.
var ErrUnknownType = errors.New("unknown node type")

// Alone returns one node by itself.
func Alone(n *node.Node) Nodes { return Nodes{Taken: []*node.Node{n}, Here: n, AllMustPass: true} }

// Choose returns the nodes that a request is about.
func Choose(r Request) (Nodes, error) {
	everywhere := node.Declared{Platform: r.Flags.Platform, Offline: r.Flags.Offline}
	here := node.New(r.Search, node.Declared{}).As(HereName, everywhere)

	inherited := r.Variables
	isAboutHere := r.Types == nil || r.RequireGPU
	if r.RequireGPU {
		inherited.Driver = nil // It must not pass for a driver.
	}
	if isAboutHere && inherited.HasHardware() && here.GPUAnswers() {
		inherited = node.Declared{}
	}
	declared := here.As(DeclaredName, r.Flags.Or(inherited))

	switch {
	case r.Flags.HasHardware():
		return Alone(declared), nil
	case r.On != nil && r.Types != nil:
		return r.withTypes(here)
	case inherited.HasHardware() && here.HasGPU():
		return Nodes{Taken: []*node.Node{declared, here}, Here: here, AllMustPass: true}, nil
	case inherited.HasHardware():
		return Alone(declared), nil
	case isAboutHere:
		return Alone(here), nil
	}
	return r.withTypes(here)
}

func (r Request) withTypes(here *node.Node) (Nodes, error) {
	types, err := r.Types()
	if err != nil {
		return Nodes{}, err
	}
	if err := checkNames(types, r.On); err != nil {
		return Nodes{}, err
	}
	if len(types) == 0 {
		return Alone(here), nil
	}

	nodes := Nodes{Here: here, HasTypes: true, Named: r.On, AllMustPass: r.On != nil || r.Certain}
	for _, t := range types {
		n := here.AsType(t.Name, t.Declared.Or(here.Declared))
		if r.On == nil || slices.Contains(r.On, "all") || slices.Contains(r.On, t.Name) {
			nodes.Taken = append(nodes.Taken, n)
		} else {
			nodes.Others = append(nodes.Others, n)
		}
	}
	isLeftOutByFlag := r.On != nil && !r.OnIsInherited
	if r.RequireGPU || (!isLeftOutByFlag && here.HasGPU()) {
		nodes.Taken = append(nodes.Taken, here)
	}
	slices.SortFunc(nodes.Taken, func(a, b *node.Node) int { return cmp.Compare(a.Name, b.Name) })
	return nodes, nil
}

// checkNames fails for a name that is no type.
func checkNames(types []node.Type, names []string) error {
	var known []string
	for _, t := range types {
		known = append(known, t.Name)
	}
	for _, name := range names {
		switch {
		case len(known) == 0:
			return fmt.Errorf("%w %q: none is recorded; cudapin nodes add records one", ErrUnknownType, name)
		case name != "all" && !slices.Contains(known, name):
			return fmt.Errorf("%w %q: the types are %s", ErrUnknownType, name, wording.List(known))
		}
	}
	return nil
}

// Platforms lists the triplets for which artifacts are needed, each once. This machine's
// is "". Unless types were named it is among them, since Julia may precompile here.
func (n Nodes) Platforms() []string {
	nodes := n.Taken
	if n.Named == nil {
		nodes = slices.Concat([]*node.Node{n.Here}, nodes)
	}
	var platforms []string
	for _, taken := range nodes {
		if !slices.Contains(platforms, taken.OtherPlatform()) {
			platforms = append(platforms, taken.OtherPlatform())
		}
	}
	return platforms
}

// with returns the nodes as a shell sees them after some changes to its environment.
func (n Nodes) with(settings []shell.Setting) Nodes {
	changed := n
	changed.Here = n.Here.With(settings)
	changed.Taken = nil
	for _, taken := range n.Taken {
		if taken == n.Here {
			changed.Taken = append(changed.Taken, changed.Here)
		} else {
			changed.Taken = append(changed.Taken, taken.SeenFrom(changed.Here))
		}
	}
	return changed
}
