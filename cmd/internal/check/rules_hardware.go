package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
)

// The rules about whether the toolkit, the driver and the GPUs go together.

func driverTooOld(p *Pass) {
	if p.Node.DriverCUDA().IsZero() {
		return
	}
	driver := p.Node.Driver
	// A driver must know the first toolkit that knew the GPU.
	for _, gpu := range p.Node.GPUs {
		if first := cuda.SupportOf(gpu).First; driver.CUDA.Before(first) {
			needs := fmt.Sprintf("a driver for CUDA %s or later", first)
			p.Report(Finding{Effect: Fails, Subject: gpu.SM(), Fix: Fix{Get: needs}}, "%s needs %s, but the driver is %s", gpu.SM(), needs, driver.Describe())
		}
	}
	p.checkDriverForVersion()
	p.checkDriverForReactant()

	// The driver compiles Numba's PTX, and rejects that of a toolkit newer than itself, even within one major.
	if p.Audit != nil && driver.CUDA.Before(p.Audit.PTXVersion) {
		fix := Fix{Advice: fmt.Sprintf("use a toolkit up to %s, or a newer driver", driver.CUDA)}
		p.Report(Finding{Effect: Fails, Subject: "PTX", Fix: fix}, "%s hands the PTX of CUDA %s (%s) to a driver for CUDA %s, which will reject it",
			p.Consumer.Title, p.Audit.PTXVersion, p.Audit.PTXCompiler, driver.CUDA)
	}
}

const compatCaveat = "it works only if the forward-compatible driver of CUDA_Driver_jll starts on this node"

func (p *Pass) checkDriverForVersion() {
	driver, version := p.Node.Driver, p.VersionInUse()
	choosesNothing := p.Outcome != nil && p.Outcome.Source == predict.NoCUDA && p.Outcome.Because == predict.ByDriver
	if choosesNothing && p.HasDriver && len(p.Offer.Versions) > 0 && p.ChoiceFor(driver).IsZero() {
		p.Report(Finding{Effect: Fails, Fix: Fix{Get: "a newer driver"}}, "Julia will have no CUDA: %s", p.Outcome.Why)
		return
	}
	needed := driver.NeededFor(version)
	if needed == "" {
		return
	}

	var fix Fix
	// A newer driver is no way out for a GPU that this version has dropped.
	if !slices.ContainsFunc(p.Node.GPUs, func(gpu cuda.Version) bool { return version.Exceeds(cuda.SupportOf(gpu).Last) }) {
		fix.Get = needed + " or later"
	}
	problem := fmt.Sprintf("needs %s or later, but the driver is %s", needed, driver.Describe())
	if !driver.IsNewerThanTable() && p.BundledDriverMayServe(version.Major) {
		fix.Advice = compatCaveat
		p.reportVersion(Finding{Effect: Risk, Subject: CompatDriver, Brief: "needs " + CompatDriver, Fix: fix}, problem)
	} else {
		p.reportVersion(guessIf(driver.IsNewerThanTable(), "the driver", Finding{Effect: Fails, Brief: "needs " + needed, Fix: fix}), problem)
	}
}

func gpuUnsupported(p *Pass) {
	for _, gpu := range p.Node.GPUs {
		if row := cuda.SupportOf(gpu); p.Node.DriverCUDA().Exceeds(row.LastDriver) {
			fix := Fix{Get: fmt.Sprintf("driver %d or an older one", row.LastBranch)}
			p.Report(Finding{Effect: Fails, Subject: "driver for " + gpu.SM(), Fix: fix},
				"branch %d is the last driver for %s, but the driver is %s", row.LastBranch, gpu.SM(), p.Node.Driver.Describe())
		}
	}
	if problem := p.gpuProblems(p.VersionInUse()); problem != "" {
		p.reportVersion(Finding{Effect: Fails, Brief: p.gpuBrief(p.VersionInUse())}, problem)
	}
	p.checkDisplays()
	if compiler, fix := p.separateCompiler(); !compiler.IsZero() && compiler != p.VersionInUse() {
		for _, gpu := range p.Node.GPUs {
			if !cuda.SupportOf(gpu).Compiles(compiler) {
				p.Report(Finding{Effect: Fails, Subject: "compiler for " + gpu.SM(), At: p.Config.Compiler.Version.Origin, Fix: fix},
					"%s takes the compiler of CUDA %s, which has no code for %s", prefs.Compiler, compiler, gpu.SM())
			}
		}
	}
	p.checkGPUsForReactant()
}

// checkDisplays only warns, since CUDA takes the fastest GPU first.
func (p *Pass) checkDisplays() {
	for _, gpu := range p.Node.Displays {
		row, version := cuda.SupportOf(gpu), p.VersionInUse()
		if !version.IsZero() && (row.ToolkitProblem(version) != "" || p.Node.DriverCUDA().Exceeds(row.LastDriver) || gpuRefusal(p.CUDAJL, gpu) != "") {
			p.Report(Finding{Effect: Risk, Subject: gpu.SM(), Fix: Fix{Advice: "CUDA_VISIBLE_DEVICES can hide it"}},
				"CUDA %s will not run on this machine's older card (%s), so a program that uses every GPU will fail", version, gpu.SM())
		}
	}
}

// isUnfit reports whether a version would not go with the node's driver, its GPUs or CUDA.jl.
func (p *Pass) isUnfit(version cuda.Version) bool {
	return p.gpuProblems(version) != "" || p.Node.Driver.NeededFor(version) != "" || p.versionRefusal(p.CUDAJL, version) != ""
}

// gpuProblems says on which of the node's GPUs a toolkit cannot run, or is "".
func (p *Pass) gpuProblems(toolkit cuda.Version) string {
	var problems []string
	for _, gpu := range p.Node.GPUs {
		if problem := cuda.SupportOf(gpu).ToolkitProblem(toolkit); problem != "" && !toolkit.IsZero() {
			problems = append(problems, gpu.SM()+", which "+problem)
		}
	}
	if problems == nil {
		return ""
	}
	return "cannot run on " + strings.Join(problems, ", nor on ")
}

// gpuBrief names only the first of those GPUs.
func (p *Pass) gpuBrief(toolkit cuda.Version) string {
	i := slices.IndexFunc(p.Node.GPUs, func(gpu cuda.Version) bool { return cuda.SupportOf(gpu).ToolkitProblem(toolkit) != "" })
	return "cannot run on " + p.Node.GPUs[i].SM()
}

// separateCompiler returns the compiler artifact's version where the
// runtime's pin does not decide it, and what it takes to change that if no pin can.
func (p *Pass) separateCompiler() (version cuda.Version, fix Fix) {
	switch pin, hook := p.Config.Compiler, p.CompilerJLL; {
	case p.Outcome == nil:
	case hook.IgnoresPin && p.Node.DriverCUDA().Major >= 13:
		return cuda.V(13, 0), Fix{Run: p.commands().update(prefs.Compiler), Get: prefs.Compiler + " 0.2.1 or later"}
	case !p.CompilerTableIsRead():
	case pin.Follows && !hook.FollowsRuntime && !p.Pin.Written.IsZero():
		version = hook.Default
	case !pin.Follows && !pin.Local.Value:
		version = pin.Version.Value
	}
	return version, fix
}
