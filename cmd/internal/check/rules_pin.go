package check

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/cmd/internal/shellenv"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/prefs/release"
)

// The rules about what the settings say.

type namedPin struct {
	pkg string
	prefs.Pin
}

// pins returns the runtime's pin, and the compiler's if it has one of its own that is read.
func (f *facts) pins() []namedPin {
	pins := []namedPin{{pkg: prefs.Runtime, Pin: f.config.Runtime}}
	if !f.config.Compiler.Follows && f.compilerTableIsRead() {
		pins = append(pins, namedPin{pkg: prefs.Compiler, Pin: f.config.Compiler})
	}
	return pins
}

func (f *facts) compilerTableIsRead() bool {
	versions := f.releases.Versions
	// Where the other releases are known, a compiler that is not is one that the project does not use.
	_, isListed := f.releases.Own[prefs.Compiler]
	othersAreKnown := !versions.Runtime.IsZero() || !f.cudaJL.ReadsPin
	if versions.Compiler.IsZero() && !isListed && othersAreKnown {
		return false
	}
	return release.CompilerOf(versions.Compiler).ReadsOwnTable
}

// theNodesVersion is what local mode needs where there is no toolkit to take a version from.
const theNodesVersion = "the compute nodes' version: cudapin set VERSION"

func versionInvalid(f *facts) (findings []Finding) {
	for _, pin := range f.pins() {
		version := pin.Version
		if version.State != prefs.Invalid {
			continue
		}
		fix := cmp.Or(f.setVersion(cmp.Or(f.pinned, guessVersion(version.Text))), Fix{AnyVersion: true})
		findings = append(findings, one(version.Origin, fix, `%s cannot read the version %s (%s); it must be a string such as "12.4"`,
			pin.pkg, version.Text, f.fileLine(version.Origin))...)
		if f.localMode {
			findings[len(findings)-1].Needs = theNodesVersion
		}
	}
	return findings
}

func localInvalid(f *facts) (findings []Finding) {
	for _, pin := range f.pins() {
		local := pin.Local
		if local.State != prefs.Invalid {
			continue
		}
		// The runtime decides the mode. A slip in the compiler's table does not change it.
		fix := f.setMode(f.localMode || (pin.pkg == prefs.Runtime && guessBool(local.Text)))
		findings = append(findings, one(local.Origin, fix, `%s will log an error and take local = %s for false (%s); it must be "true" or "false"`,
			pin.pkg, local.Text, f.fileLine(local.Origin))...)
	}
	return findings
}

// CompatVariable turns the forward-compatible driver on or off where no preference does.
const CompatVariable = "JULIA_CUDA_USE_COMPAT"

// compatKeyDecides reports that CUDA_Driver_jll goes by its key compat, and not by the variable.
func (f *facts) compatKeyDecides() bool {
	state := f.config.Compat.State
	return (state == prefs.Set || state == prefs.Invalid) && f.driverJLL().ReadsCompat
}

func (f *facts) driverJLL() release.Driver {
	return release.DriverOf(f.releases.Versions.Driver, f.node.platform)
}

// compat returns whether the forward-compatible driver was turned on or off, or nil if neither.
func (f *facts) compat() *bool {
	if f.compatKeyDecides() {
		if f.config.Compat.State == prefs.Invalid {
			return nil
		}
		return &f.config.Compat.Value
	}
	if value, ok := prefs.ParseBool(f.node.env(CompatVariable)); ok {
		return &value
	}
	return nil
}

func compatInvalid(f *facts) []Finding {
	if f.compat() != nil {
		return nil
	}
	if key := f.config.Compat; f.compatKeyDecides() {
		fix := Fix{Pin: &prefs.Change{Compat: new(guessBool(key.Text))}}
		return one(key.Origin, fix, `%s cannot read compat = %s (%s); it must be "true" or "false"`, prefs.Driver, key.Text, f.fileLine(key.Origin))
	}
	text, isSet := f.node.lookupEnv(CompatVariable)
	if !isSet || !f.isForJulia() {
		return nil
	}
	change := unset(CompatVariable)
	if text != "" {
		meant := strconv.FormatBool(guessBool(text))
		change = &EnvChange{
			Set:     []shellenv.Setting{{Name: CompatVariable, Op: shellenv.Set, Value: meant}},
			Command: "export " + CompatVariable + "=" + meant,
		}
	}
	return one(nowhere, Fix{Env: change}, "%s cannot read %s=%s; it must be true or false", prefs.Driver, CompatVariable, text)
}

