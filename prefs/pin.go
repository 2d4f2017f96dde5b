package prefs

import (
	"slices"
	"strings"

	"github.com/cudapin/cudapin/prefs/release"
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

// pinOr returns the compiler's own pin, or else the runtime's, which it then follows.
func (m *merged) pinOr(runtime Pin) Pin {
	if m.hasPin() {
		return m.pin()
	}
	runtime.Follows = true
	return runtime
}

// Effective is a pin as one release of the runtime's JLL reads it. That is not always what the files ask for.
type Effective struct {
	// Local reports whether the JLL takes the system's toolkit.
	Local bool
	// Version is zero if the JLL sees none, and then chooses for itself.
	Version Version
	// Rejected reports whether the JLL selects nothing at all for the version as it is written.
	Rejected bool
}

// Effective returns the runtime's pin as a release of its JLL reads it. [Releases] gives the project's release.
func (p Pin) Effective(runtime release.Version) Effective {
	hook := release.RuntimeOf(runtime)
	isLegacy := p.Legacy != Origin{}
	// The legacy form alone also sets Local, with its own text.
	hasLocalKey := p.Local.State == Set && p.Local.Text != `"local"`

	var read Effective
	switch {
	case !hook.ReadsLocal:
		read.Local = isLegacy
	case !hasLocalKey:
		read.Local = p.Local.Value && hook.ReadsLegacy
	case isString(p.Local.Text) || hook.ReadsBooleanLocal:
		read.Local = p.Local.Value
	}

	switch version := p.Version; {
	case isLegacy && !hook.ReadsActualVersion:
	case version.State == Set:
		read.Version = version.Value
		read.Rejected = hook.NeedsExactVersion && !isExact(version.Text)
	case version.State == Invalid && hook.NeedsExactVersion:
		// These hooks take any other string for the name of an artifact.
		read.Rejected = isString(version.Text) || !hook.IgnoresNonString
	}
	return read
}

// isString reports whether the text of a setting is a TOML string.
func isString(text string) bool { return strings.HasPrefix(text, `"`) }

// isExact reports whether a version as written equals X.Y.0, with no prerelease or build.
func isExact(version string) bool {
	text := strings.TrimLeft(strings.Trim(version, `"`), "vV")
	return strings.Trim(text, "0123456789.") == "" && release.Parse(text).Patch == 0
}

// UsesArtifacts reports whether Julia brings its own libraries, as the project's JLL reads the pin.
// A toolkit's must then stay off LD_LIBRARY_PATH, or they would hide Julia's.
func (c *Config) UsesArtifacts() bool {
	// With a Manifest that cannot be read, the newest JLL is assumed.
	releases, _ := c.Releases()
	return c.Runtime.Version.State == Set && !c.Runtime.Effective(releases.Versions.Runtime).Local
}
