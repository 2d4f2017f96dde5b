package nodes

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/detect/fspath"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/prefs/safefile"
	"github.com/cudapin/cudapin/prefs/toml"
)

// TypesVariable names the site's file of node types.
const TypesVariable = "CUDAPIN_NODES"

const (
	siteFile    = "/etc/cudapin/nodes.toml"
	typesFormat = "1"
	mostTypes   = 256
	mostGPUs    = 64      // of one type
	typesLimit  = 1 << 20 // bytes
)

// The keys of the file.
const (
	formatKey     = "format"
	nodesKey      = "nodes"
	driverKey     = "driver"
	gpusKey       = "gpus"
	gpuKey        = "gpu" // as the flag is called; it means gpusKey
	platformKey   = "platform"
	offlineKey    = "offline"
	partitionsKey = "partitions"
)

var typeKeys = []string{driverKey, gpusKey, platformKey, offlineKey, partitionsKey}

// Type is one kind of node in a cluster, such as the nodes of a partition.
type Type struct {
	Name string
	// File is the absolute path of the file that defines it.
	File string
	// Hides is the user's file, if this is the site's type and that file has one of the same name.
	Hides   string
	Written Written
	// Declared is what Written means. What it leaves out is unknown, and not this machine's.
	Declared Declared
}

// Written is a type in the words of its file. A key that is left out has the zero value.
type Written struct {
	Driver   string
	GPUs     []string
	Platform string
	Offline  bool
	// Partitions only tells a user where to submit.
	Partitions []string
}

// UserFile returns the path of the user's file of types, or "" if there is no home directory.
func UserFile(env map[string]string) string {
	config := env["XDG_CONFIG_HOME"]
	if !filepath.IsAbs(config) {
		config = filepath.Join(cmp.Or(env["HOME"], env["USERPROFILE"]), ".config")
	}
	if !filepath.IsAbs(config) {
		return ""
	}
	return filepath.Join(config, "cudapin", "nodes.toml")
}

// LoadTypes returns the site's types and the user's, sorted by name. Where both
// have a name, the site's wins, since the admin keeps it up to date. dir is the working directory, and sysRoot is put before /etc.
func LoadTypes(env map[string]string, dir, sysRoot string) (types []Type, err error) {
	var files []string
	if named := env[TypesVariable]; named != "" {
		if !filepath.IsAbs(named) {
			named = filepath.Join(dir, named)
		}
		if fspath.IsAbsent(named) {
			return nil, fmt.Errorf("%s names %s, which does not exist", TypesVariable, named)
		}
		files = append(files, named)
	} else if site := filepath.Join(sysRoot, siteFile); !fspath.IsAbsent(site) {
		files = append(files, site)
	}
	// A container often runs with a HOME that its user cannot enter, so any failure means no file.
	user := UserFile(env)
	if _, err := os.Stat(user); err == nil {
		files = append(files, user)
	}

	for _, file := range slices.Compact(files) {
		found, err := ReadTypes(file)
		if err != nil {
			return nil, err
		}
		for i, t := range types {
			if typeNamed(found, t.Name).Name != "" {
				types[i].Hides = file
			}
		}
		if types = Union(types, found); len(types) > mostTypes {
			return nil, fmt.Errorf("%s: with the site's, there are more than %d node types", file, mostTypes)
		}
	}
	return types, nil
}

