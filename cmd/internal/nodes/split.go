package nodes

import (
	"cmp"
	"slices"
	"strings"
)

// A probe splits a type whose nodes have several drivers, as into a100 and a100-580. Later scans must follow that.

// splitFrom returns the name of the type from which one was split, or "". A user's v100-32 is no split, since its driver is not 32.
func splitFrom(name, driver string) string {
	i := strings.LastIndex(name, "-")
	if i < 0 || !strings.HasPrefix(driver+".", name[i+1:]+".") {
		return ""
	}
	return name[:i]
}

// typeNamed returns the zero Type if there is none of that name.
func typeNamed(types []Type, name string) Type {
	if i := slices.IndexFunc(types, func(t Type) bool { return t.Name == name }); i >= 0 {
		return types[i]
	}
	return Type{}
}

// followSplits completes the updates of a scan, so that each recorded value stays with the nodes that it is true of.
func followSplits(updates []Update, recorded []Type, offline *bool) []Update {
	indexOf := func(name string) int { return slices.IndexFunc(updates, func(u Update) bool { return u.Name == name }) }
	for i, u := range updates {
		origin := typeNamed(recorded, splitFrom(u.Name, u.Driver))
		if origin.Name == "" || typeNamed(recorded, u.Name).Name != "" {
			continue
		}
		if origin.Written.Offline {
			updates[i].SetOffline = cmp.Or(offline, new(true))
		}
		if rest := indexOf(origin.Name); rest >= 0 && updates[rest].Driver == "" && origin.Written.Driver == u.Driver {
			updates[rest].ForgetsDriver = hasNewPartition(updates[rest], recorded)
		}
	}

	var others []Update
	for _, t := range recorded {
		origin := indexOf(splitFrom(t.Name, t.Written.Driver))
		if origin < 0 || indexOf(t.Name) >= 0 || len(t.Written.Partitions) == 0 {
			continue
		}
		heirs := heirsOf(t, updates)
		for _, heir := range heirs {
			if t.Written.Offline {
				heir.SetOffline = cmp.Or(offline, new(true))
			}
		}
		switch {
		case heirs != nil:
			others = append(others, Update{Name: t.Name, IsGone: true})
		case updates[origin].Driver == "":
			// Only a job can tell which of the types a partition has.
			updates[origin].Partitions = nil
			others = append(others, Update{Name: t.Name, SetOffline: offline})
		}
	}
	return append(updates, others...)
}

// hasNewPartition reports a partition that neither a type nor its splits are recorded for.
func hasNewPartition(u Update, recorded []Type) bool {
	partitions := u.Partitions
	for _, t := range recorded {
		if t.Name == u.Name || splitFrom(t.Name, t.Written.Driver) == u.Name {
			partitions = without(partitions, t.Written.Partitions)
		}
	}
	return len(partitions) > 0
}

// heirsOf returns the types that now have a split type's nodes, or nil unless jobs saw all nodes of its model in its partitions.
func heirsOf(t Type, updates []Update) (heirs []*Update) {
	unseen := t.Written.Partitions
	for i, u := range updates {
		isSameModel := cmp.Or(splitFrom(u.Name, u.Driver), u.Name) == splitFrom(t.Name, t.Written.Driver)
		sharesPartition := len(without(t.Written.Partitions, u.Partitions)) < len(t.Written.Partitions)
		switch {
		case isSameModel && u.Driver == "" && (sharesPartition || u.Partitions == nil):
			return nil
		case isSameModel && sharesPartition:
			heirs, unseen = append(heirs, &updates[i]), without(unseen, u.Partitions)
		}
	}
	if len(unseen) > 0 {
		return nil
	}
	return heirs
}

func without(list, others []string) []string {
	return slices.DeleteFunc(slices.Clone(list), func(name string) bool { return slices.Contains(others, name) })
}
