package audit

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/report"
)

// These bounds keep the summary of any number of projects to about one screen.
const (
	detailedGroups = 4
	// examplesInAll are divided among the detailed groups.
	examplesInAll = 6
)

// Summary leads with the worst, and tells less of each further group.
type Summary struct {
	// Detailed holds the groups that have examples, and Others one group for each remaining status and code.
	Detailed, Others []*Group
}

// Group is the projects that have the same status, for one cause.
type Group struct {
	Status Status
	// Code is the finding's.
	Code string
	// SiteFix, if not empty, is the command with which the admin fixes them all, by adding --legacy to a site.
	SiteFix  string
	Projects []*Project
	Examples []*Example
	// Unshown counts the projects that are in no example.
	Unshown int
}

// Example is some projects of which the same is to be said. The paths in its reasons are relative to a project's directory.
type Example struct {
	Projects []*Project
	Reasons  []string
	// Commands has, for each project, those of its plan that fix these reasons or an error.
	Commands []string
	Advice   string
	MustWait bool
}

// summarize checks the few examples again, to find their plans.
func (r *Report) summarize(c *checker) *Summary {
	c.plansAll = true
	groups := r.groups()
	detailed := r.countDetailed(groups)
	for _, group := range groups[:detailed] {
		shown := variety(group.Projects, examplesInAll/detailed)
		group.Unshown = len(group.Projects) - len(shown)
		for _, project := range shown {
			// The files may be gone by now, and then there is no plan.
			again, _ := c.project(project.Dir(), project.juliaOption)
			if again != nil && group.SiteFix == "" {
				project.Todo, project.MustWait = again.Todo, again.MustWait
			}
			group.addExample(project)
		}
	}
	return &Summary{Detailed: groups[:detailed], Others: mergeByCode(groups[detailed:])}
}

// groups returns the projects that do not simply pass. The worst status comes
// first, and within it the largest group. What a change does not affect comes last.
func (r *Report) groups() []*Group {
	type key struct {
		status Status
		cause  cause
	}
	var groups []*Group
	byKey := map[key]*Group{}
	for _, project := range r.Projects {
		if project.Status == Passes {
			continue
		}
		k := key{status: project.Status, cause: project.cause}
		if byKey[k] == nil {
			byKey[k] = &Group{Status: project.Status, Code: project.cause.code, SiteFix: project.cause.siteFix}
			groups = append(groups, byKey[k])
		}
		byKey[k].Projects = append(byKey[k].Projects, project)
	}

	order := []Status{Fails, FailsOnSome, Warned}
	if r.IsComparison() {
		order = []Status{Breaks, Warned, Fails, FailsOnSome}
	}
	slices.SortStableFunc(groups, func(a, b *Group) int {
		return cmp.Or(slices.Index(order, a.Status)-slices.Index(order, b.Status), len(b.Projects)-len(a.Projects))
	})
	return groups
}

// countDetailed returns how many of the first groups get examples: those with errors if there are any, else those with warnings.
func (r *Report) countDetailed(groups []*Group) int {
	for i, group := range groups {
		isOld := r.IsComparison() && (group.Status == Fails || group.Status == FailsOnSome)
		isLesser := group.Status == Warned && groups[0].Status != Warned
		if i == detailedGroups || isOld || isLesser {
			return i
		}
	}
	return len(groups)
}

// mergeByCode joins the groups that differ only in what their finding asks for. It keeps their order.
func mergeByCode(groups []*Group) []*Group {
	var merged []*Group
	for _, group := range groups {
		i := slices.IndexFunc(merged, func(other *Group) bool { return other.Status == group.Status && other.Code == group.Code })
		if i < 0 {
			i = len(merged)
			merged = append(merged, &Group{Status: group.Status, Code: group.Code})
		}
		merged[i].Projects = append(merged[i].Projects, group.Projects...)
	}
	return merged
}

func (g *Group) addExample(project *Project) {
	example := &Example{Reasons: project.Reasons, MustWait: project.MustWait}
	if project.Todo != nil {
		example.Advice = project.Advice
	}
	if i := slices.IndexFunc(g.Examples, example.saysSameAs); i >= 0 {
		example = g.Examples[i]
	} else {
		g.Examples = append(g.Examples, example)
	}
	example.Projects = append(example.Projects, project)
	if project.Todo != nil {
		example.Commands = append(example.Commands, commandsFor(project.Todo, g.Code)...)
	}
}

// commandsFor leaves out the commands that fix only warnings, other than the one with this code.
func commandsFor(todo *report.Todo, code string) []string {
	isNeeded := map[string]bool{}
	for _, finding := range todo.Findings {
		if finding.Fix != nil {
			matters := finding.Severity == report.Error || finding.Code == code || finding.Code == check.NodeUnfit
			isNeeded[*finding.Fix] = isNeeded[*finding.Fix] || matters
		}
	}
	return slices.DeleteFunc(slices.Clone(todo.Plan), func(command string) bool {
		needed, isFix := isNeeded[command]
		return isFix && !needed
	})
}

func (e *Example) saysSameAs(other *Example) bool {
	return e.Advice == other.Advice && e.MustWait == other.MustWait && slices.Equal(e.Reasons, other.Reasons)
}

// Share is the projects that have one name, such as an owner's.
type Share struct {
	Name     string
	Projects []*Project
}

// Shares divides projects by a name, and returns the largest share first. A project whose name is "" is in none.
func Shares(projects []*Project, nameOf func(*Project) string) []Share {
	return sharesOf(projects, func(project *Project) []string { return []string{nameOf(project)} })
}

// ByNode returns, for each node, the projects whose status applies to it. The largest share comes first.
func ByNode(projects []*Project) []Share {
	return sharesOf(projects, func(project *Project) []string { return project.On })
}

func sharesOf(projects []*Project, namesOf func(*Project) []string) []Share {
	byName := map[string][]*Project{}
	for _, project := range projects {
		for _, name := range namesOf(project) {
			byName[name] = append(byName[name], project)
		}
	}
	delete(byName, "")
	var shares []Share
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		shares = append(shares, Share{Name: name, Projects: byName[name]})
	}
	slices.SortStableFunc(shares, func(a, b Share) int { return len(b.Projects) - len(a.Projects) })
	return shares
}

// variety returns up to limit of the projects, with as many different
// reasons as it can, and for each reason as many different owners.
func variety(projects []*Project, limit int) []*Project {
	byReason := Shares(projects, func(p *Project) string { return strings.Join(p.Reasons, "\n") })
	for i, share := range byReason {
		byOwner := Shares(share.Projects, func(p *Project) string { return "user " + p.uid })
		byReason[i].Projects = takeInTurn(byOwner, limit)
	}
	return takeInTurn(byReason, limit)
}

// takeInTurn takes the first project of each share, then the second of each, and so on up to limit.
func takeInTurn(shares []Share, limit int) []*Project {
	var taken []*Project
	for round := range limit {
		for _, share := range shares {
			if round < len(share.Projects) && len(taken) < limit {
				taken = append(taken, share.Projects[round])
			}
		}
	}
	return taken
}
