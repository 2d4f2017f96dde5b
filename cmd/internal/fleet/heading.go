package fleet

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
)

// clush -b and dshbak -c print each different output once, under a heading that names its hosts:
//
//	---------------
//	gpu[001-064] (64)
//	---------------
const (
	clushRule  = "---------------"
	dshbakRule = clushRule + "-"
	// headingLimit bounds the bytes of a heading.
	headingLimit = 64 << 10
)

var restOfHeading = regexp.MustCompile(`^(\S+)(?: \(\d+\))?\r?\n-{15,16}\r?\n`)

// takeHeadingOrLine takes a line and, if that begins a heading, the two that follow.
func (in *input) takeHeadingOrLine(line []byte, lines *bufio.Reader) error {
	if string(line) != clushRule && string(line) != dshbakRule {
		in.take(line)
		return nil
	}
	line = bytes.Clone(line) // Peek overwrites it.
	ahead, err := lines.Peek(headingLimit)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	match := restOfHeading.FindSubmatch(ahead)
	var hosts []label
	if match != nil {
		hosts = in.expectHosts(string(match[1]))
	}
	if hosts == nil {
		in.take(line)
		return nil
	}
	in.heading = hosts
	in.at.line += 2
	_, err = lines.Discard(len(match[0]))
	return err
}

// expectHosts notes that each host of a folded list must send a report. It returns nil for any other text.
func (f *Fleet) expectHosts(folded string) []label {
	var labels []label
	for _, host := range unfold(folded, sourceLimit-f.unfolded) {
		from := label{kind: hostLabel, name: host}
		f.strays.expect(from)
		labels = append(labels, from)
	}
	if len(labels) > 1 {
		f.unfolded += len(labels)
	}
	return labels
}

// A folded name is made of these: plain text, or numbers in brackets.
var namePiece = regexp.MustCompile(`^(?:([\w.@:-]+)|\[([\d,-]+)\])`)

// unfold undoes [Fold]. It returns nil if the text is no list of hosts, or names more than limit.
func unfold(text string, limit int) []string {
	const mostPieces, longestPiece = 16, 255
	var hosts []string
	for more := true; more; text, more = strings.CutPrefix(text, ",") {
		names := []string{""}
		for pieces := 0; pieces == 0 || (text != "" && text[0] != ','); pieces++ {
			match := namePiece.FindStringSubmatch(text)
			if match == nil || pieces == mostPieces || len(match[1]) > longestPiece {
				return nil
			}
			text = text[len(match[0]):]
			endings := []string{match[1]}
			if match[2] != "" {
				endings = unfoldRanges(match[2], (limit-len(hosts))/len(names))
			}
			if endings == nil {
				return nil
			}
			names = withEndings(names, endings)
		}
		hosts = append(hosts, names...)
	}
	return hosts
}

// unfoldRanges undoes ranges. It returns nil if the text is malformed, or names more than limit numbers.
func unfoldRanges(text string, limit int) []string {
	var numbers []string
	for part := range strings.SplitSeq(text, ",") {
		from, to, isRange := strings.Cut(part, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.Atoi(from)
		last, lastErr := strconv.Atoi(to)
		if firstErr != nil || lastErr != nil || last < first || last-first >= limit-len(numbers) {
			return nil
		}
		for step := range last - first + 1 {
			numbers = append(numbers, fmt.Sprintf("%0*d", min(len(from), maxDigits), first+step))
		}
	}
	return numbers
}

func withEndings(names, endings []string) []string {
	var longer []string
	for _, name := range names {
		for _, ending := range endings {
			longer = append(longer, name+ending)
		}
	}
	return longer
}
