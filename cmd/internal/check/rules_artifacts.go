package check

import (
	"cmp"
	"slices"

	"github.com/cudapin/cudapin/artifacts"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/detect"
)

// The rules about what Julia will download.

func artifactUnavailable(f *Facts) (hits []hit) {
	for _, gap := range f.inventory.Gaps {
		if gap.Local {
			continue
		}
		offered, fix := versions(gap.Offered), ""
		has := func(v detect.Version) bool { return slices.Contains(offered, v) }
		if !f.local {
			// The nearest older version is the smallest step; failing that, any.
			fix = f.setVersion(cmp.Or(f.newest(func(v detect.Version) bool { return has(v) && v.Compare(f.pinned) <= 0 }), f.newest(has)))
		}
		at := cmp.Or(f.Config.Runtime.Version.Origin, gap.Origin)
		hits = append(hits, one(at, fix, "%s (pinned at %s)", gap.Reason, f.place(at))...)
	}
	return hits
}

// absent names the packages with an artifact or a source in no depot.
func (f *Facts) absent() (packages []string) {
	for _, a := range slices.Concat(f.inventory.Sources, f.inventory.Artifacts) {
		if a.State == artifacts.Missing && !slices.Contains(packages, a.Package) {
			packages = append(packages, a.Package)
		}
	}
	return packages
}

func artifactMissing(f *Facts) (hits []hit) {
	if absent := f.absent(); len(absent) > 0 && !f.local {
		hits = one(f.Config.Runtime.Version.Origin, f.cudapin("fetch"), "no depot has all that %s will need for CUDA %s, so Julia will fail on a node with no network",
			wording.List(absent), f.pinned)
	}
	for _, a := range f.inventory.Artifacts {
		if a.Dangling {
			hits = append(hits, one(a.Origin, "", "%s overrides %s with %s, which does not exist", f.place(a.Origin), a.Name, a.Path)...)
		}
	}
	return hits
}

func localStarves(f *Facts) (hits []hit) {
	for _, gap := range f.inventory.Gaps {
		if gap.Local {
			hits = append(hits, one(gap.Origin, f.setLocal(false), "%s (%s)", gap.Reason, f.place(gap.Origin))...)
		}
	}
	return hits
}

func downloadRemains(f *Facts) []hit {
	absent := f.absent()
	if !f.local || len(absent) == 0 {
		return nil
	}
	return one(f.Config.Runtime.Local.Origin, "", "even in local mode Julia will download for %s; run Pkg.instantiate() where there is a network", wording.List(absent))
}
