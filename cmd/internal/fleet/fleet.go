// Package fleet folds the reports of many nodes into groups with the same outcome.
package fleet

import (
	"github.com/cudapin/cudapin/cmd/internal/report"

	"encoding/json"
	"slices"
)

// Fleet collects reports. The zero value is ready for use.
type Fleet struct {
	// groups tells nodes apart by all of their findings, and rows only by errors and warnings.
	groups, rows grouping
	strays       strays
	inputs       int
	// unfolded counts the hosts that folded lists have named, since a short list can name millions.
	unfolded int
}

// Summary is the outcome for a whole fleet.
type Summary struct {
	Schema int `json:"schema"`
	// Groups has the largest first.
	Groups []*Group `json:"groups"`
	// Nodes counts the different hosts in them.
	Nodes int `json:"nodes"`
	// Unreadable counts the lines that are no report, and are not known to be harmless.
	Unreadable int `json:"unreadable"`
	// Lines shows the first different ones of those.
	Lines []Line `json:"unreadable_lines"`
	// Missing are the hosts and tasks that the input names, and that gave no report.
	Missing []string `json:"missing"`
	// Ignored counts the harmless lines.
	Ignored int `json:"ignored"`

	// Rows are the groups for a table: without their notes, and joined where only those differed.
	Rows []*Group `json:"-"`
}

// Summary returns all that was read. A host stands once in each group that it reported.
func (f *Fleet) Summary() *Summary {
	s := &Summary{Schema: report.Schema, Groups: f.groups.sorted(), Rows: f.rows.sorted()}
	var hosts []string
	for _, group := range s.Groups {
		hosts = append(hosts, group.Hosts...)
	}
	hosts = sortedSet(hosts)
	s.Nodes = len(hosts)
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
	group := r.group()
	if group.FromVerify && json.Unmarshal(r.Verified, &group.Verified) != nil {
		return false
	}
	for _, from := range sources {
		group.Hosts = append(group.Hosts, from.nodeName(r.Host))
		f.strays.reported(from)
	}
	var codes, faults []string
	for _, finding := range r.Findings {
		codes = append(codes, finding.Code)
		if finding.Severity != report.Note {
			faults = append(faults, finding.Code)
		}
	}
	f.groups.add(group, codes)
	f.rows.add(group, faults)
	return true
}
