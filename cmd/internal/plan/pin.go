package plan

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/prefs"
)

// The first two stages of a plan: the edits that the rules propose, and then the version.

// draft is a check after some changes to the pin. What is not downloaded yet does not count in it.
type draft struct {
	*check.Check
	// edit holds all the changes as one, or is nil.
	edit *prefs.Change
	// table is nil unless another version was looked for, and why is "" unless one was chosen.
	table *Table
	why   string
	// causes lists the findings whose edits were taken.
	causes check.Findings
}

// draftPin returns the best pin that does no harm. It fails if a version is wanted and cannot be written.
func draftPin(c *check.Check) (draft, error) {
	start := draft{Check: c.Downloaded()}
	if !c.Facts.IsForJulia() {
		return start.withJuliasPin(c)
	}
	// Nothing can be downloaded ahead until there is a version.
	mustPin := c.All().Has(check.ArtifactMissing) && !c.Results[0].Pin.Local
	best, err := start.withEditsAndVersion(start.Check, mustPin)
	if err == nil && best.why != "" {
		// An edit that needs a version, such as one for local mode, may do no harm now.
		best, err = best.withEditsAndVersion(start.Check, false)
	}
	if err != nil {
		return best, err
	}
	return best.withMode()
}

// withMode adds local = "false" to a new version for artifacts, so that a site which is loaded later cannot
// turn it local. It does not if that would silence a finding, which is then the user's to settle.
func (d draft) withMode() (draft, error) {
	if d.edit == nil || d.edit.Version == nil || d.edit.Local != nil {
		return d, nil
	}
	local := d.Config.Runtime.Local
	if local.Value || (local.State == prefs.Set && filepath.Dir(local.Origin.File) == filepath.Dir(d.Config.Project)) {
		return d, nil
	}
	explicit, err := d.with(prefs.Change{Local: new(false)})
	if err != nil || d.All().Since(explicit.All()).Main() != nil {
		return d, err
	}
	return explicit, nil
}

// withEditsAndVersion takes each edit that a finding proposes, if it helps and does no harm. What
// the files meant may be a version that does not work here, so the harm is judged with the best version.
func (d draft) withEditsAndVersion(today *check.Check, mustPin bool) (best draft, err error) {
	best, err = d.withVersion(today, mustPin)
	var tried []check.ID
	for {
		findings := d.All()
		i := slices.IndexFunc(findings, func(f check.Finding) bool { return proposesEdit(f) && !slices.Contains(tried, f.ID()) })
		if i < 0 {
			return best, err
		}
		finding := findings[i]
		tried = append(tried, finding.ID())

		next, editErr := d.with(*finding.Fix.Edit)
		if editErr != nil {
			return best, editErr
		}
		next.causes = append(slices.Clone(d.causes), finding)
		finished, versionErr := next.withVersion(today, mustPin)
		helps := next.All().Find(finding.ID()) == nil || finding.Fix.Run != ""
		if helps && harm(today, finished.Check) == "" {
			d, best, err = next, finished, versionErr
		}
	}
}

func proposesEdit(f check.Finding) bool { return f.IsTrouble() && f.Fix.Edit != nil && f.Fix.In == "" }

// with makes a further change in memory.
func (d draft) with(change prefs.Change) (draft, error) {
	after, err := d.Edited(change)
	d.Check, d.edit = after, merge(d.edit, change)
	return d, err
}

// merge returns one change that does what two do. Where they differ, the later one wins.
func merge(earlier *prefs.Change, later prefs.Change) *prefs.Change {
	if earlier != nil {
		later.Version = cmp.Or(later.Version, earlier.Version)
		later.NoVersion = later.Version == nil && (later.NoVersion || earlier.NoVersion)
		later.Local = cmp.Or(later.Local, earlier.Local)
		later.Compat = cmp.Or(later.Compat, earlier.Compat)
		later.Reactant = cmp.Or(later.Reactant, earlier.Reactant)
		later.DropKeys = slices.Concat(earlier.DropKeys, later.DropKeys)
	}
	return &later
}

