package check

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/consumer"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/prefs"
)

// The rules about the system's toolkit.

func toolkitMissing(f *facts) []Finding {
	if !f.localMode || f.toolkit != nil {
		return nil
	}
	if denial := f.toolkitDenial(); denial != nil {
		return denial
	}
	at := f.config.Runtime.Local.Origin
	where := "here, which is normal on a login node; cudapin detect --verbose shows the search"
	switch roots := f.node.namedRoots(); {
	case len(roots) > 0:
		where = "at " + wording.List(roots)
	case f.hasOwnDriver() || f.policy.requiresToolkit():
		where = "here, so CUDA.jl cannot start; cudapin detect --verbose shows the search"
	}
	findings := one(at, Fix{}, "local mode (%s), but there is no toolkit %s", f.fileLine(at), where)
	if f.policy.requiresToolkit() {
		findings[0].Severity = report.Error
	}
	return findings
}

// toolkitDenial is the error to give in place of "missing" where this user may not read the toolkit.
func (f *facts) toolkitDenial() []Finding {
	denied := f.world.Machine.Denied()
	if denied == "" {
		return nil
	}
	findings := one(nowhere, Fix{}, "cannot read the toolkit: %s: permission denied; its owner can give access with chmod -R go+rX", denied)
	findings[0].Severity = report.Error
	return findings
}

func toolkitDamaged(f *facts) []Finding {
	switch t := f.toolkit; {
	case t == nil || t.Libcudart == "" || !f.usesSystem():
		return nil
	case t.Defect != nil:
		return one(nowhere, Fix{}, "%s cannot be loaded: %v", t.Libcudart, t.Defect)
	case t.Version.IsZero():
		return one(nowhere, Fix{}, "nothing tells the version of %s, so drift cannot be judged", t.Libcudart)
	}
	return nil
}

func toolkitConflict(f *facts) []Finding {
	// What the consumer really loads says more than where the variables lead.
	if f.audit != nil && len(f.audit.Conflicts) > 0 {
		return f.findingsOf(f.audit.Conflicts)
	}
	if agree(f.leads) {
		return f.compilerConflict()
	}

	var parts []string
	for _, l := range f.leads {
		parts = append(parts, fmt.Sprintf("%s leads to %s (%s)", l.via, l.toolkit.Version, l.toolkit.Root))
	}
	var fix Fix
	if f.envFixesConflict {
		fix = f.envFix(f.wanted)
	}
	return one(nowhere, fix, "toolkits are mixed: %s", wording.List(parts))
}

func (f *facts) compilerConflict() []Finding {
	if f.audit == nil || f.toolkit == nil {
		return nil
	}
	runsPtxas := f.consumer == consumer.NVCC
	if f.isForJulia() && f.localMode {
		runsPtxas = f.cudaJL.RunsLocalCompiler(f.optsInToLocalCompiler(), f.config.Compiler.Local.Value)
	}
	if !runsPtxas {
		return nil
	}
	return f.findingsOf(f.consumer.CompilerConflict(f.searchWorld, f.toolkit))
}

// optsInToLocalCompiler reads the preference local_compiler, which is CUDACore's if the Manifest has that.
func (f *facts) optsInToLocalCompiler() bool {
	for _, owner := range []string{"CUDACore", "CUDA"} {
		i := slices.IndexFunc(f.packages, func(p prefs.Package) bool { return p.Name == owner })
		if i >= 0 {
			optsIn, _ := prefs.ParseBool(f.config.Preference(f.packages[i].UUID, "local_compiler").Value)
			return optsIn
		}
	}
	return false
}

func toolkitUnreachable(f *facts) []Finding {
	if f.audit == nil || !f.audit.Unreachable {
		return nil
	}
	finding := Finding{Message: fmt.Sprintf("%s will not find the toolkit at %s, which cudapin found through %s",
		f.consumer.Title, f.toolkit.Root, f.toolkit.FoundVia)}
	if other := f.audit.Instead; other != nil {
		finding.Message += fmt.Sprintf("; it will use the %s at %s", other.Version, other.Root)
	}
	if f.audit.SettingsReach {
		finding.Fix = f.envFix(f.toolkit)
	}
	if f.policy.requiresToolkit() && f.audit.Instead == nil {
		finding.Severity = report.Error
	}
	return []Finding{finding}
}

