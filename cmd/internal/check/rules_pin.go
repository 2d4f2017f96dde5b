package check

import (
	"cmp"

	"github.com/cudapin/cudapin/cmd/internal/consumer"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/prefs"
)

// The rules about what the settings say.

type namedPin struct {
	pkg string
	prefs.Pin
}

// pins returns the runtime's pin, and the compiler's if it has its own.
func (f *facts) pins() []namedPin {
	pins := []namedPin{{prefs.Runtime, f.config.Runtime}}
	if !f.config.Compiler.Follows {
		pins = append(pins, namedPin{prefs.Compiler, f.config.Compiler})
	}
	return pins
}

func versionInvalid(f *facts) (findings []Finding) {
	for _, p := range f.pins() {
		if v := p.Version; v.State == prefs.Invalid {
			fix := cmp.Or(f.setVersion(cmp.Or(f.pinned, guessVersion(v.Text))), Fix{Pin: &prefs.Change{NoVersion: true}})
			findings = append(findings, one(v.Origin, fix, `%s will log an error and drop the version %s (%s); it must be a string such as "12.4"`,
				p.pkg, v.Text, f.fileLine(v.Origin))...)
		}
	}
	return findings
}

func localInvalid(f *facts) (findings []Finding) {
	for _, p := range f.pins() {
		if l := p.Local; l.State == prefs.Invalid {
			findings = append(findings, one(l.Origin, f.setMode(f.localMode || guessBool(l.Text)),
				`%s will log an error and take local = %s for false (%s); it must be "true" or "false"`, p.pkg, l.Text, f.fileLine(l.Origin))...)
		}
	}
	return findings
}

func compatInvalid(f *facts) []Finding {
	c := f.config.Compat
	if c.State != prefs.Invalid {
		return nil
	}
	return one(c.Origin, Fix{Pin: &prefs.Change{Compat: new(guessBool(c.Text))}},
		`%s cannot read compat = %s (%s); it must be "true" or "false"`, prefs.Driver, c.Text, f.fileLine(c.Origin))
}

func localBoolean(f *facts) []Finding {
	l := f.config.Runtime.Local
	if l.Text != "true" && l.Text != "false" {
		return nil
	}
	return one(l.Origin, f.setMode(l.Value), "local = %s is not quoted (%s), which crashes the hooks of JLLs that depend on CUDA", l.Text, f.fileLine(l.Origin))
}

func legacyLocal(f *facts) []Finding {
	for _, p := range f.pins() {
		switch {
		case p.Legacy == nowhere:
		case p.Version.State == prefs.Set && p.Local.State == prefs.Set && p.Local.Text != `"local"`:
			findings := one(p.Legacy, Fix{}, "the pin is in the form that CUDA.jl 4 reads too (%s), so Julia does not recompile when only actual_version changes", f.fileLine(p.Legacy))
			findings[0].Severity = report.Note
			return findings
		default:
			return one(p.Legacy, f.setMode(p.Local.Value), `version = "local" is the form of CUDA.jl 4 (%s); with it alone, JLLs that depend on CUDA still download`, f.fileLine(p.Legacy))
		}
	}
	return nil
}

func localCancelled(f *facts) []Finding {
	p := f.config.Runtime
	if p.Cancelled == nowhere {
		return nil
	}
	by := cmp.Or(p.Local.Origin, p.Version.Origin, p.Cancelled)
	return one(by, f.setMode(true), "%s asks for local mode, but %s cancels that, so Julia will download a toolkit; if that is meant, say so with set --no-local",
		f.fileLine(p.Cancelled), f.fileLine(by))
}

