package check

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/shell"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/prefs"
)

// The rules about files that Julia rejects, ignores or does not find.

func fileInvalid(p *Pass) {
	invalid := p.Config.Invalid
	if err, ok := errors.AsType[*prefs.FileError](p.Unreadable); ok {
		invalid = append(slices.Clone(invalid), err)
	}
	for _, err := range invalid {
		var fix Fix
		if errors.Is(err, prefs.ErrBOM) {
			fix = p.dropBOM(err.Origin.File)
		}
		p.Report(Finding{Effect: Fails, Subject: err.Origin.File, At: err.Origin, Fix: fix}, "%v", err.Err)
	}
}

func manifestDamaged(p *Pass) {
	if fault := p.ManifestFault; fault != nil {
		p.Report(Finding{Effect: Fails, Subject: fault.Origin.File, At: fault.Origin}, "%v", fault.Err)
	}
}

// dropBOM proposes to remove a file's byte order mark. Writing the pin again does that for the project's own file.
func (p *Pass) dropBOM(file string) Fix {
	pin := p.Config.Runtime
	holdsOwnPin := file == pin.Version.Origin.File && filepath.Dir(file) == filepath.Dir(p.Config.Project)
	if edit := p.setVersion(p.Pin.Written); edit != nil && holdsOwnPin && pin.Legacy == nowhere {
		return Fix{Edit: edit}
	}
	return Fix{Run: shell.Command("sed", "-i", "--follow-symlinks", `1s/^\xEF\xBB\xBF//`, file)}
}

func prefsIgnored(p *Pass) {
	for _, skipped := range p.Config.Skipped {
		if p.isForUnreadCompilerTable(skipped) {
			continue
		}
		var fix Fix
		switch skipped.Cause {
		case prefs.WrongTable, prefs.HiddenFile, prefs.HiddenEnvironment:
			if !slices.ContainsFunc(skipped.Values, func(value prefs.Value) bool { return p.wouldChange(skipped.Project, value) }) {
				continue
			}
			fix = p.restate(skipped)
		case prefs.NotListed:
			fix = p.restate(skipped)
		case prefs.OffLoadPath:
			if skipped.Project != "" {
				fix.Run = prependToLoadPath("@")
			}
		case prefs.WrongUUID, prefs.Unreadable:
		}
		if len(skipped.Values) == 0 {
			p.Report(Finding{Effect: Fails, Subject: skipped.Origin.File, At: skipped.Origin, Fix: fix}, "Julia ignores this file: %s", skipped.Reason)
		} else {
			subject := skipped.Origin.File + ": " + skipped.Reason
			p.Report(Finding{Effect: Fails, Subject: subject, At: skipped.Origin, Fix: fix}, "Julia ignores CUDA settings: %s", skipped.Reason)
		}
	}
	if p.SiteIgnored != "" {
		p.Report(Finding{Effect: Fails, Fix: Fix{Advice: p.SiteAdvice}}, "%s", p.SiteIgnored)
	}
}

// wouldChange reports whether a value would alter the pin if Julia read it in the given project.
func (p *Pass) wouldChange(project string, value prefs.Value) bool {
	config, meant := p.Config, intentOf(value)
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
func (p *Pass) isForUnreadCompilerTable(skipped prefs.Skipped) bool {
	hasOther := slices.ContainsFunc(skipped.Values, func(value prefs.Value) bool { return value.Package != prefs.Compiler })
	return len(skipped.Values) > 0 && !hasOther && !p.CompilerTableIsRead()
}

// restate proposes to write ignored settings where Julia reads them. If they
// contradict what Julia does read there, only the user can choose, and there is advice instead.
func (p *Pass) restate(skipped prefs.Skipped) Fix {
	values := slices.Clone(skipped.Values)
	var misspelt []string
	for i, value := range values {
		if corrected, isSlip := correctKey(value, skipped.Values); isSlip {
			values[i] = corrected
			misspelt = append(misspelt, value.Key)
		}
	}
	meant := p.meantBy(values...)
	change := p.change(meant)
	if change == nil {
		return Fix{}
	}
	change.DropKeys = misspelt
	switch {
	case p.contradictsPinIn(skipped.Project, meant):
		command := p.commands().Set(*change, skipped.Project)
		return Fix{Advice: fmt.Sprintf("the pin is %q, so remove them, or if they are meant run %s", wording.Pin(p.Config.Runtime), command)}
	case skipped.Project != p.Config.Project:
		return Fix{Edit: change, In: skipped.Project}
	}
	return Fix{Edit: change}
}

func projectMissing(p *Pass) {
	config := p.Config
	wasNamed := config.ProjectFrom == prefs.FromFlag || config.ProjectFrom == prefs.FromVariable
	isRead := slices.ContainsFunc(config.Layers, func(layer prefs.Layer) bool { return layer.Path == config.Project && layer.Exists })
	switch dir := filepath.Dir(config.Project); {
	case !wasNamed || isRead:
	case slices.Contains(p.Absent, dir):
		p.Report(Finding{Effect: Fails, Subject: dir}, "%s names %s, which does not exist", config.ProjectFrom, dir)
	case slices.Contains(p.Absent, config.Project):
		p.Report(Finding{Effect: Fails}, "%s names %s, which has no Project.toml", config.ProjectFrom, dir)
	case !slices.Contains(prefs.ProjectNames, filepath.Base(config.Project)):
		p.Report(Finding{Effect: Fails}, "%s names %s, which is neither a directory nor a Project.toml", config.ProjectFrom, config.Project)
	}
	for _, layer := range config.Layers {
		if filepath.IsAbs(layer.Entry) && !layer.Exists && slices.Contains(p.Absent, layer.Path) {
			p.Report(Finding{Effect: Risk, Subject: "entry " + layer.Entry}, "JULIA_LOAD_PATH names %s, which does not exist", layer.Entry)
		}
	}
}

func projectMissed(p *Pass) {
	expected := p.Options.Expected
	var missed string
	switch {
	case expected != nil && !expected.Runtime.Equal(p.Config.Runtime):
		missed = "the pin"
	case p.MissesCUDAJL:
		missed = "the project's CUDA.jl"
	default:
		return
	}
	at := expected.Runtime.Version.Origin
	if at == p.Config.Runtime.Version.Origin {
		at = expected.Runtime.Local.Origin
	}
	fix := Fix{Run: export("JULIA_PROJECT", filepath.Dir(expected.Project))}
	p.Report(Finding{Effect: Risk, At: at, Fix: fix}, "this julia has no --project and JULIA_PROJECT is not set, so it will not see %s", missed)
}
