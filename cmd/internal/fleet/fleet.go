// Package fleet folds the reports of many nodes into groups with the same outcome.
package fleet

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
)

const (
	// kindsShown bounds the different unreadable lines that are kept. All are counted.
	kindsShown = 20
	// memoLimit bounds the bytes of reports that are kept to spare parsing their like.
	memoLimit = 8 << 20
)

// Summary is the outcome for a whole fleet.
type Summary struct {
	// Groups has the largest first.
	Groups []*Group `json:"groups"`
	// Nodes counts the different hosts in them.
	Nodes int `json:"nodes"`
	// Unreadable counts the lines that are no report.
	Unreadable int `json:"unreadable"`
	// Lines shows the first different ones of those.
	Lines []*Line `json:"unreadable_lines"`
}

// Group is the nodes that share an outcome. Whatever they do not know is nil.
type Group struct {
	Hosts   []string `json:"hosts"`
	OK      bool     `json:"ok"`
	Pin     *string  `json:"pin"`
	Local   bool     `json:"local"`
	Toolkit *string  `json:"toolkit"`
	Driver  *string  `json:"driver"`
	Codes   []string `json:"codes"`
}

// Line is a text that stood where a report should be.
type Line struct {
	Text  string `json:"text"`
	Count int    `json:"count"`
	// First is the file and line where it first stood.
	First string `json:"first"`
	// Hosts are the labels that it came with.
	Hosts []string `json:"hosts"`
}

// Fleet collects reports. The zero value is ready for use.
type Fleet struct {
	summary Summary
	groups  map[string]*Group
	// memo maps a report's text, less its host, to its group.
	memo      map[string]*Group
	memoBytes int
	key       []byte
}

// report is the part of a check's report that tells nodes apart.
type report struct {
	Schema  int
	Host    string
	OK      *bool
	Runtime struct {
		Version *string
		Local   bool
	}
	Toolkit  *struct{ Version *string }
	Driver   *struct{ Version, CUDA *string }
	Findings []struct{ Code string }
}

func (f *Fleet) accept(label string, text []byte) bool {
	// Most nodes differ in their name alone.
	before, name, after := cutHost(text)
	f.key = append(append(f.key[:0], before...), after...)
	host, g := string(name), f.memo[string(f.key)]
	if g == nil {
		var r report
		if json.Unmarshal(text, &r) != nil || r.Schema < 1 || r.OK == nil {
			return false
		}
		host, g = r.Host, f.group(&r)
		if host != "" && host == string(name) && f.memoBytes < memoLimit {
			f.memo[string(f.key)], f.memoBytes = g, f.memoBytes+len(f.key)
		}
	}
	// A name that the admin's tool gave beats the node's own, which in a container may be anything.
	if !isNumber(label) || host == "" {
		host = cmp.Or(label, "unnamed")
	}
	g.Hosts = append(g.Hosts, host)
	return true
}

// cutHost finds the value of the only "host" in text, if it is a plain one. Otherwise all is nil.
func cutHost(text []byte) (before, name, after []byte) {
	key := []byte(`"host":`)
	_, rest, _ := bytes.Cut(text, key)
	rest, quoted := bytes.CutPrefix(bytes.TrimLeft(rest, " "), []byte(`"`))
	name, after, closed := bytes.Cut(rest, []byte(`"`))
	if !quoted || !closed || bytes.Contains(after, key) || bytes.ContainsFunc(name, func(r rune) bool { return r < ' ' || r > '~' || r == '\\' }) {
		return nil, nil, nil
	}
	return text[:len(text)-len(rest)], name, after
}

func (f *Fleet) group(r *report) *Group {
	g := &Group{OK: *r.OK, Pin: r.Runtime.Version, Local: r.Runtime.Local, Codes: []string{}}
	if r.Toolkit != nil {
		g.Toolkit = cmp.Or(r.Toolkit.Version, new("unknown"))
	}
	if r.Driver != nil {
		g.Driver = cmp.Or(r.Driver.Version, r.Driver.CUDA, new("unknown"))
	}
	for _, finding := range r.Findings {
		g.Codes = append(g.Codes, finding.Code)
	}
	slices.Sort(g.Codes)
	g.Codes = slices.Compact(g.Codes)
	key, _ := json.Marshal(g)
	g = cmp.Or(f.groups[string(key)], g)
	f.groups[string(key)] = g
	return g
}

func (f *Fleet) reject(label, text string, where string) {
	s := &f.summary
	s.Unreadable++
	i := slices.IndexFunc(s.Lines, func(l *Line) bool { return l.Text == text })
	if i < 0 {
		if i = len(s.Lines); i == kindsShown {
			return
		}
		s.Lines = append(s.Lines, &Line{Text: text, First: where, Hosts: []string{}})
	}
	if s.Lines[i].Count++; label != "" {
		s.Lines[i].Hosts = append(s.Lines[i].Hosts, label)
	}
}

// Summary returns all that was read. A host stands once in each group that it reported.
func (f *Fleet) Summary() *Summary {
	s := f.summary
	s.Groups, s.Lines = []*Group{}, append([]*Line{}, s.Lines...)
	var all []string
	for _, key := range slices.Sorted(maps.Keys(f.groups)) {
		g := f.groups[key]
		g.Hosts = sortHosts(g.Hosts)
		s.Groups, all = append(s.Groups, g), append(all, g.Hosts...)
	}
	slices.Sort(all)
	s.Nodes = len(slices.Compact(all))
	slices.SortStableFunc(s.Groups, func(a, b *Group) int { return len(b.Hosts) - len(a.Hosts) })
	for _, l := range s.Lines {
		l.Hosts = sortHosts(l.Hosts)
	}
	return &s
}

// OK holds if there were reports, every node passed, and every line could be read.
func (s *Summary) OK() bool {
	return len(s.Groups) > 0 && s.Unreadable == 0 && !slices.ContainsFunc(s.Groups, func(g *Group) bool { return !g.OK })
}
