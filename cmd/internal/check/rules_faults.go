package check

import (
	"fmt"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/prefs/release"
)

// The rules about releases that fail together although each is supported.

// describe names a fault's package with its release, and says what goes wrong.
func (p *Pass) describe(fault release.Fault) string {
	if fault.Package == "CUDA" {
		return p.CUDAJLName() + " " + fault.Problem
	}
	if fault.Package == prefs.CuDNN && p.Pin.Local {
		return fmt.Sprintf("the system's cuDNN %s has no code for %s, so calls to it fail; load a cuDNN up to %s",
			p.SystemCuDNN, p.Node.GPUs[0].SM(), LastCuDNNForOldGPUs)
	}
	return fmt.Sprintf("%s %s %s", fault.Package, p.ReleaseOf(fault.Package), fault.Problem)
}

// reportFault adds the fault's public report to the advice.
func (p *Pass) reportFault(effect Effect, fault release.Fault, fix Fix) {
	fix.Advice = strings.TrimPrefix(fix.Advice+"; see "+fault.Source, "; ")
	brief := map[release.FaultKind]string{
		release.BundledDriver: prefs.Driver + "'s own driver fails on the GPU",
		release.NoKernel:      p.CUDAJLName() + " compiles no kernel",
		release.SomeKernels:   "some kernels do not compile in this Julia",
		release.NoLibraryCode: "cuDNN has no code for this GPU",
	}[fault.Kind]
	p.Report(Finding{Effect: effect, Subject: fault.Package, At: p.originOf(fault.Package), Brief: brief, Fix: fix}, "%s", p.describe(fault))
}

func knownFault(p *Pass) {
	faults := p.Faults(p.CUDAJL.Version)
	for _, fault := range faults {
		switch {
		case fault.Kind == release.BundledDriver:
			fix := Fix{Advice: `compat = "false" turns that driver off`}
			if p.Config.OnLoadPath() {
				fix.Edit = &prefs.Change{Compat: new(false)}
			}
			// That driver starts only on data-centre GPUs.
			p.reportFault(failsIf(len(p.Node.GPUs) > 0 && !fault.MayWork), fault, fix)
		case fault.Kind == release.SomeKernels && !predict.HasFault(faults, release.NoLibraryCode):
			p.reportFault(Risk, fault, Fix{Advice: fmt.Sprintf("use an older Julia, or CUDA.jl %s or later", fault.FixedIn)})
		case fault.Kind == release.SomeKernels, fault.Kind == release.NoLibraryCode:
			// The library's finding has the whole chain, which a newer CUDA.jl would break.
			p.reportFault(Risk, fault, Fix{})
		}
	}
}

// reportFatalFaults reports the faults with which nothing works.
func (p *Pass) reportFatalFaults() {
	faults := p.Faults(p.CUDAJL.Version)
	for _, fault := range faults {
		switch fault.Kind {
		case release.NoChoice:
			newer := fmt.Sprintf("%s %s or later", fault.Package, fault.FixedIn)
			p.reportFault(Fails, fault, Fix{Run: p.commands().update(fault.Package), Get: newer, Advice: "pin a version, or update that package"})
		case release.NoKernel:
			p.reportFault(Fails, fault, moveTo(p.suits))
		default:
		}
	}
	// Nothing is said of a Julia that is only guessed.
	if p.Config.Julia.Certainty != prefs.Guessed {
		p.checkJulia(release.Parse(p.Config.Julia.Version))
	}
}

// faultIn returns the worst fault that the packages have in a Julia, or nil.
func (p *Pass) faultIn(julia release.Version) (worst *release.Fault) {
	for _, fault := range release.Faults(release.Setup{Release: p.ReleaseOf, Julia: julia}) {
		if fault.Kind == release.NoLoad && (worst == nil || (worst.MayWork && !fault.MayWork)) {
			worst = &fault
		}
	}
	return worst
}

// fittingJulia returns the Julia that wrote the Manifest if the packages work in it, else the newest in which they do, or zero.
func (p *Pass) fittingJulia() release.Version {
	if own := p.Releases.Julia; own.Compare(release.OldestJulia) >= 0 && p.faultIn(own) == nil {
		return own
	}
	for julia := release.NewestJulia; julia.Compare(release.OldestJulia) >= 0; julia.Minor-- {
		if p.faultIn(julia) == nil {
			return julia
		}
	}
	return release.Version{}
}

// checkJulia reports packages that are too old or too new for the Julia.
func (p *Pass) checkJulia(julia release.Version) {
	fault, fitting := p.faultIn(julia), p.fittingJulia()
	isNewer := p.Releases.Julia.Major == julia.Major && p.Releases.Julia.Minor > julia.Minor
	if fault == nil && !isNewer {
		return
	}
	finding := Finding{Effect: failsIf(fault != nil && !fault.MayWork), Subject: TheJulia, At: prefs.Origin{File: p.Releases.Manifest}}
	needs, cause := fmt.Sprintf("Julia %d.%d", fitting.Major, fitting.Minor), "a Manifest from a newer Julia often does not load"
	finding.Fix = Fix{Get: needs + ", or other packages", Advice: "load " + needs + ", or have Pkg choose the packages anew"}
	if fitting.IsZero() {
		needs, finding.Fix = "another Julia", Fix{Get: "other packages"}
	}
	if fault != nil {
		finding.At, cause = p.originOf(fault.Package), p.describe(*fault)+"; see "+fault.Source
	}
	finding.Brief = fmt.Sprintf("the packages are for %s, not %d.%d", needs, julia.Major, julia.Minor)
	if fault != nil && !isNewer {
		finding.Fix = p.updateFor(julia, finding.Fix)
	}
	p.Report(finding, "the packages are for %s, and this is %s: %s", needs, p.Config.Julia.Version, cause)
}

func compilerTooOld(p *Pass) {
	if p.Outcome == nil || p.RunsLocalCompiler() {
		return
	}
	// The compiler follows the version that the JLL believes in, and the PTX follows the one that is loaded.
	ptxas := p.CompilerJLL.Ptxas(p.Outcome.Version.Major)
	if ptxas.IsZero() || !ptxas.Before(p.CUDAJL.PtxasNeeded(p.VersionInUse())) {
		return
	}
	const newer = "a newer " + prefs.Compiler
	fix := Fix{Run: p.commands().update(prefs.Compiler), Get: newer, Advice: newer + " would do"}
	if ptxas.Major != p.VersionInUse().Major {
		fix = Fix{Advice: fmt.Sprintf("the version %s selects that ptxas", p.Outcome.Version)}
	}
	p.reportVersion(Finding{Effect: Fails, Brief: "needs a newer ptxas", Fix: fix}, fmt.Sprintf("makes %s write PTX that the ptxas %s of %s %s cannot read, so no kernel compiles",
		p.CUDAJLName(), ptxas, prefs.Compiler, p.Releases.Versions.Compiler))
}
