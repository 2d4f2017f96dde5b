package predict

import (
	"fmt"
	"slices"

	"github.com/cudapin/cudapin/artifacts"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs/release"
)

// Offer is the toolkits for which the runtime's JLL has an artifact.
type Offer struct {
	// Versions is sorted, oldest first.
	Versions []cuda.Version

	packages Packages
	previews []cuda.Version
	// isFromSource reports whether the installed JLL gave the list, and not the table.
	isFromSource bool
}

func offerOfTable(packages Packages) Offer {
	jll := packages.RuntimeJLL
	return Offer{Versions: packages.toolkits, packages: packages, previews: []cuda.Version{jll.Preview}}
}

// withSource returns the installed JLL's own offer, if the inventory has it.
func (o Offer) withSource(inventory *artifacts.Inventory) Offer {
	if len(inventory.Offered) > 0 {
		o.Versions, o.previews, o.isFromSource = inventory.Offered, inventory.Previews, true
	}
	return o
}

// Has reports whether there is an artifact for a version. Of a release that
// neither the table nor its own source describes, no upper bound is claimed.
func (o Offer) Has(version cuda.Version) bool {
	if slices.Contains(o.Versions, version) {
		return true
	}
	isUndescribed := !o.isFromSource && (o.packages.RuntimeJLL.NewerThanTable || o.packages.Releases.Versions.Runtime.IsZero())
	return isUndescribed && o.MayBeNew(version)
}

// IsPreview reports whether only a pin selects a version.
func (o Offer) IsPreview(version cuda.Version) bool {
	return slices.Contains(o.previews, version)
}

// IsGuess reports whether the JLL is newer than the table, and not installed either.
func (o Offer) IsGuess() bool {
	isUnlisted := o.packages.Releases.Versions.Runtime.IsZero() && o.packages.CUDAJL.NewerThanTable
	return !o.isFromSource && (o.packages.RuntimeJLL.NewerThanTable || isUnlisted)
}

// GivesUpOn reports whether the JLL, with no pin, takes no CUDA because a driver does not start or finds no GPU.
func (o Offer) GivesUpOn(driver *detect.Driver) bool {
	findsNone := driver.GPUs != nil && len(driver.GPUs) == 0
	return o.packages.RuntimeJLL.NeedsWorkingDriver && (findsNone || driver.Fault > detect.NoFault)
}

// MayBeNew reports whether a CUDA may have been released since the table was
// written. Packages that are newer than the table may be years ahead of it.
func (o Offer) MayBeNew(version cuda.Version) bool {
	if o.packages.RuntimeJLL.NewerThanTable || o.packages.CUDAJL.NewerThanTable {
		newest := release.RuntimeOf(release.Version{}).Toolkits(release.X86)
		isPlausible := version.Major < 20 && version.Minor < 10
		return isPlausible && version.Compare(newest[len(newest)-1]) > 0
	}
	return release.ToolkitMayBeNew(version)
}

// WhyNot says that a version is not on offer.
func (o Offer) WhyNot(version cuda.Version) string {
	name := o.packages.RuntimeName()
	if len(o.Versions) == 0 {
		return name + " has no toolkit for this kind of machine"
	}
	if newest := o.Versions[len(o.Versions)-1]; version.Compare(newest) > 0 {
		return fmt.Sprintf("%s has nothing newer than %s", name, newest)
	}
	return fmt.Sprintf("%s has no CUDA %s", name, version)
}

// RefusesLocal reports whether the JLL drops a local toolkit's version because it has no artifact of that number.
func (o Offer) RefusesLocal(version cuda.Version) bool {
	return !version.IsZero() && !o.packages.RuntimeJLL.TakesAnyLocalVersion && !o.Has(version)
}

// ChoiceFor returns the toolkit that the JLL takes for a driver when there is no pin, or zero.
func (o Offer) ChoiceFor(driver *detect.Driver) cuda.Version {
	choices := slices.DeleteFunc(slices.Clone(o.Versions), func(toolkit cuda.Version) bool {
		return o.IsPreview(toolkit) || !cuda.RunsOnDriver(toolkit, driver.CUDA)
	})
	if o.packages.RuntimeJLL.LooksAtGPUs {
		// The newest GPU comes first. An older one that would leave no choice is given up.
		for _, gpu := range slices.Backward(Host{Driver: driver}.GPUs()) {
			row := cuda.SupportOf(gpu)
			supporting := slices.DeleteFunc(slices.Clone(choices), func(toolkit cuda.Version) bool {
				return !row.Compiles(toolkit) || (o.packages.RuntimeJLL.LooksAtLibraries && row.ToolkitProblem(toolkit) != "")
			})
			if len(supporting) > 0 {
				choices = supporting
			}
		}
	}
	if len(choices) == 0 {
		return cuda.Version{}
	}
	return choices[len(choices)-1]
}
