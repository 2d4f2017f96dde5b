package audit

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/plan"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/cmd/internal/site"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/prefs/release"
)

// Versions says what each version would do as the site's pin, in artifact mode.
type Versions struct {
	// Rows has the versions for which any project has an artifact, the newest first.
	Rows []*Row
	// Best is the newest of the rows with the greatest total. It is nil if nothing works.
	Best *Row
	// Safest is nil unless Best counts on the forward-compatible driver. It is then the best row that does not count that.
	Safest *Row
	// Today is the row of the cluster as it is.
	Today *Row
	// SelfPinned counts the projects whose own pin wins over the site's.
	SelfPinned int

	site  site.Trial
	setup Setup
}

// Row counts the projects for one version.
type Row struct {
	Version cuda.Version
	// Works counts the projects that have no error on each node, in the order of [Report.Nodes].
	Works []int
	// NeedCompatDriver counts those among them that work only if the forward-compatible driver starts.
	NeedCompatDriver []int
	// Breaks counts the projects that would lose a node on which they work today.
	Breaks int

	isOffered bool
}

// newVersions prepares to try every released version that any JLL has.
func newVersions(setup Setup) (v *Versions, err error) {
	v = &Versions{Today: &Row{}, setup: setup}
	if v.site, v.setup.Search, err = site.TrialOfArtifacts(setup.Search); err != nil {
		return nil, err
	}
	anyRelease := release.RuntimeOf(release.Version{})
	for _, version := range slices.Backward(anyRelease.Toolkits(release.X86)) {
		if version != anyRelease.Preview {
			v.Rows = append(v.Rows, &Row{Version: version})
		}
	}
	return v, nil
}

// level is how well a project does on one node. A greater one is worse.
type level int

const (
	works level = iota
	needsCompatDriver
	fails
)

func levelOf(result *check.Result) level {
	switch {
	case result.HasError():
		return fails
	case result.NeedsCompatDriver():
		return needsCompatDriver
	}
	return works
}

// trial is how one project does with one version.
type trial struct {
	// levels has one for each node.
	levels            []level
	breaks, isOffered bool
}

// trials is how one project does today, and with the version of each row.
type trials struct {
	today        trial
	rows         []trial
	isSelfPinned bool
}

// tryVersions makes a project's table, in which each version is the site's pin.
func (c *checker) tryVersions(today *check.Check, julia string) (*trials, error) {
	base, err := c.check(c.withTrial, today.Config, julia, today)
	if err != nil {
		return nil, err
	}
	base.Facts.Try = func(project *prefs.Config, change prefs.Change) (*prefs.Edit, error) {
		change.Local = new(false)
		config, err := c.versions.site.Under(project, base.Facts.Options.Options, change)
		return &prefs.Edit{Config: config}, err
	}
	var versions []cuda.Version
	for _, row := range c.versions.Rows {
		versions = append(versions, row.Version)
	}
	table, err := plan.NewTable(base, versions)
	if err != nil {
		return nil, err
	}

	t := &trials{isSelfPinned: filepath.Dir(table.Rows[0].Config.Runtime.Version.Origin.File) != c.versions.site.Dir}
	today = report.Sum(today, c.opts.Policy).Check
	for _, n := range base.Nodes.Taken {
		t.today.levels = append(t.today.levels, levelOf(sameNode(today, n)))
	}
	for _, row := range table.Rows {
		var tried trial
		for i, result := range report.Sum(row.Check, c.opts.Policy).Results {
			tried.levels = append(tried.levels, levelOf(result))
			tried.breaks = tried.breaks || (result.HasError() && t.today.levels[i] != fails)
			tried.isOffered = tried.isOffered || result.Offers(row.Version)
		}
		t.rows = append(t.rows, tried)
	}
	return t, nil
}

// merge takes in the same project's trials under another Julia. The worse result counts.
func (t *trials) merge(other *trials) {
	t.isSelfPinned = t.isSelfPinned && other.isSelfPinned
	t.today.merge(other.today)
	for i := range t.rows {
		t.rows[i].merge(other.rows[i])
	}
}

func (t *trial) merge(other trial) {
	t.breaks, t.isOffered = t.breaks || other.breaks, t.isOffered || other.isOffered
	for i := range t.levels {
		t.levels[i] = max(t.levels[i], other.levels[i])
	}
}

// add counts one project.
func (v *Versions) add(t *trials) {
	if t.isSelfPinned {
		v.SelfPinned++
	}
	v.Today.add(t.today)
	for i, row := range v.Rows {
		row.add(t.rows[i])
	}
}

func (r *Row) add(t trial) {
	if r.Works == nil {
		r.Works, r.NeedCompatDriver = make([]int, len(t.levels)), make([]int, len(t.levels))
	}
	r.isOffered = r.isOffered || t.isOffered
	if t.breaks {
		r.Breaks++
	}
	for i, level := range t.levels {
		if level != fails {
			r.Works[i]++
		}
		if level == needsCompatDriver {
			r.NeedCompatDriver[i]++
		}
	}
}

// finish chooses the best row, once all projects are counted.
func (v *Versions) finish() {
	v.Rows = slices.DeleteFunc(v.Rows, func(row *Row) bool { return !row.isOffered })
	v.Best = v.newestWithMost((*Row).Total)
	if safest := v.newestWithMost(func(row *Row) int { return row.Total() - sum(row.NeedCompatDriver) }); safest != v.Best {
		v.Safest = safest
	}
}

// newestWithMost returns nil if every row scores 0.
func (v *Versions) newestWithMost(score func(*Row) int) (best *Row) {
	most := 0
	for _, row := range v.Rows {
		if score(row) > most {
			best, most = row, score(row)
		}
	}
	return best
}

// Total is the sum of Works.
func (r *Row) Total() int { return sum(r.Works) }

func sum(numbers []int) (total int) {
	for _, n := range numbers {
		total += n
	}
	return total
}

// Command returns the command that makes a row's version the site's pin.
func (v *Versions) Command(row *Row) string {
	if v.site.IsNew {
		return v.site.Command(row.Version.String())
	}
	return v.site.Command(row.Version.String(), "--no-local")
}

// Span is a row, and the older ones down to Oldest that have the same counts.
type Span struct {
	*Row
	Oldest cuda.Version
}

// Spans sums up the rows in at most limit spans, the newest first. The
// best row stands alone. Those with the lowest totals are left out, and counted in omitted.
func (v *Versions) Spans(limit int) (spans []Span, omitted int) {
	for _, row := range v.Rows {
		if last := len(spans) - 1; last >= 0 && spans[last].Row != v.Best && spans[last].hasCountsOf(row) {
			spans[last].Oldest = row.Version
		} else {
			spans = append(spans, Span{Row: row, Oldest: row.Version})
		}
	}
	slices.SortStableFunc(spans, func(a, b Span) int { return cmp.Compare(b.Total(), a.Total()) })
	spans = spans[:min(len(spans), limit)]
	slices.SortFunc(spans, func(a, b Span) int { return b.Version.Compare(a.Version) })

	for _, row := range v.Rows {
		if !slices.ContainsFunc(spans, func(s Span) bool { return row.Version.Compare(s.Version) <= 0 && row.Version.Compare(s.Oldest) >= 0 }) {
			omitted++
		}
	}
	return spans, omitted
}

func (r *Row) hasCountsOf(other *Row) bool {
	return r.Breaks == other.Breaks && slices.Equal(r.Works, other.Works) && slices.Equal(r.NeedCompatDriver, other.NeedCompatDriver)
}
