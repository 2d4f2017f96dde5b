package prefs

import (
	"strings"

	"github.com/cudapin/cudapin/prefs/release"
)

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
