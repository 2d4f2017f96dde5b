// Package nodes describes one machine: this one, or a compute node that the user
// declared. It also holds the tables of what NVIDIA's GPUs, drivers and toolkits demand of each other.
package nodes

import (
	"cmp"
	"slices"
	"sync"

	"github.com/cudapin/cudapin/artifacts"
	"github.com/cudapin/cudapin/cmd/internal/consumer"
	"github.com/cudapin/cudapin/cmd/internal/shell"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/detect/cuda"
)

// Node is a machine on which projects are checked. It knows no pin, and reads
// each thing when it is first asked for. It is not safe for concurrent use.
type Node struct {
	Name     string
	Declared Declared

	// isType reports whether what Declared leaves out is unknown, and not this machine's.
	isType bool
	// world holds the files and the environment of this machine, and remembers what was read.
	world consumer.World
	// ownDriver starts this machine's driver on the first call.
	ownDriver func() *detect.Driver
}

// New returns a node that has read nothing yet. The options' Prefer is not used.
func New(opts detect.Options, declared Declared) *Node {
	world := consumer.NewWorld(opts)
	return &Node{Declared: declared, world: world, ownDriver: sync.OnceValue(world.Machine.Driver)}
}

// As returns another node, whose files and environment are this one's. What was read is shared.
func (n *Node) As(name string, declared Declared) *Node {
	return &Node{Name: name, Declared: declared, world: n.world, ownDriver: n.ownDriver}
}

// AsType is [Node.As] for a node type, which takes neither a driver nor a GPU from this machine.
func (n *Node) AsType(name string, declared Declared) *Node {
	other := n.As(name, declared)
	other.isType = true
	return other
}

// SeenFrom returns the node with the files and the environment of another.
func (n *Node) SeenFrom(other *Node) *Node {
	changed := *n
	changed.world, changed.ownDriver = other.world, other.ownDriver
	return &changed
}

// With returns the node as a shell sees it after some changes to its environment.
func (n *Node) With(settings []shell.Setting) *Node {
	changed := *n
	changed.world = n.world.With(settings)
	// Starting the driver is slow, so its answer is kept unless another libcuda may now be found.
	if slices.ContainsFunc(settings, func(s shell.Setting) bool { return s.Name == "LD_LIBRARY_PATH" }) {
		changed.ownDriver = sync.OnceValue(changed.world.Machine.Driver)
	}
	return &changed
}

// Env returns the environment. It must not be changed.
func (n *Node) Env() map[string]string { return n.world.Options.Env }

// NamedRoots returns the roots that the user gave with --toolkit.
func (n *Node) NamedRoots() []string { return n.world.Options.Roots }

// World returns the machine's files as a project sees them. The pinned version
// chooses among the toolkits of an NVHPC installation.
func (n *Node) World(pinned cuda.Version) consumer.World { return n.world.Pinned(pinned) }

var hostPlatform = sync.OnceValue(artifacts.HostPlatform)

// Platform returns the node's triplet: the one that was given, else the one that its GPU implies, else this machine's.
func (n *Node) Platform() string {
	platform := n.Declared.Platform
	for _, gpu := range n.Declared.GPUs {
		platform = cmp.Or(platform, gpu.Platform)
	}
	return cmp.Or(platform, hostPlatform())
}

// OtherPlatform returns the node's triplet, or "" if that is this machine's.
func (n *Node) OtherPlatform() string {
	if n.IsOfOtherPlatform() {
		return n.Platform()
	}
	return ""
}

// IsOfOtherPlatform reports whether the toolkits and caches that are seen from here say nothing about the node.
func (n *Node) IsOfOtherPlatform() bool { return n.Platform() != hostPlatform() }

// OwnDriver returns this machine's driver, whatever was declared, or nil.
func (n *Node) OwnDriver() *detect.Driver { return n.ownDriver() }

// HasOwnDriver reports whether a Julia that is started on this machine finds a driver.
func (n *Node) HasOwnDriver() bool {
	own := n.OwnDriver()
	return own != nil && !own.Stub && !own.Unreachable
}

// GPUAnswers reports whether this machine's driver has listed a GPU.
func (n *Node) GPUAnswers() bool { return n.OwnDriver() != nil && len(n.OwnDriver().GPUs) > 0 }

// HasGPU is also true where this machine has a GPU's device, and the driver fails or cannot be asked.
func (n *Node) HasGPU() bool {
	own := n.OwnDriver()
	return n.GPUAnswers() || (own != nil && !own.Stub && own.GPUs == nil)
}

// IsThisMachine reports whether nothing was declared in place of this machine's driver and GPUs.
func (n *Node) IsThisMachine() bool { return n.UsesOwnDriver() && n.Declared.GPUs == nil }

// UsesOwnDriver reports whether the driver to check is this machine's, and not a declared one.
func (n *Node) UsesOwnDriver() bool { return n.Declared.Driver == nil && !n.isType }

// Driver returns the declared driver and GPUs, filled up from this machine's. It may be nil.
func (n *Node) Driver() *detect.Driver {
	var driver detect.Driver
	switch {
	case n.Declared.Driver != nil:
		driver = *n.Declared.Driver
	case n.UsesOwnDriver() && n.OwnDriver() != nil:
		driver = *n.OwnDriver()
	case n.Declared.GPUs == nil:
		return nil
	}
	if n.Declared.GPUs != nil {
		driver.GPUs = nil
		for _, gpu := range n.Declared.GPUs {
			driver.GPUs = append(driver.GPUs, gpu.Capability)
		}
	}
	return &driver
}

// HasHardware reports whether a driver or a GPU is declared.
func (d Declared) HasHardware() bool { return d.Driver != nil || d.GPUs != nil }

// Or fills in what is not declared from another declaration.
func (d Declared) Or(other Declared) Declared {
	if d.GPUs == nil {
		d.GPUs = other.GPUs
	}
	d.Driver = cmp.Or(d.Driver, other.Driver)
	d.Platform = cmp.Or(d.Platform, other.Platform)
	d.Offline = d.Offline || other.Offline
	return d
}
