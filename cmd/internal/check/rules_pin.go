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
func (f *Facts) pins() []namedPin {
	pins := []namedPin{{prefs.Runtime, f.Config.Runtime}}
	if !f.Config.Compiler.Follows {
		pins = append(pins, namedPin{prefs.Compiler, f.Config.Compiler})
	}
	return pins
}

func versionInvalid(f *Facts) (hits []hit) {
	for _, p := range f.pins() {
		if v := p.Version; v.State == prefs.Invalid {
			fix := cmp.Or(f.setVersion(cmp.Or(f.pinned, guessVersion(v.Text))), f.cudapin("set", "--no-version"))
			hits = append(hits, one(v.Origin, fix, `%s will log an error and drop the version %s (%s); it must be a string such as "12.4"`,
				p.pkg, v.Text, f.place(v.Origin))...)
		}
	}
	return hits
}

func localInvalid(f *Facts) (hits []hit) {
	for _, p := range f.pins() {
		if l := p.Local; l.State == prefs.Invalid {
			hits = append(hits, one(l.Origin, f.setLocal(f.local || guessBool(l.Text)),
				`%s will log an error and take local = %s for false (%s); it must be "true" or "false"`, p.pkg, l.Text, f.place(l.Origin))...)
		}
	}
	return hits
}

func compatInvalid(f *Facts) []hit {
	c := f.Config.Compat
	if c.State != prefs.Invalid {
		return nil
	}
	return one(c.Origin, f.cudapin("set", onOff("compat", guessBool(c.Text))),
		`%s cannot read compat = %s (%s); it must be "true" or "false"`, prefs.Driver, c.Text, f.place(c.Origin))
}

func localBoolean(f *Facts) []hit {
	l := f.Config.Runtime.Local
	if l.Text != "true" && l.Text != "false" {
		return nil
	}
	return one(l.Origin, f.setLocal(l.Value), "local = %s is not quoted (%s), which crashes the hooks of JLLs that depend on CUDA", l.Text, f.place(l.Origin))
}

func legacyLocal(f *Facts) []hit {
	for _, p := range f.pins() {
		switch {
		case p.Legacy == nowhere:
		case p.Version.State == prefs.Set && p.Local.State == prefs.Set && p.Local.Text != `"local"`:
			hits := one(p.Legacy, "", "the pin is in the form that CUDA.jl 4 reads too (%s), so Julia does not recompile when only actual_version changes", f.place(p.Legacy))
			hits[0].severity = report.Note
			return hits
		default:
			return one(p.Legacy, f.setLocal(p.Local.Value), `version = "local" is the form of CUDA.jl 4 (%s); with it alone, JLLs that depend on CUDA still download`, f.place(p.Legacy))
		}
	}
	return nil
}

func localCancelled(f *Facts) []hit {
	p := f.Config.Runtime
	if p.Cancelled == nowhere {
		return nil
	}
	by := cmp.Or(p.Local.Origin, p.Version.Origin, p.Cancelled)
	return one(by, f.setLocal(true), "%s asks for local mode, but %s cancels that, so Julia will download a toolkit; if that is meant, say so with set --no-local",
		f.place(p.Cancelled), f.place(by))
}

func compilerMismatch(f *Facts) []hit {
	run, own := f.Config.Runtime, f.Config.Compiler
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
	fix := cmp.Or(f.setVersion(cmp.Or(f.pinned, detect.Version(own.Version.Value))), f.setLocal(f.local))
	return one(at, fix, "the runtime's pin is %q, but the compiler's own table says %q (%s), and the two are never merged", wording.Pin(run), wording.Pin(own), f.place(at))
}

// lacksVersion leaves an invalid version to its own rule.
func (f *Facts) lacksVersion() bool {
	state := f.Config.Runtime.Version.State
	return state == prefs.Unset || state == prefs.Cleared
}

func versionUnpinned(f *Facts) []hit {
	switch at := f.Config.Runtime.Local.Origin; {
	case !f.lacksVersion():
		return nil
	case f.local && !f.hookSees.IsZero():
		return one(at, f.setVersion(f.hookSees), "local mode (%s) with no version: Julia will cache the %s that it finds now, and keep it when the toolkit changes",
			f.place(at), f.hookSees)
	case !f.local && f.consumer == consumer.Julia && (f.Here == nil || f.Here.Stub):
		// With no driver named, 12.9 runs on the most machines: drivers from 525, GPUs from sm_50 on.
		advice := f.newest(func(v detect.Version) bool { return f.Driver != nil || v.Major <= 12 })
		return one(nowhere, f.setVersion(advice), "no version is pinned and there is no driver here, so Julia will cache that there is no CUDA")
	}
	return nil
}

func versionUnknown(f *Facts) []hit {
	if !f.lacksVersion() || !f.local || !f.hookSees.IsZero() {
		return nil
	}
	at := f.Config.Runtime.Local.Origin
	if f.installed().IsZero() {
		return one(at, "", "local mode (%s) with no version, and nothing here to detect one from: Julia will cache that there is no CUDA; "+
			"pin the compute nodes' version with cudapin set VERSION", f.place(at))
	}
	return one(at, f.setVersion(f.installed()), "local mode (%s) with no version, and Julia's own hook cannot detect the %s at %s: it will cache that there is no CUDA",
		f.place(at), f.installed(), f.Toolkit.Root)
}

func drift(f *Facts) []hit {
	if !f.local || f.pinned.IsZero() || f.installed().IsZero() || f.pinned == f.installed() {
		return nil
	}
	at := f.Config.Runtime.Version.Origin
	hits := one(at, f.setVersion(f.installed()), "pinned to %s (%s), but the toolkit is %s (%s)", f.pinned, f.place(at), f.installed(), f.Toolkit.Root)
	if f.wanted != f.Toolkit {
		hits[0].message += "; cudapin env would switch to the pinned one at " + f.wanted.Root
	}
	return hits
}

func requireUnmet(f *Facts) []hit {
	if f.Require == nil {
		return nil
	}
	at, installed := f.Config.Runtime.Version.Origin, detect.Version{}
	fix := f.setVersion(f.newest(f.Require.Holds))
	if f.usesSystem() {
		if installed, fix = f.installed(), ""; f.Require.Holds(installed) {
			fix = f.setVersion(installed)
		}
	}
	switch {
	case !installed.IsZero() && !f.Require.Holds(installed):
		return one(nowhere, "", "the toolkit is %s (%s), but %s is required", installed, f.Toolkit.Root, f.Require)
	case !f.pinned.IsZero() && !f.Require.Holds(f.pinned):
		return one(at, fix, "pinned to %s (%s), but %s is required", f.pinned, f.place(at), f.Require)
	case f.pinned.IsZero() && installed.IsZero():
		return one(nowhere, fix, "no version is pinned, but %s is required", f.Require)
	}
	return nil
}
