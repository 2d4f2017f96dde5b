package prefs

import (
	"fmt"
	"io/fs"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/cudapin/cudapin/prefs/safefile"
	"github.com/cudapin/cudapin/prefs/toml"
)

// TOML is a value in one of Julia's other files, such as an Artifacts.toml.
// The zero value stands for one that is not there.
type TOML struct {
	file string
	node *toml.Node
}

// ReadTOML reads a file of up to 16 MiB as Julia's parser does. An error is a
// [*FileError], which wraps [fs.ErrNotExist] if there is no such file.
func ReadTOML(path string) (TOML, error) {
	f := files{}.at(path)
	switch {
	case f.statErr != nil:
		return TOML{}, f.fail(0, f.statErr)
	case f.info == nil:
		return TOML{}, f.fail(0, fs.ErrNotExist)
	case !f.isFile():
		return TOML{}, f.fail(0, safefile.ErrIrregular)
	}
	root := f.root(manifestLimit)
	if f.err != nil {
		return TOML{}, f.err
	}
	return TOML{file: path, node: root}, nil
}

// Get returns a member of a table.
func (t TOML) Get(key string) TOML { return TOML{file: t.file, node: t.node.Get(key)} }

// Text returns the content of a string, and "" for anything else.
func (t TOML) Text() string { return t.node.Str() }

// Origin returns the place where the value stands.
func (t TOML) Origin() Origin {
	if t.node == nil {
		return Origin{File: t.file}
	}
	return Origin{File: t.file, Line: t.node.Line}
}

// Members yields a table's keys and values in the order of the file.
func (t TOML) Members(yield func(string, TOML) bool) {
	for _, n := range t.node.Members() {
		if !yield(n.Key, TOML{file: t.file, node: n}) {
			return
		}
	}
}

// Elements returns the elements of an array, and nil for anything else.
func (t TOML) Elements() []TOML {
	if t.node == nil || t.node.Kind != toml.Array {
		return nil
	}
	list := make([]TOML, len(t.node.Items))
	for i, n := range t.node.Items {
		list[i] = TOML{file: t.file, node: n}
	}
	return list
}

// IsString reports whether the value is a string, which may be empty.
func (t TOML) IsString() bool { return t.node != nil && t.node.Kind == toml.String }

// Literal returns a string's content, and a number, Boolean or date as it is written. ok is false for anything else.
func (t TOML) Literal() (text string, ok bool) {
	if t.node == nil || t.node.Kind == toml.Table || t.node.Kind == toml.Array {
		return "", false
	}
	return t.node.Text, true
}

// IsTable reports whether the value is a table, which may be empty.
func (t TOML) IsTable() bool { return t.node != nil && t.node.Kind == toml.Table }

// Document is a TOML file that Julia does not read. Edits keep its comments and layout.
type Document struct{ file *file }

// ReadDocument reads a file of up to 1 MiB, which may start with a byte order mark.
// A file that does not exist is empty. An error is a [*FileError].
func ReadDocument(path string) (*Document, error) {
	f := files{}.at(path)
	err := f.statErr
	if f.info != nil {
		f.data, err = safefile.Read(path, f.info, projectLimit)
	}
	if err != nil {
		return nil, f.fail(0, withoutPath(err))
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), f.data)
	if err == nil {
		f.doc, err = toml.Parse(text)
	}
	if err != nil {
		return nil, f.fail(0, err)
	}
	return &Document{file: f}, nil
}

// Root returns the top table, with the edits made so far.
func (d *Document) Root() TOML { return TOML{file: d.file.path, node: d.file.doc.Root} }

// Set gives a key in a table a string, a bool, or a []string that is not empty.
// A nil value deletes the key, even if it is a table. An error is a [*FileError].
func (d *Document) Set(key []string, value any) (err error) {
	switch doc := d.file.doc; value := value.(type) {
	case nil:
		err = doc.DeleteAll(key)
	case string:
		err = doc.Set(key, value, "")
	case bool:
		err = doc.SetBool(key, value)
	case []string:
		err = doc.SetStrings(key, value)
	default:
		err = fmt.Errorf("cannot write a %T", value)
	}
	if err != nil {
		return d.file.fail(0, err)
	}
	return nil
}

// Rewrite returns the edits for [UpdateFiles]. The new content is UTF-8, with no byte order mark.
func (d *Document) Rewrite() Rewrite {
	return Rewrite{Path: d.file.path, Old: d.file.data, New: d.file.doc.Bytes()}
}
