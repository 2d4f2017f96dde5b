package check

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/prefs/release"
)

// What could not be checked, so that "no findings" is never more than is known. Each
// subject names the thing. One that stands in for a rule has its code, and is ignored with it.

// The subjects without which a silent check would mislead.
const (
	theOutcome     = "the outcome"
	unusedReleases = "the Manifest's releases"
)

// IsCaveat reports something unchecked that the user must hear of even where all else is silent.
func (f Finding) IsCaveat() bool {
	return f.Effect == Unknown && (f.Subject == theOutcome || f.Subject == unusedReleases)
}

func (p *Pass) unknown(code, subject, format string, args ...any) {
	p.Report(Finding{Effect: Unknown, Code: code, Subject: subject}, format, args...)
}

func uncheckedProject(p *Pass) {
	if p.Options.Doubt != "" {
		p.unknown("", TheProject, "%s", p.Options.Doubt)
	}
	if len(p.Config.Invalid) > 0 || p.Unreadable != nil {
		p.unknown("", "all that depends on a file", "it cannot be read")
	}
	if p.Options.DepotsUnknown && p.IsForJulia() {
		p.unknown(ArtifactMissing, "the artifacts and the precompile caches", "the owner's depots are not known")
	}
}

func uncheckedNode(p *Pass) {
	if p.IsForJulia() {
		p.uncheckedManifest()
		p.uncheckedReleases()
		p.uncheckedReactant()
		p.uncheckedDepots()
	}
	if p.Audit != nil && p.Audit.LacksPython {
		p.unknown("", "the Python environment", "no Python on PATH has %s", p.Consumer.Title)
	}
	p.uncheckedHardware()
}

func (p *Pass) uncheckedManifest() {
	var unused []string
	for _, path := range p.UnusedManifests {
		unused = append(unused, filepath.Base(path))
	}
	switch hasManifest := p.Releases.Manifest != ""; {
	case p.Unreadable != nil:
	case !hasManifest && unused != nil:
		p.unknown("", unusedReleases, "Julia %s does not use %s, so %s; --julia names another Julia", p.Config.Julia.Version, wording.List(unused), p.Assumption())
	case !hasManifest:
		p.unknown("", "the project's releases", "there is no Manifest, so %s", p.Assumption())
	case len(p.Releases.Own) == 0 && p.Reactant == nil:
		p.unknown("", "the project's releases", "the Manifest has no CUDA.jl, so %s", p.Assumption())
	}
}

func (p *Pass) uncheckedReleases() {
	if !p.CUDAJL.ReadsPin {
		p.unknown("", theOutcome, "%s chooses when it runs, and cudapin can tell which CUDA it gets only from 4.0 on", p.CUDAJLName())
	}

	julia := release.Parse(p.Config.Julia.Version)
	julia = release.Version{Major: julia.Major, Minor: julia.Minor}
	if p.Config.Julia.Certainty != prefs.Guessed && (julia.Compare(release.OldestJulia) < 0 || julia.Compare(release.NewestJulia) > 0) {
		p.unknown("", "Julia "+p.Config.Julia.Version, "cudapin knows how Julia reads the pin, and which packages load, only from 1.%d to 1.%d",
			release.OldestJulia.Minor, release.NewestJulia.Minor)
	}

	var newer []string
	addIf := func(isNewer bool, name string, version release.Version) {
		if isNewer {
			newer = append(newer, name+" "+version.String())
		}
	}
	versions := p.Releases.Versions
	addIf(p.CUDAJL.NewerThanTable, "CUDA.jl", versions.CUDA)
	addIf(p.RuntimeJLL.NewerThanTable, prefs.Runtime, versions.Runtime)
	addIf(p.CompilerJLL.NewerThanTable, prefs.Compiler, versions.Compiler)
	addIf(p.DriverJLL.NewerThanTable, prefs.Driver, versions.Driver)
	addIf(p.Pin.Local && p.SearchIsGuess(), "CUDA_Runtime_Discovery", versions.Discovery)
	if newer != nil {
		p.unknown("", "the limits of "+wording.List(newer), "this cudapin is older than the project, so the newest rules that it knows apply")
	}

	choosesByDriver := p.Outcome != nil && p.Outcome.Source == predict.FromArtifact && p.Outcome.Because == predict.ByDriver
	if choosesByDriver && !p.RuntimeJLL.NeedsWorkingDriver && p.BundledDriverMayServe(p.Node.DriverCUDA().Major+1) {
		p.unknown("", "the forward-compatible driver of CUDA_Driver_jll", "if it starts on this node, Julia takes a newer CUDA; a pin settles it")
	}
}

