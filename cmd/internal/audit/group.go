package audit

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
)

// cause is what the projects of a group have in common: a finding, and the release, driver or toolkit that it asks for.
type cause struct{ code, needs string }

// Group is the projects that fare alike, for one cause.
type Group struct {
	Fate Fate
	// Code is the finding's.
	Code     string
	Projects []*Project
}

// Groups returns the projects that do not simply pass. The worst fate comes
// first, and within it the largest group. What a change does not affect comes last.
func (r *Report) Groups() []*Group {
	type key struct {
		fate  Fate
		cause cause
	}
	var groups []*Group
	byKey := map[key]*Group{}
	for _, project := range r.Projects {
		if project.fate == Passes {
			continue
		}
		k := key{fate: project.fate, cause: project.cause}
		if byKey[k] == nil {
			byKey[k] = &Group{Fate: project.fate, Code: project.cause.code}
			groups = append(groups, byKey[k])
		}
		byKey[k].Projects = append(byKey[k].Projects, project)
	}

	order := []Fate{Fails, Warned}
	if r.IsComparison() {
		order = []Fate{Breaks, Warned, Fails}
	}
	slices.SortStableFunc(groups, func(a, b *Group) int {
		return cmp.Or(slices.Index(order, a.Fate)-slices.Index(order, b.Fate), len(b.Projects)-len(a.Projects))
	})
	return groups
}

// MergeByCode joins the groups that differ only in what their finding asks for. It keeps their order.
func MergeByCode(groups []*Group) []*Group {
	var merged []*Group
	for _, group := range groups {
		i := slices.IndexFunc(merged, func(other *Group) bool { return other.Fate == group.Fate && other.Code == group.Code })
		if i < 0 {
			i = len(merged)
			merged = append(merged, &Group{Fate: group.Fate, Code: group.Code})
		}
		merged[i].Projects = append(merged[i].Projects, group.Projects...)
	}
	return merged
}

// Share is the projects that have one name, such as an owner's.
type Share struct {
	Name     string
	Projects []*Project
}

// Shares divides projects by a name, and returns the largest share first. A project whose name is "" is in none.
func Shares(projects []*Project, nameOf func(*Project) string) []Share {
	byName := map[string][]*Project{}
	for _, project := range projects {
		if name := nameOf(project); name != "" {
			byName[name] = append(byName[name], project)
		}
	}
	var shares []Share
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		shares = append(shares, Share{Name: name, Projects: byName[name]})
	}
	slices.SortStableFunc(shares, func(a, b Share) int { return len(b.Projects) - len(a.Projects) })
	return shares
}

// Message returns the finding that decides the project's fate, or "" if it passes. Paths in it are relative to the project.
func (p *Project) Message() string { return p.message }

// Dir returns the project's directory.
func (p *Project) Dir() string { return filepath.Dir(p.File) }

// Release returns the Manifest's version of CUDA.jl, or "".
func (p *Project) Release() string { return cmp.Or(p.Packages["CUDA"], p.Packages["CUDACore"]) }

// Examples returns up to limit of the group's projects, with as many different
// messages as it can, and for each message as many different owners.
func (g *Group) Examples(limit int) []*Project {
	byMessage := Shares(g.Projects, (*Project).Message)
	for i, share := range byMessage {
		byOwner := Shares(share.Projects, func(p *Project) string { return "user " + p.uid })
		byMessage[i].Projects = takeInTurn(byOwner, limit)
	}
	return takeInTurn(byMessage, limit)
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
