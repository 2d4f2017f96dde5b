// Package predict works out which CUDA Julia will use for a project on a node.
//
// Start with [Julia]. All reading for a check happens here, some of it only when
// a rule asks. Nothing here decides whether the answer is good, writes a file or touches the network.
package predict

import (
	"cmp"
	"slices"

	"github.com/cudapin/cudapin/artifacts"
	"github.com/cudapin/cudapin/cmd/internal/consumer"
	node "github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
)

// Question says which program is asked about. The zero value asks about the project's Julia.
type Question struct {
	// For is the consumer that the user named, or nil.
	For *consumer.Consumer
	// Program is the path of the program that will run the consumer, or "" if it is taken from PATH.
	Program string
}

// Prediction is what a project gets on a node.
type Prediction struct {
	Node     *node.Node
	Project  *Project
	Config   *prefs.Config
	Consumer *consumer.Consumer

	Packages
	Pin   Pin
	Offer Offer
	Host
	System
	Depots

	// Outcome is nil for CUDA.jl 3 and older, for Reactant without CUDA.jl, and for another consumer.
	Outcome *Outcome
	// Caches holds the precompile caches of the runtime, and then the compiler's.
	Caches Caches
}

// Julia predicts what the project's Julia will do on a node.
func Julia(n *node.Node, project *Project) *Prediction { return Question{}.Answer(n, project) }

// Answer predicts what the question's program will do on a node.
func (q Question) Answer(n *node.Node, project *Project) *Prediction {
	p := &Prediction{Node: n, Project: project, Config: project.Config, Consumer: cmp.Or(q.For, consumer.Julia)}
	p.Inventory = &artifacts.Inventory{}
	if p.IsForJulia() {
		p.Packages, p.Unreadable = project.packagesOn(n)
	} else {
		p.Packages = packagesOf(prefs.Releases{}, n)
	}
	p.Pin = pinOf(project.Config, p.Packages)
	p.Offer = offerOfTable(p.Packages)

	world := n.World(p.Pin.Written)
	world.Discovery = p.Releases.Versions.Discovery
	world.Program = q.Program
	p.Host = hostOf(n, world, p.Pin)
	p.System = searchSystem(q, n, world, project.Config, p.Pin)

	if p.IsForJulia() && p.CUDAJL.ReadsPin && !p.HasOnlyReactant() {
		p.addOutcome()
	}
	return p
}

// addOutcome runs the stages that only CUDA.jl 4 and later have.
func (p *Prediction) addOutcome() {
	// The table gives a first answer. The JLL's own list of artifacts is the better witness, if it is installed.
	first := p.depotsFor(choose(p.Pin, p.Offer, p.Host))
	p.Offer = p.Offer.withSource(first.Inventory)
	fresh := choose(p.Pin, p.Offer, p.Host).qualifiedBy(p.System)

	if !p.Project.DepotsUnknown && !p.Node.IsOfOtherPlatform() {
		p.Caches = cacheCheck{Prediction: p, fresh: fresh}.all()
	}
	p.Outcome = cmp.Or(p.cachedOutcome(fresh), fresh)

	if p.Outcome.Source == report.SourceArtifact {
		p.Depots = p.depotsFor(p.Outcome)
	} else {
		p.Depots = p.depotsFor(fresh)
	}
}

// depotsFor finds the artifacts that Julia will look for, given an outcome.
func (p *Prediction) depotsFor(outcome *Outcome) Depots {
	choosesNothing := outcome.Source == report.SourceNone && outcome.Because == report.BecauseDriver
	if p.Unreadable != nil || choosesNothing || (p.Project.DepotsUnknown && !p.Pin.Local) {
		return p.Depots
	}
	return p.Project.survey(p.Node.OtherPlatform(), cmp.Or(p.Pin.Version, outcome.Version))
}

// IsForJulia reports whether the consumer is CUDA.jl.
func (p *Prediction) IsForJulia() bool { return p.Consumer == consumer.Julia }

// VersionInUse returns the version whose libraries will run, or zero.
func (p *Prediction) VersionInUse() cuda.Version {
	switch {
	case p.UsesSystem && !p.Installed().IsZero():
		return p.Installed()
	case !p.CUDAJL.ReadsPin || p.HasOnlyReactant():
		return cuda.Version{}
	case p.Outcome == nil || p.Pin.Local:
		return p.Pin.Written
	}
	return p.Outcome.Version
}

// Host is what the node's driver and loader tell the JLL.
type Host struct {
	// Driver is the driver to check, with its GPUs. It may be nil.
	Driver *detect.Driver
	// HasDriver reports whether Julia finds a driver on the node.
	HasDriver bool
	// HookSees is the toolkit's version that the JLL detects by itself, where it does so.
	HookSees cuda.Version
}

func hostOf(n *node.Node, world consumer.World, pin Pin) Host {
	host := Host{Driver: n.Driver(), HasDriver: n.Declared.Driver != nil || n.HasOwnDriver()}
	if pin.Detects && !n.IsOfOtherPlatform() {
		host.HookSees = consumer.HookVersion(world, n.OwnDriver())
	}
	return host
}

// GPUs returns the node's compute capabilities, oldest first and each once.
func (h Host) GPUs() []cuda.Version {
	if h.Driver == nil {
		return nil
	}
	gpus := slices.Clone(h.Driver.GPUs)
	slices.SortFunc(gpus, cuda.Version.Compare)
	return slices.Compact(gpus)
}

// DriverCUDA returns the CUDA version of the node's driver, or zero.
func (h Host) DriverCUDA() cuda.Version {
	if h.Driver == nil {
		return cuda.Version{}
	}
	return h.Driver.CUDA
}
