package toml

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// Set gives the key at path, which is in a table, a string value. If the
// key gets a line of its own and comment is not empty, the comment goes above it.
func (d *Doc) Set(path []string, value, comment string) error {
	want := &Node{Kind: String, Text: value}
	if old := d.Root.Get(path...); old != nil && equal(old, want) {
		return nil
	}
	return d.put(path, Quote(value), comment, want)
}

// Include makes the array of strings at path hold item. Any other value there is replaced.
func (d *Doc) Include(path []string, item string) error {
	old := d.Root.Get(path...)
	list := old.Strings()
	if slices.Contains(list, item) {
		return nil
	}
	want := stringArray(append(list, item))
	if len(list) == 0 {
		return d.put(path, want.String(), "", want)
	}
	end := int(old.Items[len(list)-1].end)
	return d.splice(end, end, ", "+Quote(item), path, want)
}

// Exclude takes item out of the array of strings at path, and deletes the array if that empties it.
func (d *Doc) Exclude(path []string, item string) error {
	// The item may be there more than once.
	for {
		array := d.Root.Get(path...)
		list := array.Strings()
		i := slices.Index(list, item)
		if i < 0 {
			return nil
		}
		if len(list) == 1 {
			return d.Delete(path)
		}
		element := array.Items[i]
		start, end := d.widenToComma(int(element.start), int(element.end))
		start, end = d.widenToLines(start, end)
		want := stringArray(slices.Delete(list, i, i+1))
		if err := d.splice(start, end, "", path, want); err != nil {
			return err
		}
	}
}

// Delete removes the key at path, if it is there, and its table if that is
// then empty. Comments stay.
func (d *Doc) Delete(path []string) error {
	n := d.Root.Get(path...)
	if n == nil {
		return nil
	}
	emptyTable := n.Kind == Table && len(n.Items) == 0
	if n.form != literal && !emptyTable {
		return notAValue(path, n)
	}
	parent := path[:len(path)-1]
	start, end := int(n.start), int(n.end)
	if d.Root.Get(parent...).inInline {
		start, end = d.widenToComma(start, end)
	} else {
		start, end = d.widenToLines(start, end)
	}
	if n.form == header {
		start = d.widenToGap(start, end)
	}
	if err := d.splice(start, end, "", path, nil); err != nil {
		return err
	}
	table := d.Root.Get(parent...)
	if len(parent) > 0 && table != nil && len(table.Items) == 0 {
		return d.Delete(parent)
	}
	return nil
}

// put writes a value at path, as valueText. want is the node that this text stands for.
func (d *Doc) put(path []string, valueText, comment string, want *Node) error {
	n, found, err := d.deepest(path)
	if err != nil {
		return err
	}
	if found == len(path) {
		if n.form != literal {
			return notAValue(path, n)
		}
		return d.splice(int(n.value), int(n.end), valueText, path, want)
	}

	// The key is new, and n is the innermost of its tables that exists.
	tail := int(n.tail)
	entry := Key(path[n.depth:]...) + " = " + valueText
	if n.inInline {
		if len(n.Items) > 0 {
			entry = ", " + entry
		}
		return d.splice(tail, tail, entry, path, want)
	}

	var lines []string
	if comment != "" {
		lines = append(lines, "# "+comment)
	}
	last := len(path) - 1
	madeByDottedKeys := found > 0 && n.form == implied && tail > 0
	hasOwnHeader := found == last && n.form == header
	if madeByDottedKeys || hasOwnHeader {
		indent := d.indentAt(int(lastStatement(n).start))
		lines = append(lines, entry)
		return d.insertLines(lineEnd(d.text, tail), indent, lines, path, want)
	}

	// The key's table gets a header at the end of the file.
	lines = slices.Insert(lines, 0, "["+Key(path[:last]...)+"]")
	lines = append(lines, Key(path[last])+" = "+valueText)
	end := len(d.text)
	if !isBlank(d.text) && !d.followsBlankLine(end) {
		lines = slices.Insert(lines, 0, "")
	}
	return d.insertLines(end, "", lines, path, want)
}

// deepest follows path as far as it exists. It returns the node that it
// reached, and how many keys of the path led there.
func (d *Doc) deepest(path []string) (*Node, int, error) {
	n := d.Root
	for i, key := range path {
		next := n.member(key)
		if next == nil {
			return n, i, nil
		}
		if i < len(path)-1 && next.Kind != Table {
			return nil, 0, &Error{Line: next.Line, Reason: Key(path[:i+1]...) + " is not a table"}
		}
		n = next
	}
	return n, len(path), nil
}

// insertLines splices in whole lines at offset, which is the end of a line or of the file.
func (d *Doc) insertLines(offset int, indent string, lines, path []string, want *Node) error {
	ending := d.lineEnding()
	var text strings.Builder
	if offset > 0 && d.text[offset-1] != '\n' {
		text.WriteString(ending) // the file's last line had none
	}
	for _, line := range lines {
		text.WriteString(indent + line + ending)
	}
	return d.splice(offset, offset, text.String(), path, want)
}

// lastStatement returns the member whose indentation a new member copies.
func lastStatement(table *Node) *Node {
	for _, item := range slices.Backward(table.Items) {
		if item.form == literal {
			return item
		}
	}
	return table
}

func notAValue(path []string, n *Node) error {
	return &Error{Line: n.Line, Reason: Key(path...) + " is a table, not a value"}
}

func stringArray(items []string) *Node {
	array := &Node{Kind: Array}
	for _, item := range items {
		array.Items = append(array.Items, &Node{Kind: String, Text: item})
	}
	return array
}

// splice replaces a range of bytes, provided that Julia would read the result
// as the old document with want (nil for nothing) at path.
func (d *Doc) splice(start, end int, text string, path []string, want *Node) error {
	next, err := Parse(slices.Concat(d.data[:start], []byte(text), d.data[end:]))
	if err != nil || !equal(next.Root.Get(path...), want) || !equalExcept(d.Root, next.Root, path) {
		line := 1 + bytes.Count(d.text[:start], []byte{'\n'})
		return &Error{Line: line, Reason: fmt.Sprintf("%s cannot be changed without changing other values", Key(path...))}
	}
	*d = *next
	return nil
}

// equal compares two values, however they were written. Either may be nil.
func equal(a, b *Node) bool {
	if a == nil || b == nil {
		return a == b
	}
	if a.Kind != b.Kind || a.Text != b.Text {
		return false
	}
	return slices.EqualFunc(a.Items, b.Items, func(x, y *Node) bool {
		return x.Key == y.Key && equal(x, y)
	})
}

// equalExcept compares two tables apart from what lies at path. A table on
// the way there may be missing from either.
func equalExcept(a, b *Node, path []string) bool {
	for _, item := range slices.Concat(a.Members(), b.Members()) {
		if item.Key != path[0] && !equal(a.Get(item.Key), b.Get(item.Key)) {
			return false
		}
	}
	if len(path) == 1 {
		return true
	}
	return equalExcept(a.Get(path[0]), b.Get(path[0]), path[1:])
}
