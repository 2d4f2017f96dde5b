package check

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/cmd/internal/shellenv"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/prefs"
)

// The rules about drivers and GPUs.

func driverMissing(f *facts) []Finding {
	if !f.policy.RequireGPU || f.node.declared.Driver != nil {
		return nil
	}
	const advice = "a container needs --gpus or --nv, and a job must ask for a GPU"
	switch driver := f.ownDriver; {
	case driver == nil:
		return one(nowhere, Fix{}, "a GPU is required, but there is no driver here; %s", advice)
	case driver.Stub:
		return one(nowhere, Fix{}, "a GPU is required, but the only driver here is a stub (%s); %s", driver.Path, advice)
	case driver.Unreachable && f.isForJulia():
		return one(nowhere, f.reachDriver(), "a GPU is required, but Julia will not find the driver in %s", driver.Dir)
	case driver.GPUs != nil && len(driver.GPUs) == 0 && driver.Fault == detect.NoFault:
		return one(nowhere, Fix{}, "a GPU is required, but the driver sees none; %s", advice)
	}
	return nil
}

func driverUnusable(f *facts) []Finding {
	driver := f.ownDriver
	if driver == nil || f.node.declared.Driver != nil {
		return nil
	}
	fix := f.withoutDirs(f.loaderEntriesFor(driver.Dir))
	switch {
	case driver.Fault == detect.GPUNotEligible:
		return one(nowhere, fix, "%s is a forward-compatible driver library, which cannot run on this GPU (error 804)", driver.Path)
	case driver.Fault == detect.KernelMismatch:
		kernel := strings.TrimSpace("the kernel's driver " + driver.Kernel)
		advice := ""
		if fix.Env == nil {
			advice = "; after an upgrade of the driver the node needs a reboot"
		}
		return one(nowhere, fix, "%s does not fit %s (error 803)%s", driver.Path, kernel, advice)
	case driver.HidesWSL:
		findings := one(nowhere, fix, "this is WSL, where only the driver in /usr/lib/wsl/lib works, but the loader takes %s", driver.Path)
		findings[0].Severity = report.Warning
		return findings
	}
	return nil
}

// loaderEntriesFor returns the entries of LD_LIBRARY_PATH, as written, that name a directory.
func (f *facts) loaderEntriesFor(dir string) []string {
	return slices.DeleteFunc(filepath.SplitList(f.node.env("LD_LIBRARY_PATH")), func(entry string) bool { return f.world.Abs(entry) != dir })
}

func driverUnreachable(f *facts) []Finding {
	if f.ownDriver == nil || !f.ownDriver.Unreachable {
		return nil
	}
	return one(nowhere, f.reachDriver(), "the driver is in %s, where Julia's loader does not look", f.ownDriver.Dir)
}

// reachDriver proposes to put the driver's directory on the loader's path.
func (f *facts) reachDriver() Fix {
	dir := f.ownDriver.Dir
	return Fix{Env: &EnvChange{
		Set:     []shellenv.Setting{{Name: "LD_LIBRARY_PATH", Op: shellenv.Prepend, Value: dir}},
		Command: "export LD_LIBRARY_PATH=" + shellenv.Command(dir) + `"${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"`,
	}}
}

func driverTooOld(f *facts) []Finding {
	return slices.Concat(driverTooOldForGPU(f), driverTooOldForVersion(f), numbaDriverTooOld(f))
}

// driverTooOldForGPU holds a driver to the first toolkit that knew the GPU.
func driverTooOldForGPU(f *facts) (findings []Finding) {
	for _, gpu := range f.gpus() {
		first := supportOf(gpu).first
		if f.driverCUDA().IsZero() || f.driverCUDA().Compare(first) >= 0 {
			continue
		}
		needs := fmt.Sprintf("a driver for CUDA %s or later", first)
		findings = append(findings, Finding{
			Message: fmt.Sprintf("%s needs %s, but the driver is %s", smName(gpu), needs, describeDriver(f.driver)),
			Needs:   needs,
		})
	}
	return findings
}

