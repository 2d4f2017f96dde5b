package check

import (
	"slices"

	"github.com/cudapin/cudapin/artifacts"
	"github.com/cudapin/cudapin/cmd/internal/consumer"
	"github.com/cudapin/cudapin/cmd/internal/shellenv"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/prefs/release"
)

// Node is the machine on which projects are judged. It knows no pin, and reads
// each thing when it is first asked for. It is not safe for concurrent use.
type Node struct {
	base     consumer.World
	declared Declared
	platform release.Platform
	// drivers holds this machine's driver, by whether its GPUs were asked for.
	drivers map[bool]*detect.Driver
	// toolkits holds the toolkit in effect, by the version that was preferred.
	toolkits map[detect.Version]*detect.Toolkit
}

// NewNode returns a node that has read nothing yet. The options' Prefer is not used.
func NewNode(opts detect.Options, declared Declared) *Node {
	return newNode(consumer.NewWorld(opts), declared, release.PlatformOf(artifacts.HostPlatform()))
}

func newNode(base consumer.World, declared Declared, platform release.Platform) *Node {
	return &Node{
		base:     base,
		declared: declared,
		platform: platform,
		drivers:  map[bool]*detect.Driver{},
		toolkits: map[detect.Version]*detect.Toolkit{},
	}
}

// With returns the node as a shell sees it after a change to its environment.
func (n *Node) With(change *EnvChange) *Node {
	settings := slices.Clone(change.Set)
	for _, name := range change.Unset {
		settings = append(settings, shellenv.Setting{Name: name, Op: shellenv.Unset})
	}

	changed := newNode(n.base.With(settings), n.declared, n.platform)
	// Starting the driver is slow, so its answer is kept unless another libcuda may now be found.
	if change.leavesAlone("LD_LIBRARY_PATH") {
		changed.drivers = n.drivers
	}
	return changed
}

func (n *Node) env(name string) string { return n.base.Options.Env[name] }

func (n *Node) lookupEnv(name string) (value string, isSet bool) {
	value, isSet = n.base.Options.Env[name]
	return value, isSet
}

// namedRoots returns the roots that the user gave with --toolkit.
func (n *Node) namedRoots() []string { return n.base.Options.Roots }

// world returns the machine as a project sees it. The pinned version chooses
// among the toolkits of an NVHPC installation.
func (n *Node) world(pinned detect.Version, discovery release.Version) consumer.World {
	world := n.base.Pinned(pinned)
	world.Discovery = discovery
	return world
}

// toolkit returns the toolkit in effect in one of the node's worlds, or nil.
func (n *Node) toolkit(world consumer.World) *detect.Toolkit {
	toolkit, searched := n.toolkits[world.Options.Prefer]
	if !searched {
		toolkit = world.Machine.Toolkit()
		n.toolkits[world.Options.Prefer] = toolkit
	}
	return toolkit
}

// ownDriver returns this machine's driver, whatever was declared, or nil.
// Listing the GPUs takes as long as the driver needs to start.
func (n *Node) ownDriver(listGPUs bool) *detect.Driver {
	driver, searched := n.drivers[listGPUs]
	if !searched {
		opts := n.base.Options
		opts.NoGPUs = !listGPUs
		driver = n.base.Machine.WithOptions(opts).Driver()
		n.drivers[listGPUs] = driver
	}
	return driver
}

// judgedDriver returns the declared driver and GPUs, filled up from this machine's. It may be nil.
func (n *Node) judgedDriver(own *detect.Driver) *detect.Driver {
	var driver detect.Driver
	switch {
	case n.declared.Driver != nil:
		driver = *n.declared.Driver
	case own != nil:
		driver = *own
	case n.declared.GPUs == nil:
		return nil
	}
	if n.declared.GPUs != nil {
		driver.GPUs = nil
		for _, gpu := range n.declared.GPUs {
			driver.GPUs = append(driver.GPUs, gpu.Capability)
		}
	}
	return &driver
}