func localBoolean(f *facts) []Finding {
	local := f.config.Runtime.Local
	if local.Text != "true" && local.Text != "false" {
		return nil
	}
	return one(local.Origin, f.setMode(local.Value), "local = %s is not quoted (%s), which crashes the hooks of JLLs that depend on CUDA",
		local.Text, f.fileLine(local.Origin))
}

func legacyLocal(f *facts) []Finding {
	if !f.hook.ReadsLocal {
		return nil // It is the only form that this release reads.
	}
	for _, pin := range f.pins() {
		if pin.Legacy == nowhere {
			continue
		}
		at, fix := pin.Legacy, f.setMode(f.config.Runtime.Local.Value)
		isComplete := pin.Version.State == prefs.Set && pin.Local.State == prefs.Set && pin.Local.Text != `"local"`
		switch {
		case !f.hook.ReadsLegacy:
			return one(at, fix, `%s logs an error on version = "local" (%s), and does not read actual_version`, f.runtimeName(), f.fileLine(at))
		case isComplete:
			findings := one(at, Fix{},
				"the pin is in the form that CUDA.jl 4 reads too (%s), so Julia does not recompile when only actual_version changes",
				f.fileLine(at))
			findings[0].Severity = report.Note
			return findings
		}
		return one(at, fix, `version = "local" is the form of CUDA.jl 4 (%s); with it alone, JLLs that depend on CUDA still download`, f.fileLine(at))
	}
	return nil
}

func localCancelled(f *facts) []Finding {
	pin := f.config.Runtime
	if pin.Cancelled == nowhere {
		return nil
	}
	by := cmp.Or(pin.Local.Origin, pin.Version.Origin, pin.Cancelled)
	return one(by, f.setMode(true),
		"%s asks for local mode, but %s cancels that, so Julia will download a toolkit; if that is meant, say so with set --no-local",
		f.fileLine(pin.Cancelled), f.fileLine(by))
}

func compilerMismatch(f *facts) []Finding {
	if !f.compilerTableIsRead() {
		return nil
	}
	for _, pin := range f.pins() {
		if pin.Version.State == prefs.Invalid || pin.Local.State == prefs.Invalid {
			return nil // Their own rules report these.
		}
	}
	runtime, compiler := f.config.Runtime, f.config.Compiler
	fix := cmp.Or(f.setVersion(cmp.Or(f.pinned, detect.Version(compiler.Version.Value))), f.setMode(f.localMode))

	if compiler.Follows {
		if release.CompilerOf(f.releases.Versions.Compiler).FollowsRuntime || runtime.Equal(prefs.Pin{}) {
			return nil
		}
		at := cmp.Or(runtime.Version.Origin, runtime.Local.Origin)
		return one(at, fix, "the runtime's pin is %q (%s), but %s %s reads only its own table, and has none",
			wording.Pin(runtime), f.fileLine(at), prefs.Compiler, f.releases.Versions.Compiler)
	}
	if runtime.Equal(compiler) {
		return nil
	}
	at := cmp.Or(compiler.Version.Origin, compiler.Local.Origin)
	if runtime.Version.Value == compiler.Version.Value {
		at = cmp.Or(compiler.Local.Origin, at)
	}
	return one(at, fix, "the runtime's pin is %q, but the compiler's own table says %q (%s), and the two are never merged",
		wording.Pin(runtime), wording.Pin(compiler), f.fileLine(at))
}

// lacksVersion leaves an invalid version to its own rule.
func (f *facts) lacksVersion() bool {
	return f.reading.version.IsZero() && f.config.Runtime.Version.State != prefs.Invalid
}

