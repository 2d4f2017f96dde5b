// Package toml reads TOML as Julia's parser does and edits it in place,
// leaving every byte that an edit does not concern.
//
// go-toml supplies the tokens. The tree is built here because go-toml's own
// decoder drops positions, is quadratic in the number of keys, and disagrees
// with Julia about which tables may be reopened.
package toml

// Kind is the type of a Node, as far as preferences care.
type Kind uint8

// The kinds of node. Other covers numbers, dates and times.
const (
	Table Kind = iota
	Array
	String
	Bool
	Other
)

// Node is a value with the place where it was written.
type Node struct {
	Key   string  // its name in the parent table
	Text  string  // a string's content, or any other scalar as written
	Items []*Node // a table's members in file order, or an array's elements
	Line  int
	Kind  Kind

	form     form
	inInline bool // its members are written between braces
	// depth is, for a table, how many leading keys its members' lines leave
	// out. Under the header [a.b] that is two.
	depth int32

	// Offsets in the file.
	start int32 // the start of the statement that made it: a key and value, a header, an array element
	value int32 // the start of the value, if the statement has a key
	end   int32 // the end of that statement
	tail  int32 // for a table, the end of the last statement that added to it

	index map[string]*Node // the members of a large table, by key
}

// form is the syntax that brought a node into being.
type form uint8

const (
	implied form = iota // by a longer header or a dotted key
	header              // [name] or [[name]]
	literal             // written out as a value
)

// indexFrom is the table size at which a map beats scanning the members.
const indexFrom = 16

// Get follows a path of keys. It returns nil if there is no such path or n is nil.
func (n *Node) Get(path ...string) *Node {
	for _, key := range path {
		if n == nil || n.Kind != Table {
			return nil
		}
		n = n.member(key)
	}
	return n
}

// Members returns a table's members, and nil for anything else, nil included.
func (n *Node) Members() []*Node {
	if n == nil || n.Kind != Table {
		return nil
	}
	return n.Items
}

// Elements returns an array's elements, and nil for anything else, nil included.
func (n *Node) Elements() []*Node {
	if n == nil || n.Kind != Array {
		return nil
	}
	return n.Items
}

// Str returns a string's content, and "" for anything else, nil included.
func (n *Node) Str() string {
	if n == nil || n.Kind != String {
		return ""
	}
	return n.Text
}

// Strings returns the elements of an array that holds strings alone, and nil otherwise.
func (n *Node) Strings() []string {
	if n == nil || n.Kind != Array {
		return nil
	}
	list := make([]string, len(n.Items))
	for i, item := range n.Items {
		if item.Kind != String {
			return nil
		}
		list[i] = item.Text
	}
	return list
}

// String shows the value for a message.
func (n *Node) String() string {
	switch n.Kind {
	case Table:
		return "{...}"
	case Array:
		if list := n.Strings(); list != nil {
			return List(list)
		}
		return "[...]"
	case String:
		return Quote(n.Text)
	default:
		return n.Text
	}
}

// member returns the member of a table that has this key, or nil.
func (n *Node) member(key string) *Node {
	if n.index != nil {
		return n.index[key]
	}
	for _, item := range n.Items {
		if item.Key == key {
			return item
		}
	}
	return nil
}

// add appends a member to a table.
func (n *Node) add(item *Node) {
	n.Items = append(n.Items, item)
	switch {
	case n.index != nil:
		n.index[item.Key] = item
	case len(n.Items) == indexFrom:
		n.index = make(map[string]*Node, 2*indexFrom)
		for _, member := range n.Items {
			n.index[member.Key] = member
		}
	}
}
