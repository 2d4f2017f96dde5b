package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/prefs/release"
)

// The rules about which versions the JLLs have.

func artifactUnavailable(in input) Findings {
	if in.Outcome == nil {
		return nil
	}
	findings := in.runtimeUnavailable()
	if len(findings) > 0 && in.Offer.IsGuess() {
		findings[0] = asGuess(findings[0], "the project's "+prefs.Runtime)
	}
	runtimeIsReported := len(findings) > 0
	for _, gap := range in.Inventory.Gaps {
		if gap.Local || (gap.Package == prefs.Runtime && runtimeIsReported) {
			continue
		}
		finding := Finding{ID: ID{Subject: gap.Package}, At: gap.Origin, Message: gap.Reason, Brief: gap.Reason, Fix: anyVersion, BlamesVersion: true}
		if at := in.Config.Runtime.Version.Origin; !in.Pin.Written.IsZero() {
			finding.At = at
			finding.Message += " (pinned at " + in.fileLine(at) + ")"
		}
		findings = append(findings, finding)
	}
	return findings
}

// runtimeUnavailable needs no installed source: the table of releases tells as much.
func (in input) runtimeUnavailable() Findings {
	asked := cmp.Or(in.Pin.Version, in.HookSees)
	at := in.Config.Runtime.Version.Origin
	finding := Finding{ID: ID{Subject: prefs.Runtime}, At: at, Fix: anyVersion, BlamesVersion: true}
	switch {
	case asked.IsZero() && !in.Pin.Local && len(in.Offer.Versions) == 0:
		to := in.releasesThat(func(cudaJL release.CUDAJL) bool { return len(in.toolkitsOf(cudaJL)) > 0 })
		finding.Message = in.Offer.WhyNot(asked) + ", so Julia will have no CUDA unless it uses the system's: " + in.cudapin("set", "--local")
		finding.Needs, finding.Fix = to.String(), nil
	case asked.IsZero():
		return nil
	case in.Pin.Local && in.Offer.RefusesLocal(asked):
		finding.Message = fmt.Sprintf(
			"%s, and even in local mode it takes no other version, so CUDA.jl will log an error on %s",
			in.Offer.WhyNot(asked), asked)
		to := in.releasesThat(func(cudaJL release.CUDAJL) bool {
			// The builds of one series differ in this, so only a later series is sure to do.
			isNewer := release.Packages{CUDA: cudaJL.Version}.Inferred().Runtime.Minor > in.Releases.Versions.Runtime.Minor
			return isNewer && in.suits(cudaJL) && runtimeOf(cudaJL).TakesAnyLocalVersion
		})
		finding.Needs, finding.Fix = to.String(), slices.Concat(anyVersion, in.moveTo(to))
		return Findings{finding}
	case in.Pin.Local:
		return nil
	case !in.Offer.Has(asked):
		finding.Brief = in.Offer.WhyNot(asked)
		finding.Message = fmt.Sprintf("pinned to %s (%s), but %s, so Julia will have no CUDA", asked, in.fileLine(at), finding.Brief)
		finding.Needs = in.releasesWithArtifact(asked).String()
		if finding.Needs != "" && !in.CUDAJL.Version.IsZero() {
			finding.Message += "; " + finding.Needs + " has it"
		}
	case in.Pin.Rejected:
		finding.Message = fmt.Sprintf(
			"%s takes only MAJOR.MINOR, so version = %s (%s) gives Julia no CUDA",
			in.RuntimeName(), in.Config.Runtime.Version.Text, in.fileLine(at))
		finding.Fix = in.setVersion(asked)
	default:
		return nil
	}
	return Findings{finding}
}

// releasesWithArtifact returns the releases of CUDA.jl whose JLL has a version.
func (in input) releasesWithArtifact(version cuda.Version) releases {
	return in.releasesThat(func(cudaJL release.CUDAJL) bool {
		takesIt := version.Compare(cudaJL.OldestToolkit) >= 0
		return takesIt && slices.Contains(in.toolkitsOf(cudaJL), version)
	})
}

func (in input) toolkitsOf(cudaJL release.CUDAJL) []cuda.Version {
	return runtimeOf(cudaJL).Toolkits(in.Platform)
}

// runtimeOf describes the newest runtime JLL that a release of CUDA.jl allows.
func runtimeOf(cudaJL release.CUDAJL) release.Runtime {
	return release.RuntimeOf(release.Packages{CUDA: cudaJL.Version}.Inferred().Runtime)
}
