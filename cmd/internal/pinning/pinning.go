// Package pinning answers what the commands ask about a pin: whether a change
// took effect, whose layer a setting is in, whether a site is loaded, and which toolkit fits it.
package pinning

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/consumer"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
)

// ParseVersion reads a version that a user typed. It is stricter than Julia,
// which also takes 124 or 12.4-rc1, since those are mistakes.
func ParseVersion(text string) (cuda.Version, error) {
	version, err := prefs.ParseVersion(text)
	isNumber := strings.Trim(strings.TrimPrefix(text, "v"), ".0123456789") == ""
	isPlausible := version.Major >= 1 && version.Major <= 99 && version.Minor <= 99
	if err != nil || !isNumber || !isPlausible {
		return version, fmt.Errorf("%q is not a CUDA version, such as 12.4", text)
	}
	return version, nil
}

// IsEmpty reports whether a change asks for nothing.
func IsEmpty(change prefs.Change) bool {
	setsVersion := change.Version != nil || change.NoVersion
	setsMode := change.Local != nil || change.Legacy
	return !setsVersion && !setsMode && change.Compat == nil && !change.Tests && len(change.DropKeys) == 0
}

// Override is a setting that was written, and that another file beats.
type Override struct {
	// Subject is a key, or a phrase for several.
	Subject string
	Winner  prefs.Origin
}

// Overrides lists what Julia will not see of a change, given the preferences after it.
func Overrides(after *prefs.Config, change prefs.Change) []Override {
	var overrides []Override
	add := func(subject string, winner prefs.Origin) {
		if winner.File != "" {
			overrides = append(overrides, Override{Subject: subject, Winner: winner})
		}
	}
	pin := after.Runtime
	if change.Only == prefs.Compiler {
		pin = after.Compiler
	}

	hasOtherVersion := change.Version != nil && pin.Version.Value != *change.Version
	keepsVersion := change.NoVersion && pin.Version.State == prefs.Set
	if hasOtherVersion || keepsVersion {
		add("version", cmp.Or(pin.Version.Origin, pin.Legacy))
	}
	hasOtherMode := change.Local != nil && *change.Local != pin.Local.Value
	if hasOtherMode || (change.Legacy && !pin.Local.Value) {
		add("local", pin.Local.Origin)
	}
	if change.Compat != nil && (after.Compat.State != prefs.Set || *change.Compat != after.Compat.Value) {
		add("compat", after.Compat.Origin)
	}
	namesBothPins := (change.Version != nil || change.Local != nil) && change.Only == ""
	if namesBothPins && !after.Compiler.Equal(pin) {
		add("the compiler's pin", cmp.Or(after.Compiler.Version.Origin, after.Compiler.Local.Origin))
	}
	return overrides
}

// InheritsLocalMode reports whether local mode is on because of a file outside the project's directory.
func InheritsLocalMode(config *prefs.Config) bool {
	local := config.Runtime.Local
	return local.Value && filepath.Dir(local.Origin.File) != filepath.Dir(config.Project)
}

// LayerKind names the kind of layer that a setting stands in. It is "" for the project's own.
func LayerKind(config *prefs.Config, at prefs.Origin) string {
	for _, layer := range config.Layers {
		if filepath.Dir(layer.Path) != filepath.Dir(at.File) || layer.Path == config.Project {
			continue
		}
		switch {
		case layer.Entry == "workspace":
			return "workspace"
		case strings.HasPrefix(layer.Entry, "@"):
			return "environment " + layer.Entry
		}
		return "site"
	}
	return ""
}

// UsesArtifacts reports whether Julia brings its own libraries, as the project's JLL reads the pin.
// A toolkit's must then stay off LD_LIBRARY_PATH, or they would hide Julia's.
func UsesArtifacts(config *prefs.Config) bool {
	// With a Manifest that cannot be read, the newest JLL is assumed.
	releases, _ := config.Releases()
	return config.Runtime.Version.State == prefs.Set && !config.Runtime.Effective(releases.Versions.Runtime).Local
}

// Differs reports whether a pin and a toolkit both have a version, and not the same.
func Differs(pin prefs.Pin, toolkit *detect.Toolkit) bool {
	bothAreKnown := pin.Version.State == prefs.Set && !toolkit.Version.IsZero()
	return bothAreKnown && toolkit.Version != pin.Version.Value
}

// Toolkit returns the toolkit that was named, else the first of the pinned
// version. With no pin it returns the one in effect. It returns nil if there is
// none such, and an error if the pin cannot be read.
func Toolkit(world consumer.World, config *prefs.Config) (*detect.Toolkit, error) {
	inEffect := world.Machine.Toolkit()
	pin := config.Runtime.Version
	switch {
	case inEffect == nil || len(world.Options.Roots) > 0:
		return inEffect, nil
	case len(config.Invalid) > 0:
		return nil, config.Invalid[0]
	case pin.State != prefs.Set || inEffect.Version == pin.Value:
		return inEffect, nil
	}
	return world.FirstToolkit(pin.Value), nil
}
