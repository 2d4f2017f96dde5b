package plan

import (
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
)

// Table holds the findings for each version on each node. What is not downloaded yet does not count.
type Table struct {
	// Rows has the most desirable version first.
	Rows []*Row
}

// Row is the check with one version pinned, as fix would leave it.
type Row struct {
	Version cuda.Version
	*check.Check
}

// NewTable pins each of the versions in memory. It fails if the files cannot be edited.
func NewTable(c *check.Check, versions []cuda.Version) (*Table, error) {
	table, base := &Table{}, *c
	base.Facts = c.Facts.Downloaded()
	for _, version := range versions {
		edit, err := c.Facts.Try(c.Config, prefs.Change{Version: &version})
		if err != nil {
			return nil, err
		}
		row, _ := withoutBadCaches(base.Under(edit.Config))
		table.Rows = append(table.Rows, &Row{Version: version, Check: row})
	}
	return table, nil
}

// Blames reports whether some version is without a finding of a node. A damaged cache is in no row, since fix removes it. The table may be nil.
func (t *Table) Blames(n *nodes.Node, f check.Finding) bool {
	return t != nil && f.Code != check.CacheDamaged && slices.ContainsFunc(t.Rows, func(row *Row) bool { return row.resultOf(n).Findings.Find(f.ID()) == nil })
}

func (r *Row) resultOf(n *nodes.Node) *check.Result { return r.Results[slices.Index(r.Nodes.Taken, n)] }

// blamed returns the errors and warnings of a result that blame the version.
func (t *Table) blamed(result *check.Result) (blamed check.Findings) {
	for _, f := range result.Findings {
		if f.IsTrouble() && t.Blames(result.Node, f) {
			blamed = append(blamed, f)
		}
	}
	return blamed
}

// Serves reports whether a version is pinned that works on a node, without the forward-compatible
// driver. An error that has nothing to do with the version, such as a missing library, does not count.
func (t *Table) Serves(result *check.Result) bool {
	return !t.isAtFault(result) && !result.NeedsCompatDriver() && !result.Findings.Has(check.VersionUnpinned)
}

// isAtFault reports an error on a node that another version cures, or that no version can. A stray
// setting in the project's files is neither, although it stops mattering once the pin equals it. Nor is a missing cache.
func (t *Table) isAtFault(result *check.Result) bool {
	counts := func(f check.Finding) bool { return !f.IsAboutProject() && f.Code != check.CacheReadOnly }
	return result.IsUnfit() || t.blamed(result).With(check.Fails).Any(counts)
}

// Best returns the row that serves the most nodes and does no harm to today's check, or nil.
func (t *Table) Best(today *check.Check) (best *Row) {
	others := othersServed(today)
	var bestMerit []int
	for _, row := range t.Rows {
		if harm(today, row.Check) != "" {
			continue
		}
		// Among equals, the version wins that keeps the types which --on leaves out, and then the one with fewer warnings.
		merit := append(t.served(row.Check), -len(othersLost(row.Check, others)), -t.countWarnings(row))
		if best == nil || slices.Compare(merit, bestMerit) > 0 {
			best, bestMerit = row, merit
		}
	}
	return best
}

// served counts the nodes for [slices.Compare]: this one if it is served, then all that are, then those that may work.
func (t *Table) served(c *check.Check) []int {
	var here, served, mayWork int
	for _, result := range c.Results {
		if !result.IsUnfit() {
			mayWork++
		}
		if t.Serves(result) {
			served++
		}
		if t.Serves(result) && result.Node == c.Nodes.Here {
			here++
		}
	}
	return []int{here, served, mayWork}
}

func (t *Table) countWarnings(row *Row) (count int) {
	for _, result := range row.Results {
		if t.Serves(result) {
			count += len(t.blamed(result))
		}
	}
	return count
}

// othersServed returns the types that --on leaves out, and on which the present pin works.
func othersServed(c *check.Check) []*nodes.Node {
	if c.Config.Runtime.Version.State != prefs.Set {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(c.Nodes.Others), func(n *nodes.Node) bool { return !worksOn(c, n) })
}

// GivenUp names the types that --on leaves out, and that work before a change and not after it.
func GivenUp(before, after *check.Check) []string { return othersLost(after, othersServed(before)) }

// othersLost names those of them on which a changed pin does not.
func othersLost(changed *check.Check, others []*nodes.Node) (names []string) {
	for _, n := range others {
		if !worksOn(changed, n) {
			names = append(names, n.Name)
		}
	}
	return names
}

func worksOn(c *check.Check, n *nodes.Node) bool {
	result := c.On(nodes.Alone(n)).Results[0]
	return !result.IsUnfit() && !result.NeedsCompatDriver()
}

// why says why a row was chosen: for what stood against the version before it, if anything did.
func (t *Table) why(chosen *Row, today *check.Check) string {
	preferred := t.Rows[:slices.Index(t.Rows, chosen)]
	if len(preferred) > 0 && preferred[0].Version.Before(chosen.Version) {
		preferred = preferred[:1] // The chosen one was a guess, and so came after the oldest.
	}
	for _, row := range slices.Backward(preferred) {
		var objections check.Findings
		for i, result := range row.Results {
			for _, f := range result.Findings.Since(chosen.Results[i].Findings) {
				if row.Nodes.HasTypes {
					f.Brief = f.Short() + " (" + nodes.List([]string{result.Node.Name}) + ")"
				}
				objections = append(objections, f)
			}
		}
		if objection := objections.Main(); objection != nil {
			return objection.Short()
		}
		if lost := GivenUp(today, row.Check); lost != nil {
			return "it is the newest that still works on " + nodes.List(lost)
		}
	}
	return whyCandidate(chosen)
}

// withoutBadCaches returns the check once the caches that its findings name are removed, and their paths.
func withoutBadCaches(c *check.Check) (after *check.Check, paths []string) {
	for _, f := range c.All() {
		for _, path := range f.Fix.Remove {
			if !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	if paths == nil {
		return c, nil
	}
	return c.Given(c.Facts.WithoutCaches(paths)), paths
}
