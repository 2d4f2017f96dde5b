package predict

import (
	"fmt"

	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
)

// Outcome is what Julia will use. It follows from the pin, the releases in the
// Manifest and the node, and is not always what the pin asks for.
type Outcome struct {
	Source report.Source
	// Version is zero where Julia has none, or where it cannot be told.
	Version cuda.Version
	Because report.Because
	// Why says in a few words how it comes about, where the pin alone does not.
	Why string
}

// String puts the outcome in a few words, such as "CUDA 12.4, local".
func (o *Outcome) String() string {
	name := "CUDA " + o.Version.String()
	if o.Version.IsZero() {
		name = "CUDA"
	}
	switch o.Source {
	case report.SourceNone:
		return "no CUDA"
	case report.SourceLocal:
		return name + ", local"
	}
	return name + ", artifacts"
}

// Report returns the outcome, which may be nil, in the shape of its JSON.
func (o *Outcome) Report() *report.Outcome {
	if o == nil {
		return nil
	}
	return &report.Outcome{Source: o.Source, Version: report.VersionOf(o.Version), Because: o.Because}
}

// choose returns what precompiling on the node would give.
func choose(pin Pin, offer Offer, host Host) *Outcome {
	switch {
	case pin.Local:
		return chooseLocal(pin, offer, host)
	case pin.Rejected:
		return none(report.BecausePin, "%s selects nothing for version = %s", offer.packages.RuntimeName(), pin.Text)
	case pin.Version.IsZero():
		return chooseByDriver(offer, host)
	case !offer.Has(pin.Version):
		return none(report.BecausePin, "%s", offer.WhyNot(pin.Version))
	}
	return &Outcome{Source: report.SourceArtifact, Version: pin.Version, Because: report.BecausePin}
}

func none(because report.Because, format string, args ...any) *Outcome {
	return &Outcome{Source: report.SourceNone, Because: because, Why: fmt.Sprintf(format, args...)}
}

func chooseLocal(pin Pin, offer Offer, host Host) *Outcome {
	outcome := &Outcome{Source: report.SourceLocal, Version: pin.Version, Because: report.BecausePin}
	if pin.Detects {
		outcome.Version, outcome.Because = host.HookSees, report.BecauseLibcudart
		outcome.Why = "detected from the loader's libcudart"
		if host.HookSees.IsZero() {
			outcome.Why = "none is pinned, and Julia can detect none"
		}
	}
	if offer.RefusesLocal(outcome.Version) {
		outcome.Why = offer.WhyNot(outcome.Version)
		outcome.Version = cuda.Version{}
	}
	return outcome
}

// chooseByDriver follows the JLL's own choice. It goes by the system's
// driver, which always serves, and not by a forward-compatible one, which may.
func chooseByDriver(offer Offer, host Host) *Outcome {
	switch {
	case len(offer.Versions) == 0:
		return none(report.BecauseDriver, "%s", offer.WhyNot(cuda.Version{}))
	case !host.HasDriver:
		return none(report.BecauseDriver, "no version is pinned, and Julia finds no driver")
	case offer.packages.cannotChoose():
		return none(report.BecauseDriver, "no version is pinned, and with this %s Julia cannot choose one", prefs.Driver)
	case offer.GivesUpOn(host.Driver):
		return none(report.BecauseDriver, "no version is pinned, and the driver finds no GPU")
	}
	outcome := &Outcome{Source: report.SourceArtifact, Because: report.BecauseDriver}
	if host.DriverCUDA().IsZero() {
		outcome.Why = "it depends on the driver, whose version is unknown"
		return outcome
	}
	outcome.Version = offer.ChoiceFor(host.Driver)
	if outcome.Version.IsZero() {
		return none(report.BecauseDriver, "%s has nothing for a driver of CUDA %s", offer.packages.RuntimeName(), host.Driver.CUDA)
	}
	outcome.Why = fmt.Sprintf("no version is pinned, and the driver is for CUDA %s", host.Driver.CUDA)
	return outcome
}

// qualifiedBy says where the version that Julia believes in is not the one that it will load.
func (o *Outcome) qualifiedBy(system System) *Outcome {
	switch installed := system.Installed(); {
	case o.Source != report.SourceLocal || o.Why != "":
	case system.Toolkit == nil:
		o.Why = "but there is no toolkit here"
	case installed.IsZero() || installed == o.Version:
	case o.Version.IsZero():
		o.Why = "it takes whichever it finds, which here is " + installed.String()
	default:
		o.Why = "but the toolkit here is " + installed.String()
	}
	return o
}
