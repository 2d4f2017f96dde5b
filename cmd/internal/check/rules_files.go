package check

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/shellenv"
	"github.com/cudapin/cudapin/cmd/internal/site"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/prefs"
)

// The rules about files that Julia rejects, ignores or does not find.

func fileInvalid(f *facts) (findings []Finding) {
	invalid := f.config.Invalid
	if err, ok := errors.AsType[*prefs.FileError](f.unreadable); ok {
		invalid = append(slices.Clone(invalid), err)
	}
	for _, err := range invalid {
		// What the file would say is unknown, so any pin would be a guess.
		fix := Fix{ComesFirst: true}
		if errors.Is(err, prefs.ErrBOM) {
			fix = f.dropBOM(err.Origin.File)
		}
		findings = append(findings, one(err.Origin, fix, "%s: %v", f.fileLine(err.Origin), err.Err)...)
	}
	return findings
}

// dropBOM proposes to remove a file's byte order mark. Writing the pin again does that for the project's own file.
func (f *facts) dropBOM(file string) Fix {
	withSed := Fix{Manual: shellenv.Command("sed", "-i", "--follow-symlinks", `1s/^\xEF\xBB\xBF//`, file), ComesFirst: true}
	pin := f.config.Runtime
	holdsOwnPin := file == pin.Version.Origin.File && filepath.Dir(file) == filepath.Dir(f.config.Project)
	if holdsOwnPin && pin.Legacy == nowhere {
		return cmp.Or(f.setVersion(f.pinned), withSed)
	}
	return withSed
}

func prefsIgnored(f *facts) (findings []Finding) {
	for _, skipped := range f.config.Skipped {
		if f.isForUnreadCompilerTable(skipped) {
			continue
		}
		var fix Fix
		advice := ""
		switch skipped.Cause {
		case prefs.WrongTable, prefs.HiddenFile, prefs.HiddenEnvironment:
			if !slices.ContainsFunc(skipped.Values, func(value prefs.Value) bool { return f.wouldChange(skipped.Project, value) }) {
				continue
			}
			fix, advice = f.restate(skipped)
		case prefs.NotListed:
			fix, advice = f.restate(skipped)
		case prefs.OffLoadPath:
			if skipped.Project != "" {
				fix = Fix{Manual: prependToLoadPath("@"), ComesFirst: true}
			}
		case prefs.WrongUUID, prefs.Unreadable:
		}
		what := f.fileLine(skipped.Origin)
		if len(skipped.Values) > 0 {
			what = "the CUDA settings at " + what
		}
		findings = append(findings, one(skipped.Origin, fix, "Julia ignores %s: %s%s", what, skipped.Reason, advice)...)
	}
	if why, advice := site.Ignored(f.project.opts.Env, f.config); why != "" {
		findings = append(findings, one(nowhere, Fix{ComesFirst: true}, "%s; %s", why, advice)...)
	}
	return findings
}

// wouldChange reports whether a value would alter the pin if Julia read it in the given project.
func (f *facts) wouldChange(project string, value prefs.Value) bool {
	config, meant := f.config, intentOf(value)
	pin := config.Runtime
	if value.Package == prefs.Compiler {
		pin = config.Compiler
	}
	position := func(file string) int {
		return slices.IndexFunc(config.Layers, func(layer prefs.Layer) bool { return layer.Exists && filepath.Dir(layer.Path) == filepath.Dir(file) })
	}
	wouldWin := func(winner prefs.Origin) bool { return winner.File == "" || position(winner.File) >= position(project) }

	otherVersion := !meant.version.IsZero() && meant.version != detect.Version(pin.Version.Value)
	otherMode := meant.local != nil && *meant.local != pin.Local.Value
	otherCompat := meant.compat != nil && (config.Compat.State != prefs.Set || *meant.compat != config.Compat.Value)
	return (otherVersion && wouldWin(pin.Version.Origin)) ||
		(otherMode && wouldWin(pin.Local.Origin)) ||
		(otherCompat && wouldWin(config.Compat.Origin))
}

// isForUnreadCompilerTable reports settings that this release would not read wherever they stood.
func (f *facts) isForUnreadCompilerTable(skipped prefs.Skipped) bool {
	hasOther := slices.ContainsFunc(skipped.Values, func(value prefs.Value) bool { return value.Package != prefs.Compiler })
	return len(skipped.Values) > 0 && !hasOther && !f.compilerTableIsRead()
}

// restate proposes to write ignored settings where Julia reads them. If they
// contradict what Julia does read there, only the user can choose, and there is advice instead.
func (f *facts) restate(skipped prefs.Skipped) (fix Fix, advice string) {
	meant := f.meantBy(skipped.Values...)
	fix = f.write(meant)
	if fix.Pin != nil && skipped.Project != f.config.Project {
		fix.Project, fix.ComesFirst = skipped.Project, true
	}
	if f.contradictsPinIn(skipped.Project, meant) {
		return Fix{}, fmt.Sprintf(
			"; the pin is %q, so remove them, or if they are meant run %s",
			wording.Pin(f.config.Runtime), f.project.Commands(fix)[0])
	}
	return fix, ""
}

func projectMissing(f *facts) (findings []Finding) {
	config := f.config
	wasNamed := config.ProjectFrom == prefs.FromFlag || config.ProjectFrom == prefs.FromVariable
	isRead := slices.ContainsFunc(config.Layers, func(layer prefs.Layer) bool { return layer.Path == config.Project && layer.Exists })
	if dir := filepath.Dir(config.Project); wasNamed && !isRead && isAbsent(config.Project) {
		if isAbsent(dir) {
			// A fix must not make a new project at a mistyped path.
			findings = one(nowhere, Fix{ComesFirst: true}, "%s names %s, which does not exist", config.ProjectFrom, dir)
		} else {
			findings = one(nowhere, Fix{}, "%s names %s, which has no Project.toml", config.ProjectFrom, dir)
		}
	}
	for _, layer := range config.Layers {
		if filepath.IsAbs(layer.Entry) && !layer.Exists && isAbsent(layer.Path) {
			findings = append(findings, one(nowhere, Fix{}, "JULIA_LOAD_PATH names %s, which does not exist", layer.Entry)...)
		}
	}
	return findings
}

func isAbsent(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func projectMissed(f *facts) []Finding {
	expected := f.project.Expected
	if expected == nil || expected.Runtime.Equal(f.config.Runtime) {
		return nil
	}
	at := expected.Runtime.Version.Origin
	if at == f.config.Runtime.Version.Origin {
		at = expected.Runtime.Local.Origin
	}
	fix := Fix{Manual: "export JULIA_PROJECT=" + shellenv.Command(filepath.Dir(expected.Project)), ComesFirst: true}
	return one(at, fix, "this julia has no --project and JULIA_PROJECT is not set, so it will not see the pin at %s", f.fileLine(at))
}
