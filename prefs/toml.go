package prefs

import (
	"io/fs"

	"github.com/cudapin/cudapin/prefs/internal/safefile"
	"github.com/cudapin/cudapin/prefs/internal/tomledit"
)

// TOML is a value in one of Julia's other files, such as an Artifacts.toml.
// The zero value stands for one that is not there.
type TOML struct {
	file string
	node *tomledit.Node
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
	if t.node == nil || t.node.Kind != tomledit.Array {
		return nil
	}
	list := make([]TOML, len(t.node.Items))
	for i, n := range t.node.Items {
		list[i] = TOML{file: t.file, node: n}
	}
	return list
}

// IsString reports whether the value is a string, which may be empty.
func (t TOML) IsString() bool { return t.node != nil && t.node.Kind == tomledit.String }
