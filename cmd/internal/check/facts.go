package check

import (
	"cmp"
	"slices"

	"github.com/cudapin/cudapin/artifacts"
	"github.com/cudapin/cudapin/cmd/internal/consumer"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/prefs/release"
)

// facts is all that the rules may look at.
type facts struct {
	node    *Node
	project *Project
	policy  Policy
	config  *prefs.Config

	consumer *consumer.Consumer
	world    consumer.World

	// pinned is the runtime's version, or zero.
	pinned detect.Version
	// localMode reports that Julia takes the system's toolkit and not an artifact.
	localMode bool
	// hookSees is the version that the JLL detects by itself. It is set only in local mode with no version.
	hookSees detect.Version

	// toolkit is the one in effect on the node, or nil.
	toolkit *detect.Toolkit
	// ownDriver is this machine's driver, and driver the one that is judged. Either may be nil.
	ownDriver, driver *detect.Driver

	toolkitFacts

	inventory    *artifacts.Inventory
	inventoryErr error
}

func gather(node *Node, project *Project, policy Policy) *facts {
	config := project.Config
	f := &facts{
		node:      node,
		project:   project,
		policy:    policy,
		config:    config,
		consumer:  cmp.Or(policy.For, consumer.Julia),
		pinned:    detect.Version(config.Runtime.Version.Value),
		localMode: config.Runtime.Local.Value,
		inventory: &artifacts.Inventory{},
	}
	f.world = node.world(f.pinned, release.Version{})
	f.toolkit = node.toolkit(f.world)

	// The JLL detects CUDA 11 only where the driver works, which the GPUs here tell.
	hookDetects := f.localMode && f.pinned.IsZero()
	judgesOwnGPUs := node.declared.GPUs == nil && !slices.Contains(policy.Ignore, "gpu-unsupported")
	f.ownDriver = node.ownDriver(hookDetects || judgesOwnGPUs)
	f.driver = node.judgedDriver(f.ownDriver)
	if hookDetects {
		f.hookSees = consumer.HookVersion(f.world, f.ownDriver)
	}

	f.gatherToolkit()
	if f.consumer == consumer.Julia && (f.localMode || !f.pinned.IsZero()) {
		inventory, err := artifacts.Survey(config, artifacts.Options{Env: project.opts.Env})
		f.inventory, f.inventoryErr = cmp.Or(inventory, f.inventory), err
	}
	return f
}

// usesSystem reports whether the consumer takes its toolkit from this machine
// and not from Julia's artifacts. Naming CUDA.jl with no pin asks whether it could.
func (f *facts) usesSystem() bool {
	asksWhetherItCould := f.policy.For != nil && f.pinned.IsZero()
	return f.localMode || f.consumer != consumer.Julia || asksWhetherItCould
}

// installed returns the toolkit's version, or zero.
func (f *facts) installed() detect.Version {
	if f.toolkit == nil {
		return detect.Version{}
	}
	return f.toolkit.Version
}

// fileLine spells a place in a file for a message.
func (f *facts) fileLine(origin prefs.Origin) string {
	return wording.FileLine(f.project.opts.Dir, origin)
}
