package toml

import "bytes"

// lineStart returns the offset of the first byte in the line that holds offset.
func lineStart(text []byte, offset int) int {
	return bytes.LastIndexByte(text[:offset], '\n') + 1
}

// lineEnd returns the offset just past the line's ending.
func lineEnd(text []byte, offset int) int {
	if i := bytes.IndexByte(text[offset:], '\n'); i >= 0 {
		return offset + i + 1
	}
	return len(text)
}

// skipBlanks returns the first offset, from the one given, that holds no space or tab.
func skipBlanks(text []byte, offset int) int {
	for offset < len(text) && (text[offset] == ' ' || text[offset] == '\t') {
		offset++
	}
	return offset
}

func isBlank(text []byte) bool {
	return len(bytes.TrimSpace(text)) == 0
}

// lineEnding returns the ending of the file's first line, which new lines copy.
func (d *Doc) lineEnding() string {
	i := bytes.IndexAny(d.data, "\r\n")
	switch {
	case i < 0:
		return "\n"
	case bytes.HasPrefix(d.data[i:], []byte("\r\n")):
		return "\r\n"
	default:
		return string(d.data[i])
	}
}

// indentAt returns the indentation of the line that holds offset.
func (d *Doc) indentAt(offset int) string {
	start := lineStart(d.text, offset)
	return string(d.text[start:skipBlanks(d.text, start)])
}

// followsBlankLine reports whether offset starts a line that follows a blank one.
func (d *Doc) followsBlankLine(offset int) bool {
	if offset == 0 || d.text[offset-1] != '\n' {
		return false
	}
	return isBlank(d.text[lineStart(d.text, offset-1):offset])
}

// widenToLines widens a range to its whole lines if nothing else is on them.
// If only a comment follows, it widens the range up to that comment.
func (d *Doc) widenToLines(start, end int) (int, int) {
	first := lineStart(d.text, start)
	last := lineEnd(d.text, end)
	switch {
	case !isBlank(d.text[first:start]):
		return start, end
	case isBlank(d.text[end:last]):
		return first, last
	default:
		return start, skipBlanks(d.text, end)
	}
}

// widenToGap returns the start of the blank line above a header's range. If
// text follows the header at once, that text needs the gap, and start stays.
func (d *Doc) widenToGap(start, end int) int {
	nextLine := d.text[end:lineEnd(d.text, end)]
	if d.followsBlankLine(start) && isBlank(nextLine) {
		return lineStart(d.text, start-1)
	}
	return start
}

// widenToComma widens the range of a member or element to the comma after it,
// or else to the comma before it on the same line.
func (d *Doc) widenToComma(start, end int) (int, int) {
	next := skipBlanks(d.text, end)
	if d.text[next] == ',' {
		return start, skipBlanks(d.text, next+1)
	}
	first := lineStart(d.text, start)
	before := bytes.TrimRight(d.text[first:start], " \t")
	if bytes.HasSuffix(before, []byte(",")) {
		return first + len(before) - 1, end
	}
	return start, end
}
