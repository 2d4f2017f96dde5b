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
	// Best is the newest of the rows that serve the most. It is nil if none serves any.
	Best *Row
	// Today is the row of the cluster as it is, and Unpinned that of a site with no version.
	Today, Unpinned *Row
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
	v = &Versions{Today: &Row{}, Unpinned: &Row{}, setup: setup}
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

func levelOf(findings check.Findings) level {
	switch {
	case findings.With(check.Fails) != nil:
		return fails
	case findings.Any(check.Finding.NeedsCompatDriver):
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
	today, unpinned trial
	rows            []trial
	isSelfPinned    bool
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

	unpinned, err := base.Edited(prefs.Change{NoVersion: true})
	if err != nil {
		return nil, err
	}

	t := &trials{isSelfPinned: filepath.Dir(table.Rows[0].Config.Runtime.Version.Origin.File) != c.versions.site.Dir}
	today = report.Sum(today, c.opts.Policy).Check
	for _, n := range base.Nodes.Taken {
		level := fails // Nothing runs today on a type that is new.
		if findings, existed := findingsOn(today, base, n); existed {
			level = levelOf(findings)
		}
		t.today.levels = append(t.today.levels, level)
	}
	t.unpinned = c.trialOf(today, unpinned)
	for _, row := range table.Rows {
		tried := c.trialOf(today, row.Check)
		tried.isOffered = slices.ContainsFunc(row.Results, func(result *check.Result) bool { return result.Offers(row.Version) })
		t.rows = append(t.rows, tried)
	}
	return t, nil
}

func (c *checker) trialOf(today, tried *check.Check) trial {
	tried = report.Sum(tried, c.opts.Policy).Check
	t := trial{breaks: lost(today, tried) != nil}
	for _, result := range tried.Results {
		t.levels = append(t.levels, levelOf(result.Findings))
	}
	return t
}

// merge takes in the same project's trials under another Julia. The worse result counts.
func (t *trials) merge(other *trials) {
	t.isSelfPinned = t.isSelfPinned && other.isSelfPinned
	t.today.merge(other.today)
	t.unpinned.merge(other.unpinned)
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
	v.Unpinned.add(t.unpinned)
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
	// Among rows that serve as many, the one wins that leans less on the forward-compatible driver.
	most := []int{0, 0}
	for _, row := range v.Rows {
		if merit := []int{row.Served(), -sum(row.NeedCompatDriver)}; slices.Compare(merit, most) > 0 {
			v.Best, most = row, merit
		}
	}
}

// Served is Total without what needs the forward-compatible driver, on which fix does not count either.
func (r *Row) Served() int { return r.Total() - sum(r.NeedCompatDriver) }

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
// best row stands alone. Those that serve the fewest are left out, and counted in omitted.
func (v *Versions) Spans(limit int) (spans []Span, omitted int) {
	for _, row := range v.Rows {
		if last := len(spans) - 1; last >= 0 && spans[last].Row != v.Best && spans[last].hasCountsOf(row) {
			spans[last].Oldest = row.Version
		} else {
			spans = append(spans, Span{Row: row, Oldest: row.Version})
		}
	}
	slices.SortStableFunc(spans, func(a, b Span) int { return cmp.Compare(b.Served(), a.Served()) })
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
