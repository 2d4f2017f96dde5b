package audit

import (
	"github.com/cudapin/cudapin/cmd/internal/cluster"
	node "github.com/cudapin/cudapin/cmd/internal/nodes"
)

// unchecked says what the audit cannot know of any project.
func (c *checker) unchecked() (list []string) {
	nodes := c.after.nodes
	noDriver, noGPU := namesWhere(nodes, lacksDriver), namesWhere(nodes, lacksGPU)
	switch {
	case nodes.HasTypes:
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
	list = appendFor(list, "the local toolkit of ", namesWhere(nodes, (*node.Node).IsOfOtherPlatform))
	if c.before != nil && noDriver == nil && namesWhere(c.before.nodes, lacksDriver) != nil {
		list = append(list, "what fails with today's driver already, which CUDAPIN_DRIVER can name")
	}
	return append(list, "the owners' depots")
}

func lacksDriver(n *node.Node) bool { return n.Driver() == nil || n.Driver().CUDA.IsZero() }

func lacksGPU(n *node.Node) bool { return n.Driver() == nil || len(n.Driver().GPUs) == 0 }

func namesWhere(nodes cluster.Nodes, holds func(*node.Node) bool) (names []string) {
	for _, taken := range nodes.Taken {
		if holds(taken) {
			names = append(names, taken.Name)
		}
	}
	return names
}

func appendFor(list []string, what string, nodes []string) []string {
	if nodes == nil {
		return list
	}
	return append(list, what+cluster.Names(nodes))
}
