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

func artifactUnavailable(p *Pass) {
	if p.Outcome == nil {
		return
	}
	// The table of releases tells of the runtime even where its source is not installed.
	fix, problem := p.runtimeUnavailable()
	if problem != "" {
		finding := Finding{Effect: Fails, Subject: TheVersion, At: p.Config.Runtime.Version.Origin, Fix: fix}
		if asked := cmp.Or(p.Pin.Version, p.HookSees); !p.Offers(asked) {
			finding.Brief = p.WhyNotOffered(asked)
		}
		p.Report(guessIf(p.OfferIsGuess(), "the project's "+prefs.Runtime, finding), "%s", problem)
	}
	for _, gap := range p.Inventory.Gaps {
		if !gap.Local && (gap.Package != prefs.Runtime || problem == "") {
			p.Report(Finding{Effect: Fails, Subject: gap.Package, At: cmp.Or(p.Config.Runtime.Version.Origin, gap.Origin)}, "%s", gap.Reason)
		}
	}
}

// runtimeUnavailable returns no problem if the runtime's JLL takes the version.
func (p *Pass) runtimeUnavailable() (fix Fix, problem string) {
	switch asked := cmp.Or(p.Pin.Version, p.HookSees); {
	case asked.IsZero() && !p.Pin.Local && len(p.Offer.Versions) == 0:
		fix.Get = NewestRun(func(cudaJL release.CUDAJL) bool { return len(p.toolkitsOf(cudaJL)) > 0 }).String()
		fix.Advice = "to use the system's, run " + p.commands().Cudapin("set", "--local")
		return fix, p.WhyNotOffered(asked) + ", so Julia will have no CUDA"
	case p.Pin.Local && p.RefusesLocal(asked):
		fix = moveTo(func(cudaJL release.CUDAJL) bool {
			// The builds of one series differ in this, so only a later series is sure to do.
			runtime := runtimeOf(cudaJL)
			return runtime.Minor > p.Releases.Versions.Runtime.Minor && p.suits(cudaJL) && release.RuntimeOf(runtime).TakesAnyLocalVersion
		})
		return fix, fmt.Sprintf("%s, and even in local mode it takes no other version, so CUDA.jl will log an error on %s", p.WhyNotOffered(asked), asked)
	case asked.IsZero() || p.Pin.Local:
	case !p.Offers(asked):
		fix.Get = NewestRun(func(cudaJL release.CUDAJL) bool {
			return !asked.Before(cudaJL.OldestToolkit) && slices.Contains(p.toolkitsOf(cudaJL), asked)
		}).String()
		if fix.Get != "" && !p.CUDAJL.Version.IsZero() {
			fix.Advice = fix.Get + " has it"
		}
		return fix, fmt.Sprintf("pinned to %s, but %s, so Julia will have no CUDA", asked, p.WhyNotOffered(asked))
	case p.Pin.Rejected:
		fix.Edit = p.setVersion(asked)
		return fix, fmt.Sprintf("%s takes only MAJOR.MINOR, so version = %s gives Julia no CUDA", p.RuntimeName(), p.Config.Runtime.Version.Text)
	}
	return fix, ""
}

func (p *Pass) toolkitsOf(cudaJL release.CUDAJL) []cuda.Version {
	return release.RuntimeOf(runtimeOf(cudaJL)).Toolkits(release.PlatformOf(p.Node.Platform))
}

// runtimeOf returns the newest runtime JLL that a release of CUDA.jl allows.
func runtimeOf(cudaJL release.CUDAJL) release.Version {
	return release.Packages{CUDA: cudaJL.Version}.Inferred().Runtime
}
