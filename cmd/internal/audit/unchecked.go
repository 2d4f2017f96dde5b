package audit

import (
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/nodes"
)

// unchecked says what the audit cannot know of any project.
func (c *checker) unchecked() (list []string) {
	set := c.after.nodes
	add := func(what string, applies func(*nodes.Node) bool) {
		var names []string
		for _, n := range set.Taken {
			if applies(n) {
				names = append(names, n.Name)
			}
		}
		if names != nil && set.HasTypes {
			list = append(list, what+" of "+nodes.List(names))
		} else if names != nil {
			list = append(list, what)
		}
	}
	add("the driver", lacksDriver)
	add("the GPU", lacksGPU)
	add("the local toolkit", func(n *nodes.Node) bool { return n.IsForeign })
	if c.after.Flags.HasHardware() && list != nil {
		list = append(list, "the node types, which --driver and --gpu replace")
	}
	if c.before != nil && !slices.ContainsFunc(set.Taken, lacksDriver) && slices.ContainsFunc(c.before.nodes.Taken, lacksDriver) {
		list = append(list, "what fails with today's driver already, which CUDAPIN_DRIVER can name")
	}
	if c.before != nil && c.before.nodes.HasTypes && set.HasTypes {
		if gone := slices.DeleteFunc(c.before.nodes.Names(), func(name string) bool { return slices.Contains(set.Names(), name) }); len(gone) > 0 {
			list = append(list, nodes.List(gone)+", which the change leaves out")
		}
	}
	return append(list, "the owners' depots")
}

func lacksDriver(n *nodes.Node) bool { return n.DriverCUDA().IsZero() }

func lacksGPU(n *nodes.Node) bool { return len(n.GPUs) == 0 }
