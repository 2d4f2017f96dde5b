// Package fleet folds the reports of many nodes into groups with the same outcome.
package fleet

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// Fleet collects reports. The zero value is ready for use.
type Fleet struct {
	// groups are keyed by all that tells nodes apart.
	groups map[string]*Group
	strays strays
	inputs int
	// unfolded counts the hosts that folded lists have named, since a short list can name millions.
	unfolded int
}

// Summary is the outcome for a whole fleet.
type Summary struct {
	// Groups has the largest first.
	Groups []*Group `json:"groups"`
	// Nodes counts the different hosts in them.
	Nodes int `json:"nodes"`
	// Unreadable counts the lines that are no report, and are not known to be harmless.
	Unreadable int `json:"unreadable"`
	// Lines shows the first different ones of those.
	Lines []*Line `json:"unreadable_lines"`
	// Missing are the hosts and tasks that the input names, and that gave no report.
	Missing []string `json:"missing"`
	// Ignored counts the harmless lines.
	Ignored int `json:"ignored"`

	// Rows are the groups for a table: without their notes, and joined where only those differed.
	Rows []*Group `json:"-"`
}

// Summary returns all that was read. A host stands once in each group that it reported.
func (f *Fleet) Summary() *Summary {
	var withNotes, withoutNotes []Group
	var hosts []string
	for _, key := range slices.Sorted(maps.Keys(f.groups)) {
		f.groups[key].Hosts = sortHosts(f.groups[key].Hosts)
		group := *f.groups[key]
		withNotes = append(withNotes, group)
		group.Codes = group.faults
		withoutNotes = append(withoutNotes, group)
		hosts = append(hosts, group.Hosts...)
	}
	hosts = sortedSet(hosts)
	s := &Summary{Groups: join(withNotes), Rows: join(withoutNotes), Nodes: len(hosts)}
	f.strays.summarize(s, hosts)
	return s
}

// OK reports whether there were reports, every node gave one and passed, and every line could be read.
func (s *Summary) OK() bool {
	failed := slices.ContainsFunc(s.Groups, func(g *Group) bool { return !g.OK })
	return len(s.Groups) > 0 && !failed && s.Unreadable == 0 && len(s.Missing) == 0
}

// accept adds a node for each source, if text is a report.
func (f *Fleet) accept(sources []label, text []byte) bool {
	var r nodeReport
	if json.Unmarshal(text, &r) != nil || r.Schema < 1 || r.OK == nil {
		return false
	}
	group := f.groupOf(&r)
	for _, from := range sources {
		group.Hosts = append(group.Hosts, from.nodeName(r.Host))
		f.strays.reported(from)
	}
	return true
}

func (f *Fleet) groupOf(r *nodeReport) *Group {
	group := r.group()
	key := group.key() + strings.Join(group.faults, ",")
	if known := f.groups[key]; known != nil {
		return known
	}
	f.groups[key] = group
	return group
}
