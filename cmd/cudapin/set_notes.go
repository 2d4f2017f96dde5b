package main

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/cmd/internal/shell"
	"github.com/cudapin/cudapin/prefs"
)

// What set and site tell the user about a write.

// warnOverridden says where Julia will not see what was asked for.
func (c *call) warnOverridden(after *prefs.Config, change prefs.Change) {
	warn := func(subject string, winner prefs.Origin) {
		if winner.File != "" {
			c.say(warningLabel, "%s is overridden by %s, so Julia will not see what was written", subject, c.fileLine(winner))
		}
	}
	pin := after.Runtime
	if change.Only == prefs.Compiler {
		pin = after.Compiler
	}

	hasOtherVersion := change.Version != nil && pin.Version.Value != *change.Version
	keepsVersion := change.NoVersion && pin.Version.State == prefs.Set
	if hasOtherVersion || keepsVersion {
		warn("version", cmp.Or(pin.Version.Origin, pin.Legacy))
	}
	hasOtherMode := change.Local != nil && *change.Local != pin.Local.Value
	if hasOtherMode || (change.Legacy && !pin.Local.Value) {
		warn("local", pin.Local.Origin)
	}
	if change.Compat != nil && (after.Compat.State != prefs.Set || *change.Compat != after.Compat.Value) {
		warn("compat", after.Compat.Origin)
	}
	namesBothPins := (change.Version != nil || change.Local != nil) && change.Only == ""
	if namesBothPins && !after.Compiler.Equal(pin) {
		warn("the compiler's pin", cmp.Or(after.Compiler.Version.Origin, after.Compiler.Local.Origin))
	}
}

// warnOfReactant says where Reactant will keep another build than the one asked for.
func (c *call) warnOfReactant(before, after *predict.Reactant, change prefs.Change) {
	switch {
	case change.Reactant == nil || before == nil || after == nil:
	case after.Version != change.Reactant.String():
		c.say(warningLabel, "Reactant's %s is overridden by %s or another file, so Julia will not see what was written", after.Key, after.Variable)
	case before.GPU == "cuda" && before.Version != after.Version && after.Caches != nil:
		c.say(warningLabel, "Reactant does not recompile when only %s changes, and keeps CUDA %s until its caches are removed", after.Key, before.Version)
		c.err.command(fixLabel, shell.Command(append([]string{"rm", "-f"}, after.Caches...)...))
	}
}

func (c *call) noteLegacy(before, after *prefs.Config, change prefs.Change) {
	if !change.Legacy {
		return
	}
	if before.Runtime.Legacy.File == "" {
		c.say(noteLabel, "CUDA.jl 4, 5 and 6 all read this form, at a cost: Julia does not recompile when only actual_version changes; "+
			"CUDA.jl 4 does not learn the version; and CUDA.jl 5.8.3 to 5.9.1 log an error and, without a driver, select no compiler")
	}
	if old, now := before.Runtime, after.Runtime; old.Legacy.File != "" && old.Version.Value != now.Version.Value {
		c.say(warningLabel, "only actual_version changed, so Julia will not recompile, and keeps the old version; "+
			"for every user who has precompiled, cudapin check reports cache-stale, and cudapin fix removes that cache")
	}
}

// noteListed says why the project file has changed too.
func (c *call) noteListed(edit *prefs.Edit) {
	if len(edit.Listed) > 0 && !c.given.dryRun {
		c.say(noteLabel, "keep the new lines under [extras] in %s: Julia reads the pin only with them", c.short(edit.Config.Project))
	}
}

// noteSurprises points out what a user may not have meant by a change.
func (c *call) noteSurprises(edit *prefs.Edit, change prefs.Change, typedVersion string) {
	config := edit.Config
	if len(edit.Files) == 0 {
		return
	}
	if typedVersion != "" && !strings.Contains(typedVersion, ".") {
		c.say(noteLabel, "%s means CUDA %s, not the newest %s.x; cudapin fix can choose a version", typedVersion, change.Version, typedVersion)
	}
	local := config.Runtime.Local
	inheritsLocalMode := local.Value && filepath.Dir(local.Origin.File) != filepath.Dir(config.Project)
	if inheritsLocalMode && change.Version != nil {
		source := c.source(config, prefs.Set, local.Origin)
		c.say(noteLabel, "local mode is inherited from %s, so Julia downloads no toolkit; add --no-local to use its artifacts", source)
	}
	c.noteReadOnly(edit)
}

func (c *call) noteReadOnly(edit *prefs.Edit) {
	if at := edit.Config.ReadOnly(); at.File != "" && len(edit.Files) > 0 {
		c.say(noteLabel, "%s says readonly = true; that applies only to Pkg, so the pin was written anyway", c.fileLine(at))
	}
}

func (c *call) warnOffLoadPath(config *prefs.Config) {
	if !config.OnLoadPath() {
		c.say(warningLabel, "JULIA_LOAD_PATH leaves out %s, so Julia will not see it; an empty entry brings the defaults back", c.short(config.Project))
	}
}
