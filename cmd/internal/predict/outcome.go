package predict

import (
	"fmt"

	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/prefs/release"
)

// Outcome is what Julia will use. It follows from the pin, the releases in the
// Manifest and the node, and is not always what the pin asks for.
type Outcome struct {
	Source Source
	// Version is zero where Julia has none, or where it cannot be told.
	Version cuda.Version
	Because Because
	// Why says in a few words how it comes about, where the pin alone does not.
	Why string
}

// Source is where Julia's toolkit comes from.
type Source string

// The sources.
const (
	FromArtifact Source = "artifact"
	FromLocal    Source = "local"
	NoCUDA       Source = "none"
)

// Because is what decides an outcome.
type Because string

// What can decide an outcome.
const (
	ByPin       Because = "pin"
	ByDriver    Because = "driver"
	ByLibcudart Because = "libcudart"
	ByCache     Because = "cache"
)

// String puts the outcome in a few words, such as "CUDA 12.4, local".
func (o *Outcome) String() string {
	name := "CUDA " + o.Version.String()
	if o.Version.IsZero() {
		name = "CUDA"
	}
	switch o.Source {
	case NoCUDA:
		return "no CUDA"
	case FromLocal:
		return name + ", local"
	}
	return name + ", artifacts"
}

// choose returns what precompiling on the node would give.
func (p *Prediction) choose() *Outcome {
	switch pin := p.Pin; {
	case pin.Local:
		return p.chooseLocal()
	case pin.Rejected:
		return none(ByPin, "%s selects nothing for version = %s", p.RuntimeName(), p.Config.Runtime.Version.Text)
	case pin.Version.IsZero():
		return p.chooseByDriver()
	case !p.Offers(pin.Version):
		return none(ByPin, "%s", p.WhyNotOffered(pin.Version))
	}
	return &Outcome{Source: FromArtifact, Version: p.Pin.Version, Because: ByPin}
}

func none(because Because, format string, args ...any) *Outcome {
	return &Outcome{Source: NoCUDA, Because: because, Why: fmt.Sprintf(format, args...)}
}

// chooseLocal also says where the version that Julia believes in is not the one that it will load.
func (p *Prediction) chooseLocal() *Outcome {
	o := &Outcome{Source: FromLocal, Version: p.Pin.Version, Because: ByPin}
	if p.Pin.Detects {
		o.Version, o.Because = p.HookSees, ByLibcudart
	}
	switch installed := p.Installed(); {
	case p.RefusesLocal(o.Version):
		o.Why = p.WhyNotOffered(o.Version)
		o.Version = cuda.Version{}
	case p.Pin.Detects && o.Version.IsZero():
		o.Why = "none is pinned, and Julia can detect none"
	case p.Pin.Detects:
		o.Why = "detected from the loader's libcudart"
	case p.Toolkit == nil:
		o.Why = "but there is no toolkit here"
	case installed.IsZero() || installed == o.Version:
	case o.Version.IsZero():
		o.Why = "it takes whichever it finds, which here is " + installed.String()
	default:
		o.Why = "but the toolkit here is " + installed.String()
	}
	return o
}

// chooseByDriver follows the JLL's own choice. It goes by the system's
// driver, which always serves, and not by a forward-compatible one, which may.
func (p *Prediction) chooseByDriver() *Outcome {
	driver := p.Node.Driver
	switch {
	case len(p.Offer.Versions) == 0:
		return none(ByDriver, "%s", p.WhyNotOffered(cuda.Version{}))
	case !p.HasDriver:
		return none(ByDriver, "no version is pinned, and Julia finds no driver")
	case HasFault(release.Faults(release.Setup{Release: p.ReleaseOf, Unpinned: true}), release.NoChoice):
		return none(ByDriver, "no version is pinned, and with this %s Julia cannot choose one", prefs.Driver)
	case p.GivesUpOn(driver):
		return none(ByDriver, "no version is pinned, and the driver finds no GPU")
	case p.Node.DriverCUDA().IsZero():
		return &Outcome{Source: FromArtifact, Because: ByDriver, Why: "it depends on the driver, whose version is unknown"}
	}
	version := p.ChoiceFor(driver)
	if version.IsZero() {
		return none(ByDriver, "%s has nothing for a driver of CUDA %s", p.RuntimeName(), driver.CUDA)
	}
	return &Outcome{Source: FromArtifact, Version: version, Because: ByDriver, Why: "no version is pinned, and the driver is for CUDA " + driver.CUDA.String()}
}
