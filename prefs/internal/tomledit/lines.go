package tomledit

import "bytes"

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

// eol returns the ending of the file's first line.
func (d *Doc) eol() string {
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

func blank(text []byte) bool { return len(bytes.TrimSpace(text)) == 0 }

// blankBefore reports whether offset starts a line that follows a blank one.
func (d *Doc) blankBefore(offset int) bool {
	return offset > 0 && d.text[offset-1] == '\n' && blank(d.text[lineStart(d.text, offset-1):offset])
}

// withLine widens a range to its whole lines if it has them to itself, and
// else up to the comment that follows it.
func (d *Doc) withLine(start, end int) (int, int) {
	first, last := lineStart(d.text, start), lineEnd(d.text, end)
	switch {
	case !blank(d.text[first:start]):
		return start, end
	case blank(d.text[end:last]):
		return first, last
	default:
		return start, skipBlanks(d.text, end)
	}
}

// withGap widens the range of a header to the blank line that set it off,
// unless that line is needed to set off what follows.
func (d *Doc) withGap(start, end int) int {
	if d.blankBefore(start) && blank(d.text[end:lineEnd(d.text, end)]) {
		return lineStart(d.text, start-1)
	}
	return start
}

// withComma widens the range of a member or element to one adjoining comma.
func (d *Doc) withComma(start, end int) (int, int) {
	if next := skipBlanks(d.text, end); d.text[next] == ',' {
		return start, skipBlanks(d.text, next+1)
	}
	if before := bytes.TrimRight(d.text[lineStart(d.text, start):start], " \t"); bytes.HasSuffix(before, []byte(",")) {
		return lineStart(d.text, start) + len(before) - 1, end
	}
	return start, end
}
