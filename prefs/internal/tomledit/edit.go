package tomledit

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// Set gives the key at path, which lies in a table, a string value. If the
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
		start, end := d.withComma(int(array.Items[i].start), int(array.Items[i].end))
		start, end = d.withLine(start, end)
		if err := d.splice(start, end, "", path, stringArray(slices.Delete(list, i, i+1))); err != nil {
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
	if n.form != literal && (n.Kind != Table || len(n.Items) > 0) {
		return isTable(path, n)
	}
	parent := path[:len(path)-1]
	start, end := int(n.start), int(n.end)
	if d.Root.Get(parent...).inInline {
		start, end = d.withComma(start, end)
	} else {
		start, end = d.withLine(start, end)
	}
	if n.form == header {
		start = d.withGap(start, end)
	}
	if err := d.splice(start, end, "", path, nil); err != nil {
		return err
	}
	if table := d.Root.Get(parent...); len(parent) > 0 && table != nil && len(table.Items) == 0 {
		return d.Delete(parent)
	}
	return nil
}

func (d *Doc) put(path []string, literalValue, comment string, want *Node) error {
	table, depth := d.Root, 0
	for ; depth < len(path); depth++ {
		next := table.member(path[depth])
		if next == nil {
			break
		}
		if depth < len(path)-1 && next.Kind != Table {
			return &Error{next.Line, Key(path[:depth+1]...) + " is not a table"}
		}
		table = next
	}
	if depth == len(path) {
		if table.form != literal {
			return isTable(path, table)
		}
		return d.splice(int(table.value), int(table.end), literalValue, path, want)
	}

	tail, eol := int(table.tail), d.eol()
	entry := Key(path[table.depth:]...) + " = " + literalValue
	if table.inInline {
		if len(table.Items) > 0 {
			entry = ", " + entry
		}
		return d.splice(tail, tail, entry, path, want)
	}

	var lines []string
	at, indent := len(d.text), ""
	dotted := depth > 0 && table.form == implied && tail > 0
	if dotted || table.form == header && depth == len(path)-1 {
		at = lineEnd(d.text, tail)
		first := lineStart(d.text, int(lastStatement(table).start))
		indent = string(d.text[first:skipBlanks(d.text, first)])
	} else {
		if len(bytes.TrimSpace(d.text)) > 0 && !d.blankBefore(at) {
			lines = append(lines, "")
		}
		lines = append(lines, "["+Key(path[:len(path)-1]...)+"]")
		entry = Key(path[len(path)-1]) + " = " + literalValue
	}
	if comment != "" {
		lines = append(lines, indent+"# "+comment)
	}
	text := strings.Join(append(lines, indent+entry), eol) + eol
	if at > 0 && d.text[at-1] != '\n' {
		text = eol + text
	}
	return d.splice(at, at, text, path, want)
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

func isTable(path []string, n *Node) error {
	return &Error{n.Line, Key(path...) + " is a table, not a value"}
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
		return &Error{line, fmt.Sprintf("%s cannot be changed without changing other values", Key(path...))}
	}
	*d = *next
	return nil
}

func equal(a, b *Node) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Kind == b.Kind && a.Text == b.Text &&
		slices.EqualFunc(a.Items, b.Items, func(a, b *Node) bool { return a.Key == b.Key && equal(a, b) })
}

// equalExcept compares two tables apart from what lies at path. A table on
// the way there may be missing from either.
func equalExcept(a, b *Node, path []string) bool {
	for _, item := range slices.Concat(a.Members(), b.Members()) {
		if item.Key != path[0] && !equal(a.Get(item.Key), b.Get(item.Key)) {
			return false
		}
	}
	return len(path) == 1 || equalExcept(a.Get(path[0]), b.Get(path[0]), path[1:])
}
