package solve

import (
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/cluster"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
)

// Grid says how each version would fare on each node.
type Grid struct {
	// Rows is sorted, the newest version first.
	Rows []Row
	// Best is the version that fix would write into an unpinned project, or zero.
	Best cuda.Version
	// Unchecked says what could not be checked for that version.
	Unchecked []string
}

// Row is the check with one version pinned.
type Row struct {
	Version cuda.Version
	*cluster.Check
}

// Versions tries each version that the project's JLL has, as "cudapin set" would write it.
// The trials are those of the plan's own search. It fails if the files cannot be edited.
func Versions(c *cluster.Check) (*Grid, error) {
	if c.Results[0].UsesNoCUDA() {
		return &Grid{}, nil
	}
	// The grid leaves out what fetch would get.
	policy := c.Policy
	policy.Ignore = slices.Concat(policy.Ignore, []string{check.ArtifactMissing})
	project, err := c.Project.Try(prefs.Change{NoVersion: true})
	if err != nil {
		return nil, err
	}
	unpinned := c.Nodes.Check(project, policy)
	s := search{start: unpinned, mayChangePin: true}
	start := &state{Check: unpinned}

	grid := &Grid{}
	for _, version := range versionsOnOffer(c) {
		if tried := s.withVersion(start, version); tried != nil {
			grid.Rows = append(grid.Rows, Row{Version: version, Check: tried.Check})
		}
	}
	if best := s.bestVersion(start); best != nil && !isHopeless(best.Check) {
		grid.Best, grid.Unchecked = *best.pin.Version, best.Unchecked()
	}
	return grid, nil
}

// versionsOnOffer lists the versions that have an artifact for any node, and in local mode the toolkit's. The newest comes first.
func versionsOnOffer(c *cluster.Check) (versions []cuda.Version) {
	for _, result := range c.Results {
		if !result.CUDAJL.ReadsPin || result.HasOnlyReactant() {
			continue
		}
		versions = append(versions, result.Offer.Versions...)
		if result.Pin.Local && !result.Installed().IsZero() {
			versions = append(versions, result.Installed())
		}
	}
	slices.SortFunc(versions, func(a, b cuda.Version) int { return b.Compare(a) })
	return slices.Compact(versions)
}
