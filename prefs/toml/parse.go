package toml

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
	text []byte // data after normalize, with the same offsets
}

// Bytes returns the file's content, edits included.
func (d *Doc) Bytes() []byte { return d.data }

// Error says where and why Julia would reject a file.
type Error struct {
	Line   int
	Reason string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Reason) }

// Parse reads data in time linear in its size. Its errors are of type *Error.
func Parse(data []byte) (*Doc, error) {
	b := builder{text: normalize(data), line: 1}
	b.parser.Reset(b.text)
	root := &Node{Line: 1}
	section := root
	for b.parser.NextExpression() {
		var err error
		statement := b.parser.Expression()
		if statement.Kind == unstable.KeyValue {
			err = b.assign(section, statement)
		} else {
			section, err = b.openHeader(root, statement)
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

// builder makes the tree from go-toml's statements.
type builder struct {
	parser       unstable.Parser
	text         []byte
	offset, line int // the last question to lineAt, and its answer
}

// lineAt returns the number of the line that holds offset. It counts on from
// its last answer, so that the file is scanned only once.
func (b *builder) lineAt(offset int) int {
	if offset < b.offset {
		b.offset = 0
		b.line = 1
	}
	b.line += bytes.Count(b.text[b.offset:offset], []byte{'\n'})
	b.offset = offset
	return b.line
}

func (b *builder) fail(offset int, format string, args ...any) error {
	return &Error{Line: b.lineAt(offset), Reason: fmt.Sprintf(format, args...)}
}

// syntaxError turns an error of go-toml into one with a line.
func (b *builder) syntaxError(err error) error {
	offset := len(b.text)
	if syntax, ok := errors.AsType[*unstable.ParserError](err); ok && syntax.Highlight != nil {
		// Highlight is a slice of the text, so the capacities tell where it starts.
		offset = cap(b.text) - cap(syntax.Highlight)
		offset = min(max(offset, 0), len(b.text))
	}
	return b.fail(offset, "%s", withHint(err.Error(), b.text, offset))
}

// maxDepth is go-toml's own limit on nesting, applied to dotted keys as well.
const maxDepth = 10000

// keys returns the parts of a statement's dotted key, with the range that they span.
func (b *builder) keys(statement *unstable.Node) (parts []string, start, end int, err error) {
	for it := statement.Key(); it.Next(); {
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

// descend returns the table that key names in parent, making it if necessary.
func (b *builder) descend(parent *Node, key string, offset int) (*Node, error) {
	n := parent.member(key)
	if n == nil {
		n = &Node{Key: key, Line: b.lineAt(offset)}
		parent.add(n)
	}
	// After [[name]], the name stands for the last table of the array.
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

// openHeader handles [name] or [[name]], and returns the table that the next lines fill.
func (b *builder) openHeader(root *Node, statement *unstable.Node) (*Node, error) {
	parts, start, end, err := b.keys(statement)
	if err != nil {
		return nil, err
	}
	name := parts[len(parts)-1]
	parent := root
	for _, key := range parts[:len(parts)-1] {
		parent, err = b.descend(parent, key, start)
		if err != nil {
			return nil, err
		}
	}
	if statement.Kind == unstable.ArrayTable {
		if err := b.appendTable(parent, name, start); err != nil {
			return nil, err
		}
	}
	table, err := b.descend(parent, name, start)
	if err != nil {
		return nil, err
	}
	if table.form == header {
		return nil, b.duplicate(name, table, start)
	}
	table.form = header
	table.depth = int32(len(parts))
	table.Line = b.lineAt(start)
	table.start = int32(bytes.LastIndexByte(b.text[:start], '['))
	table.end = int32(end + bytes.IndexByte(b.text[end:], ']') + 1)
	table.tail = table.end
	return table, nil
}

// appendTable adds an empty table to the array that [[name]] stands for.
func (b *builder) appendTable(parent *Node, name string, offset int) error {
	array := parent.member(name)
	if array == nil {
		array = &Node{Key: name, Kind: Array, form: header, Line: b.lineAt(offset)}
		parent.add(array)
	}
	if array.Kind != Array || array.form != header {
		return b.duplicate(name, array, offset)
	}
	array.Items = append(array.Items, &Node{Kind: Table})
	return nil
}

// assign handles `key = value` written in scope: the root, a section or an inline table.
func (b *builder) assign(scope *Node, statement *unstable.Node) error {
	parts, start, keyEnd, err := b.keys(statement)
	if err != nil {
		return err
	}
	end := int32(statement.Raw.Offset + statement.Raw.Length)
	scope.tail = end

	// A dotted key goes through tables, which it makes if necessary.
	table := scope
	for _, key := range parts[:len(parts)-1] {
		table, err = b.descend(table, key, start)
		if err != nil {
			return err
		}
		if table.form == implied {
			table.tail = end
			table.depth = scope.depth
			table.inInline = scope.inInline
		}
	}
	if table != scope && table.form == header {
		return b.duplicate(parts[len(parts)-2], table, start)
	}

	name := parts[len(parts)-1]
	equalsSign := skipBlanks(b.text, keyEnd)
	n := &Node{
		Key:   name,
		Line:  b.lineAt(start),
		depth: scope.depth + int32(len(parts)),
		start: int32(start),
		value: int32(skipBlanks(b.text, equalsSign+1)),
		end:   end,
	}
	old := table.member(name)
	// Julia lets a plain value overwrite a table that was only implied.
	if old != nil && (old.form != implied || statement.Value().Kind == unstable.InlineTable) {
		return b.duplicate(name, old, start)
	}
	if err := b.fill(n, statement.Value()); err != nil {
		return err
	}
	if old != nil {
		*old = *n
	} else {
		table.add(n)
	}
	return nil
}

// fill gives n the value that was written for it.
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
	n.inInline = true
	n.tail = int32(value.Raw.Offset + 1) // just past the brace
	separator := ""                      // none before the first member
	for it := value.Children(); it.Next(); {
		member := it.Node()
		between := string(b.text[n.tail:member.Raw.Offset])
		if strings.Trim(between, " \t") != separator {
			return b.fail(int(n.tail), inlineReason)
		}
		if err := b.assign(n, member); err != nil {
			return err
		}
		separator = ","
	}
	if b.text[skipBlanks(b.text, int(n.tail))] != '}' {
		return b.fail(int(n.tail), inlineReason)
	}
	return nil
}
