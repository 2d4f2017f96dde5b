package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const (
	// kindsShown bounds the different unreadable lines that are shown. All are counted.
	kindsShown = 20
	// textShown bounds the bytes of each.
	textShown = 200
	// sampleLimit bounds the lines that are kept while their hosts may still report.
	sampleLimit = 100_000
	// sourceLimit bounds the labels of such lines. Those of any others count as unreadable.
	sourceLimit = 200_000
)

// Line is a text that stood where a report should be.
type Line struct {
	Text  string `json:"text"`
	Count int    `json:"count"`
	// First is the file and line where it first stood.
	First string `json:"first"`
	// Hosts are the labels that it came with.
	Hosts []string `json:"hosts"`

	at position
}

type position struct {
	file        string
	input, line int
}

func newLine(from label, text []byte, at position) Line {
	line := Line{Text: string(text[:min(len(text), textShown)]), Count: 1, First: fmt.Sprintf("%s:%d", at.file, at.line), Hosts: []string{}, at: at}
	if from.name != "" {
		line.Hosts = []string{from.name}
	}
	return line
}

// tally counts lines, and keeps the first different ones.
type tally struct {
	count int
	kept  []Line
}

func (t *tally) add(line Line) {
	t.count += line.Count
	for i, known := range t.kept {
		if known.Text != line.Text {
			continue
		}
		t.kept[i].Count += line.Count
		// A host that repeats itself without end must not fill the memory.
		if !slices.Equal(known.Hosts[max(len(known.Hosts)-1, 0):], line.Hosts) {
			t.kept[i].Hosts = append(known.Hosts, line.Hosts...)
		}
		return
	}
	if len(t.kept) < kindsShown {
		t.kept = append(t.kept, line)
	}
}

// strays are the lines that are no report. Whether one is harmless is known
// only at the end, since a host's banner comes before its report.
type strays struct {
	// awaited holds what each label has said until it reports, and done the labels that have.
	awaited map[label]*tally
	done    map[label]bool
	// unreadable holds the lines that fail the run whatever else is reported.
	unreadable tally
	samples    int
	ignored    int
}

// expect notes that a label exists, and so must send a report.
func (s *strays) expect(from label) {
	if from.isSource() && !s.done[from] && s.awaited[from] == nil && len(s.awaited) < sourceLimit {
		s.awaited[from] = &tally{}
	}
}

func (s *strays) reported(from label) {
	if from.isSource() {
		s.done[from] = true
	}
	if said := s.awaited[from]; said != nil {
		s.ignored += said.count
		s.samples -= len(said.kept)
		delete(s.awaited, from)
	}
}

// add takes a line that is harmless if its label reports.
func (s *strays) add(from label, line Line) {
	s.expect(from)
	switch said := s.awaited[from]; {
	case s.done[from]:
		s.ignored++
	case said == nil:
		s.unreadable.add(line)
	case s.samples >= sampleLimit:
		said.count++
	default:
		s.samples -= len(said.kept)
		said.add(line)
		s.samples += len(said.kept)
	}
}

// reject takes a line that fails the run, even if its label reports.
func (s *strays) reject(from label, line Line) {
	s.expect(from)
	s.unreadable.add(line)
}

// summarize fills in what summary says about stray lines, given the sorted hosts that reported.
func (s *strays) summarize(summary *Summary, hosts []string) {
	summary.Unreadable, summary.Ignored = s.unreadable.count, s.ignored
	lines := slices.Clone(s.unreadable.kept)
	missing := []string{}
	for from, said := range s.awaited {
		name := from.name
		if from.kind == taskLabel {
			name = "task " + name
		} else if hasHost(hosts, name) {
			summary.Ignored += said.count
			continue
		}
		summary.Unreadable += said.count
		lines = append(lines, said.kept...)
		missing = append(missing, name)
	}
	summary.Missing = sortHosts(missing)

	slices.SortFunc(lines, func(a, b Line) int { return cmp.Or(a.at.input-b.at.input, a.at.line-b.at.line) })
	earliest := tally{kept: []Line{}}
	for _, line := range lines {
		earliest.add(line)
	}
	for i, line := range earliest.kept {
		earliest.kept[i].Hosts = sortHosts(line.Hosts)
	}
	summary.Lines = earliest.kept
}

// hasHost looks for a name among sorted hosts. A launcher may leave out the domain that a host reports.
func hasHost(hosts []string, name string) bool {
	_, found := slices.BinarySearch(hosts, name)
	i, _ := slices.BinarySearch(hosts, name+".")
	return found || (i < len(hosts) && strings.HasPrefix(hosts[i], name+"."))
}
