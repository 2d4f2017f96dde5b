package audit

import (
	"cmp"
	"slices"
)

// explainedGroups keeps the summary of any number of projects to about one screen.
const explainedGroups = 4

// Group is the projects that have the same status, for one cause.
type Group struct {
	Status Status
	Cause
	Projects []*Project
	// Example is the first of them, with its plan. Only the first few groups have one.
	Example *Project
}

// groups returns the projects that do not simply pass. The worst status comes
// first, and within it the largest group. What a change does not affect comes last.
func (r *Report) groups(c *checker) (groups []*Group) {
	for _, project := range r.Projects {
		if project.Status == Passes {
			continue
		}
		i := slices.IndexFunc(groups, func(g *Group) bool { return g.Status == project.Status && g.Cause == project.cause })
		if i < 0 {
			i = len(groups)
			groups = append(groups, &Group{Status: project.Status, Cause: project.cause})
		}
		groups[i].Projects = append(groups[i].Projects, project)
	}

	order := []Status{Fails, FailsOnSome, Warned}
	if r.IsComparison {
		order = []Status{Breaks, Warned, Fails, FailsOnSome}
	}
	slices.SortStableFunc(groups, func(a, b *Group) int {
		return cmp.Or(slices.Index(order, a.Status)-slices.Index(order, b.Status), len(b.Projects)-len(a.Projects))
	})

	// A plan takes longer than a check, so only the examples get one.
	c.opts.Purpose = ForOwner
	for _, group := range groups[:min(len(groups), explainedGroups)] {
		group.Example = group.Projects[0]
		// The files may be gone by now, and then there is no plan.
		if again, _ := c.project(group.Example.Dir(), group.Example.juliaOption); again != nil {
			group.Example.Diagnosis, group.Example.MustWait = again.Diagnosis, again.MustWait
		}
	}
	return groups
}
