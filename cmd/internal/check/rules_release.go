package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/prefs/release"
)

// The rules about the releases in the Manifest.

func pinUnread(in input) Findings {
	pin := in.Config.Runtime
	if !in.CUDAJL.ReadsPin {
		if in.Pin.Written.IsZero() && !pin.Local.Value {
			return nil
		}
		at := cmp.Or(pin.Version.Origin, pin.Local.Origin)
		return one(at, in.moveTo(in.releasesThat(in.suits)), "%s reads no preference, so the pin (%s) does nothing; it takes JULIA_CUDA_VERSION and JULIA_CUDA_USE_BINARYBUILDER",
			in.CUDAJLName(), in.fileLine(at)).needing("CUDA.jl 4 or later")
	}
	if pin.Local.Value == in.Pin.Local || in.HasOnlyReactant() {
		return nil
	}

	at := pin.Local.Origin
	if in.Pin.Local {
		return one(at, in.setMode(false), `the pin asks for artifacts (%s), but %s reads only version = "local" (%s), and will use the system's toolkit`,
			in.fileLine(at), in.RuntimeName(), in.fileLine(pin.Legacy))
	}
	reads := `local = "true", in quotes`
	if !in.RuntimeJLL.ReadsLocal {
		reads = `version = "local"`
	}
	return one(at, in.setMode(true), "the pin asks for local mode (%s), but %s reads only %s, and will not use the system's toolkit",
		in.fileLine(at), in.RuntimeName(), reads)
}

func packageUnsupported(in input) Findings {
	findings := in.refusals()
	if in.CUDAJL.NewerThanTable {
		for i := range findings {
			findings[i] = asGuess(findings[i], in.CUDAJLName())
		}
	}
	return append(findings, in.fatalFaults()...)
}

// asGuess lowers a finding that rests on something newer than the tables. It then fails no check, and changes no pin.
func asGuess(finding Finding, newer string) Finding {
	return Finding{
		ID:       finding.ID,
		Severity: report.Warning,
		At:       finding.At,
		Message:  finding.Message + ". That is a guess, since " + newer + " is newer than this cudapin",
	}
}

// refusals lists what the project's CUDA.jl refuses of the driver, the GPUs and the version.
func (in input) refusals() (findings Findings) {
	if in.CUDAJL.Version.IsZero() || !in.CUDAJL.ReadsPin {
		return nil
	}
	refusal := func(subject, problem string, accepts func(release.CUDAJL) bool) Finding {
		to := in.releasesThat(accepts)
		message := in.CUDAJLName() + " " + problem + to.wouldDo()
		return Finding{ID: ID{Subject: subject}, Message: message, At: in.cudaJLOrigin(), Needs: to.String(), Fix: in.moveTo(to)}
	}

	if problem := in.driverRefusal(in.CUDAJL); problem != "" {
		finding := refusal("driver", problem, in.suits)
		oldest := in.CUDAJL.OldestDriver
		isTooOld := in.DriverCUDA().Compare(oldest) < 0
		// A newer driver is a way out too, if the GPUs can have one.
		if isTooOld && in.acceptsGPUs(in.CUDAJL) {
			finding.Needs = strings.TrimSuffix(in.Driver.NeededFor(oldest)+" or later, or "+finding.Needs, ", or ")
		}
		if isTooOld && in.BundledDriverMayServe(oldest.Major) {
			finding.Severity, finding.NeedsCompatDriver, finding.Fix = report.Warning, true, nil
			finding.Message = in.CUDAJLName() + " " + problem + forwardCompatibleCaveat
		}
		findings = append(findings, finding)
	}
	for _, gpu := range in.GPUs() {
		if problem := gpuRefusal(in.CUDAJL, gpu); problem != "" {
			findings = append(findings, refusal(gpu.SM(), problem, in.suits))
		}
	}
	if problem := in.versionRefusal(in.CUDAJL); problem != "" {
		finding := refusal("version", problem, func(other release.CUDAJL) bool { return in.suits(other) && in.versionRefusal(other) == "" })
		// Only a local toolkit is a reason to move the package. An artifact is a matter for the pin.
		if !in.Pin.Local {
			finding.Fix = nil
		}
		finding.Fix, finding.BlamesVersion = slices.Concat(anyVersion, finding.Fix), true
		finding.Brief = in.CUDAJLName() + " " + problem
		findings = append(findings, finding)
	}
	return findings
}