func componentMissing(f *facts) []Finding {
	if f.audit == nil {
		return nil
	}

	var findings []Finding
	if missing := f.audit.Missing; len(missing) > 0 {
		if denial := f.toolkitDenial(); denial != nil {
			return denial
		}
		where := "and there is no toolkit here"
		if f.toolkit != nil {
			where = "which the toolkit at " + f.toolkit.Root + " lacks"
		}
		advice, install := consumer.Supply(f.toolkit, missing)
		findings = one(nowhere, Fix{Manual: install}, "%s needs %s, %s; %s", f.consumer.Title, wording.Components(missing), where, advice)
		findings[0].Components = wording.Names(missing)
	}
	findings = append(findings, f.findingsOf(f.audit.Unloadable)...)
	if f.audit.Objection != "" {
		findings = append(findings, Finding{Message: f.audit.Objection})
	}
	return f.graded(findings)
}

func componentMisplaced(f *facts) []Finding {
	if f.audit == nil {
		return nil
	}
	elsewhere := slices.Concat(f.audit.Misplaced, f.audit.Unseen)
	misnamed := f.audit.Misnamed
	if len(elsewhere) == 0 && len(misnamed) == 0 {
		return nil
	}

	// A tree of links mends all three kinds at once.
	var fix Fix
	if len(f.audit.Misplaced) > 0 || len(misnamed) > 0 {
		fix = f.linkFix(f.toolkit)
	} else {
		fix = f.envFix(f.toolkit)
	}

	var findings []Finding
	if len(elsewhere) > 0 {
		findings = one(nowhere, fix, "%s needs %s, but does not look in %s",
			f.consumer.Title, wording.Components(elsewhere), wording.List(dirsOf(elsewhere)))
		findings[0].Components = wording.Names(elsewhere)
	}
	if len(misnamed) > 0 {
		example := misnamed[0]
		findings = append(findings, one(nowhere, fix, "%s needs %s, but does not try a name such as %s; it would find lib%s.so",
			f.consumer.Title, wording.Components(misnamed), example.Path, example.Name)...)
		findings[len(findings)-1].Components = wording.Names(misnamed)
	}
	return f.graded(findings)
}

// dirsOf lists the directories of the components, each once.
func dirsOf(components []detect.Component) []string {
	var dirs []string
	for _, component := range components {
		dir := filepath.Dir(component.Path)
		if component.Path != "" && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// numbaDriverTooOld is the part of driver-too-old that holds within one major:
// the driver compiles Numba's PTX, and rejects that of a toolkit newer than itself.
func numbaDriverTooOld(f *facts) []Finding {
	if f.audit == nil || f.driverCUDA().IsZero() || f.audit.PTXVersion.Compare(f.driverCUDA()) <= 0 {
		return nil
	}
	return one(nowhere, Fix{},
		"%s hands the PTX of CUDA %s (%s) to a driver for CUDA %s, which will reject it; use a toolkit up to %s, or a newer driver",
		f.consumer.Title, f.audit.PTXVersion, f.audit.PTXCompiler, f.driver.CUDA, f.driver.CUDA)
}

// graded makes errors of findings if the user asked about this consumer, or demands a working toolkit.
func (f *facts) graded(findings []Finding) []Finding {
	if f.policy.For == nil && !f.policy.requiresToolkit() {
		return findings
	}
	for i := range findings {
		findings[i].Severity = report.Error
	}
	return findings
}

func (f *facts) findingsOf(problems []consumer.Problem) []Finding {
	var findings []Finding
	for _, problem := range problems {
		findings = append(findings, Finding{Message: problem.Message, Components: problem.Components, Fix: f.cureFor(problem)})
	}
	return findings
}

// cureFor turns the cure that an audit names into a fix.
func (f *facts) cureFor(problem consumer.Problem) Fix {
	switch problem.Cure {
	case consumer.CureSettings:
		return f.envFix(f.toolkit)
	case consumer.CureLink:
		if problem.Prefix != "" {
			return f.linkFix(f.toolkit, problem.Prefix)
		}
		return f.linkFix(f.toolkit)
	case consumer.CureInstall:
		return Fix{Manual: problem.Install}
	default:
		return Fix{}
	}
}
