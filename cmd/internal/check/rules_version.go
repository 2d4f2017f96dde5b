package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/cache"
	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/prefs/release"
)

// The rules about the version that is pinned, or that is not.

// lacksVersion leaves an invalid version to its own rule.
func (p *Pass) lacksVersion() bool {
	return p.Pin.Version.IsZero() && p.Config.Runtime.Version.State != prefs.Invalid
}

func versionUnpinned(p *Pass) {
	own, risk := p.Machine.Driver, Finding{Effect: Risk, Brief: "CUDA is not pinned"}
	switch {
	case !p.lacksVersion() || !p.ReadsPin():
	case p.Pin.Detects && !p.HookSees.IsZero():
		p.Report(Finding{Effect: Risk, At: p.Config.Runtime.Local.Origin, Brief: "local mode has no version"},
			"local mode with no version: Julia caches the version that it finds when it precompiles, and keeps it when the toolkit changes")
	case p.Pin.Local || !p.IsForJulia():
	case !own.IsLoadable():
		p.Report(risk, `no version is pinned and there is no driver here, so Julia will precompile with "no CUDA" and reuse that on GPU nodes`)
	case p.GivesUpOn(own):
		p.Report(risk, `no version is pinned and the driver finds no GPU here, so %s will precompile with "no CUDA"`, p.RuntimeName())
	case !p.Node.DriverCUDA().IsZero() && p.ChoiceFor(own) != p.ChoiceFor(p.Node.Driver):
		p.Report(risk, "no version is pinned, so a Julia that precompiles here may pick a CUDA that the compute node cannot use")
	case p.Releases.Manifest != "" && slices.ContainsFunc(p.Caches, func(c predict.Cache) bool { return c.Fit == cache.Unknown }):
		p.Report(risk, "no version is pinned, and cudapin cannot read the precompile cache of Julia %s, which may have been made with no CUDA",
			p.Config.Julia.Version)
	}
}

func versionUnknown(p *Pass) {
	switch at := p.Config.Runtime.Local.Origin; {
	case !p.lacksVersion() || !p.Pin.Detects || !p.HookSees.IsZero():
	case p.Installed().IsZero():
		p.Report(Finding{Effect: Fails, At: at, Fix: Fix{Get: theNodesVersion}},
			"local mode with no version, and nothing here to detect one from: Julia will precompile with no CUDA")
	default:
		p.Report(Finding{Effect: Fails, At: at},
			"local mode with no version, and Julia itself cannot detect the %s at %s: it will precompile with no CUDA", p.Installed(), p.Toolkit.Root)
	}
}

func versionUnreleased(p *Pass) {
	switch pinned, at := p.Pin.Written, p.Config.Runtime.Version.Origin; {
	case pinned.IsZero() || release.ToolkitExists(pinned):
	case slices.Contains(p.Offer.Versions, pinned) || slices.Contains(p.Machine.Versions, pinned) || pinned == p.Installed():
	case p.MayBeNew(pinned):
		p.Report(Finding{Effect: Note, At: at}, "CUDA %s is newer than any release that this cudapin knows", pinned)
	default:
		p.Report(Finding{Effect: Risk, Subject: TheVersion, At: at}, "there is no CUDA %s", pinned)
	}
}

func drift(p *Pass) {
	if !p.Pin.Local || p.Pin.Written.IsZero() || p.Installed().IsZero() || p.Pin.Written == p.Installed() {
		return
	}
	fix := Fix{Advice: fmt.Sprintf("load CUDA %s, or pin %s", p.Pin.Written, p.Installed())}
	if p.Wanted.Version == p.Pin.Written {
		fix.Env = p.useWanted()
		fix.Advice = "use the pinned one at " + p.Wanted.Root + ", or run " + p.commands().Set(prefs.Change{Version: new(p.Installed())}, "")
	}
	brief := fmt.Sprintf("CUDA %s is pinned, but the toolkit is %s", p.Pin.Written, p.Installed())
	p.Report(Finding{Effect: Risk, Subject: TheVersion, At: p.Config.Runtime.Version.Origin, Brief: brief, Fix: fix},
		"pinned to %s, but the toolkit is %s at %s", p.Pin.Written, p.Installed(), p.Toolkit.Root)
}

// reportVersion reports a problem of the version in use. In the problem and the brief, that version is the subject of the sentence.
func (p *Pass) reportVersion(f Finding, problem string) {
	f.Subject, f.Brief = cmp.Or(f.Subject, TheVersion), "CUDA "+p.VersionInUse().String()+" "+cmp.Or(f.Brief, problem)
	switch version := p.VersionInUse(); {
	case version == p.Pin.Written:
		f.At = p.Config.Runtime.Version.Origin
		p.Report(f, "CUDA %s %s", version, problem)
	case p.UsesSystem && version == p.Installed():
		p.Report(f, "the installed CUDA %s (%s) %s", version, p.Toolkit.Root, problem)
	default:
		p.Report(f, "no version is pinned, so Julia will pick CUDA %s, which %s", version, problem)
	}
}