func driverTooOldForVersion(f *facts) []Finding {
	if f.outcome != nil && f.outcome.Source == report.SourceNone && f.outcome.Because == report.BecauseDriver && f.juliaHasDriver() {
		return []Finding{{Message: "Julia will have no CUDA: " + f.outcome.Why, Needs: "a newer driver"}}
	}
	version := f.versionInUse()
	needed := driverNeeded(f.driver, version)
	if needed == "" {
		return nil
	}
	finding := f.unfit(fmt.Sprintf("needs %s or later, but the driver is %s", needed, describeDriver(f.driver)))
	// A newer driver is no way out for a GPU that this version has dropped.
	if !slices.ContainsFunc(f.gpus(), func(gpu detect.Version) bool { return exceeds(version, supportOf(gpu).last) }) {
		finding.Needs = needed + " or later"
	}
	if f.forwardCompatibleMayServe(version.Major) {
		finding.Severity = report.Warning
		finding.Message += forwardCompatibleCaveat
		finding.Fix = Fix{}
	}
	return []Finding{finding}
}

const forwardCompatibleCaveat = "; it works only if the forward-compatible driver of CUDA_Driver_jll starts on this node"

// forwardCompatibleMayServe reports whether Julia may get a driver for a CUDA
// major from CUDA_Driver_jll. That library runs only on data-centre GPUs.
func (f *facts) forwardCompatibleMayServe(major int) bool {
	shipped := detect.Version(f.driverJLL().Libcuda)
	compat := f.compat()
	isOff := compat != nil && !*compat
	if shipped.Major < major || isOff || len(f.gpus()) == 0 || runtime.GOOS == "windows" {
		return false
	}
	if slices.ContainsFunc(f.node.declared.GPUs, func(gpu GPU) bool { return gpu.IsDesktop }) {
		return false
	}
	for _, gpu := range f.gpus() {
		row := supportOf(gpu)
		isSpared := f.driverJLL().SparesOldGPUs && exceeds(cuda(shipped.Major, 0), row.last)
		if !row.isKnown() || row.embedded || isSpared || exceeds(shipped, row.lastDriver) {
			return false
		}
	}
	return true
}

func gpuUnsupported(f *facts) []Finding {
	var findings []Finding
	var problems []string
	for _, gpu := range f.gpus() {
		row := supportOf(gpu)
		if exceeds(f.driverCUDA(), row.lastDriver) {
			findings = append(findings, Finding{
				Message: fmt.Sprintf("branch %d is the last driver for %s, but the driver is %s", row.lastBranch, smName(gpu), describeDriver(f.driver)),
				Needs:   fmt.Sprintf("driver %d or an older one", row.lastBranch),
			})
		}
		if problem := row.toolkitProblem(f.versionInUse()); problem != "" && !f.versionInUse().IsZero() {
			problems = append(problems, smName(gpu)+", which "+problem)
		}
	}
	if len(problems) > 0 {
		findings = append(findings, f.unfit("cannot run on "+strings.Join(problems, ", nor on ")))
	}
	return append(findings, gpuUnsupportedByCompiler(f)...)
}

// gpuUnsupportedByCompiler judges a compiler artifact that is not of the runtime's version.
func gpuUnsupportedByCompiler(f *facts) (findings []Finding) {
	version, needs := f.separateCompilerVersion()
	if version.IsZero() || version == f.versionInUse() {
		return nil
	}
	for _, gpu := range f.gpus() {
		if row := supportOf(gpu); !row.compiles(version) {
			findings = append(findings, Finding{
				Message: fmt.Sprintf("%s takes the compiler of CUDA %s, which has no code for %s", prefs.Compiler, version, smName(gpu)),
				At:      f.config.Compiler.Version.Origin,
				Needs:   needs,
			})
		}
	}
	return findings
}

// separateCompilerVersion returns the compiler artifact's version where the
// runtime's pin does not decide it, and what it takes to change that if no pin can.
func (f *facts) separateCompilerVersion() (version detect.Version, needs string) {
	pin, hook := f.config.Compiler, f.compilerJLL()
	switch {
	case f.outcome == nil:
	case hook.IgnoresPin && f.driverCUDA().Major >= 13:
		return cuda(13, 0), prefs.Compiler + " 0.2.1 or later"
	case !f.compilerTableIsRead():
	case pin.Follows && !hook.FollowsRuntime && !f.pinned.IsZero():
		return detect.Version(hook.Default), ""
	case !pin.Follows && !pin.Local.Value:
		return detect.Version(pin.Version.Value), ""
	}
	return detect.Version{}, ""
}

// unfit words a finding about the version in use, which another version may mend.
func (f *facts) unfit(problem string) Finding {
	subject, at := f.describeVersionInUse()
	return Finding{
		Message: subject + " " + problem,
		At:      at,
		Fix:     Fix{AnyVersion: true},
		Cause:   CauseVersion,
		Brief:   fmt.Sprintf("CUDA %s %s", f.versionInUse(), problem),
	}
}
