package tomledit

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// Doc is a parsed file.
type Doc struct {
	Root *Node
	data []byte // as on disk
	text []byte // data after mask, which keeps every offset
}

// Bytes returns the file's content, edits included.
func (d *Doc) Bytes() []byte { return d.data }

// Error says where and why Julia would reject a file.
type Error struct {
	Line  int
	Cause string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Cause) }

// Parse reads data in time linear in its size. Its errors are of type *Error.
func Parse(data []byte) (*Doc, error) {
	b := builder{text: mask(data), line: 1}
	b.parser.Reset(b.text)
	root := &Node{Line: 1}
	section := root
	for b.parser.NextExpression() {
		var err error
		if expr := b.parser.Expression(); expr.Kind == unstable.KeyValue {
			err = b.assign(section, expr)
		} else {
			section, err = b.open(root, expr)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := b.parser.Error(); err != nil {
		return nil, b.syntaxError(err)
	}
	return &Doc{Root: root, data: data, text: b.text}, nil
}

type builder struct {
	parser       unstable.Parser
	text         []byte
	offset, line int // the last position asked of lineAt
}

func (b *builder) lineAt(offset int) int {
	if offset < b.offset {
		b.offset, b.line = 0, 1
	}
	b.line += bytes.Count(b.text[b.offset:offset], []byte{'\n'})
	b.offset = offset
	return b.line
}

func (b *builder) fail(offset int, format string, args ...any) error {
	return &Error{Line: b.lineAt(offset), Cause: fmt.Sprintf(format, args...)}
}

func (b *builder) syntaxError(err error) error {
	offset := len(b.text)
	if syntax, ok := errors.AsType[*unstable.ParserError](err); ok && syntax.Highlight != nil {
		offset = min(max(cap(b.text)-cap(syntax.Highlight), 0), offset)
	}
	return b.fail(offset, "%s", explain(err.Error(), b.text, offset))
}

// keys returns the parts of a dotted key and the range that they span.
func (b *builder) keys(expr *unstable.Node, parts []string) (_ []string, start, end int, err error) {
	for it := expr.Key(); it.Next(); {
		key := it.Node()
		if len(parts) == 0 {
			start = int(key.Raw.Offset)
		}
		if len(parts) == maxDepth {
			return nil, 0, 0, b.fail(start, "a key has more than %d parts", maxDepth)
		}
		if cause := rejectString(b.parser.Raw(key.Raw)); cause != "" {
			return nil, 0, 0, b.fail(start, "%s", cause)
		}
		end = int(key.Raw.Offset + key.Raw.Length)
		parts = append(parts, string(key.Data))
	}
	return parts, start, end, nil
}

// maxDepth is go-toml's own limit on nesting, applied to dotted keys as well.
const maxDepth = 10000

// descend returns the table that key names in parent, making it if need be.
func (b *builder) descend(parent *Node, key string, offset int) (*Node, error) {
	n := parent.member(key)
	if n == nil {
		n = &Node{Key: key, Line: b.lineAt(offset)}
		parent.add(n)
	}
	if n.Kind == Array && n.form == header {
		n = n.Items[len(n.Items)-1]
	}
	if n.Kind != Table || n.form == literal {
		return nil, b.duplicate(key, n, offset)
	}
	return n, nil
}

func (b *builder) duplicate(key string, first *Node, offset int) error {
	return b.fail(offset, "%s is already defined on line %d", Key(key), first.Line)
}

// open handles a header and returns the table that the next lines fill.
func (b *builder) open(root *Node, expr *unstable.Node) (*Node, error) {
	var buf [4]string
	parts, start, end, err := b.keys(expr, buf[:0])
	if err != nil {
		return nil, err
	}
	table, last := root, parts[len(parts)-1]
	for _, key := range parts[:len(parts)-1] {
		if table, err = b.descend(table, key, start); err != nil {
			return nil, err
		}
	}
	if expr.Kind == unstable.ArrayTable {
		array := table.member(last)
		if array == nil {
			array = &Node{Key: last, Kind: Array, form: header, Line: b.lineAt(start)}
			table.add(array)
		}
		if array.Kind != Array || array.form != header {
			return nil, b.duplicate(last, array, start)
		}
		array.Items = append(array.Items, &Node{})
	}
	if table, err = b.descend(table, last, start); err != nil {
		return nil, err
	}
	if table.form == header {
		return nil, b.duplicate(last, table, start)
	}
	table.form, table.depth, table.Line = header, int32(len(parts)), b.lineAt(start)
	table.start = int32(bytes.LastIndexByte(b.text[:start], '['))
	table.end = int32(end + bytes.IndexByte(b.text[end:], ']') + 1)
	table.tail = table.end
	return table, nil
}

// assign handles `key = value` written in scope: the root, a section or an inline table.
func (b *builder) assign(scope *Node, expr *unstable.Node) error {
	var buf [4]string
	parts, start, keyEnd, err := b.keys(expr, buf[:0])
	if err != nil {
		return err
	}
	end := int32(expr.Raw.Offset + expr.Raw.Length)
	scope.tail = end
	table, last := scope, parts[len(parts)-1]
	for _, key := range parts[:len(parts)-1] {
		if table, err = b.descend(table, key, start); err != nil {
			return err
		}
		if table.form == implied {
			table.tail, table.depth, table.inInline = end, scope.depth, scope.inInline
		}
	}
	if table != scope && table.form == header {
		return b.duplicate(parts[len(parts)-2], table, start)
	}
	n := &Node{Key: last, Line: b.lineAt(start), start: int32(start), end: end, depth: scope.depth + int32(len(parts))}
	n.value = int32(skipBlanks(b.text, skipBlanks(b.text, keyEnd)+1))
	old := table.member(last)
	// Julia lets a plain value overwrite a table that was only implied.
	if old != nil && (old.form != implied || expr.Value().Kind == unstable.InlineTable) {
		return b.duplicate(last, old, start)
	}
	if err := b.fill(n, expr.Value()); err != nil {
		return err
	}
	if old != nil {
		*old = *n
	} else {
		table.add(n)
	}
	return nil
}

func (b *builder) fill(n *Node, value *unstable.Node) error {
	n.form = literal
	switch value.Kind {
	case unstable.InlineTable:
		return b.fillInline(n, value)
	case unstable.Array:
		n.Kind = Array
		for it := value.Children(); it.Next(); {
			raw := it.Node().Raw
			item := &Node{Line: n.Line, start: int32(raw.Offset), end: int32(raw.Offset + raw.Length)}
			if err := b.fill(item, it.Node()); err != nil {
				return err
			}
			n.Items = append(n.Items, item)
		}
		return nil
	case unstable.String:
		n.Kind = String
	case unstable.Bool:
		n.Kind = Bool
	default:
		n.Kind = Other
	}
	n.Text = string(value.Data)
	if cause := rejectScalar(value.Kind, b.parser.Raw(value.Raw)); cause != "" {
		return b.fail(int(value.Raw.Offset), "%s", cause)
	}
	return nil
}

// fillInline also refuses what TOML 1.1 added to inline tables.
func (b *builder) fillInline(n *Node, value *unstable.Node) error {
	n.inInline, n.tail = true, int32(value.Raw.Offset+1)
	gap := ""
	for it := value.Children(); it.Next(); gap = "," {
		if strings.Trim(string(b.text[n.tail:it.Node().Raw.Offset]), " \t") != gap {
			return b.fail(int(n.tail), inlineCause)
		}
		if err := b.assign(n, it.Node()); err != nil {
			return err
		}
	}
	if b.text[skipBlanks(b.text, int(n.tail))] != '}' {
		return b.fail(int(n.tail), inlineCause)
	}
	return nil
}

func skipBlanks(text []byte, i int) int {
	for i < len(text) && (text[i] == ' ' || text[i] == '\t') {
		i++
	}
	return i
}
