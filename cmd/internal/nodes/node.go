// Package nodes describes the machines on which a project is checked: this one,
// one that the user declared, and the node types of a cluster with their file.
//
// Start with [Choose], which says which nodes a command takes.
package nodes

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/artifacts"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/detect/cuda"
)

// The names of the nodes that are no type.
const (
	HereName     = "here"
	DeclaredName = "declared"
)

// Node is a machine on which a project is to run. Its files and environment are taken to be this machine's.
type Node struct {
	Name string
	// Driver is nil if neither the driver nor a GPU is known.
	Driver *detect.Driver
	// Partitions lists those of Slurm in which a type has nodes.
	Partitions []string
	// GPUs holds the compute capabilities, oldest first and each once.
	GPUs []cuda.Version
	// Displays holds those of this machine's GPUs that are desktop cards beside a newer GPU. They are not among GPUs, since a job may well pass them over.
	Displays []cuda.Version
	// HasDesktopGPU reports a product that is known not to be of the data-centre line.
	HasDesktopGPU bool
	// Platform is a Julia triplet. IsForeign reports that it is not this
	// machine's, so that the toolkits and caches here say nothing about the node.
	Platform  string
	IsForeign bool
	// UsesOwnDriver reports that Driver is this machine's, and IsHere that the GPUs are too.
	UsesOwnDriver, IsHere bool
	Offline               bool
	// StartsJob reports that a job is about to start. NeedsGPU and NeedsToolkit say what must be there.
	StartsJob, NeedsGPU, NeedsToolkit bool
}

// DriverCUDA returns the CUDA version of the node's driver, or zero.
func (n *Node) DriverCUDA() cuda.Version {
	if n.Driver == nil {
		return cuda.Version{}
	}
	return n.Driver.CUDA
}

// OtherPlatform returns the node's triplet, or "" if that is this machine's.
func (n *Node) OtherPlatform() string {
	if n.IsForeign {
		return n.Platform
	}
	return ""
}

// AsType returns a node of which only what is declared is known.
func (d Declared) AsType(name string) *Node {
	n := &Node{Name: name, Platform: d.Platform, Offline: d.Offline}
	if d.HasHardware() {
		n.Driver = new(*cmp.Or(d.Driver, &detect.Driver{}))
	}
	for _, gpu := range d.GPUs {
		n.Driver.GPUs = append(n.Driver.GPUs, gpu.Capability)
		n.GPUs = append(n.GPUs, gpu.Capability)
		n.HasDesktopGPU = n.HasDesktopGPU || gpu.IsDesktop
		n.Platform = cmp.Or(n.Platform, gpu.Platform)
	}
	n.GPUs = distinct(n.GPUs)
	host := artifacts.HostPlatform()
	n.Platform = cmp.Or(n.Platform, host)
	n.IsForeign = n.Platform != host
	return n
}

// over returns a node that is this machine, but for what is declared. own is this machine's driver, or nil.
func (d Declared) over(name string, own *detect.Driver) *Node {
	n := d.AsType(name)
	n.UsesOwnDriver = d.Driver == nil
	n.IsHere = !d.HasHardware()
	if own == nil || !n.UsesOwnDriver {
		return n
	}
	driver := *own
	if n.IsHere {
		n.GPUs, n.Displays = splitDisplays(own)
		n.HasDesktopGPU = slices.ContainsFunc(own.GPUNames, isDesktopProduct)
	} else {
		driver.GPUs = n.Driver.GPUs
	}
	n.Driver = &driver
	return n
}

func splitDisplays(driver *detect.Driver) (gpus, displays []cuda.Version) {
	for i, gpu := range driver.GPUs {
		if slices.ContainsFunc(driver.GPUs, gpu.Before) && isDesktopProduct(driver.GPUNames[i]) {
			displays = append(displays, gpu)
		} else {
			gpus = append(gpus, gpu)
		}
	}
	return distinct(gpus), distinct(displays)
}

func isDesktopProduct(name string) bool {
	product, _ := cuda.ProductOf(name)
	return product.IsDesktop || strings.Contains(name, "GeForce") || strings.Contains(name, "Quadro") || strings.Contains(name, "NVS")
}

func distinct(gpus []cuda.Version) []cuda.Version {
	return slices.Compact(slices.SortedFunc(slices.Values(gpus), cuda.Version.Compare))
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

// List names nodes in a sentence.
func List(names []string) string { return wording.List(Titles(names)) }

// Titles returns what a sentence calls some nodes.
func Titles(names []string) []string {
	titles := slices.Clone(names)
	for i, name := range names {
		switch name {
		case HereName:
			titles[i] = "this node"
		case DeclaredName:
			titles[i] = "the node that CUDAPIN_DRIVER and CUDAPIN_GPU describe"
		}
	}
	return titles
}
