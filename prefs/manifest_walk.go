package prefs

import (
	"bytes"
	"path/filepath"
	"slices"

	"github.com/pelletier/go-toml/v2/unstable"
)

// walkManifest reads a Manifest as Pkg writes it, with no tree, since an audit reads thousands.
// It returns nil at anything else, such as a second entry or key of one name. [parseManifest] then says what Julia makes of that.
func walkManifest(path string, data []byte) *manifest {
	w := manifestWalker{path: path, data: data, line: 1, names: map[string]bool{}}
	w.parser.Reset(data)
	for w.parser.NextExpression() {
		if !w.take(w.parser.Expression()) {
			return nil
		}
	}
	isAbsent := func(name string) bool { return !w.names[name] }
	isFaulty := func(p Package) bool { return !isUUID(p.UUID) || slices.ContainsFunc(p.Deps, isAbsent) }
	if w.parser.Error() != nil || !w.hasFormat || slices.ContainsFunc(w.packages, isFaulty) {
		return nil
	}
	return &w.manifest
}

type manifestWalker struct {
	manifest
	path         string
	data         []byte
	parser       unstable.Parser
	offset, line int
	hasFormat    bool

	// names holds the packages so far, keys the keys of the last one, and innerKeys those of a table within it.
	names           map[string]bool
	keys, innerKeys [][]byte
	isInner         bool
}

// take reports whether a statement is one that Pkg writes.
func (w *manifestWalker) take(statement *unstable.Node) bool {
	parts := make([][]byte, 0, 4)
	for it := statement.Key(); it.Next(); {
		if !w.isPlain(it.Node()) {
			return false
		}
		parts = append(parts, it.Node().Data)
	}
	switch {
	case statement.Kind == unstable.KeyValue && len(parts) == 1 && w.isInner:
		return addNew(&w.innerKeys, parts[0]) && w.isPlain(statement.Value())
	case statement.Kind == unstable.KeyValue && len(parts) == 1:
		return addNew(&w.keys, parts[0]) && w.isPlain(statement.Value()) && w.assign(string(parts[0]), statement.Value())
	case statement.Kind == unstable.ArrayTable && len(parts) == 2 && string(parts[0]) == "deps" && !w.names[string(parts[1])]:
		w.begin(string(parts[1]), int(statement.Child().Raw.Offset))
		return true
	case statement.Kind == unstable.Table && len(parts) == 3 && string(parts[0]) == "deps" && len(w.packages) > 0:
		w.isInner, w.innerKeys = true, w.innerKeys[:0]
		isKnown := string(parts[2]) == "extensions" || string(parts[2]) == "weakdeps"
		return isKnown && string(parts[1]) == w.packages[len(w.packages)-1].Name && addNew(&w.keys, parts[2])
	}
	return false
}

// isPlain holds for a key or a string with no escape, for a Boolean, and for an array of such strings.
func (w *manifestWalker) isPlain(n *unstable.Node) bool {
	if n.Kind != unstable.Array {
		isText := n.Kind == unstable.Key || n.Kind == unstable.String
		return n.Kind == unstable.Bool || (isText && int(n.Raw.Length) <= len(n.Data)+2 && bytes.IndexByte(w.parser.Raw(n.Raw), '\\') < 0)
	}
	for it := n.Children(); it.Next(); {
		if it.Node().Kind != unstable.String || !w.isPlain(it.Node()) {
			return false
		}
	}
	return true
}

// addNew is false for a key that the list has, and for more keys than Pkg writes.
func addNew(keys *[][]byte, key []byte) bool {
	isNew := len(*keys) < 200 && !slices.ContainsFunc(*keys, func(other []byte) bool { return bytes.Equal(other, key) })
	*keys = append(*keys, key)
	return isNew
}

func (w *manifestWalker) begin(name string, offset int) {
	w.line += bytes.Count(w.data[w.offset:offset], []byte{'\n'})
	w.offset = offset
	w.names[name], w.keys, w.isInner = true, w.keys[:0], false
	w.packages = append(w.packages, Package{Name: name, Origin: Origin{File: w.path, Line: w.line}})
}

func (w *manifestWalker) assign(key string, value *unstable.Node) (isUsual bool) {
	isString := value.Kind == unstable.String
	if len(w.packages) == 0 {
		if key == "julia_version" {
			w.julia = string(value.Data)
		}
		w.hasFormat = w.hasFormat || key == "manifest_format"
		return isString && key != "deps"
	}
	switch p := &w.packages[len(w.packages)-1]; key {
	case "deps":
		for it := value.Children(); it.Next(); {
			p.Deps = append(p.Deps, string(it.Node().Data))
		}
		return p.Deps != nil
	case "pinned":
		p.Pinned = string(value.Data) == "true"
		return value.Kind == unstable.Bool
	case "uuid":
		p.UUID = string(value.Data)
	case "version":
		p.Version = string(value.Data)
	case "git-tree-sha1":
		p.Tree = string(value.Data)
	case "path":
		p.Path = join(filepath.Dir(w.path), string(value.Data))
	default:
		return true
	}
	return isString
}
