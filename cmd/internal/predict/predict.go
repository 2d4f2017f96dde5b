package predict

import (
	"cmp"
	"slices"

	"github.com/cudapin/cudapin/artifacts"
	"github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/prefs/release"
)

// Prediction is what a project gets under one pin, on one node.
type Prediction struct {
	*Facts
	Config *prefs.Config
	Node   *nodes.Node

	// The releases, each with what the table says of it.
	CUDAJL      release.CUDAJL
	RuntimeJLL  release.Runtime
	CompilerJLL release.Compiler
	DriverJLL   release.Driver

	// Reactant is that of the facts, with its settings.
	Reactant *Reactant

	Pin   Pin
	Offer Offer
	// HasDriver reports whether Julia finds a driver on the node.
	HasDriver bool
	// HookSees is the toolkit's version that the JLL detects by itself, where it does so.
	HookSees cuda.Version
	// UsesSystem reports whether the consumer takes its toolkit from the machine. If not, System has only the Toolkit.
	UsesSystem bool
	System

	// Outcome is nil for CUDA.jl 3 and older, for Reactant without CUDA.jl, and for another consumer.
	Outcome *Outcome
	// Caches holds the precompile caches of the runtime, and then the compiler's.
	// OtherCaches holds those of CUDA.jl and its other dependencies.
	Caches, OtherCaches Caches
	// Inventory is never nil. It is empty where no depot was looked at.
	Inventory *artifacts.Inventory
	// Unreadable is that of the facts, or the error for an artifact that this pin selects.
	Unreadable error
}

// Predict says what the consumer will do on a node. The pin is [Facts.Prefs], or what [Facts.Try] has made of it.
func (f *Facts) Predict(pin *prefs.Config, n *nodes.Node) *Prediction {
	versions, platform := f.Releases.Versions, release.PlatformOf(n.Platform)
	p := &Prediction{
		Facts:       f,
		Config:      pin,
		Node:        n,
		CUDAJL:      release.CUDAJLOf(versions.CUDA),
		RuntimeJLL:  release.RuntimeOf(versions.Runtime),
		CompilerJLL: release.CompilerOf(versions.Compiler),
		DriverJLL:   release.DriverOf(versions.Driver, platform),
		HasDriver:   f.Machine.Driver.IsLoadable() || (!n.UsesOwnDriver && !n.DriverCUDA().IsZero()),
		Inventory:   &artifacts.Inventory{},
		Unreadable:  f.Unreadable,
	}
	p.Pin = p.readPin()
	p.Reactant = f.reactantUnder(pin)
	p.Offer = Offer{Versions: p.RuntimeJLL.Toolkits(platform), Previews: []cuda.Version{p.RuntimeJLL.Preview}}
	p.addSystem()
	if f.IsForJulia() && f.ReadsPin() {
		p.addOutcome()
	}
	return p
}

func (p *Prediction) addSystem() {
	// Naming CUDA.jl with no pin asks whether it could use the system's toolkit.
	p.UsesSystem = p.Pin.Local || !p.IsForJulia() || (p.Options.For != nil && p.Pin.Written.IsZero())
	if p.Node.IsForeign || len(p.Searches) == 0 {
		return
	}
	i := slices.IndexFunc(p.Searches, func(s Search) bool { return s.Pinned == p.Pin.Written })
	search := p.Searches[max(i, 0)]
	p.Toolkit = search.Found
	if p.UsesSystem {
		p.System = search.System
	}
	if p.Pin.Detects {
		p.HookSees = search.HookSees
	}
}

func (p *Prediction) addOutcome() {
	// The JLL's own list of artifacts is a better witness than the table, if it is installed.
	pinned := p.survey(p.Pin.Version)
	if len(pinned.Offered) > 0 {
		p.Offer = Offer{Versions: pinned.Offered, Previews: pinned.Previews, IsFromSource: true}
	}
	fresh := p.choose()
	if p.caches != nil && !p.Node.IsForeign {
		caches := cacheCheck{Prediction: p, fresh: fresh}
		p.Caches, p.OtherCaches = caches.all(), caches.ofOthers()
	}
	p.Outcome = cmp.Or(p.cachedOutcome(fresh), fresh)

	wanted := fresh
	if p.Outcome.Source == FromArtifact {
		wanted = p.Outcome
	}
	switch {
	case wanted.Source == NoCUDA && wanted.Because == ByDriver:
	case p.Pin.Version.IsZero():
		p.Inventory = p.survey(wanted.Version)
	default:
		p.Inventory = pinned
	}
}

// VersionInUse returns the version whose libraries will run, or zero.
func (p *Prediction) VersionInUse() cuda.Version {
	switch {
	case p.UsesSystem && !p.Installed().IsZero():
		return p.Installed()
	case !p.ReadsPin():
		return cuda.Version{}
	case p.Outcome == nil || p.Pin.Local:
		return p.Pin.Written
	}
	return p.Outcome.Version
}

// UsesNoCUDA reports whether the project certainly has nothing to do with CUDA: no
// consumer is named, it has a Manifest, Julia can load none of CUDA's packages, and
// its own files have no CUDA setting. A site's pin alone does not count.
func (p *Prediction) UsesNoCUDA() bool {
	config := p.Config
	if p.Releases.Manifest == "" || config.ProjectFrom == prefs.FromDefault || !p.lacksPackages() {
		return false
	}
	hasSettings := slices.ContainsFunc(config.Layers, func(l prefs.Layer) bool { return l.Path == config.Project && len(l.Values) > 0 })
	hasIgnored := slices.ContainsFunc(config.Skipped, func(s prefs.Skipped) bool { return s.Project == config.Project })
	return !hasSettings && !hasIgnored
}

// IsBareNode reports whether there is no project, and the load path has neither CUDA's packages nor a pin.
func (p *Prediction) IsBareNode() bool {
	return p.Config.ProjectFrom == prefs.FromDefault && p.Config.Runtime.Equal(prefs.Pin{}) && p.lacksPackages()
}

// lacksPackages is false where a file cannot be read, or Julia may have another project.
func (p *Prediction) lacksPackages() bool {
	isKnown := len(p.Config.Invalid) == 0 && p.Unreadable == nil && p.Options.Doubt == ""
	return p.Options.For == nil && len(p.Releases.Own) == 0 && isKnown && !p.LoadsCUDA
}
