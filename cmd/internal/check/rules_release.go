package check

import (
	"cmp"
	"strings"

	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/prefs/release"
)

// The rules about the releases in the Manifest.

func pinUnread(p *Pass) {
	switch pin := p.Config.Runtime; {
	case !p.CUDAJL.ReadsPin && (!p.Pin.Written.IsZero() || pin.Local.Value):
		fix := Fix{Release: NewestRun(p.suits), Get: "CUDA.jl 4 or later", Advice: "it takes JULIA_CUDA_VERSION and JULIA_CUDA_USE_BINARYBUILDER"}
		p.Report(Finding{Effect: Fails, At: cmp.Or(pin.Version.Origin, pin.Local.Origin), Fix: fix},
			"%s reads no preference, so the pin does nothing", p.CUDAJLName())
	case !p.ReadsPin() || pin.Local.Value == p.Pin.Local:
	case p.Pin.Local:
		p.Report(Finding{Effect: Fails, At: pin.Local.Origin, Fix: Fix{Edit: p.setMode(false)}},
			`the pin asks for artifacts, but %s reads only version = "local" at %s, and will use the system's toolkit`, p.RuntimeName(), p.fileLine(pin.Legacy))
	default:
		reads := `local = "true", in quotes`
		if !p.RuntimeJLL.ReadsLocal {
			reads = `version = "local"`
		}
		p.Report(Finding{Effect: Fails, At: pin.Local.Origin, Fix: Fix{Edit: p.setMode(true)}},
			"the pin asks for local mode, but %s reads only %s, and will not use the system's toolkit", p.RuntimeName(), reads)
	}
}

func packageUnsupported(p *Pass) {
	if !p.CUDAJL.Version.IsZero() && p.CUDAJL.ReadsPin {
		p.reportRefusals()
	}
	if !p.CUDAJL.Version.IsZero() || !p.Releases.Versions.Runtime.IsZero() || p.Reactant != nil {
		p.reportFatalFaults()
	}
}

// reportRefusals reports what the project's CUDA.jl refuses of the driver, the GPUs and the version.
func (p *Pass) reportRefusals() {
	refuses := func(f Finding, problem string) {
		f.At = p.originOf("CUDA")
		p.Report(guessIf(p.CUDAJL.NewerThanTable, p.CUDAJLName(), f), "%s %s", p.CUDAJLName(), problem)
	}

	oldest := p.CUDAJL.OldestDriver
	isTooOld := p.Node.DriverCUDA().Before(oldest)
	brief := p.CUDAJLName() + " refuses driver " + p.Node.Driver.Name()
	switch problem := p.driverRefusal(p.CUDAJL); {
	case problem == "":
	case isTooOld && p.BundledDriverMayServe(oldest.Major):
		refuses(Finding{Effect: Risk, Subject: CompatDriver, Fix: Fix{Get: p.driverOrRelease().Get, Advice: compatCaveat}}, problem)
	case isTooOld:
		refuses(Finding{Effect: Fails, Subject: "driver", Brief: brief, Fix: p.driverOrRelease()}, problem)
	default:
		refuses(Finding{Effect: Fails, Subject: "driver", Brief: brief, Fix: moveTo(p.suits)}, problem)
	}

	for _, gpu := range p.Node.GPUs {
		if problem := gpuRefusal(p.CUDAJL, gpu); problem != "" {
			refuses(Finding{Effect: Fails, Subject: gpu.SM(), Fix: moveTo(p.suits)}, problem)
		}
	}

	version := p.VersionInUse()
	if problem := p.versionRefusal(p.CUDAJL, version); problem != "" {
		fix := moveTo(func(other release.CUDAJL) bool { return p.suits(other) && p.versionRefusal(other, version) == "" })
		// Only a local toolkit is a reason to move the package. An artifact is a matter for the pin.
		if !p.Pin.Local {
			fix.Release = Releases{}
		}
		refuses(Finding{Effect: Fails, Subject: TheVersion, Brief: p.CUDAJLName() + " refuses CUDA " + version.String(), Fix: fix}, problem)
	}
}

// driverOrRelease is the fix for a driver that is too old for CUDA.jl. A newer one is a way out too, if the GPUs can have it.
func (p *Pass) driverOrRelease() Fix {
	fix := moveTo(p.suits)
	if p.acceptsGPUs(p.CUDAJL) {
		fix.Get = strings.TrimSuffix(p.Node.Driver.NeededFor(p.CUDAJL.OldestDriver)+" or later, or "+fix.Get, ", or ")
	}
	return fix
}

// originOf returns a package's entry in the Manifest.
func (p *Pass) originOf(name string) prefs.Origin {
	entry := p.Package(name)
	if name == "CUDA" {
		entry = p.Package(name, "CUDACore")
	}
	if entry == nil {
		return nowhere
	}
	return entry.Origin
}