// cudaJLOrigin returns CUDA.jl's entry in the Manifest.
func (in input) cudaJLOrigin() prefs.Origin { return in.originOf("CUDA", "CUDACore") }

func (in input) originOf(names ...string) prefs.Origin {
	if entry := in.Package(names...); entry != nil {
		return entry.Origin
	}
	return nowhere
}

// driverRefusal says why a release refuses the node's driver, or is "".
func (in input) driverRefusal(cudaJL release.CUDAJL) string {
	driver := in.DriverCUDA()
	switch {
	case driver.IsZero():
	case driver.Compare(cudaJL.OldestDriver) < 0:
		return fmt.Sprintf("needs a driver for CUDA %s or later, but the driver is %s", cudaJL.OldestDriver, in.Driver.Describe())
	case cudaJL.NewestDriverMajor != 0 && driver.Major > cudaJL.NewestDriverMajor:
		return fmt.Sprintf("refuses any driver newer than CUDA %d's, but the driver is %s", cudaJL.NewestDriverMajor, in.Driver.Describe())
	}
	return ""
}

// gpuRefusal says why a release refuses a GPU, or is "".
func gpuRefusal(cudaJL release.CUDAJL, gpu cuda.Version) string {
	switch oldest := cudaJL.OldestGPU; {
	case gpu.Compare(oldest) < 0:
		return fmt.Sprintf("needs %s or later, but the GPU is %s", oldest.SM(), gpu.SM())
	case !cudaJL.KnowsGPU(gpu):
		return "cannot compile for " + gpu.SM()
	}
	return ""
}

// versionRefusal says why a release refuses the version in use, or is "".
func (in input) versionRefusal(cudaJL release.CUDAJL) string {
	version := in.VersionInUse()
	if version.IsZero() {
		return ""
	}
	if version.Compare(cudaJL.OldestToolkit) < 0 {
		return fmt.Sprintf("needs CUDA %s or later, but would get %s", cudaJL.OldestToolkit, version)
	}
	// Where it refuses the driver that is there, that has been said.
	needsRefusedDriver := cudaJL.NewestDriverMajor != 0 && version.Major > cudaJL.NewestDriverMajor
	if needsRefusedDriver && in.DriverCUDA().Major <= cudaJL.NewestDriverMajor {
		return fmt.Sprintf("refuses every driver that can run CUDA %s", version)
	}
	for _, gpu := range in.GPUs() {
		if cudaJL.RefusesPair(gpu, version) {
			return fmt.Sprintf("refuses CUDA %s on %s", version, gpu.SM())
		}
	}
	return ""
}

// suits reports whether a release could work on the node.
func (in input) suits(cudaJL release.CUDAJL) bool {
	return in.acceptsGPUs(cudaJL) && in.driverRefusal(cudaJL) == "" && !hasKind(in.Faults(cudaJL.Version), release.NoKernel)
}

func (in input) acceptsGPUs(cudaJL release.CUDAJL) bool {
	return !slices.ContainsFunc(in.GPUs(), func(gpu cuda.Version) bool { return gpuRefusal(cudaJL, gpu) != "" })
}

func versionUnreleased(in input) Findings {
	pinned := in.Pin.Written
	if in.Pin.Written.IsZero() || release.ToolkitExists(pinned) || slices.Contains(in.Offer.Versions, in.Pin.Written) || in.IsInstalled(in.Pin.Written) {
		return nil
	}
	at := in.Config.Runtime.Version.Origin
	if in.Offer.MayBeNew(in.Pin.Written) {
		return one(at, nil, "CUDA %s (%s) is newer than any release that this cudapin knows", in.Pin.Written, in.fileLine(at)).as(report.Note)
	}
	findings := one(at, anyVersion, "there is no CUDA %s (%s)", in.Pin.Written, in.fileLine(at))
	findings[0].BlamesVersion = true
	return findings
}