// withVersion takes the table's best row, unless the draft's own version should stay.
func (d draft) withVersion(today *check.Check, mustPin bool) (draft, error) {
	if !d.mayWantVersion(mustPin) {
		return d, nil
	}
	table, err := NewTable(d.Check, candidates(d.Check))
	if err != nil {
		return d, err
	}
	// Listing the JLL may bring an ignored local mode to life, for which these are no candidates.
	table.Rows = slices.DeleteFunc(table.Rows, func(row *Row) bool { return row.Results[0].Pin.Local != d.Results[0].Pin.Local })
	for _, row := range table.Rows {
		if winner := row.Config.Runtime.Version; winner.State == prefs.Set && winner.Value != row.Version {
			return d, overriddenError{by: winner.Origin}
		}
	}

	d.table = table
	row := table.Best(today)
	if row == nil || !d.prefers(row, today, mustPin) {
		return d, nil
	}
	d.why = table.why(row, today)
	return d.with(prefs.Change{Version: &row.Version})
}

// mayWantVersion reports whether the table is worth making. A version that works is left alone.
func (d draft) mayWantVersion(mustPin bool) bool {
	findings := d.All()
	if d.Config.Runtime.Version.State != prefs.Set {
		return mustPin || findings.Main() != nil
	}
	return findings.With(check.Fails) != nil || findings.Has(check.Drift) || findings.Any(check.Finding.NeedsCompatDriver)
}

// prefers reports whether a row is better than the version that the draft has, or lacks.
func (d draft) prefers(row *Row, today *check.Check, mustPin bool) bool {
	var blamed check.Findings
	for _, result := range d.Results {
		if isOthersToolkit(result) {
			return false
		}
		// Drift is no reason for a change where the toolkit here cannot run anyway.
		if !result.Pin.Local || !row.resultOf(result.Node).IsUnfit() {
			blamed = append(blamed, d.table.blamed(result)...)
		}
	}
	switch state := d.Config.Runtime.Version.State; {
	case state == prefs.Invalid:
		return blamed.With(check.Fails) != nil // Otherwise it is only a guess that Julia cannot read it.
	case state != prefs.Set:
		return blamed != nil || mustPin
	case d.Results[0].Pin.Local:
		// Loading the pinned toolkit cures drift too, and changes no file.
		return blamed != nil && !blamed.Any(func(f check.Finding) bool { return f.Code == check.Drift && f.Fix.Env != "" })
	case harm(today, d.Check) != "":
		return true
	case !d.Nodes.HasTypes && !slices.ContainsFunc(d.Results, d.table.isAtFault):
		return false // On this one node, the user has chosen to count on the forward-compatible driver.
	}
	now, _ := withoutBadCaches(d.Check)
	return slices.Compare(d.table.served(row.Check), d.table.served(now)) > 0
}

// isOthersToolkit reports whether the toolkit here is one that CUDA.jl neither finds nor
// could use, such as the wheels of a Python environment. Its version is no pin for Julia.
func isOthersToolkit(result *check.Result) bool {
	return result.Pin.Local && result.Audit != nil && result.Audit.Unreachable && len(result.Audit.Missing) > 0
}

// withJuliasPin is for another consumer. The pin is Julia's, so it is chosen under CUDA.jl's rules, and taken if that helps here too.
func (d draft) withJuliasPin(c *check.Check) (draft, error) {
	if d.All().Main() == nil {
		return d, nil
	}
	forJulia, err := draftPin(c.Given(c.Facts.ForJulia))
	if err != nil || forJulia.edit == nil || forJulia.table.isHopeless(forJulia.Check) {
		return d, nil //nolint:nilerr // What keeps Julia's pin from changing is no concern of this consumer.
	}
	next, err := d.with(*forJulia.edit)
	if err != nil || harm(d.Check, next.Check) != "" || d.All().Since(next.All()).Main() == nil {
		return d, err
	}
	next.why, next.causes = forJulia.why, forJulia.causes
	return next, nil
}

// isHopeless reports whether a pin is not worth writing: it cannot work on a
// node that must pass, or on any node at all. The table may be nil.
func (t *Table) isHopeless(c *check.Check) bool {
	lost := 0
	for _, result := range c.Results {
		if result.IsUnfit() || (c.Nodes.Named != nil && !t.Serves(result)) {
			lost++
		}
	}
	return lost == len(c.Results) || (lost > 0 && c.Nodes.AllMustPass())
}