// Union returns the types of two lists, sorted by name. Where both have a name, the first list's wins.
func Union(first, second []Type) []Type {
	types := slices.Concat(first, second)
	slices.SortStableFunc(types, func(a, b Type) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(types, func(a, b Type) bool { return a.Name == b.Name })
}

// ReadTypes returns the types of one file in their order.
// A file that does not exist has none. An error is a [*prefs.FileError].
func ReadTypes(file string) (types []Type, err error) {
	doc, _, err := readTypesFile(file)
	if err != nil {
		return nil, err
	}
	return parseTypes(file, doc.Root)
}

// readTypesFile also returns the content as it is on disk, where it may start with a byte order mark.
// It fails for a file that this release can neither read nor edit.
func readTypesFile(file string) (doc *toml.Doc, data []byte, err error) {
	if data, err = safefile.ReadFile(file, typesLimit); err != nil {
		return nil, nil, prefs.ErrorAt(file, 0, fspath.Cause(err))
	}
	text, _, err := transform.Bytes(encoding.BOMOverride(transform.Nop), data)
	if err == nil {
		doc, err = toml.Parse(text)
	}
	if err != nil {
		return nil, nil, prefs.ErrorAt(file, 0, err)
	}
	if format := doc.Root.Get(formatKey); format != nil && format.Text != typesFormat {
		return nil, nil, prefs.ErrorAt(file, format.Line, errors.New("this cudapin reads only format 1; the file may be for a later release"))
	}
	if nodes := doc.Root.Get(nodesKey); nodes != nil && nodes.Kind != toml.Table {
		return nil, nil, prefs.ErrorAt(file, nodes.Line, errors.New("nodes must be a table; write [nodes.NAME] for each type"))
	}
	return doc, data, nil
}

func parseTypes(file string, root *toml.Node) (types []Type, err error) {
	for _, value := range root.Members() {
		if value.Key != nodesKey && value.Key != formatKey {
			return nil, unknownKey(file, value, []string{nodesKey, formatKey}, "each type is a table [nodes.NAME]")
		}
	}
	for _, table := range root.Get(nodesKey).Members() {
		if len(types) == mostTypes {
			return nil, prefs.ErrorAt(file, table.Line, fmt.Errorf("there are more than %d node types", mostTypes))
		}
		t, err := parseType(file, table)
		if err != nil {
			return nil, err
		}
		types = append(types, t)
	}
	return types, nil
}

func parseType(file string, table *toml.Node) (t Type, err error) {
	name := table.Key
	if table.Kind != toml.Table {
		return t, prefs.ErrorAt(file, table.Line, fmt.Errorf("%q is not a table; write [nodes.NAME] above the keys of each type", name))
	}
	if err := CheckName(name); err != nil {
		return t, prefs.ErrorAt(file, table.Line, err)
	}
	t = Type{Name: name, File: file}
	for _, value := range table.Members() {
		switch {
		case value.Key == gpuKey && table.Get(gpusKey) != nil:
			return t, prefs.ErrorAt(file, value.Line, fmt.Errorf("%s has both gpu and gpus; list all its GPUs under gpus", name))
		case value.Key == gpuKey || slices.Contains(typeKeys, value.Key):
			if err := t.read(value); err != nil {
				return t, prefs.ErrorAt(file, value.Line, fmt.Errorf("%s of %s: %w", value.Key, name, err))
			}
		case value.Kind == toml.Table:
			return t, unknownKey(file, value, nil, fmt.Sprintf("a name with a dot needs quotes: [nodes.%q]", name+"."+value.Key))
		default:
			return t, unknownKey(file, value, typeKeys, "a type has "+wording.List(typeKeys))
		}
	}
	return t, nil
}

// unknownKey is an error because what the key was meant to say would go unchecked.
func unknownKey(file string, value *toml.Node, known []string, hint string) error {
	if meant := wording.Nearest(value.Key, known); meant != "" {
		hint = "did you mean " + meant + "?"
	}
	return prefs.ErrorAt(file, value.Line, fmt.Errorf("unknown key %q; %s", value.Key, hint))
}

// read takes the value of one key.
func (t *Type) read(value *toml.Node) (err error) {
	switch {
	case value.Key == gpusKey || value.Key == gpuKey:
		err = t.readGPUs(value)
	case value.Key == partitionsKey:
		t.Written.Partitions, err = texts(value)
	case !isScalar(value):
		err = errors.New("it takes one value, not a list or a table")
	case value.Key == driverKey:
		t.Written.Driver = value.Text
		t.Declared.Driver, err = ParseDriver(value.Text)
	case value.Key == platformKey:
		t.Written.Platform = value.Text
		t.Declared.Platform, err = ParsePlatform(value.Text)
	default:
		if t.Written.Offline, err = strconv.ParseBool(value.Text); err != nil {
			return fmt.Errorf("%q is neither true nor false", value.Text)
		}
		t.Declared.Offline = t.Written.Offline
	}
	return err
}

func (t *Type) readGPUs(value *toml.Node) (err error) {
	if t.Written.GPUs, err = texts(value); err != nil {
		return err
	}
	t.Declared.GPUs, err = parseStoredGPUs(strings.Join(t.Written.GPUs, ","))
	if len(t.Declared.GPUs) > mostGPUs {
		return fmt.Errorf("a type has at most %d GPUs; name each model once", mostGPUs)
	}
	return err
}

// texts takes a list, one value, or nil.
func texts(value *toml.Node) (list []string, err error) {
	elements := value.Elements()
	if value != nil && value.Kind != toml.Array {
		elements = []*toml.Node{value}
	}
	for _, element := range elements {
		if !isScalar(element) {
			return nil, errors.New("it takes a list of names")
		}
		list = append(list, element.Text)
	}
	return list, nil
}

func isScalar(value *toml.Node) bool { return value.Kind != toml.Table && value.Kind != toml.Array }

// CheckName fails for a name that --on could not select, or that reports use for something else.
func CheckName(name string) error {
	isSeparator := func(r rune) bool { return r == ',' || r == ' ' || !unicode.IsPrint(r) }
	switch {
	case name == "" || strings.ContainsFunc(name, isSeparator) || !utf8.ValidString(name):
		return fmt.Errorf("%q cannot name a node type: a name is one word, with no commas", name)
	case name == "all" || name == "here" || name == "declared":
		return fmt.Errorf(`%q cannot name a node type: "all" means every type, "here" this node, and "declared" the node of --driver and --gpu`, name)
	}
	return nil
}
