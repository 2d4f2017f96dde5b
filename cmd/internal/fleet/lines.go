package fleet

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strings"
)

const (
	lineLimit = 1 << 20
	// endless is the length at which a line is treated as a stream that has none, such as /dev/zero.
	endless = 1 << 30
)

var reportStart = []byte(`{"schema"`)

// input is one file of lines.
type input struct {
	*Fleet
	at position
	// begun holds, by Slurm's task, the pieces of a report whose end is still to come.
	begun map[label]*partial
	// heading holds the hosts whose output follows, where ansible or clush -b has named them
	// above it. It ends with their report, since what follows may be the launcher's own failure.
	heading []label
	// exits holds srun's lines about tasks that exited, whose reports may still come.
	exits []exit

	chatter, launcherError *regexp.Regexp
}

// Read takes the reports from the lines of r, after any label of a launcher.
func (f *Fleet) Read(name string, r io.Reader) error {
	if f.groups == nil {
		f.groups, f.rows = grouping{}, grouping{}
		f.strays = strays{awaited: map[label]*tally{}, done: map[label]bool{}}
	}
	f.inputs++
	in := &input{Fleet: f, at: position{file: name, input: f.inputs}, begun: map[label]*partial{}}
	in.chatter = regexp.MustCompile(`^(?:` + strings.Join(chatter, "|") + `)$`)
	in.launcherError = regexp.MustCompile(`^(?:` + strings.Join(launcherErrors, "|") + `)`)
	defer in.abandonAll()
	defer in.settleExits()

	lines := bufio.NewReaderSize(r, lineLimit+1)
	for {
		line, err := lines.ReadSlice('\n')
		in.at.line++
		if errors.Is(err, bufio.ErrBufferFull) {
			err = in.skipLongLine(line, lines)
		} else {
			line = bytes.TrimPrefix(line, []byte("\ufeff"))
			if err := in.takeHeadingOrLine(bytes.TrimRight(line, "\r\n"), lines); err != nil {
				return err
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// skipLongLine reads to the end of the line that begins with start. It may have been a report, so it fails the run.
func (in *input) skipLongLine(start []byte, lines *bufio.Reader) error {
	from, _ := in.cutLabel(start)
	for length := 0; length < endless; length += lineLimit {
		if _, err := lines.ReadSlice('\n'); !errors.Is(err, bufio.ErrBufferFull) {
			in.strays.reject(from, newLine(from, []byte("a line longer than the limit of 1 MiB"), in.at))
			return err
		}
	}
	in.strays.reject(from, newLine(from, []byte("no line ends within 1 GiB, so the rest was not read"), in.at))
	return io.EOF
}

func (in *input) cutLabel(line []byte) (label, []byte) {
	from, text := cutLabel(line)
	if from.kind == taskLabel {
		from.input = in.at.input
	}
	return from, text
}

func (in *input) take(line []byte) {
	if in.takePiece(line) {
		in.heading = nil
		return
	}
	from, text := in.cutLabel(line)
	if from.kind == nameLabel && bytes.HasSuffix(text, []byte(" >>")) {
		in.heading = []label{from}
	}
	if in.isUnderHeading(from, text) {
		in.takeFrom(in.heading, line, bytes.TrimSpace(line))
	} else {
		in.takeFrom([]label{from}, line, text)
	}
}

// isUnderHeading reports whether a line comes from the hosts of the heading.
func (in *input) isUnderHeading(from label, text []byte) bool {
	if len(in.heading) == 0 {
		return false
	}
	// clush -b labels nothing there, so "Reminder: " is a part of a banner.
	isBanner := in.heading[0].kind == hostLabel && from.kind == hostLabel && !bytes.Contains(text, reportStart)
	return from.kind == noLabel || isBanner
}

// takeFrom takes a line that each of the sources has sent. Its text is what follows its label.
func (in *input) takeFrom(sources []label, line, text []byte) {
	rest, found := in.takeReports(sources, text)
	if found {
		in.heading = nil
	}
	for _, from := range sources {
		if !found {
			in.takeStray(from, bytes.TrimSpace(line), text)
		} else if len(rest) > 0 {
			in.takeStray(from, rest, rest)
		}
	}
}

// takeReports takes the reports in text, and returns what follows the last.
func (in *input) takeReports(sources []label, text []byte) (rest []byte, found bool) {
	// A report that has its line to itself may have its fields in any order.
	if bytes.HasPrefix(text, []byte("{")) && in.accept(sources, text) {
		return nil, true
	}
	for {
		start := bytes.Index(text, reportStart)
		if start < 0 {
			return text, found
		}
		var object json.RawMessage
		if json.NewDecoder(bytes.NewReader(text[start:])).Decode(&object) != nil || !in.accept(sources, object) {
			return text, found
		}
		text = bytes.TrimSpace(text[start+len(object):])
		found = true
	}
}

// takeStray takes a line that is no report. Its text is what follows its label.
func (in *input) takeStray(from label, line, text []byte) {
	switch {
	case len(text) == 0:
		in.strays.expect(from)
	case in.chatter.Match(line):
		in.strays.ignored++
	case in.chatter.Match(text):
		in.strays.ignored++
		in.strays.expect(from)
	case exitLine.Match(line) && len(in.exits) < sourceLimit:
		in.noteExit(line)
	case bytes.Contains(text, reportStart), bytes.HasPrefix(text, []byte("srun: error: ")):
		// A damaged report or a lost task fails the run, even if the host sent another report.
		in.strays.reject(from, newLine(from, text, in.at))
	default:
		in.expectHosts(in.blamedHosts(line))
		in.strays.add(from, newLine(from, text, in.at))
	}
}
