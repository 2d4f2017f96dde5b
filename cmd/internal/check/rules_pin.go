package check

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/prefs"
)

// The rules about what the settings say.

type namedPin struct {
	pkg string
	prefs.Pin
}

// pins returns the runtime's pin, and the compiler's if it has one of its own that is read.
func (p *Pass) pins() []namedPin {
	pins := []namedPin{{pkg: prefs.Runtime, Pin: p.Config.Runtime}}
	if !p.Config.Compiler.Follows && p.CompilerTableIsRead() {
		pins = append(pins, namedPin{pkg: prefs.Compiler, Pin: p.Config.Compiler})
	}
	return pins
}

// theNodesVersion is what local mode needs where there is no toolkit to take a version from.
const theNodesVersion = "the compute nodes' version: cudapin set VERSION"

func versionInvalid(p *Pass) {
	for _, pin := range p.pins() {
		version := pin.Version
		if version.State != prefs.Invalid {
			continue
		}
		fix := Fix{Edit: p.setVersion(cmp.Or(p.Pin.Written, guessVersion(version.Text))), Advice: `it must be a string such as "12.4"`}
		if p.Pin.Local {
			fix.Get = theNodesVersion
		}
		mayBeRead := version.Text == `"none"` && p.RuntimeJLL.MayReadNone
		finding := guessIf(mayBeRead, p.RuntimeName(), Finding{Effect: Fails, Subject: pin.pkg, At: version.Origin, Fix: fix})
		p.Report(finding, "%s cannot read the version %s", pin.pkg, version.Text)
	}
}

const mustBeBoolean = `it must be "true" or "false"`

func localInvalid(p *Pass) {
	for _, pin := range p.pins() {
		if local := pin.Local; local.State == prefs.Invalid {
			// The runtime decides the mode. A slip in the compiler's table does not change it.
			fix := Fix{Edit: p.setMode(p.Pin.Local || (pin.pkg == prefs.Runtime && guessBool(local.Text))), Advice: mustBeBoolean}
			p.Report(Finding{Effect: Fails, Subject: pin.pkg, At: local.Origin, Fix: fix},
				"%s will log an error and take local = %s for false", pin.pkg, local.Text)
		}
	}
}

func compatInvalid(p *Pass) {
	text, isSet := p.Machine.Env[predict.CompatVariable]
	switch key := p.Config.Compat; {
	case p.Compat() != nil:
	case p.CompatKeyDecides():
		fix := Fix{Edit: &prefs.Change{Compat: new(guessBool(key.Text))}, Advice: mustBeBoolean}
		p.Report(Finding{Effect: Risk, At: key.Origin, Fix: fix}, "%s cannot read compat = %s", prefs.Driver, key.Text)
	case isSet && p.IsForJulia():
		fix := Fix{Run: "unset " + predict.CompatVariable, Advice: "it must be true or false"}
		if text != "" {
			fix.Run = export(predict.CompatVariable, strconv.FormatBool(guessBool(text)))
		}
		p.Report(Finding{Effect: Risk, Fix: fix}, "%s cannot read %s=%s", prefs.Driver, predict.CompatVariable, text)
	}
}

func localBoolean(p *Pass) {
	if local := p.Config.Runtime.Local; local.Text == "true" || local.Text == "false" {
		hasHook := slices.ContainsFunc(p.Releases.Packages, func(jll prefs.Package) bool {
			return strings.HasSuffix(jll.Name, "_jll") && prefs.UUID(jll.Name) == "" && slices.Contains(jll.Deps, prefs.Runtime)
		})
		p.Report(Finding{Effect: failsIf(hasHook), At: local.Origin, Fix: Fix{Edit: p.setMode(local.Value)}},
			"local = %s is not quoted, which crashes the JLLs that depend on CUDA", local.Text)
	}
}