func (p *Pass) uncheckedReactant() {
	r, build := p.Reactant, p.ReactantBuild()
	if r == nil {
		return
	}
	switch {
	case r.GPU != "" && r.GPU != "cuda":
		p.unknown("", "a GPU for Reactant", "its setting gpu is %q, so it uses no CUDA", r.GPU)
	case r.GPU == "" && r.Caches != nil:
		p.unknown(CacheStale, "the precompile cache of "+prefs.Reactant, "one from a node with no driver has no GPU; cudapin set --reactant settles it")
	}
	isUnknownBuild := !build.IsZero() && !slices.Contains(r.Builds, build)
	isUnknownDriver := r.ChoosesByDriver() && p.Node.DriverCUDA().Major > r.Builds[len(r.Builds)-1].Major
	if isUnknownBuild || isUnknownDriver {
		p.unknown("", "the CUDA of "+prefs.Reactant, "this cudapin does not know whether it has that build")
	}
	if gpus := p.Node.GPUs; !build.IsZero() && len(gpus) > 0 && !cuda.SupportOf(gpus[0]).Last.IsZero() {
		p.unknown("", "the cuDNN inside "+prefs.Reactant, "a recent one has no code for %s", gpus[0].SM())
	}
}

func (p *Pass) uncheckedDepots() {
	var notInstalled []string
	for _, source := range p.Inventory.Sources {
		notInstalled = append(notInstalled, source.Package)
	}
	if notInstalled != nil {
		p.unknown(ArtifactMissing, "the artifacts of packages that are not installed", "%s", wording.List(notInstalled))
	}
	for _, c := range p.Caches.In(predict.CacheUnknown) {
		p.unknown(CacheStale, "a precompile cache of "+c.Package, "%s", c.Why)
	}
	// The Julia that was checked may be a wrong guess, as it is when julia is a wrapper script.
	if len(p.Caches) == 0 && len(p.Julias) > 0 && p.Config.Julia.Certainty == prefs.Guessed {
		p.unknown(CacheStale, "the precompile caches of Julia "+wording.List(p.Julias), "this is Julia %s; --julia names another", p.Config.Julia.Version)
	}
}

func (p *Pass) uncheckedHardware() {
	n := p.Node
	switch hasDriver, hasGPUs := !n.DriverCUDA().IsZero(), len(n.GPUs) > 0; {
	case !hasDriver && !hasGPUs:
		p.unknown("", "the driver and the GPU", "none is known; name a compute node's with --driver and --gpu, or record the node types with cudapin nodes")
	case !hasDriver:
		p.unknown("", "the driver", "none is known; name a compute node's with --driver")
	case !hasGPUs:
		p.unknown("", "the GPU", "none is known; name a compute node's with --gpu")
	}
	if n.IsForeign {
		code := CacheStale
		if p.UsesSystem {
			code = ""
		}
		p.unknown(code, "the toolkit and the precompile caches", "those of %s cannot be checked from this machine", n.Platform)
	}
	if n.Driver != nil {
		for _, doubt := range n.Driver.Unchecked {
			subject, why, _ := strings.Cut(doubt, ": ")
			p.unknown("", subject, "%s", why)
		}
	}
	if n.Driver != nil && n.Driver.IsNewerThanTable() {
		p.unknown("", "driver "+n.Driver.Version,
			"it is newer than this cudapin, which knows only that it runs CUDA %s; --driver also takes the CUDA version that nvidia-smi shows", n.Driver.CUDA)
	}
	if known, version := release.Toolkits(), p.VersionInUse(); version.Exceeds(known[len(known)-1]) {
		p.unknown("", "the GPUs that CUDA "+version.String()+" supports", "it is newer than this cudapin")
	}
	for _, gpu := range n.GPUs {
		if !cuda.SupportOf(gpu).IsKnown() {
			p.unknown("", gpu.SM(), "this cudapin does not know which toolkits support it")
		}
	}
}
