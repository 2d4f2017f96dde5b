package audit

import (
	"path/filepath"
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/plan"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/prefs/release"
)

// Versions says what each version would do as the site's pin, in artifact mode.
type Versions struct {
	Schema       int `json:"schema"`
	ProjectCount int `json:"project_count"`
	// Rows has the versions for which any project has an artifact, the newest first.
	Rows []*Row `json:"versions"`
	// Best is the newest of the versions that serve the most. It is nil if none serves any.
	Best *string `json:"best"`
	Skipped

	// BestRow is the row of Best, and Command makes it the site's pin.
	BestRow *Row   `json:"-"`
	Command string `json:"-"`
	// Today is the row of the cluster as it is, and Unpinned that of a site with no version.
	Today    *Row `json:"-"`
	Unpinned *Row `json:"-"`
	// SelfPinned counts the projects whose own pin wins over the site's.
	SelfPinned int `json:"-"`
}

// Row counts the projects for one version.
type Row struct {
	Version string `json:"version"`
	// Works counts the projects that have no error on each node.
	Works Counts `json:"works"`
	// Served is Works without what needs the forward-compatible driver, on which fix does not count either.
	Served Counts `json:"-"`
	// Breaks counts the projects that would lose a node on which they work today.
	Breaks int `json:"breaks"`

	isOffered, isGuess bool
}

// Counts holds a number of projects for the name of each node.
type Counts map[string]int

// Total sums over the nodes.
func (c Counts) Total() (total int) {
	for _, n := range c {
		total += n
	}
	return total
}

// versionsToTry returns every released version that any JLL has, the newest first.
func versionsToTry() (versions []cuda.Version) {
	anyRelease := release.RuntimeOf(release.Version{})
	for _, version := range slices.Backward(anyRelease.Toolkits(release.X86)) {
		if version != anyRelease.Preview {
			versions = append(versions, version)
		}
	}
	return versions
}

// tryVersions makes the table of one project, in which each version is the site's pin.
func (c *checker) tryVersions(today *check.Check, julia string) (*Versions, error) {
	base, err := c.check(c.withTrial, today.Config, julia, today)
	if err != nil {
		return nil, err
	}
	base.Facts.Try = func(project *prefs.Config, change prefs.Change) (*prefs.Edit, error) {
		change.Local = new(false)
		config, err := c.trial.Under(project, base.Facts.Options.Options, change)
		return &prefs.Edit{Config: config}, err
	}
	table, err := plan.NewTable(base, versionsToTry())
	if err != nil {
		return nil, err
	}
	unpinned, err := base.Edited(prefs.Change{NoVersion: true})
	if err != nil {
		return nil, err
	}

	today = report.Sum(today, c.opts.Policy).Check
	v := &Versions{Today: newRow("today"), Unpinned: c.rowOf("no pin", today, unpinned)}
	if filepath.Dir(table.Rows[0].Config.Runtime.Version.Origin.File) != c.trial.Dir {
		v.SelfPinned = 1
	}
	for _, n := range base.Nodes.Taken {
		// Nothing runs today on a type that is new.
		if findings, existed := findingsOn(today, base, n); existed {
			v.Today.count(n.Name, findings)
		}
	}
	for _, tried := range table.Rows {
		row := c.rowOf(tried.Version.String(), today, tried.Check)
		row.isOffered = slices.ContainsFunc(tried.Results, func(result *check.Result) bool { return result.Offers(tried.Version) })
		row.isGuess = plan.IsGuess(base, tried.Version)
		v.Rows = append(v.Rows, row)
	}
	return v, nil
}

func newRow(version string) *Row { return &Row{Version: version, Works: Counts{}, Served: Counts{}} }

func (c *checker) rowOf(version string, today, tried *check.Check) *Row {
	tried = report.Sum(tried, c.opts.Policy).Check
	row := newRow(version)
	if lost(today, tried) != nil {
		row.Breaks = 1
	}
	for _, result := range tried.Results {
		row.count(result.Node.Name, result.Findings)
	}
	return row
}

// count records how one project does on a node.
func (r *Row) count(node string, findings check.Findings) {
	r.Works[node], r.Served[node] = 0, 0
	if findings.With(check.Fails) != nil {
		return
	}
	r.Works[node] = 1
	if !findings.Any(check.Finding.NeedsCompatDriver) {
		r.Served[node] = 1
	}
}

// add sums the tables of different projects.
func (v *Versions) add(other *Versions) {
	sum := func(a, b int) int { return a + b }
	v.combine(other, sum, sum)
}

// keepWorse takes in the same project's table under another Julia.
func (v *Versions) keepWorse(other *Versions) {
	v.combine(other, func(a, b int) int { return min(a, b) }, func(a, b int) int { return max(a, b) })
}

// combine joins the counts of what breaks with one function, and all others with another.
func (v *Versions) combine(other *Versions, counts, breaks func(a, b int) int) {
	v.SelfPinned = counts(v.SelfPinned, other.SelfPinned)
	others := append([]*Row{other.Today, other.Unpinned}, other.Rows...)
	for i, row := range append([]*Row{v.Today, v.Unpinned}, v.Rows...) {
		row.isOffered = row.isOffered || others[i].isOffered
		row.isGuess = row.isGuess || others[i].isGuess
		row.Breaks = breaks(row.Breaks, others[i].Breaks)
		for node := range row.Works {
			row.Works[node] = counts(row.Works[node], others[i].Works[node])
			row.Served[node] = counts(row.Served[node], others[i].Served[node])
		}
	}
}

// finishVersions chooses the best row, once all projects are counted.
func (r *Report) finishVersions(c *checker) {
	if r.Versions == nil {
		r.Versions = &Versions{Rows: []*Row{}}
	}
	v := r.Versions
	v.Schema, v.ProjectCount, v.Skipped = report.Schema, len(r.Projects), r.Skipped
	v.Rows = slices.DeleteFunc(v.Rows, func(row *Row) bool { return !row.isOffered })
	// Among rows that serve as many, the one wins that fix would try first, and then the one that leans less on the forward-compatible driver.
	var most []int
	for _, row := range v.Rows {
		doubt := 0
		if row.isGuess {
			doubt = 1
		}
		if merit := []int{row.Served.Total(), -doubt, -row.Works.Total()}; row.Served.Total() > 0 && slices.Compare(merit, most) > 0 {
			v.BestRow, v.Best, most = row, &row.Version, merit
			v.Command = c.trial.Command(row.Version, "--no-local")
		}
	}
}