func legacyLocal(p *Pass) {
	pins := p.pins()
	i := slices.IndexFunc(pins, func(pin namedPin) bool { return pin.Legacy != nowhere })
	if i < 0 || !p.RuntimeJLL.ReadsLocal {
		return // A release that does not read "local" reads no other form.
	}
	pin, fix := pins[i], Fix{Edit: p.setMode(p.Config.Runtime.Local.Value)}
	isComplete := pin.Version.State == prefs.Set && pin.Local.State == prefs.Set && pin.Local.Text != `"local"`
	switch {
	case !p.RuntimeJLL.ReadsLegacy:
		p.Report(Finding{Effect: Risk, At: pin.Legacy, Fix: fix}, `%s logs an error on version = "local", and does not read actual_version`, p.RuntimeName())
	case isComplete:
		p.Report(Finding{Effect: Note, At: pin.Legacy},
			"the pin is in the form that CUDA.jl 4 reads too, so Julia does not recompile when only actual_version changes")
	default:
		p.Report(Finding{Effect: Risk, At: pin.Legacy, Fix: fix},
			`version = "local" is the form of CUDA.jl 4, and with it alone JLLs that depend on CUDA still download`)
	}
}

func localCancelled(p *Pass) {
	if pin := p.Config.Runtime; pin.Cancelled != nowhere {
		fix := Fix{Edit: p.setMode(true), Advice: "if that is meant, say so with set --no-local"}
		p.Report(Finding{Effect: Risk, At: cmp.Or(pin.Local.Origin, pin.Version.Origin, pin.Cancelled), Fix: fix},
			"%s asks for local mode, but a stronger setting cancels that, so Julia will download a toolkit", p.fileLine(pin.Cancelled))
	}
}

func compilerMismatch(p *Pass) {
	// Other rules report an invalid setting.
	isInvalid := func(pin namedPin) bool { return pin.Version.State == prefs.Invalid || pin.Local.State == prefs.Invalid }
	if !p.CompilerTableIsRead() || slices.ContainsFunc(p.pins(), isInvalid) {
		return
	}
	runtime, compiler := p.Config.Runtime, p.Config.Compiler
	fix := Fix{Edit: cmp.Or(p.setVersion(cmp.Or(p.Pin.Written, compiler.Version.Value)), p.setMode(p.Pin.Local))}
	switch {
	case compiler.Follows && !p.CompilerJLL.FollowsRuntime && !runtime.Equal(prefs.Pin{}):
		p.Report(Finding{Effect: Risk, At: cmp.Or(runtime.Version.Origin, runtime.Local.Origin), Fix: fix},
			"the runtime's pin is %q, but %s %s reads only its own table, and has none", wording.Pin(runtime), prefs.Compiler, p.Releases.Versions.Compiler)
	case !compiler.Follows && !runtime.Equal(compiler):
		at := cmp.Or(compiler.Version.Origin, compiler.Local.Origin)
		if runtime.Version.Value == compiler.Version.Value {
			at = cmp.Or(compiler.Local.Origin, at)
		}
		p.Report(Finding{Effect: Risk, At: at, Fix: fix},
			"the runtime's pin is %q, but the compiler's own table says %q, and the two are never merged", wording.Pin(runtime), wording.Pin(compiler))
	}
}

func testUnpinned(p *Pass) {
	var fix Fix
	switch p.Tests.State {
	case prefs.NoTests, prefs.TestsPinned, prefs.TestsNothingToSee:
		return
	case prefs.TestsUnpinned:
		fix.Edit = &prefs.Change{Tests: true}
	case prefs.TestsOverridden:
		fix.Advice = "unless that is meant, cudapin set --tests makes the tests follow the project"
	case prefs.TestsUnreachable:
		fix.Advice = "the tests can get only a pin that is the project's own: cudapin set VERSION --tests"
	case prefs.TestsInvalid:
	}
	p.Report(Finding{Effect: Note, At: p.Tests.Origin, Fix: fix}, "Pkg.test will not see the pin: %s", p.Tests.Reason)
}