func versionUnpinned(f *facts) []Finding {
	switch at := f.config.Runtime.Local.Origin; {
	case !f.lacksVersion() || !f.cudaJL.ReadsPin:
		return nil
	case f.hookDetects() && !f.hookSees.IsZero():
		return one(at, Fix{AnyVersion: true},
			"local mode (%s) with no version: Julia caches the version that it finds when it precompiles, and keeps it when the toolkit changes",
			f.fileLine(at))
	case !f.localMode && f.isForJulia() && !f.hasOwnDriver():
		return one(nowhere, Fix{AnyVersion: true}, "no version is pinned and there is no driver here, so Julia will cache that there is no CUDA")
	case !f.localMode && f.isForJulia() && f.choosesOtherwiseHere():
		return one(nowhere, Fix{AnyVersion: true},
			"no version is pinned, so a Julia that precompiles here may cache another CUDA than the declared node needs")
	}
	return nil
}

// choosesOtherwiseHere reports that the JLL takes another toolkit for this machine than for the declared node.
func (f *facts) choosesOtherwiseHere() bool {
	return !f.driverCUDA().IsZero() && f.hookChoice(f.ownDriver) != f.hookChoice(f.driver)
}

func versionUnknown(f *facts) []Finding {
	if !f.lacksVersion() || !f.hookDetects() || !f.hookSees.IsZero() {
		return nil
	}
	at := f.config.Runtime.Local.Origin
	if f.installed().IsZero() {
		findings := one(at, Fix{},
			"local mode (%s) with no version, and nothing here to detect one from: Julia will cache that there is no CUDA",
			f.fileLine(at))
		findings[0].Needs = theNodesVersion
		return findings
	}
	return one(at, Fix{AnyVersion: true},
		"local mode (%s) with no version, and Julia's own hook cannot detect the %s at %s: it will cache that there is no CUDA",
		f.fileLine(at), f.installed(), f.toolkit.Root)
}

func drift(f *facts) []Finding {
	if !f.localMode || f.pinned.IsZero() || f.installed().IsZero() || f.pinned == f.installed() {
		return nil
	}
	at := f.config.Runtime.Version.Origin
	finding := Finding{
		Message: fmt.Sprintf("pinned to %s (%s), but the toolkit is %s (%s)", f.pinned, f.fileLine(at), f.installed(), f.toolkit.Root),
		At:      at,
		Fix:     Fix{AnyVersion: true},
		Cause:   CauseVersion,
	}
	if f.wanted != f.toolkit {
		finding.Message += "; the pinned one is at " + f.wanted.Root
		finding.Fix.Env = f.envFix(f.wanted).Env
	}
	return []Finding{finding}
}

func requireUnmet(f *facts) []Finding {
	required := f.policy.Require
	if required == nil {
		return nil
	}
	finding := Finding{Fix: Fix{AnyVersion: true}, Cause: CauseVersion, Brief: required.String() + " is required"}
	switch inUse := f.versionInUse(); {
	case f.usesSystem() && !f.installed().IsZero() && !required.Holds(f.installed()):
		finding.Message = fmt.Sprintf("the toolkit is %s (%s), but %s is required", f.installed(), f.toolkit.Root, required)
		finding.Needs = "a toolkit in the range " + required.String()
	case !f.pinned.IsZero() && !required.Holds(f.pinned):
		finding.At = f.config.Runtime.Version.Origin
		finding.Message = fmt.Sprintf("pinned to %s (%s), but %s is required", f.pinned, f.fileLine(finding.At), required)
	case f.pinned.IsZero() && inUse.IsZero():
		finding.Message = fmt.Sprintf("no version is pinned, but %s is required", required)
	case f.pinned.IsZero() && !required.Holds(inUse):
		finding.Message = fmt.Sprintf("no version is pinned, so Julia will take %s, but %s is required", inUse, required)
	default:
		return nil
	}
	return []Finding{finding}
}

func testUnpinned(f *facts) []Finding {
	tests := f.config.Tests()
	var fix Fix
	advice := ""
	switch tests.State {
	case prefs.NoTests, prefs.TestsPinned, prefs.TestsNothingToSee:
		return nil
	case prefs.TestsUnpinned:
		fix.Pin = &prefs.Change{Tests: true}
	case prefs.TestsOverridden:
		advice = "; unless that is meant, cudapin set --tests makes the tests follow the project"
	case prefs.TestsUnreachable:
		advice = "; the tests can get only a pin that is the project's own: cudapin set VERSION --tests"
	case prefs.TestsInvalid:
	}
	return one(tests.Origin, fix, "Pkg.test will not see the pin: %s (%s)%s", tests.Reason, f.fileLine(tests.Origin), advice)
}
