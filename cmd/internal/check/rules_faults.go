package check

import (
	"fmt"
	"slices"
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
	return fmt.Sprintf("%s %s %s", fault.Package, p.ReleaseOf(fault.Package), fault.Problem)
}

// reportFault adds the fault's public report to the advice.
func (p *Pass) reportFault(effect Effect, fault release.Fault, fix Fix) {
	fix.Advice = strings.TrimPrefix(fix.Advice+"; see "+fault.Source, "; ")
	p.Report(Finding{Effect: effect, Subject: fault.Package, At: p.originOf(fault.Package), Fix: fix}, "%s", p.describe(fault))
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
			p.reportFault(failsIf(len(p.Node.GPUs) > 0), fault, fix)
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
	if i := slices.IndexFunc(faults, func(fault release.Fault) bool { return fault.Kind == release.NoLoad }); i >= 0 {
		p.reportOlderThanJulia(faults[i])
	}
}

// reportOlderThanJulia says nothing of a Julia that is only guessed.
func (p *Pass) reportOlderThanJulia(fault release.Fault) {
	julia := p.Config.Julia
	if julia.Certainty == prefs.Guessed {
		return
	}
	version := release.Parse(julia.Version)
	older := release.Version{Major: version.Major, Minor: version.Minor}
	for predict.HasFault(release.Faults(release.Setup{Release: p.ReleaseOf, Julia: older}), release.NoLoad) && older.Minor > 0 {
		older.Minor--
	}

	fix := Fix{Get: fmt.Sprintf("Julia %d.%d or older, or newer packages", older.Major, older.Minor)}
	fix.Advice = "use " + fix.Get + "; see " + fault.Source
	fix = p.updateFor(version, fix)
	if julia.Certainty == prefs.OnPath {
		fix.Advice += ". That is the julia on PATH; --julia names another"
	}
	finding := Finding{Effect: Fails, Subject: TheJulia, At: p.originOf(fault.Package), Fix: fix}
	p.Report(finding, "the Manifest is too old for Julia %s: %s", julia.Version, p.describe(fault))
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
	p.reportVersion(Finding{Effect: Fails, Fix: fix}, fmt.Sprintf("makes %s write PTX that the ptxas %s of %s %s cannot read, so no kernel compiles",
		p.CUDAJLName(), ptxas, prefs.Compiler, p.Releases.Versions.Compiler))
}
