package check

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/cmd/internal/remedy"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/prefs"
)

// The rules about what the settings say.

type namedPin struct {
	pkg string
	prefs.Pin
}

// pins returns the runtime's pin, and the compiler's if it has one of its own that is read.
func (in input) pins() []namedPin {
	pins := []namedPin{{pkg: prefs.Runtime, Pin: in.Config.Runtime}}
	if !in.Config.Compiler.Follows && in.CompilerTableIsRead() {
		pins = append(pins, namedPin{pkg: prefs.Compiler, Pin: in.Config.Compiler})
	}
	return pins
}

// theNodesVersion is what local mode needs where there is no toolkit to take a version from.
const theNodesVersion = "the compute nodes' version: cudapin set VERSION"

func versionInvalid(in input) (findings Findings) {
	for _, pin := range in.pins() {
		version := pin.Version
		if version.State != prefs.Invalid {
			continue
		}
		fix := in.setVersion(cmp.Or(in.Pin.Written, guessVersion(version.Text))).or(anyVersion)
		findings = append(findings, one(version.Origin, fix, `%s cannot read the version %s (%s); it must be a string such as "12.4"`,
			pin.pkg, version.Text, in.fileLine(version.Origin)).about(pin.pkg)...)
		if in.Pin.Local {
			findings[len(findings)-1].Needs = theNodesVersion
		}
		if version.Text == `"none"` && in.RuntimeJLL.MayReadNone {
			findings[len(findings)-1] = asGuess(findings[len(findings)-1], in.RuntimeName())
		}
	}
	return findings
}

func localInvalid(in input) (findings Findings) {
	for _, pin := range in.pins() {
		local := pin.Local
		if local.State != prefs.Invalid {
			continue
		}
		// The runtime decides the mode. A slip in the compiler's table does not change it.
		fix := in.setMode(in.Pin.Local || (pin.pkg == prefs.Runtime && guessBool(local.Text)))
		findings = append(findings, one(local.Origin, fix, `%s will log an error and take local = %s for false (%s); it must be "true" or "false"`,
			pin.pkg, local.Text, in.fileLine(local.Origin)).about(pin.pkg)...)
	}
	return findings
}

func compatInvalid(in input) Findings {
	if in.Compat() != nil {
		return nil
	}
	if key := in.Config.Compat; in.CompatKeyDecides() {
		fix := set(&prefs.Change{Compat: new(guessBool(key.Text))})
		return one(key.Origin, fix, `%s cannot read compat = %s (%s); it must be "true" or "false"`, prefs.Driver, key.Text, in.fileLine(key.Origin))
	}
	text, isSet := in.Node.Env()[predict.CompatVariable]
	if !isSet || !in.IsForJulia() {
		return nil
	}
	step := remedy.Unset(predict.CompatVariable)
	if text != "" {
		step = remedy.Export(predict.CompatVariable, strconv.FormatBool(guessBool(text)))
	}
	return one(nowhere, Fix{step}, "%s cannot read %s=%s; it must be true or false", prefs.Driver, predict.CompatVariable, text)
}

func localBoolean(in input) Findings {
	local := in.Config.Runtime.Local
	if local.Text != "true" && local.Text != "false" {
		return nil
	}
	return one(local.Origin, in.setMode(local.Value), "local = %s is not quoted (%s), which crashes the JLLs that depend on CUDA",
		local.Text, in.fileLine(local.Origin))
}

func legacyLocal(in input) Findings {
	if !in.RuntimeJLL.ReadsLocal {
		return nil // It is the only form that this release reads.
	}
	for _, pin := range in.pins() {
		if pin.Legacy == nowhere {
			continue
		}
		at, fix := pin.Legacy, in.setMode(in.Config.Runtime.Local.Value)
		isComplete := pin.Version.State == prefs.Set && pin.Local.State == prefs.Set && pin.Local.Text != `"local"`
		switch {
		case !in.RuntimeJLL.ReadsLegacy:
			return one(at, fix, `%s logs an error on version = "local" (%s), and does not read actual_version`, in.RuntimeName(), in.fileLine(at))
		case isComplete:
			return one(at, nil,
				"the pin is in the form that CUDA.jl 4 reads too (%s), so Julia does not recompile when only actual_version changes",
				in.fileLine(at)).as(report.Note)
		}
		return one(at, fix, `version = "local" is the form of CUDA.jl 4 (%s); with it alone, JLLs that depend on CUDA still download`, in.fileLine(at))
	}
	return nil
}

