package fleet

import (
	"cmp"
	"fmt"
	"slices"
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
}

// strays are the lines that are no report. Whether one is harmless is known
// only at the end, since a host's banner comes before its report.
type strays struct {
	// sources holds what each label has said, until it reports.
	sources map[label]*source
	// done holds the labels that have reported, but for those still in recent.
	// They are indexed only when a stray line comes, since most inputs have none.
	done   map[label]bool
	recent []label
	// unreadable holds the lines that fail the run whatever else is reported.
	unreadable source
	samples    int
	ignored    int
}

// source is the stray lines of one label.
type source struct {
	count int
	// samples are the first different ones.
	samples []*sample
}

// sample is all the lines of a source that have one text.
type sample struct {
	text  string
	first position
	count int
	hosts []string
}

// stray is one line that is no report.
type stray struct {
	// host is the label to show before the text, or "".
	host, text string
	at         position
}

type position struct {
	file        string
	input, line int
}

func (s *strays) index() {
	for _, l := range s.recent {
		s.done[l] = true
	}
	s.recent = s.recent[:0]
}

// expect notes that a label exists, and so must send a report. It returns nil if no report is expected.
func (s *strays) expect(from label) *source {
	s.index()
	if !from.isSource() || s.done[from] {
		return nil
	}
	if s.sources[from] == nil && len(s.sources) < sourceLimit {
		s.sources[from] = &source{}
	}
	return s.sources[from]
}

func (s *strays) reported(from label) {
	if !from.isSource() {
		return
	}
	s.recent = append(s.recent, from)
	if said := s.sources[from]; said != nil {
		s.ignored += said.count
		s.samples -= len(said.samples)
		delete(s.sources, from)
	}
}

// add takes a line that is harmless if its label reports.
func (s *strays) add(from label, line stray) {
	said := s.expect(from)
	switch {
	case s.done[from]:
		s.ignored++
	case said == nil:
		s.reject(line)
	case s.samples >= sampleLimit:
		said.count++
	default:
		s.samples -= len(said.samples)
		said.add(line)
		s.samples += len(said.samples)
	}
}

// reject takes a line that fails the run.
func (s *strays) reject(line stray) { s.unreadable.add(line) }

func (said *source) add(line stray) {
	said.count++
	i := slices.IndexFunc(said.samples, func(known *sample) bool { return known.text == line.text })
	if i < 0 {
		if len(said.samples) == kindsShown {
			return
		}
		i = len(said.samples)
		said.samples = append(said.samples, &sample{text: line.text, first: line.at})
	}
	known := said.samples[i]
	known.count++
	repeated := len(known.hosts) > 0 && known.hosts[len(known.hosts)-1] == line.host
	if line.host != "" && !repeated {
		known.hosts = append(known.hosts, line.host)
	}
}

// summarize fills in what summary says about stray lines, given the sorted hosts that reported.
func (s *strays) summarize(summary *Summary, hosts []string) {
	summary.Unreadable = s.unreadable.count
	summary.Ignored = s.ignored
	samples := slices.Clone(s.unreadable.samples)
	missing := []string{}
	for from, said := range s.sources {
		_, reported := slices.BinarySearch(hosts, from.name)
		if reported && from.kind != taskLabel {
			summary.Ignored += said.count
			continue
		}
		summary.Unreadable += said.count
		samples = append(samples, said.samples...)
		if from.kind == taskLabel {
			missing = append(missing, "task "+from.name)
		} else {
			missing = append(missing, from.name)
		}
	}
	summary.Missing = sortHosts(missing)
	summary.Lines = firstLines(samples)
}

// firstLines joins the samples that have the same text, and returns the earliest.
func firstLines(samples []*sample) []*Line {
	slices.SortFunc(samples, func(a, b *sample) int {
		return cmp.Or(a.first.input-b.first.input, a.first.line-b.first.line)
	})
	lines := []*Line{}
	byText := map[string]*Line{}
	for _, sample := range samples {
		line := byText[sample.text]
		if line == nil {
			if len(lines) == kindsShown {
				continue
			}
			line = &Line{Text: sample.text, First: fmt.Sprintf("%s:%d", sample.first.file, sample.first.line), Hosts: []string{}}
			byText[sample.text] = line
			lines = append(lines, line)
		}
		line.Count += sample.count
		line.Hosts = append(line.Hosts, sample.hosts...)
	}
	for _, line := range lines {
		line.Hosts = sortHosts(line.Hosts)
	}
	return lines
}
