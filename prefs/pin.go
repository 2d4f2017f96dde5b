package prefs

import (
	"slices"

	"github.com/cudapin/cudapin/prefs/toml"
)

// The keys that the hooks read.
const (
	keyVersion = "version"
	keyLocal   = "local"
	keyActual  = "actual_version"
	keyCompat  = "compat"
	keyClear   = "__clear__"
)

var pinKeys = []string{keyVersion, keyLocal, keyActual}

// Pin is the toolkit choice of one package.
type Pin struct {
	// Version comes from actual_version in the legacy form.
	Version Setting[Version]
	// Local, where the legacy form implies it, has the origin and text of version = "local".
	Local Setting[bool]
	// Legacy is the place of version = "local". It is zero if that form is not in effect.
	Legacy Origin
	// Cancelled is the place where a weaker layer asks for local mode, if
	// __clear__ or a plain version then loses it. It is zero otherwise.
	Cancelled Origin
	// Follows reports whether the compiler has no table of its own and takes the runtime's.
	Follows bool
}

// Equal reports whether two pins give the same version and mode, wherever and however they are written.
func (p Pin) Equal(other Pin) bool {
	return p.Version.Value == other.Version.Value && p.Local.Value == other.Local.Value
}

// entry is a key's winning value, or with a nil node the place that cleared it.
type entry struct {
	node   *toml.Node
	origin Origin
}

// merged is one package's table as the layers build it up, weakest first.
type merged struct {
	keys map[string]entry
	// wasLocal is the place that last asked for local mode, unless a stronger "local" key said otherwise.
	wasLocal Origin
}

// apply lays a stronger table over m.
func (m *merged) apply(file string, table *toml.Node) {
	if m.keys == nil {
		m.keys = map[string]entry{}
	}
	mask := table.Get(keyClear)
	for _, key := range mask.Strings() {
		m.keys[key] = entry{origin: Origin{File: file, Line: mask.Line}}
	}
	for _, n := range table.Members() {
		m.keys[n.Key] = entry{node: n, origin: Origin{File: file, Line: n.Line}}
	}

	local := m.pin().Local
	switch {
	case local.Value:
		m.wasLocal = local.Origin
	case local.State == Set, local.State == Invalid:
		m.wasLocal = Origin{}
	}
}

func (m *merged) hasPin() bool {
	return slices.ContainsFunc(pinKeys, func(key string) bool { return m.keys[key].node != nil })
}

func (m *merged) pin() Pin {
	version, local := m.keys[keyVersion], m.keys[keyLocal]
	pin := Pin{Version: setting(version, versionOf), Local: setting(local, boolOf)}
	if version.node.Str() == "local" {
		pin.Legacy = version.origin
		pin.Version = setting(m.keys[keyActual], versionOf)
		if local.node == nil {
			pin.Local = Setting[bool]{Value: true, State: Set, Origin: version.origin, Text: version.node.String()}
		}
	}
	if pin.Local.State == Unset || pin.Local.State == Cleared {
		pin.Cancelled = m.wasLocal
	}
	return pin
}
