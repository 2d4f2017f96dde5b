package check

import (
	"fmt"
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/prefs/release"
)

// The rules about releases that fail together although each is supported.

func hasKind(faults []release.Fault, kind release.FaultKind) bool {
	return slices.ContainsFunc(faults, func(fault release.Fault) bool { return fault.Kind == kind })
}

// faultFinding words a fault. wayOut ends the sentence.
func (in input) faultFinding(fault release.Fault, wayOut string) Finding {
	name, at := in.CUDAJLName(), in.cudaJLOrigin()
	if fault.Package != "CUDA" {
		name, at = fault.Package+" "+in.ReleaseOf(fault.Package).String(), in.originOf(fault.Package)
	}
	return Finding{ID: ID{Subject: fault.Package}, At: at, Message: fmt.Sprintf("%s %s%s (%s)", name, fault.Problem, wayOut, fault.Source)}
}

func knownFault(in input) (findings Findings) {
	faults := in.Faults(in.CUDAJL.Version)
	for _, fault := range faults {
		var finding Finding
		switch {
		case fault.Kind == release.BundledDriver:
			finding = in.faultFinding(fault, `; compat = "false" turns that driver off`)
			if in.Config.OnLoadPath() {
				finding.Fix = set(&prefs.Change{Compat: new(false)})
			}
		case fault.Kind == release.SomeKernels && hasKind(faults, release.NoLibraryCode):
			// The library's finding has the whole chain, which a newer CUDA.jl would break.
			finding = in.faultFinding(fault, "")
		case fault.Kind == release.SomeKernels:
			finding = in.faultFinding(fault, fmt.Sprintf("; use an older Julia, or CUDA.jl %s or later", fault.FixedIn))
		case fault.Kind == release.NoLibraryCode:
			finding = in.faultFinding(fault, "")
		default:
			continue
		}
		findings = append(findings, finding)
	}
	return findings
}

// fatalFaults returns the faults with which nothing works. They belong to package-unsupported.
func (in input) fatalFaults() (findings Findings) {
	if in.CUDAJL.Version.IsZero() && in.Releases.Versions.Runtime.IsZero() && in.Reactant() == nil {
		return nil
	}
	faults := in.Faults(in.CUDAJL.Version)
	for _, fault := range faults {
		switch fault.Kind {
		case release.NoChoice:
			finding := in.faultFinding(fault, "; pin a version, or update that package")
			finding.Needs = fmt.Sprintf("%s %s or later", fault.Package, fault.FixedIn)
			finding.Fix = slices.Concat(anyVersion, in.update(fault.Package))
			findings = append(findings, finding)
		case release.NoKernel:
			to := in.releasesThat(in.suits)
			finding := in.faultFinding(fault, to.wouldDo())
			finding.Needs, finding.Fix = to.String(), in.moveTo(to)
			findings = append(findings, finding)
		default:
		}
	}
	if i := slices.IndexFunc(faults, func(fault release.Fault) bool { return fault.Kind == release.NoLoad }); i >= 0 {
		findings = append(findings, in.olderThanJulia(faults[i])...)
	}
	return findings
}

// olderThanJulia is as severe as it is certain that this Julia will be used.
func (in input) olderThanJulia(fault release.Fault) Findings {
	certainty := in.JuliaCertainty()
	if certainty == predict.JuliaGuessed {
		return nil
	}
	julia := release.Parse(in.Config.Julia.Version)
	older := release.Version{Major: julia.Major, Minor: julia.Minor}
	for hasKind(release.Faults(release.Setup{Release: in.ReleaseOf, Julia: older}), release.NoLoad) && older.Minor > 0 {
		older.Minor--
	}

	finding := in.faultFinding(fault, "")
	finding.Subject = "Julia"
	finding.Needs = fmt.Sprintf("Julia %d.%d or older, or newer packages", older.Major, older.Minor)
	finding.Message = fmt.Sprintf("the Manifest is too old for Julia %s: %s; use %s", in.Config.Julia.Version, finding.Message, finding.Needs)
	if certainty == predict.JuliaNamed {
		finding.Fix = in.update("")
	} else {
		finding.Severity = report.Warning
		finding.Message += ". That is the julia on PATH; --julia names another"
	}
	return Findings{finding}
}

func compilerTooOld(in input) Findings {
	if in.Outcome == nil || in.RunsLocalCompiler() {
		return nil
	}
	// The compiler follows the version that the JLL believes in, and the PTX follows the one that is loaded.
	ptxas := in.CompilerJLL.Ptxas(in.Outcome.Version.Major)
	needed := in.CUDAJL.PtxasNeeded(in.VersionInUse())
	if ptxas.IsZero() || ptxas.Compare(needed) >= 0 {
		return nil
	}

	compiler := prefs.Compiler + " " + in.Releases.Versions.Compiler.String()
	finding := in.unfit(fmt.Sprintf("makes %s write PTX that the ptxas %s of %s cannot read, so no kernel compiles", in.CUDAJLName(), ptxas, compiler))
	finding.Brief = fmt.Sprintf("%s has only the ptxas of CUDA %s", compiler, ptxas)
	if ptxas.Major != in.VersionInUse().Major {
		finding.Message += fmt.Sprintf("; the version %s selects that ptxas", in.Outcome.Version)
		return Findings{finding}
	}
	finding.Needs = "a newer " + prefs.Compiler
	finding.Message += "; " + finding.Needs + " would do"
	finding.Fix = slices.Concat(anyVersion, in.update(prefs.Compiler))
	return Findings{finding}
}
