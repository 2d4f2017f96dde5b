package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
)

// The rules about the CUDA that Reactant brings, whatever the runtime's pin is.

func jllUnpinned(p *Pass) {
	var problem string
	switch r, build := p.Reactant, p.ReactantBuild(); {
	case r == nil:
		return
	case r.GPU == "" && !p.Machine.Driver.IsLoadable():
		problem = "with no driver here it will cache that there is no GPU"
	case r.GPU == "cuda" && r.Version == "":
		problem = `gpu = "cuda" is not enough without ` + r.Key
	case !build.IsZero() && build.Before(r.Builds[0]):
		problem = fmt.Sprintf("it has no build for %s = %q", r.Key, r.Version)
	default:
		return
	}
	var fix Fix
	if build := p.bestReactantBuild(); !build.IsZero() {
		if fix.Edit = p.setReactant(build); fix.Edit == nil {
			fix.Advice = "add " + p.reactantLines(build)
		}
	}
	p.Report(Finding{Effect: Risk, At: p.Reactant.Origin, Brief: "Reactant is not pinned", Fix: fix}, "%s chooses its own CUDA, and %s", prefs.Reactant, problem)
}

// setReactant returns the edit that pins a build. It is nil if a variable would beat it, or Julia would not see it.
func (p *Pass) setReactant(build cuda.Version) *prefs.Change {
	if p.env(p.Reactant.Variable) != "" || !p.Config.OnLoadPath() {
		return nil
	}
	return &prefs.Change{Reactant: &build}
}

func (p *Pass) reactantLines(build cuda.Version) string {
	return fmt.Sprintf(`gpu = "cuda" and %s = "%s" under [%s] in LocalPreferences.toml, and %[3]s = %q under [extras] in Project.toml`,
		p.Reactant.Key, build, prefs.Reactant, prefs.ReactantUUID)
}

// bestReactantBuild returns a build that suits the node, or zero. It stays with the oldest
// CUDA major that does, since one setting has to serve the cluster's other nodes too.
func (p *Pass) bestReactantBuild() (best cuda.Version) {
	for _, build := range p.Reactant.Builds {
		isNeedless := !best.IsZero() && build.Major > max(best.Major, 12)
		if !isNeedless && p.Node.Driver.NeededFor(build) == "" && p.gpuProblems(build) == "" {
			best = build
		}
	}
	return best
}

// otherReactantBuild names the setting that would suit the node, if there is one.
func (p *Pass) otherReactantBuild() Fix {
	r, build := p.Reactant, p.bestReactantBuild()
	if build.IsZero() {
		return Fix{}
	}
	fix := Fix{Edit: p.setReactant(build), Get: p.reactantLines(build), Advice: fmt.Sprintf(`%s = "%s" would do`, r.Key, build)}
	if p.env(r.Variable) != "" {
		fix.Get = fmt.Sprintf("%s=%s", r.Variable, build)
	}
	return fix
}

// reportReactant reports a problem of the build that Reactant loads.
func (p *Pass) reportReactant(f Finding, problem string) {
	f.Subject, f.At = prefs.Reactant, p.Reactant.Origin
	f.Brief = fmt.Sprintf("Reactant's CUDA %s %s", p.ReactantBuild(), cmp.Or(f.Brief, "needs a newer driver"))
	p.Report(f, "%s loads its own CUDA %s whatever the runtime's pin is, and that %s", prefs.Reactant, p.ReactantBuild(), problem)
}

func (p *Pass) checkGPUsForReactant() {
	build := p.ReactantBuild()
	problem := p.gpuProblems(build)
	if problem == "" {
		return
	}
	finding := Finding{Effect: Fails, Fix: p.otherReactantBuild()}
	hasDroppedAGPU := slices.ContainsFunc(p.Node.GPUs, func(gpu cuda.Version) bool { return build.Exceeds(cuda.SupportOf(gpu).Last) })
	switch {
	case hasDroppedAGPU:
	case p.Reactant.HasOwnPtxas:
		finding = Finding{Effect: Risk, Fix: Fix{Advice: "it may work with the compiler that ptxas_path names"}}
	case finding.Fix.Get == "":
		const newer = "a newer Reactant, or a newer ptxas as ptxas_path under [Reactant_jll]"
		finding.Fix = Fix{Run: p.commands().update("Reactant"), Get: newer, Advice: newer + " would do"}
	}
	finding.Brief = p.gpuBrief(build)
	p.reportReactant(finding, problem)
}

func (p *Pass) checkDriverForReactant() {
	r, driver := p.Reactant, p.Node.Driver
	switch needed := driver.NeededFor(p.ReactantBuild()); {
	case r == nil:
	case r.ChoosesByDriver() && driver.CUDA.Before(r.OldestDriver):
		needs := fmt.Sprintf("a driver for CUDA %s or later", r.OldestDriver)
		p.Report(Finding{Effect: Fails, Subject: prefs.Reactant, At: r.Origin, Fix: Fix{Get: needs}},
			"%s uses the GPU only with %s, but the driver is %s", prefs.Reactant, needs, driver.Describe())
	case needed != "":
		fix := p.otherReactantBuild()
		fix.Get = cmp.Or(fix.Get, needed+" or later")
		p.reportReactant(guessIf(driver.IsNewerThanTable(), "the driver", Finding{Effect: Fails, Fix: fix}),
			fmt.Sprintf("needs %s or later, but the driver is %s", needed, driver.Describe()))
	}
}
