package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/prefs/release"
)

// Outcome is what Julia will use. It follows from the pin, the releases in the
// Manifest and the node, and is not always what the pin asks for.
type Outcome struct {
	Source report.Source
	// Version is zero where Julia has none, or where it cannot be told.
	Version detect.Version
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

// reading is the pin as one release of the runtime's JLL reads it.
type reading struct {
	local bool
	// version is zero if the JLL sees none, and then chooses for itself.
	version detect.Version
	// rejected reports a version for which the JLL selects nothing at all.
	rejected bool
}

func readPin(pin prefs.Pin, hook release.Runtime) reading {
	isLegacy := pin.Legacy != nowhere
	// The legacy form alone also sets Local, with its own text.
	hasLocalKey := pin.Local.State == prefs.Set && pin.Local.Text != `"local"`

	var read reading
	switch {
	case !hook.ReadsLocal:
		read.local = isLegacy
	case !hasLocalKey:
		read.local = pin.Local.Value && hook.ReadsLegacy
	case isString(pin.Local.Text) || hook.ReadsBooleanLocal:
		read.local = pin.Local.Value
	}

	switch version := pin.Version; {
	case isLegacy && !hook.ReadsActualVersion:
	case version.State == prefs.Set:
		read.version = detect.Version(version.Value)
		read.rejected = hook.NeedsExactVersion && !isExact(version)
	case version.State == prefs.Invalid && hook.NeedsExactVersion:
		// These hooks take any other string for the name of an artifact.
		read.rejected = isString(version.Text) || !hook.IgnoresNonString
	}
	return read
}

// isString reports whether the text of a setting is a TOML string.
func isString(text string) bool { return strings.HasPrefix(text, `"`) }

// isExact reports whether a version as written equals X.Y.0, with no prerelease or build.
func isExact(version prefs.Setting[prefs.Version]) bool {
	text := strings.TrimLeft(strings.Trim(version.Text, `"`), "vV")
	return strings.Trim(text, "0123456789.") == "" && release.Parse(text).Patch == 0
}

// predict returns what precompiling on the judged node would give.
func (f *facts) predict() *Outcome {
	switch {
	case f.reading.local:
		return f.predictLocal()
	case f.reading.rejected:
		return none(report.BecausePin, "%s selects nothing for version = %s", f.runtimeName(), f.config.Runtime.Version.Text)
	case f.reading.version.IsZero():
		return f.predictFromDriver()
	case !f.offers(f.reading.version):
		return none(report.BecausePin, "%s", f.whyNotOffered(f.reading.version))
	}
	return &Outcome{Source: report.SourceArtifact, Version: f.reading.version, Because: report.BecausePin}
}

func none(because report.Because, format string, args ...any) *Outcome {
	return &Outcome{Source: report.SourceNone, Because: because, Why: fmt.Sprintf(format, args...)}
}

func (f *facts) predictLocal() *Outcome {
	outcome := &Outcome{Source: report.SourceLocal, Version: f.reading.version, Because: report.BecausePin}
	if f.hookDetects() {
		outcome.Version, outcome.Because = f.hookSees, report.BecauseLibcudart
		outcome.Why = "detected from the loader's libcudart"
		if f.hookSees.IsZero() {
			outcome.Why = "none is pinned, and Julia can detect none"
		}
	}
	if f.refusesLocalVersion(outcome.Version) {
		outcome.Why = f.whyNotOffered(outcome.Version)
		outcome.Version = detect.Version{}
	}
	return outcome
}

// qualifyLocalOutcome says where the version that Julia believes in is not the one that it will load.
func (f *facts) qualifyLocalOutcome() {
	outcome := f.outcome
	if outcome == nil || outcome.Source != report.SourceLocal || outcome.Why != "" {
		return
	}
	switch installed := f.installed(); {
	case f.toolkit == nil:
		outcome.Why = "but there is no toolkit here"
	case installed.IsZero() || installed == outcome.Version:
	case outcome.Version.IsZero():
		outcome.Why = "it takes whichever it finds, which here is " + installed.String()
	default:
		outcome.Why = "but the toolkit here is " + installed.String()
	}
}

// hookDetects reports that the JLL asks the loader's libcudart for the version.
func (f *facts) hookDetects() bool {
	return f.reading.local && f.reading.version.IsZero() && f.hook.ReadsLocal
}

// refusesLocalVersion reports that the JLL drops a local toolkit's version because it has no artifact of that number.
func (f *facts) refusesLocalVersion(version detect.Version) bool {
	return !version.IsZero() && !f.hook.TakesAnyLocalVersion && !f.offers(version)
}

// predictFromDriver follows the JLL's own choice. It goes by the system's
// driver, which always serves, and not by a forward-compatible one, which may.
func (f *facts) predictFromDriver() *Outcome {
	if !f.juliaHasDriver() {
		return none(report.BecauseDriver, "no version is pinned, and Julia finds no driver")
	}
	outcome := &Outcome{Source: report.SourceArtifact, Because: report.BecauseDriver}
	if f.driver.CUDA.IsZero() {
		outcome.Why = "it depends on the driver, whose version is unknown"
		return outcome
	}
	outcome.Version = f.hookChoice(f.driver)
	if outcome.Version.IsZero() {
		return none(report.BecauseDriver, "%s has nothing for a driver of CUDA %s", f.runtimeName(), f.driver.CUDA)
	}
	outcome.Why = fmt.Sprintf("no version is pinned, and the driver is for CUDA %s", f.driver.CUDA)
	return outcome
}

// hookChoice returns the toolkit that the JLL takes for a driver, or zero.
func (f *facts) hookChoice(driver *detect.Driver) detect.Version {
	choices := slices.DeleteFunc(slices.Clone(f.offered), func(toolkit detect.Version) bool {
		return toolkit == detect.Version(f.hook.Preview) || !runsOnDriver(toolkit, driver.CUDA)
	})
	if f.hook.LooksAtGPUs {
		// The newest GPU comes first. An older one that would leave no choice is given up.
		for _, gpu := range slices.Backward(slices.SortedFunc(slices.Values(driver.GPUs), detect.Version.Compare)) {
			supporting := slices.DeleteFunc(slices.Clone(choices), func(toolkit detect.Version) bool { return !supportOf(gpu).compiles(toolkit) })
			if len(supporting) > 0 {
				choices = supporting
			}
		}
	}
	if len(choices) == 0 {
		return detect.Version{}
	}
	return choices[len(choices)-1]
}

// offers reports whether the runtime's JLL has an artifact for a version. Of a
// release that neither the table nor its own source describes, no upper bound is claimed.
func (f *facts) offers(version detect.Version) bool {
	if slices.Contains(f.offered, version) {
		return true
	}
	isUndescribed := len(f.inventory.Offered) == 0 && (f.hook.NewerThanTable || f.releases.Versions.Runtime.IsZero())
	return isUndescribed && f.mayBeNew(version)
}

// mayBeNew reports whether a CUDA may have been released since the table was
// written. Packages that are newer than the table may be years ahead of it.
func (f *facts) mayBeNew(version detect.Version) bool {
	if f.hook.NewerThanTable || f.cudaJL.NewerThanTable {
		newest := release.RuntimeOf(release.Version{}).Toolkits(release.X86)
		isPlausible := version.Major < 20 && version.Minor < 10
		return isPlausible && version.Compare(detect.Version(newest[len(newest)-1])) > 0
	}
	return release.CUDA(version).MayBeNew()
}

func (f *facts) whyNotOffered(version detect.Version) string {
	if len(f.offered) == 0 {
		return f.runtimeName() + " has no toolkit for this kind of machine"
	}
	newest := f.offered[len(f.offered)-1]
	if version.Compare(newest) > 0 {
		return fmt.Sprintf("%s has nothing newer than %s", f.runtimeName(), newest)
	}
	return fmt.Sprintf("%s has no CUDA %s", f.runtimeName(), version)
}

// runtimeName names the runtime's JLL, with its release if that is known.
func (f *facts) runtimeName() string {
	if version := f.releases.Versions.Runtime; !version.IsZero() {
		return prefs.Runtime + " " + version.String()
	}
	return prefs.Runtime
}

// versionInUse returns the version whose libraries will run, or zero.
func (f *facts) versionInUse() detect.Version {
	switch {
	case f.usesSystem() && !f.installed().IsZero():
		return f.installed()
	case !f.cudaJL.ReadsPin:
		return detect.Version{}
	case f.outcome == nil || f.localMode:
		return f.pinned
	}
	return f.outcome.Version
}

// describeVersionInUse names that version for a message, with the place that chooses it.
func (f *facts) describeVersionInUse() (string, prefs.Origin) {
	version, at := f.versionInUse(), f.config.Runtime.Version.Origin
	switch {
	case version == f.pinned:
		return fmt.Sprintf("the pinned CUDA %s (%s)", version, f.fileLine(at)), at
	case f.usesSystem() && version == f.installed():
		return fmt.Sprintf("the installed CUDA %s (%s)", version, f.toolkit.Root), nowhere
	}
	return fmt.Sprintf("CUDA %s, which Julia takes for want of a pin,", version), nowhere
}
