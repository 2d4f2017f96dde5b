package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cudapin/cudapin/artifacts"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/cmd/internal/shellenv"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/prefs"
)

// The rules about what Julia will download.

func artifactUnavailable(f *facts) []Finding {
	if f.outcome == nil {
		return nil
	}
	findings := f.runtimeUnavailable()
	runtimeIsReported := len(findings) > 0
	for _, gap := range f.inventory.Gaps {
		if gap.Local || (gap.Package == prefs.Runtime && runtimeIsReported) {
			continue
		}
		finding := Finding{At: gap.Origin, Message: gap.Reason, Brief: gap.Reason, Fix: Fix{AnyVersion: true}, Cause: CauseVersion}
		if at := f.config.Runtime.Version.Origin; !f.pinned.IsZero() {
			finding.At = at
			finding.Message += " (pinned at " + f.fileLine(at) + ")"
		}
		findings = append(findings, finding)
	}
	return findings
}

// runtimeUnavailable needs no installed source: the table of releases tells as much.
func (f *facts) runtimeUnavailable() []Finding {
	asked := cmp.Or(f.reading.version, f.hookSees)
	at := f.config.Runtime.Version.Origin
	finding := Finding{At: at, Fix: Fix{AnyVersion: true}, Cause: CauseVersion}
	switch {
	case asked.IsZero():
		return nil
	case f.localMode && f.refusesLocalVersion(asked):
		finding.Message = fmt.Sprintf(
			"%s, and even in local mode it takes no other version, so CUDA.jl will log an error on %s",
			f.whyNotOffered(asked), asked)
		finding.Needs = "CUDA.jl 5.1.0 or later"
		return []Finding{finding}
	case f.localMode:
		return nil
	case !f.offers(asked):
		finding.Brief = f.whyNotOffered(asked)
		finding.Message = fmt.Sprintf("pinned to %s (%s), but %s, so Julia will have no CUDA", asked, f.fileLine(at), finding.Brief)
		finding.Needs = f.releasesWithArtifact(asked)
		if finding.Needs != "" && !f.cudaJL.Version.IsZero() {
			finding.Message += "; " + finding.Needs + " has it"
		}
	case f.reading.rejected:
		finding.Message = fmt.Sprintf(
			"%s takes only MAJOR.MINOR, so version = %s (%s) gives Julia no CUDA",
			f.runtimeName(), f.config.Runtime.Version.Text, f.fileLine(at))
		finding.Fix = f.setVersion(asked)
	default:
		return nil
	}
	return []Finding{finding}
}

// absent names the packages with an artifact or a source that Julia would have to download.
func (f *facts) absent() (packages []string) {
	for _, artifact := range slices.Concat(f.inventory.Sources, f.inventory.Artifacts) {
		isAbsent := artifact.State == artifacts.Missing && artifact.Empty == "" && artifact.Denied == ""
		if isAbsent && !slices.Contains(packages, artifact.Package) {
			packages = append(packages, artifact.Package)
		}
	}
	return packages
}

func artifactMissing(f *facts) (findings []Finding) {
	// fetch refuses without a pinned version, and whenever the files ask for local mode.
	canFetch := !f.pinned.IsZero() && !f.config.Runtime.Local.Value

	if absent := f.absent(); len(absent) > 0 && f.outcome.Source == report.SourceArtifact {
		findings = one(f.config.Runtime.Version.Origin, Fix{Fetch: canFetch},
			"no depot has all that %s will need for CUDA %s, so Julia will fail on a node with no network", wording.List(absent), f.outcome.Version)
		if f.pinned.IsZero() {
			findings[0].Message += "; pin that version, and cudapin fetch can download it"
		}
	}
	for _, artifact := range slices.Concat(f.inventory.Sources, f.inventory.Artifacts) {
		fix := Fix{Fetch: canFetch && artifact.State == artifacts.Missing}
		switch {
		case artifact.Denied != "":
			findings = append(findings, one(artifact.Origin, fix,
				"Julia cannot load %s: %s: permission denied; its owner can open it with chmod -R go+rX",
				artifact.Package, artifact.Denied)...)
		case artifact.Empty != "":
			if !canFetch {
				fix.Manual = shellenv.Command("rm", "-r", artifact.Empty)
			}
			findings = append(findings, one(artifact.Origin, fix,
				"%s has no files, but Julia takes it for an installed part of %s, and will fail to load it",
				artifact.Empty, artifact.Package)...)
		case artifact.Dangling:
			findings = append(findings, one(artifact.Origin, Fix{},
				"%s overrides %s with %s, which does not exist",
				f.fileLine(artifact.Origin), artifact.Name, artifact.Path)...)
		}
	}
	return findings
}

// downloadRemains does not advise Pkg.instantiate alone: that passes over the
// lazy artifact of an old driver JLL, and may take another major of the compiler.
func downloadRemains(f *facts) []Finding {
	absent := f.absent()
	if !f.localMode || len(absent) == 0 {
		return nil
	}
	return one(f.config.Runtime.Local.Origin, Fix{},
		"even in local mode Julia will download for %s; where there is a network, run Pkg.instantiate() and then `using CUDA` once in this project, since instantiating alone may not be enough",
		wording.List(absent))
}
