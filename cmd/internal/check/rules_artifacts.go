package check

import (
	"cmp"
	"slices"

	"github.com/cudapin/cudapin/artifacts"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/detect"
)

// The rules about what Julia will download.

func artifactUnavailable(f *facts) (findings []Finding) {
	for _, gap := range f.inventory.Gaps {
		if gap.Local {
			continue
		}
		offered, fix := versions(gap.Offered), Fix{}
		has := func(v detect.Version) bool { return slices.Contains(offered, v) }
		if !f.localMode {
			// The nearest older version is the smallest step; failing that, any.
			fix = f.setVersion(cmp.Or(f.newest(func(v detect.Version) bool { return has(v) && v.Compare(f.pinned) <= 0 }), f.newest(has)))
		}
		at := cmp.Or(f.config.Runtime.Version.Origin, gap.Origin)
		findings = append(findings, one(at, fix, "%s (pinned at %s)", gap.Reason, f.fileLine(at))...)
	}
	return findings
}

// absent names the packages with an artifact or a source in no depot.
func (f *facts) absent() (packages []string) {
	for _, a := range slices.Concat(f.inventory.Sources, f.inventory.Artifacts) {
		if a.State == artifacts.Missing && !slices.Contains(packages, a.Package) {
			packages = append(packages, a.Package)
		}
	}
	return packages
}

func artifactMissing(f *facts) (findings []Finding) {
	if absent := f.absent(); len(absent) > 0 && !f.localMode {
		findings = one(f.config.Runtime.Version.Origin, Fix{Fetch: true}, "no depot has all that %s will need for CUDA %s, so Julia will fail on a node with no network",
			wording.List(absent), f.pinned)
	}
	for _, a := range f.inventory.Artifacts {
		if a.Dangling {
			findings = append(findings, one(a.Origin, Fix{}, "%s overrides %s with %s, which does not exist", f.fileLine(a.Origin), a.Name, a.Path)...)
		}
	}
	return findings
}

func downloadRemains(f *facts) []Finding {
	absent := f.absent()
	if !f.localMode || len(absent) == 0 {
		return nil
	}
	return one(f.config.Runtime.Local.Origin, Fix{}, "even in local mode Julia will download for %s; run Pkg.instantiate() where there is a network", wording.List(absent))
}
