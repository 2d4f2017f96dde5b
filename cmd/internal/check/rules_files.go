package check

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/remedy"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/prefs"
)

// The rules about files that Julia rejects, ignores or does not find.

func fileInvalid(in input) (findings Findings) {
	invalid := in.Config.Invalid
	if err, ok := errors.AsType[*prefs.FileError](in.Unreadable); ok {
		invalid = append(slices.Clone(invalid), err)
	}
	for _, err := range invalid {
		var fix Fix
		if errors.Is(err, prefs.ErrBOM) {
			fix = in.dropBOM(err.Origin.File)
		}
		// What the file would say is unknown, so any pin would be a guess.
		comesFirst := remedy.Find[remedy.Set](fix) == nil
		findings = append(findings, one(err.Origin, fix, "%s: %v", in.fileLine(err.Origin), err.Err).about(err.Origin.File).comingFirst(comesFirst)...)
	}
	return findings
}

func manifestDamaged(in input) Findings {
	fault := in.ManifestFault()
	if fault == nil {
		return nil
	}
	return one(fault.Origin, nil, "%s: %v", in.fileLine(fault.Origin), fault.Err)
}

// dropBOM proposes to remove a file's byte order mark. Writing the pin again does that for the project's own file.
func (in input) dropBOM(file string) Fix {
	withSed := Fix{remedy.Command("sed", "-i", "--follow-symlinks", `1s/^\xEF\xBB\xBF//`, file)}
	pin := in.Config.Runtime
	holdsOwnPin := file == pin.Version.Origin.File && filepath.Dir(file) == filepath.Dir(in.Config.Project)
	if holdsOwnPin && pin.Legacy == nowhere {
		return in.setVersion(in.Pin.Written).or(withSed)
	}
	return withSed
}

func prefsIgnored(in input) (findings Findings) {
	for _, skipped := range in.Config.Skipped {
		if in.isForUnreadCompilerTable(skipped) {
			continue
		}
		var fix Fix
		advice := ""
		switch skipped.Cause {
		case prefs.WrongTable, prefs.HiddenFile, prefs.HiddenEnvironment:
			if !slices.ContainsFunc(skipped.Values, func(value prefs.Value) bool { return in.wouldChange(skipped.Project, value) }) {
				continue
			}
			fix, advice = in.restate(skipped)
		case prefs.NotListed:
			fix, advice = in.restate(skipped)
		case prefs.OffLoadPath:
			if skipped.Project != "" {
				fix = prependToLoadPath("@")
			}
		case prefs.WrongUUID, prefs.Unreadable:
		}
		what := in.fileLine(skipped.Origin)
		if len(skipped.Values) > 0 {
			what = "the CUDA settings at " + what
		}
		finding := one(skipped.Origin, fix, "Julia ignores %s: %s%s", what, skipped.Reason, advice)
		// Only a change to the project's own files can be tried.
		comesFirst := fix != nil && (skipped.Cause == prefs.OffLoadPath || skipped.Project != in.Config.Project)
		findings = append(findings, finding.about(skipped.Origin.File+": "+skipped.Reason).comingFirst(comesFirst)...)
	}
	if why, advice := in.IgnoredSite(); why != "" {
		findings = append(findings, one(nowhere, nil, "%s; %s", why, advice).comingFirst(true)...)
	}
	return findings
}

// wouldChange reports whether a value would alter the pin if Julia read it in the given project.
func (in input) wouldChange(project string, value prefs.Value) bool {
	config, meant := in.Config, intentOf(value)
	pin := config.Runtime
	if value.Package == prefs.Compiler {
		pin = config.Compiler
	}
	position := func(file string) int {
		return slices.IndexFunc(config.Layers, func(layer prefs.Layer) bool { return layer.Exists && filepath.Dir(layer.Path) == filepath.Dir(file) })
	}
	wouldWin := func(winner prefs.Origin) bool { return winner.File == "" || position(winner.File) >= position(project) }

	otherVersion := !meant.version.IsZero() && meant.version != pin.Version.Value
	otherMode := meant.local != nil && *meant.local != pin.Local.Value
	otherCompat := meant.compat != nil && (config.Compat.State != prefs.Set || *meant.compat != config.Compat.Value)
	return (otherVersion && wouldWin(pin.Version.Origin)) ||
		(otherMode && wouldWin(pin.Local.Origin)) ||
		(otherCompat && wouldWin(config.Compat.Origin))
}

// isForUnreadCompilerTable reports settings that this release would not read wherever they stood.
func (in input) isForUnreadCompilerTable(skipped prefs.Skipped) bool {
	hasOther := slices.ContainsFunc(skipped.Values, func(value prefs.Value) bool { return value.Package != prefs.Compiler })
	return len(skipped.Values) > 0 && !hasOther && !in.CompilerTableIsRead()
}

// restate proposes to write ignored settings where Julia reads them. If they
// contradict what Julia does read there, only the user can choose, and there is advice instead.
func (in input) restate(skipped prefs.Skipped) (fix Fix, advice string) {
	values := slices.Clone(skipped.Values)
	var misspelt []string
	for i, value := range values {
		if corrected, isSlip := correctKey(value, skipped.Values); isSlip {
			values[i] = corrected
			misspelt = append(misspelt, value.Key)
		}
	}
	meant := in.meantBy(values...)
	change := in.change(meant)
	if change == nil {
		return nil, ""
	}
	change.DropKeys = misspelt
	step := remedy.Set{Change: *change, Project: skipped.Project}
	if in.contradictsPinIn(skipped.Project, meant) {
		return nil, fmt.Sprintf(
			"; the pin is %q, so remove them, or if they are meant run %s",
			wording.Pin(in.Config.Runtime), in.Project.Shell().Spell(step))
	}
	return Fix{step}, ""
}

func projectMissing(in input) (findings Findings) {
	config := in.Config
	wasNamed := config.ProjectFrom == prefs.FromFlag || config.ProjectFrom == prefs.FromVariable
	isRead := slices.ContainsFunc(config.Layers, func(layer prefs.Layer) bool { return layer.Path == config.Project && layer.Exists })
	if dir := filepath.Dir(config.Project); wasNamed && !isRead && in.IsAbsent(config.Project) {
		if in.IsAbsent(dir) {
			// A fix must not make a new project at a mistyped path.
			findings = one(nowhere, nil, "%s names %s, which does not exist", config.ProjectFrom, dir).comingFirst(true)
		} else {
			findings = one(nowhere, nil, "%s names %s, which has no Project.toml", config.ProjectFrom, dir)
		}
	}
	for _, layer := range config.Layers {
		if filepath.IsAbs(layer.Entry) && !layer.Exists && in.IsAbsent(layer.Path) {
			findings = append(findings, one(nowhere, nil, "JULIA_LOAD_PATH names %s, which does not exist", layer.Entry).about(layer.Entry)...)
		}
	}
	return findings
}

func projectMissed(in input) Findings {
	expected := in.Project.Expected
	if expected == nil || expected.Runtime.Equal(in.Config.Runtime) {
		return nil
	}
	at := expected.Runtime.Version.Origin
	if at == in.Config.Runtime.Version.Origin {
		at = expected.Runtime.Local.Origin
	}
	fix := Fix{remedy.Export("JULIA_PROJECT", filepath.Dir(expected.Project))}
	return one(at, fix, "this julia has no --project and JULIA_PROJECT is not set, so it will not see the pin at %s", in.fileLine(at)).comingFirst(true)
}