func localCancelled(in input) Findings {
	pin := in.Config.Runtime
	if pin.Cancelled == nowhere {
		return nil
	}
	by := cmp.Or(pin.Local.Origin, pin.Version.Origin, pin.Cancelled)
	return one(by, in.setMode(true),
		"%s asks for local mode, but %s cancels that, so Julia will download a toolkit; if that is meant, say so with set --no-local",
		in.fileLine(pin.Cancelled), in.fileLine(by))
}

func compilerMismatch(in input) Findings {
	if !in.CompilerTableIsRead() {
		return nil
	}
	for _, pin := range in.pins() {
		if pin.Version.State == prefs.Invalid || pin.Local.State == prefs.Invalid {
			return nil // Their own rules report these.
		}
	}
	runtime, compiler := in.Config.Runtime, in.Config.Compiler
	fix := in.setVersion(cmp.Or(in.Pin.Written, compiler.Version.Value)).or(in.setMode(in.Pin.Local))

	if compiler.Follows {
		if in.CompilerJLL.FollowsRuntime || runtime.Equal(prefs.Pin{}) {
			return nil
		}
		at := cmp.Or(runtime.Version.Origin, runtime.Local.Origin)
		return one(at, fix, "the runtime's pin is %q (%s), but %s %s reads only its own table, and has none",
			wording.Pin(runtime), in.fileLine(at), prefs.Compiler, in.Releases.Versions.Compiler)
	}
	if runtime.Equal(compiler) {
		return nil
	}
	at := cmp.Or(compiler.Version.Origin, compiler.Local.Origin)
	if runtime.Version.Value == compiler.Version.Value {
		at = cmp.Or(compiler.Local.Origin, at)
	}
	return one(at, fix, "the runtime's pin is %q, but the compiler's own table says %q (%s), and the two are never merged",
		wording.Pin(runtime), wording.Pin(compiler), in.fileLine(at))
}

func drift(in input) Findings {
	if !in.Pin.Local || in.Pin.Written.IsZero() || in.Installed().IsZero() || in.Pin.Written == in.Installed() {
		return nil
	}
	at := in.Config.Runtime.Version.Origin
	finding := Finding{
		Message:       fmt.Sprintf("pinned to %s (%s), but the toolkit is %s (%s)", in.Pin.Written, in.fileLine(at), in.Installed(), in.Toolkit.Root),
		At:            at,
		Fix:           anyVersion,
		BlamesVersion: true,
	}
	if in.Wanted != in.Toolkit {
		finding.Message += "; the pinned one is at " + in.Wanted.Root
		finding.Fix = slices.Concat(finding.Fix, in.envFix(in.Wanted))
	}
	return Findings{finding}
}

func requireUnmet(in input) Findings {
	required := in.policy.Require
	if required == nil {
		return nil
	}
	finding := Finding{Fix: anyVersion, BlamesVersion: true, Brief: required.String() + " is required"}
	switch inUse := in.VersionInUse(); {
	case in.UsesSystem && !in.Installed().IsZero() && !required.Holds(in.Installed()):
		finding.Message = fmt.Sprintf("the toolkit is %s (%s), but %s is required", in.Installed(), in.Toolkit.Root, required)
		finding.Needs = "a toolkit in the range " + required.String()
	case !in.Pin.Written.IsZero() && !required.Holds(in.Pin.Written):
		finding.At = in.Config.Runtime.Version.Origin
		finding.Message = fmt.Sprintf("pinned to %s (%s), but %s is required", in.Pin.Written, in.fileLine(finding.At), required)
	case in.Pin.Written.IsZero() && inUse.IsZero():
		finding.Message = fmt.Sprintf("no version is pinned, but %s is required", required)
	case in.Pin.Written.IsZero() && !required.Holds(inUse):
		finding.Message = fmt.Sprintf("no version is pinned, so Julia will pick %s, but %s is required", inUse, required)
	default:
		return nil
	}
	return Findings{finding}
}

func testUnpinned(in input) Findings {
	tests := in.Tests()
	var fix Fix
	advice := ""
	switch tests.State {
	case prefs.NoTests, prefs.TestsPinned, prefs.TestsNothingToSee:
		return nil
	case prefs.TestsUnpinned:
		fix = set(&prefs.Change{Tests: true})
	case prefs.TestsOverridden:
		advice = "; unless that is meant, cudapin set --tests makes the tests follow the project"
	case prefs.TestsUnreachable:
		advice = "; the tests can get only a pin that is the project's own: cudapin set VERSION --tests"
	case prefs.TestsInvalid:
	}
	return one(tests.Origin, fix, "Pkg.test will not see the pin: %s (%s)%s", tests.Reason, in.fileLine(tests.Origin), advice)
}
