package check

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/consumer"
	"github.com/cudapin/cudapin/cmd/internal/wording"
)

// The rules about the system's toolkit.

func toolkitMissing(p *Pass) {
	if !p.Pin.Local || p.Toolkit != nil || p.Node.IsForeign || p.reportDenial() {
		return
	}
	where, fix := "here, which is normal on a login node", Fix{Advice: "load its module; cudapin detect --verbose shows the search"}
	switch {
	case len(p.Machine.Roots) > 0:
		where, fix = "at "+wording.List(p.Machine.Roots), Fix{}
	case p.Machine.Driver.IsLoadable() || p.Node.NeedsToolkit:
		where = "here, so CUDA.jl cannot start"
	}
	effect := failsIf(p.Node.NeedsToolkit || (p.Node.IsHere && len(p.Node.GPUs) > 0))
	finding := Finding{Effect: effect, At: p.Config.Runtime.Local.Origin, Brief: "local mode has no toolkit here", Fix: fix}
	p.Report(finding, "local mode is on, but there is no toolkit %s", where)
}

// reportDenial reports that this user may not read the toolkit, if that is why something seems to be missing.
func (p *Pass) reportDenial() (isDenied bool) {
	if p.Denied != "" {
		p.Report(Finding{Effect: Fails, Fix: Fix{Advice: "its owner can give access with chmod -R go+rX"}}, "cannot read the toolkit: %s: permission denied", p.Denied)
	}
	return p.Denied != ""
}

// loadsToolkit reports whether there is a CUDA.jl that will load the system's toolkit.
func (p *Pass) loadsToolkit() bool { return p.Pin.Local && p.HasCUDAJL }

func toolkitDamaged(p *Pass) {
	switch t := p.Toolkit; {
	case t == nil || t.Libcudart == "" || !p.UsesSystem:
	case t.Defect != nil:
		p.Report(Finding{Effect: failsIf(p.loadsToolkit())}, "%s cannot be loaded: %v", t.Libcudart, t.Defect)
	case t.Version.IsZero():
		p.Report(Finding{Effect: Risk}, "the version of %s is unknown, so it cannot be compared with the pin", t.Libcudart)
	}
}

func toolkitConflict(p *Pass) {
	var problems []consumer.Problem
	switch {
	case p.Audit != nil && len(p.Audit.Conflicts) > 0:
		// What the consumer really loads says more than where the variables point.
		problems = p.Audit.Conflicts
	case p.Mixed != nil:
		var parts []string
		for _, s := range p.Mixed {
			parts = append(parts, fmt.Sprintf("%s points to %s (%s)", s.Via, s.Toolkit.Version, s.Toolkit.Root))
		}
		var fix Fix
		if p.EnvUnmixes {
			fix.Env = p.useWanted()
		}
		p.Report(Finding{Effect: Risk, Fix: fix}, "toolkits are mixed: %s", wording.List(parts))
	case !p.IsForJulia() || p.RunsLocalCompiler():
		problems = p.OtherPtxas
	}
	for _, problem := range problems {
		p.Report(Finding{Effect: Risk, Subject: problem.Message, Components: problem.Components, Fix: p.fixFor(problem)}, "%s", problem.Message)
	}
}

func toolkitUnreachable(p *Pass) {
	if p.Audit == nil || !p.Audit.Unreachable {
		return
	}
	var fix Fix
	if p.Audit.SettingsReach {
		fix.Env = p.useToolkit()
	}
	instead := ""
	if other := p.Audit.Instead; other != nil {
		instead = fmt.Sprintf("; it will use the %s at %s", other.Version, other.Root)
	}
	p.Report(Finding{Effect: failsIf((p.Node.NeedsToolkit || p.loadsToolkit()) && instead == ""), Fix: fix},
		"%s will not find the toolkit at %s, which cudapin found through %s%s", p.Consumer.Title, p.Toolkit.Root, p.Toolkit.FoundVia, instead)
}

func componentMissing(p *Pass) {
	if p.Audit == nil || p.reportDenial() {
		return
	}
	if missing := p.Audit.Missing; len(missing) > 0 {
		where := "and there is no toolkit here"
		if p.Toolkit != nil {
			where = "which the toolkit at " + p.Toolkit.Root + " lacks"
		}
		advice, install := consumer.Supply(p.Toolkit, missing)
		p.Report(p.lacking("", wording.Names(missing), Fix{Run: install, Advice: advice}), "%s needs %s, %s", p.Consumer.Title, wording.Components(missing), where)
	}
	for _, problem := range p.Audit.Unloadable {
		p.Report(p.lacking(problem.Message, problem.Components, p.fixFor(problem)), "%s", problem.Message)
	}
	if p.Audit.Objection != "" {
		p.Report(p.lacking("objection", nil, Fix{}), "%s", p.Audit.Objection)
	}
}

func componentMisplaced(p *Pass) {
	if p.Audit == nil || p.Toolkit == nil {
		return
	}
	elsewhere, misnamed := slices.Concat(p.Audit.Misplaced, p.Audit.Unseen), p.Audit.Misnamed
	fix := Fix{Env: p.useToolkit()}

	if len(elsewhere) > 0 {
		var dirs []string
		for _, component := range elsewhere {
			if dir := filepath.Dir(component.Path); component.Path != "" && !slices.Contains(dirs, dir) {
				dirs = append(dirs, dir)
			}
		}
		p.Report(p.lacking("", wording.Names(elsewhere), fix),
			"%s needs %s, but does not look in %s", p.Consumer.Title, wording.Components(elsewhere), wording.List(dirs))
	}
	if len(misnamed) > 0 {
		p.Report(p.lacking("names", wording.Names(misnamed), fix), "%s needs %s, but does not try a name such as %s; it would find lib%s.so",
			p.Consumer.Title, wording.Components(misnamed), misnamed[0].Path, misnamed[0].Name)
	}
}

// lacking returns the finding for components that the consumer does not get. It is
// an error if CUDA.jl is to load them, if the user asked about this consumer, or demands a working toolkit.
func (p *Pass) lacking(subject string, components []string, fix Fix) Finding {
	finding := Finding{Effect: failsIf(p.Options.For != nil || p.Node.NeedsToolkit || p.loadsToolkit()), Subject: subject, Components: components, Fix: fix}
	if len(components) > 3 {
		finding.Brief = fmt.Sprintf("%s lacks %s and %d more parts of the toolkit", p.Consumer.Title, components[0], len(components)-1)
	}
	return guessIf(p.IsForJulia() && p.SearchIsGuess(), "the project's CUDA_Runtime_Discovery", finding)
}

// fixFor returns the fix that a problem names.
func (p *Pass) fixFor(problem consumer.Problem) Fix {
	switch problem.Fix {
	case consumer.FixBySettings:
		return Fix{Env: p.useToolkit()}
	case consumer.FixByLink:
		return Fix{Run: p.linkToolkit(problem.Prefix)}
	default:
		return Fix{Run: problem.Install}
	}
}
