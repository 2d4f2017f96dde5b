package audit

import (
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/nodes"
)

// unchecked says what the audit cannot know of any project.
func (c *checker) unchecked() (list []string) {
	set := c.after.nodes
	noDriver, noGPU := namesWhere(set, lacksDriver), namesWhere(set, lacksGPU)
	switch {
	case set.HasTypes:
		list = appendFor(list, "the driver of ", noDriver)
		list = appendFor(list, "the GPU of ", noGPU)
	case c.after.Flags.HasHardware() && noDriver != nil:
		list = append(list, "the driver, which CUDAPIN_DRIVER can name (with --gpu the node types are not used)")
	case c.after.Flags.HasHardware() && noGPU != nil:
		list = append(list, "the GPU, which CUDAPIN_GPU can name (with --driver the node types are not used)")
	case noDriver != nil && noGPU != nil:
		list = append(list, "the driver and the GPU, which node types can name (cudapin nodes add)")
	case noDriver != nil:
		list = append(list, "the driver, which node types or CUDAPIN_DRIVER can name")
	case noGPU != nil:
		list = append(list, "the GPU, which node types or CUDAPIN_GPU can name")
	}
	list = appendFor(list, "the local toolkit of ", namesWhere(set, func(n *nodes.Node) bool { return n.IsForeign }))
	if c.before != nil && noDriver == nil && namesWhere(c.before.nodes, lacksDriver) != nil {
		list = append(list, "what fails with today's driver already, which CUDAPIN_DRIVER can name")
	}
	if c.before != nil && c.before.nodes.HasTypes && set.HasTypes {
		isGone := func(n *nodes.Node) bool { return !slices.Contains(set.Names(), n.Name) }
		list = appendFor(list, "today's types that the change leaves out: ", namesWhere(c.before.nodes, isGone))
	}
	return append(list, "the owners' depots")
}

func lacksDriver(n *nodes.Node) bool { return n.DriverCUDA().IsZero() }

func lacksGPU(n *nodes.Node) bool { return len(n.GPUs) == 0 }

func namesWhere(set nodes.Set, holds func(*nodes.Node) bool) (names []string) {
	for _, taken := range set.Taken {
		if holds(taken) {
			names = append(names, taken.Name)
		}
	}
	return names
}

func appendFor(list []string, what string, names []string) []string {
	if names == nil {
		return list
	}
	return append(list, what+nodes.List(names))
}
