package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
)

// The rules about whether the toolkit, the driver and the GPUs go together.

func driverTooOld(in input) Findings {
	return slices.Concat(driverTooOldForGPU(in), driverTooOldForVersion(in), reactantDriverTooOld(in), numbaDriverTooOld(in))
}

// driverTooOldForGPU holds a driver to the first toolkit that knew the GPU.
func driverTooOldForGPU(in input) (findings Findings) {
	for _, gpu := range in.GPUs() {
		first := cuda.SupportOf(gpu).First
		if in.DriverCUDA().IsZero() || in.DriverCUDA().Compare(first) >= 0 {
			continue
		}
		needs := fmt.Sprintf("a driver for CUDA %s or later", first)
		findings = append(findings, Finding{
			ID:      ID{Subject: gpu.SM()},
			Message: fmt.Sprintf("%s needs %s, but the driver is %s", gpu.SM(), needs, in.Driver.Describe()),
			Needs:   needs,
		})
	}
	return findings
}

func driverTooOldForVersion(in input) Findings {
	choosesNothing := in.Outcome != nil && in.Outcome.Source == report.SourceNone && in.Outcome.Because == report.BecauseDriver
	if choosesNothing && in.HasDriver && !in.DriverCUDA().IsZero() && len(in.Offer.Versions) > 0 && in.Offer.ChoiceFor(in.Driver).IsZero() {
		finding := Finding{Message: "Julia will have no CUDA: " + in.Outcome.Why, Needs: "a newer driver"}
		if in.Driver.IsNewerThanTable() {
			finding = asGuess(finding, "the driver")
		}
		return Findings{finding}
	}
	version := in.VersionInUse()
	needed := in.Driver.NeededFor(version)
	if needed == "" {
		return nil
	}
	finding := in.unfit(fmt.Sprintf("needs %s or later, but the driver is %s", needed, in.Driver.Describe()))
	// A newer driver is no way out for a GPU that this version has dropped.
	if !slices.ContainsFunc(in.GPUs(), func(gpu cuda.Version) bool { return version.Exceeds(cuda.SupportOf(gpu).Last) }) {
		finding.Needs = needed + " or later"
	}
	if in.Driver.IsNewerThanTable() {
		return Findings{asGuess(finding, "the driver")}
	}
	if in.BundledDriverMayServe(version.Major) {
		finding.Severity = report.Warning
		finding.Message += forwardCompatibleCaveat
		finding.Fix, finding.NeedsCompatDriver = nil, true
	}
	return Findings{finding}
}

const forwardCompatibleCaveat = "; it works only if the forward-compatible driver of CUDA_Driver_jll starts on this node"

func gpuUnsupported(in input) Findings {
	var findings Findings
	for _, gpu := range in.GPUs() {
		row := cuda.SupportOf(gpu)
		if in.DriverCUDA().Exceeds(row.LastDriver) {
			findings = append(findings, Finding{
				ID:      ID{Subject: "driver for " + gpu.SM()},
				Message: fmt.Sprintf("branch %d is the last driver for %s, but the driver is %s", row.LastBranch, gpu.SM(), in.Driver.Describe()),
				Needs:   fmt.Sprintf("driver %d or an older one", row.LastBranch),
			})
		}
	}
	if problem := in.gpuProblems(in.VersionInUse()); problem != "" {
		findings = append(findings, in.unfit(problem))
	}
	return slices.Concat(findings, gpuUnsupportedByCompiler(in), reactantGPUUnsupported(in))
}

// gpuProblems says on which of the node's GPUs a toolkit cannot run, or is "".
func (in input) gpuProblems(toolkit cuda.Version) string {
	var problems []string
	for _, gpu := range in.GPUs() {
		if problem := cuda.SupportOf(gpu).ToolkitProblem(toolkit); problem != "" && !toolkit.IsZero() {
			problems = append(problems, gpu.SM()+", which "+problem)
		}
	}
	if problems == nil {
		return ""
	}
	return "cannot run on " + strings.Join(problems, ", nor on ")
}

// gpuUnsupportedByCompiler checks a compiler artifact that is not of the runtime's version.
func gpuUnsupportedByCompiler(in input) (findings Findings) {
	version, needs := in.separateCompilerVersion()
	if version.IsZero() || version == in.VersionInUse() {
		return nil
	}
	var fix Fix
	if needs != "" {
		fix = in.update(prefs.Compiler)
	}
	for _, gpu := range in.GPUs() {
		if row := cuda.SupportOf(gpu); !row.Compiles(version) {
			findings = append(findings, Finding{
				ID:      ID{Subject: "compiler for " + gpu.SM()},
				Message: fmt.Sprintf("%s takes the compiler of CUDA %s, which has no code for %s", prefs.Compiler, version, gpu.SM()),
				At:      in.Config.Compiler.Version.Origin,
				Needs:   needs,
				Fix:     fix,
			})
		}
	}
	return findings
}

// separateCompilerVersion returns the compiler artifact's version where the
// runtime's pin does not decide it, and what it takes to change that if no pin can.
func (in input) separateCompilerVersion() (version cuda.Version, needs string) {
	pin, hook := in.Config.Compiler, in.CompilerJLL
	switch {
	case in.Outcome == nil:
	case hook.IgnoresPin && in.DriverCUDA().Major >= 13:
		return cuda.Version{Major: 13}, prefs.Compiler + " 0.2.1 or later"
	case !in.CompilerTableIsRead():
	case pin.Follows && !hook.FollowsRuntime && !in.Pin.Written.IsZero():
		return hook.Default, ""
	case !pin.Follows && !pin.Local.Value:
		return pin.Version.Value, ""
	}
	return cuda.Version{}, ""
}

// unfit words a finding about the version in use, which another version may fix.
func (in input) unfit(problem string) Finding {
	subject, at := in.describeVersionInUse()
	return Finding{
		Message:       subject + " " + problem,
		At:            at,
		Fix:           anyVersion,
		BlamesVersion: true,
		Brief:         fmt.Sprintf("CUDA %s %s", in.VersionInUse(), problem),
	}
}

// describeVersionInUse names that version for a message, with the place that chooses it.
func (in input) describeVersionInUse() (string, prefs.Origin) {
	version, at := in.VersionInUse(), in.Config.Runtime.Version.Origin
	switch {
	case version == in.Pin.Written:
		return fmt.Sprintf("the pinned CUDA %s (%s)", version, in.fileLine(at)), at
	case in.UsesSystem && version == in.Installed():
		return fmt.Sprintf("the installed CUDA %s (%s)", version, in.Toolkit.Root), nowhere
	}
	return fmt.Sprintf("no version is pinned, so Julia will pick CUDA %s, which", version), nowhere
}

// numbaDriverTooOld is the part of driver-too-old that holds within one major:
// the driver compiles Numba's PTX, and rejects that of a toolkit newer than itself.
func numbaDriverTooOld(in input) Findings {
	if in.Audit == nil || in.DriverCUDA().IsZero() || in.Audit.PTXVersion.Compare(in.DriverCUDA()) <= 0 {
		return nil
	}
	return one(nowhere, nil,
		"%s hands the PTX of CUDA %s (%s) to a driver for CUDA %s, which will reject it; use a toolkit up to %s, or a newer driver",
		in.Consumer.Title, in.Audit.PTXVersion, in.Audit.PTXCompiler, in.Driver.CUDA, in.Driver.CUDA).about("PTX")
}
