package fleet

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/report"
)

// Group is the nodes that share an outcome. Whatever they do not know is nil.
type Group struct {
	Hosts   []string        `json:"hosts"`
	OK      bool            `json:"ok"`
	Pin     *string         `json:"pin"`
	Local   bool            `json:"local"`
	Toolkit *string         `json:"toolkit"`
	Driver  *string         `json:"driver"`
	Codes   []string        `json:"codes"`
	Outcome *report.Outcome `json:"outcome"`
	// GPUs are the different compute capabilities of a node.
	GPUs []string `json:"gpus"`
	// Verdict is nil for the reports of a release that had none.
	Verdict *string `json:"verdict"`
	// Verified is nil unless Julia was started.
	Verified *Verified `json:"verified"`
	// FromVerify marks the reports of verify, whether or not it started Julia.
	FromVerify bool `json:"from_verify"`
}

// Verified is the part of Julia's own answer that tells nodes apart.
type Verified struct {
	OK bool `json:"ok"`
	// Step is the one that failed.
	Step    *string `json:"step"`
	Runtime *string `json:"runtime"`
	Local   *bool   `json:"local"`
}

// nodeReport is the part of a [report.Report] that tells nodes apart. The rest
// is not decoded, which is faster, and cannot fail on a later release's report.
type nodeReport struct {
	Schema  int
	Host    string
	OK      *bool
	Verdict *string
	// Verified is absent from a report of check, and null if verify started no Julia.
	Verified json.RawMessage
	Runtime  struct {
		Version *string
		Local   bool
	}
	Outcome *report.Outcome
	Toolkit *struct{ Version *string }
	Driver  *struct {
		Version, CUDA *string
		GPUs          []string
	}
	Findings []struct {
		Code     string
		Severity report.Severity
	}
}

// group returns the group of this report, without hosts and codes.
func (r *nodeReport) group() Group {
	g := Group{OK: *r.OK, Pin: r.Runtime.Version, Local: r.Runtime.Local, Outcome: r.Outcome}
	g.Verdict, g.FromVerify = r.Verdict, r.Verified != nil
	if r.Toolkit != nil {
		g.Toolkit = cmp.Or(r.Toolkit.Version, new("unknown"))
	}
	if r.Driver != nil {
		g.Driver = cmp.Or(r.Driver.Version, r.Driver.CUDA, new("unknown"))
		g.GPUs = sortedSet(r.Driver.GPUs)
	}
	return g
}

// grouping holds groups by their JSON, without the hosts.
type grouping map[string]*Group

// add joins a group, which has these codes, to the one that differs in its hosts alone.
func (all grouping) add(g Group, codes []string) {
	hosts := g.Hosts
	g.Hosts, g.Codes = nil, append([]string{}, sortedSet(codes)...)
	text, _ := json.Marshal(g)
	key := string(text)
	all[key] = cmp.Or(all[key], &g)
	all[key].Hosts = append(all[key].Hosts, hosts...)
}

// sorted puts the largest group first.
func (all grouping) sorted() []*Group {
	groups := []*Group{}
	for _, key := range slices.Sorted(maps.Keys(all)) {
		all[key].Hosts = sortHosts(all[key].Hosts)
		groups = append(groups, all[key])
	}
	slices.SortStableFunc(groups, func(a, b *Group) int { return len(b.Hosts) - len(a.Hosts) })
	return groups
}

func sortedSet(list []string) []string {
	slices.Sort(list)
	return slices.Compact(list)
}