func compilerMismatch(f *facts) []Finding {
	run, own := f.config.Runtime, f.config.Compiler
	for _, p := range f.pins() {
		if p.Version.State == prefs.Invalid || p.Local.State == prefs.Invalid {
			return nil
		}
	}
	if wording.Pin(run) == wording.Pin(own) {
		return nil
	}
	at := cmp.Or(own.Version.Origin, own.Local.Origin)
	if run.Version.Value == own.Version.Value {
		at = cmp.Or(own.Local.Origin, at)
	}
	fix := cmp.Or(f.setVersion(cmp.Or(f.pinned, detect.Version(own.Version.Value))), f.setMode(f.localMode))
	return one(at, fix, "the runtime's pin is %q, but the compiler's own table says %q (%s), and the two are never merged", wording.Pin(run), wording.Pin(own), f.fileLine(at))
}

// lacksVersion leaves an invalid version to its own rule.
func (f *facts) lacksVersion() bool {
	state := f.config.Runtime.Version.State
	return state == prefs.Unset || state == prefs.Cleared
}

func versionUnpinned(f *facts) []Finding {
	switch at := f.config.Runtime.Local.Origin; {
	case !f.lacksVersion():
		return nil
	case f.localMode && !f.hookSees.IsZero():
		return one(at, f.setVersion(f.hookSees), "local mode (%s) with no version: Julia will cache the %s that it finds now, and keep it when the toolkit changes",
			f.fileLine(at), f.hookSees)
	case !f.localMode && f.consumer == consumer.Julia && (f.ownDriver == nil || f.ownDriver.Stub):
		// With no driver named, 12.9 runs on the most machines: drivers from 525, GPUs from sm_50 on.
		advice := f.newest(func(v detect.Version) bool { return f.node.declared.Driver != nil || v.Major <= 12 })
		return one(nowhere, f.setVersion(advice), "no version is pinned and there is no driver here, so Julia will cache that there is no CUDA")
	}
	return nil
}

func versionUnknown(f *facts) []Finding {
	if !f.lacksVersion() || !f.localMode || !f.hookSees.IsZero() {
		return nil
	}
	at := f.config.Runtime.Local.Origin
	if f.installed().IsZero() {
		return one(at, Fix{}, "local mode (%s) with no version, and nothing here to detect one from: Julia will cache that there is no CUDA; "+
			"pin the compute nodes' version with cudapin set VERSION", f.fileLine(at))
	}
	return one(at, f.setVersion(f.installed()), "local mode (%s) with no version, and Julia's own hook cannot detect the %s at %s: it will cache that there is no CUDA",
		f.fileLine(at), f.installed(), f.toolkit.Root)
}

func drift(f *facts) []Finding {
	if !f.localMode || f.pinned.IsZero() || f.installed().IsZero() || f.pinned == f.installed() {
		return nil
	}
	at := f.config.Runtime.Version.Origin
	findings := one(at, f.setVersion(f.installed()), "pinned to %s (%s), but the toolkit is %s (%s)", f.pinned, f.fileLine(at), f.installed(), f.toolkit.Root)
	if f.wanted != f.toolkit {
		findings[0].Message += "; cudapin env would switch to the pinned one at " + f.wanted.Root
	}
	return findings
}

func requireUnmet(f *facts) []Finding {
	if f.policy.Require == nil {
		return nil
	}
	at, installed := f.config.Runtime.Version.Origin, detect.Version{}
	fix := f.setVersion(f.newest(f.policy.Require.Holds))
	if f.usesSystem() {
		if installed, fix = f.installed(), (Fix{}); f.policy.Require.Holds(installed) {
			fix = f.setVersion(installed)
		}
	}
	switch {
	case !installed.IsZero() && !f.policy.Require.Holds(installed):
		return one(nowhere, Fix{}, "the toolkit is %s (%s), but %s is required", installed, f.toolkit.Root, f.policy.Require)
	case !f.pinned.IsZero() && !f.policy.Require.Holds(f.pinned):
		return one(at, fix, "pinned to %s (%s), but %s is required", f.pinned, f.fileLine(at), f.policy.Require)
	case f.pinned.IsZero() && installed.IsZero():
		return one(nowhere, fix, "no version is pinned, but %s is required", f.policy.Require)
	}
	return nil
}
