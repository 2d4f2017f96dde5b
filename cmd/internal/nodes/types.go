package nodes

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"unicode"
	"unicode/utf8"

	"github.com/cudapin/cudapin/prefs"
)

// TypesVariable names the site's file of node types.
const TypesVariable = "CUDAPIN_NODES"

const (
	siteFile    = "/etc/cudapin/nodes.toml"
	typesFormat = "1"
	mostTypes   = 256
)

// The keys of the file.
const (
	formatKey   = "format"
	nodesKey    = "nodes"
	driverKey   = "driver"
	gpusKey     = "gpus"
	platformKey = "platform"
	offlineKey  = "offline"
)

// Type is one kind of node in a cluster, such as the nodes of a partition.
type Type struct {
	Name string
	// File is the absolute path of the file that defines it.
	File    string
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
// have a name, the user's wins. dir is the working directory, and sysRoot is put before /etc.
func LoadTypes(env map[string]string, dir, sysRoot string) (types []Type, warnings []string, err error) {
	var files []string
	if named := env[TypesVariable]; named != "" {
		if !filepath.IsAbs(named) {
			named = filepath.Join(dir, named)
		}
		if isAbsent(named) {
			return nil, nil, fmt.Errorf("%s names %s, which does not exist", TypesVariable, named)
		}
		files = append(files, named)
	} else if site := filepath.Join(sysRoot, siteFile); !isAbsent(site) {
		files = append(files, site)
	}
	// A container often runs with a HOME that its user cannot enter, so any failure means no file.
	user := UserFile(env)
	if _, err := os.Stat(user); err == nil {
		files = append(files, user)
	}

	byName := map[string]Type{}
	for _, file := range slices.Compact(files) {
		found, problems, err := ReadTypes(file)
		if err != nil {
			return nil, nil, err
		}
		warnings = append(warnings, problems...)
		for _, t := range found {
			byName[t.Name] = t
		}
		if len(byName) > mostTypes {
			return nil, nil, fmt.Errorf("%s: with the site's, there are more than %d node types", file, mostTypes)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		types = append(types, byName[name])
	}
	return types, warnings, nil
}

func isAbsent(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, os.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// ReadTypes returns the types of one file in their order, and a warning for each unknown key.
// A file that does not exist has none. An error is a [*prefs.FileError].
func ReadTypes(file string) (types []Type, warnings []string, err error) {
	document, err := prefs.ReadDocument(file)
	if err != nil {
		return nil, nil, err
	}
	return parseTypes(document.Root())
}

func parseTypes(root prefs.TOML) (types []Type, warnings []string, err error) {
	if err := checkLayout(root); err != nil {
		return nil, nil, err
	}
	for key, value := range root.Members {
		if key != nodesKey && key != formatKey {
			warnings = append(warnings, fmt.Sprintf("%s: unknown key %q is ignored; each type is a table [nodes.NAME]", value.Origin(), key))
		}
	}
	for name, table := range root.Get(nodesKey).Members {
		if len(types) == mostTypes {
			return nil, nil, errorAt(table, fmt.Errorf("there are more than %d node types", mostTypes))
		}
		t, problems, err := parseType(name, table)
		if err != nil {
			return nil, nil, err
		}
		types = append(types, t)
		warnings = append(warnings, problems...)
	}
	return types, warnings, nil
}

// checkLayout fails for a file that this release can neither read nor edit.
func checkLayout(root prefs.TOML) error {
	for key, value := range root.Members {
		text, _ := value.Literal()
		switch {
		case key == formatKey && text != typesFormat:
			return errorAt(value, errors.New("this cudapin reads only format 1; the file may be for a later release"))
		case key == nodesKey && !value.IsTable():
			return errorAt(value, errors.New("nodes must be a table; write [nodes.NAME] for each type"))
		}
	}
	return nil
}

func parseType(name string, table prefs.TOML) (t Type, warnings []string, err error) {
	if !table.IsTable() {
		return t, nil, errorAt(table, fmt.Errorf("%q is not a table; write [nodes.NAME] above the keys of each type", name))
	}
	if err := CheckName(name); err != nil {
		return t, nil, errorAt(table, err)
	}
	t = Type{Name: name, File: table.Origin().File}
	for key, value := range table.Members {
		switch {
		case slices.Contains([]string{driverKey, gpusKey, platformKey, offlineKey}, key):
			if err := t.read(key, value); err != nil {
				return t, nil, errorAt(value, fmt.Errorf("%s of %s: %w", key, name, err))
			}
		case value.IsTable():
			warnings = append(warnings, fmt.Sprintf("%s: unknown key %q is ignored; a name with a dot needs quotes: [nodes.%q]",
				value.Origin(), key, name+"."+key))
		default:
			warnings = append(warnings, fmt.Sprintf("%s: unknown key %q is ignored; a type has driver, gpus, platform and offline",
				value.Origin(), key))
		}
	}
	return t, warnings, nil
}

// read takes the value of one key.
func (t *Type) read(key string, value prefs.TOML) (err error) {
	if key == gpusKey {
		return t.readGPUs(value)
	}
	text, ok := value.Literal()
	switch {
	case !ok:
		err = errors.New("it takes one value, not a list or a table")
	case key == driverKey:
		t.Written.Driver = text
		t.Declared.Driver, err = ParseDriver(text)
	case key == platformKey:
		t.Written.Platform = text
		t.Declared.Platform, err = ParsePlatform(text)
	default:
		if t.Written.Offline, err = strconv.ParseBool(text); err != nil {
			return fmt.Errorf("%q is neither true nor false", text)
		}
		t.Declared.Offline = t.Written.Offline
	}
	return err
}

// readGPUs takes a list, or one value.
func (t *Type) readGPUs(value prefs.TOML) (err error) {
	elements := value.Elements()
	if elements == nil {
		elements = []prefs.TOML{value}
	}
	for _, element := range elements {
		text, ok := element.Literal()
		if !ok {
			return errors.New(`it takes a list of names, such as ["A100", "sm_90"]`)
		}
		t.Written.GPUs = append(t.Written.GPUs, text)
	}
	t.Declared.GPUs, err = ParseGPUs(strings.Join(t.Written.GPUs, ","))
	return err
}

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

func errorAt(value prefs.TOML, cause error) error {
	return &prefs.FileError{Origin: value.Origin(), Err: cause}
}
