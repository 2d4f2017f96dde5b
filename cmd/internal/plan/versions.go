package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
)

// Which versions a table has.

// candidates lists the versions that a fix may pin, the most desirable first.
// In local mode that is only the toolkit's own: any other would hide a finding and fix nothing.
func candidates(c *check.Check) []cuda.Version {
	first := c.Results[0]
	switch {
	case !c.Config.OnLoadPath() || !first.ReadsPin():
		return nil
	case first.Pin.Local:
		return installed(c)
	case !first.IsForJulia():
		return nil
	}
	doubt := func(version cuda.Version) int {
		switch {
		case slices.Contains(first.Offer.Previews, version):
			return 2
		case IsGuess(c, version):
			return 1
		}
		return 0
	}
	list := offered(c)
	slices.SortFunc(list, func(a, b cuda.Version) int { return cmp.Or(doubt(a)-doubt(b), b.Compare(a)) })
	return slices.Compact(list)
}

// IsGuess reports a major beyond CUDA 12 and the pin's, where a node has no driver or no
// GPU to go by. CUDA 12 runs on drivers from 525 on, and on every GPU from sm_50 on.
func IsGuess(c *check.Check, version cuda.Version) bool {
	isUnknown := slices.ContainsFunc(c.Nodes.Taken, func(n *nodes.Node) bool { return n.DriverCUDA().IsZero() || len(n.GPUs) == 0 })
	return isUnknown && version.Major > 12 && version.Major != c.Config.Runtime.Version.Value.Major
}

// whyCandidate gives the reason for a row against which nothing stood.
func whyCandidate(row *Row) string {
	first := row.Results[0]
	for _, result := range row.Results {
		if result.Pin.Local && result.Toolkit != nil {
			return "it is the version of the toolkit at " + result.Toolkit.Root
		}
	}
	for _, version := range first.Offer.Versions {
		if row.Version.Before(version) && IsGuess(row.Check, version) {
			return fmt.Sprintf("CUDA %d needs a recent driver and GPU, and not both are known; --driver and --gpu name a compute node's", version.Major)
		}
	}
	if !first.CUDAJL.Version.IsZero() {
		return "it is the newest for " + first.CUDAJLName()
	}
	return "it is the newest that " + first.RuntimeName() + " has"
}

func offered(c *check.Check) (versions []cuda.Version) {
	for _, result := range c.Results {
		versions = append(versions, result.Offer.Versions...)
	}
	return versions
}

// installed returns the version of the toolkit that local mode takes, if a node sees one.
func installed(c *check.Check) []cuda.Version {
	for _, result := range c.Results {
		if result.Pin.Local && !result.Installed().IsZero() {
			return []cuda.Version{result.Installed()}
		}
	}
	return nil
}

// Versions returns the table of every version that the project's JLL has, the newest first. It also returns the
// row that fix would take if the project had no version, or nil. It fails if the files cannot be edited.
func Versions(c *check.Check) (table *Table, best *Row, err error) {
	if first := c.Results[0]; first.UsesNoCUDA() || !first.ReadsPin() {
		return &Table{}, nil, nil
	}
	// Each row has the other edits that fix would make. What keeps it from pinning shows below.
	edited, _ := draftPin(c)
	unpinned, err := cmp.Or(edited.Check, c.Downloaded()).Edited(prefs.Change{NoVersion: true})
	if err != nil {
		return nil, nil, err
	}
	versions := slices.Concat(offered(c), installed(unpinned))
	slices.SortFunc(versions, func(a, b cuda.Version) int { return b.Compare(a) })
	if table, err = NewTable(unpinned, slices.Compact(versions)); err != nil {
		return nil, nil, err
	}

	choices := &Table{}
	for _, version := range candidates(unpinned) {
		if i := slices.IndexFunc(table.Rows, func(row *Row) bool { return row.Version == version }); i >= 0 {
			choices.Rows = append(choices.Rows, table.Rows[i])
		}
	}
	if best = choices.Best(unpinned); best != nil && choices.isHopeless(best.Check) {
		best = nil
	}
	return table, best, nil
}
