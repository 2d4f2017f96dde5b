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

// splitDriver returns the recorded driver of nodes that only a split type's partitions have, or "".
func (f *found) splitDriver(recorded []Type) (driver string) {
	for _, t := range recorded {
		lacks := func(partition string) bool { return !slices.Contains(t.Written.Partitions, partition) }
		switch {
		case slices.ContainsFunc(f.Partitions, lacks):
		case t.Name == f.model, driver != "" && splitFrom(t.Name, t.Written.Driver) == f.model:
			return ""
		case splitFrom(t.Name, t.Written.Driver) == f.model && t.Written.Platform == f.Platform:
			driver = t.Written.Driver
		}
	}
	return driver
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
			updates[rest].ForgetsDriver = true
		}
	}

	scanned := slices.Clone(updates)
	for _, t := range recorded {
		origin := indexOf(splitFrom(t.Name, t.Written.Driver))
		switch {
		case origin < 0 || indexOf(t.Name) >= 0:
		case hasOtherDrivers(t, scanned):
			updates = append(updates, Update{Name: t.Name, IsGone: true})
		case updates[origin].Driver == "":
			// Only a job can tell which of the types a partition has.
			updates[origin].Partitions = nil
			updates = append(updates, Update{Name: t.Name, SetOffline: offline})
		}
	}
	return updates
}

// hasOtherDrivers reports whether jobs saw all the nodes of a split type's model, in each of its partitions.
func hasOtherDrivers(t Type, updates []Update) bool {
	origin := splitFrom(t.Name, t.Written.Driver)
	unseen := slices.Clone(t.Written.Partitions)
	for _, u := range updates {
		isShared := func(partition string) bool { return slices.Contains(u.Partitions, partition) }
		switch {
		case cmp.Or(splitFrom(u.Name, u.Driver), u.Name) != origin:
		case u.Driver != "":
			unseen = slices.DeleteFunc(unseen, isShared)
		case slices.ContainsFunc(t.Written.Partitions, isShared):
			return false
		}
	}
	return len(t.Written.Partitions) > 0 && len(unseen) == 0
}
