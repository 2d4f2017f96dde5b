package predict

import (
	"fmt"
	"slices"

	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs/release"
)

// Offer is the toolkits for which the runtime's JLL has an artifact.
type Offer struct {
	// Versions is sorted, oldest first. Only a pin selects one of Previews.
	Versions, Previews []cuda.Version
	// IsFromSource reports whether the installed JLL gave the list, and not the table.
	IsFromSource bool
}

// Offers reports whether there is an artifact for a version. Of a release that
// neither the table nor its own source describes, no upper bound is claimed.
func (p *Prediction) Offers(version cuda.Version) bool {
	isUndescribed := !p.Offer.IsFromSource && (p.RuntimeJLL.NewerThanTable || p.Releases.Versions.Runtime.IsZero())
	return slices.Contains(p.Offer.Versions, version) || (isUndescribed && p.MayBeNew(version))
}

// OfferIsGuess reports whether the JLL is newer than the table, and not installed either.
func (p *Prediction) OfferIsGuess() bool {
	isUnlisted := p.Releases.Versions.Runtime.IsZero() && p.CUDAJL.NewerThanTable
	return !p.Offer.IsFromSource && (p.RuntimeJLL.NewerThanTable || isUnlisted)
}

// GivesUpOn reports whether the JLL, with no pin, takes no CUDA because a driver does not start or finds no GPU.
func (p *Prediction) GivesUpOn(driver *detect.Driver) bool {
	findsNone := driver != nil && ((driver.GPUs != nil && len(driver.GPUs) == 0) || driver.Fault > detect.NoFault)
	return p.RuntimeJLL.NeedsWorkingDriver && findsNone
}

// MayBeNew reports whether a CUDA may have been released since the table was
// written. Packages that are newer than the table may be years ahead of it.
func (p *Prediction) MayBeNew(version cuda.Version) bool {
	if p.RuntimeJLL.NewerThanTable || p.CUDAJL.NewerThanTable {
		known := release.Toolkits()
		return version.Major < 20 && version.Minor < 10 && version.Exceeds(known[len(known)-1])
	}
	return release.ToolkitMayBeNew(version)
}

// WhyNotOffered says that there is no artifact for a version.
func (p *Prediction) WhyNotOffered(version cuda.Version) string {
	offered := p.Offer.Versions
	if len(offered) == 0 {
		return p.RuntimeName() + " has no toolkit for this kind of machine"
	}
	if newest := offered[len(offered)-1]; version.Exceeds(newest) {
		return fmt.Sprintf("%s has nothing newer than %s", p.RuntimeName(), newest)
	}
	return fmt.Sprintf("%s has no CUDA %s", p.RuntimeName(), version)
}

// RefusesLocal reports whether the JLL drops a local toolkit's version because it has no artifact of that number.
func (p *Prediction) RefusesLocal(version cuda.Version) bool {
	return !version.IsZero() && !p.RuntimeJLL.TakesAnyLocalVersion && !p.Offers(version)
}

// ChoiceFor returns the toolkit that the JLL takes for a driver when there is no pin, or zero.
func (p *Prediction) ChoiceFor(driver *detect.Driver) cuda.Version {
	var choices []cuda.Version
	for _, toolkit := range p.Offer.Versions {
		if !slices.Contains(p.Offer.Previews, toolkit) && cuda.RunsOnDriver(toolkit, driver.CUDA) {
			choices = append(choices, toolkit)
		}
	}
	// The newest GPU comes first. An older one that would leave no choice is given up.
	for _, gpu := range slices.Backward(slices.SortedFunc(slices.Values(driver.GPUs), cuda.Version.Compare)) {
		row := cuda.SupportOf(gpu)
		supporting := slices.DeleteFunc(slices.Clone(choices), func(toolkit cuda.Version) bool {
			return !row.Compiles(toolkit) || (p.RuntimeJLL.LooksAtLibraries && row.ToolkitProblem(toolkit) != "")
		})
		if p.RuntimeJLL.LooksAtGPUs && len(supporting) > 0 {
			choices = supporting
		}
	}
	if len(choices) == 0 {
		return cuda.Version{}
	}
	return choices[len(choices)-1]
}
