package check

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/prefs"
)

// Rule is one kind of finding.
type Rule struct {
	Code string
	// Run is nil for a finding that comes from elsewhere than one node's check.
	Run func(*Pass)

	// Usually is the effect that the manual gives.
	Usually Effect
	// IsForFix reports whether the remedy is mainly to run "cudapin fix".
	IsForFix bool

	// isAboutFit marks a rule on whether the version, the releases, the driver and the GPUs go together.
	isAboutFit bool
	// holdsForAnyPin lets the rule run while a file cannot be read, and holdsWithoutCUDA for a project that uses none.
	holdsForAnyPin, holdsWithoutCUDA bool
	// onlyForJulia leaves the rule out when another consumer is named.
	onlyForJulia bool
}

// The codes that are acted on outside their own rules.
const (
	FileInvalid         = "file-invalid"
	PrefsIgnored        = "prefs-ignored"
	ProjectMissing      = "project-missing"
	ProjectMissed       = "project-missed"
	LoadPathDefaults    = "load-path-defaults"
	PinUnread           = "pin-unread"
	VersionUnpinned     = "version-unpinned"
	Drift               = "drift"
	RequireUnmet        = "require-unmet"
	JLLUnpinned         = "jll-unpinned"
	NotPrecompiled      = "not-precompiled"
	KnownFault          = "known-fault"
	PackageUnsupported  = "package-unsupported"
	ToolkitMissing      = "toolkit-missing"
	ToolkitUnreachable  = "toolkit-unreachable"
	ComponentMissing    = "component-missing"
	ComponentMisplaced  = "component-misplaced"
	DriverMissing       = "driver-missing"
	GPUUnsupported      = "gpu-unsupported"
	ArtifactUnavailable = "artifact-unavailable"
	ArtifactMissing     = "artifact-missing"
	LocalStarvesJLL     = "local-starves-jll"
	CacheStale          = "cache-stale"
	CacheReadOnly       = "cache-readonly"
	CacheDamaged        = "cache-damaged"
	NodeUnfit           = "node-unfit"
	VerifyFailed        = "verify-failed"
	PredictionWrong     = "prediction-wrong"
)

// The rules about the project run once, and those about a node once for each node.
var (
	projectRules = slices.Concat(fileRules, pinRules, []Rule{{Run: uncheckedProject, holdsForAnyPin: true}})
	nodeRules    = slices.Concat(versionRules, toolkitRules, driverRules, artifactRules, cacheRules, []Rule{{Run: uncheckedNode, holdsForAnyPin: true}})
)

// Rules lists the rules that have a code, in the order in which findings are reported.
var Rules = slices.Concat(fileRules, pinRules, versionRules, toolkitRules, driverRules, artifactRules, cacheRules, otherRules)

// Codes lists the codes of [Rules].
func Codes() (codes []string) {
	for _, rule := range Rules {
		codes = append(codes, rule.Code)
	}
	return codes
}

// RuleOf returns the rule that has a code.
func RuleOf(code string) Rule {
	return Rules[slices.IndexFunc(Rules, func(rule Rule) bool { return rule.Code == code })]
}

//go:embed findings.md
var manual string

// Doc says when the rule applies, and what to do. Both are Markdown.
func (r Rule) Doc() (cause, remedy string) {
	for _, section := range wording.Sections(manual) {
		if section.Title == r.Code {
			return section.Paragraphs[0], section.Paragraphs[1]
		}
	}
	return "", ""
}

// Pass is one run of a rule.
type Pass struct {
	*predict.Prediction
	code     string
	findings Findings
}

// Report adds a finding, whose problem the format gives.
func (p *Pass) Report(f Finding, format string, args ...any) {
	f.Code = cmp.Or(f.Code, p.code)
	f.Problem = fmt.Sprintf(format, args...)
	p.findings = append(p.findings, f)
}

func apply(rules []Rule, prediction *predict.Prediction) Findings {
	p := &Pass{Prediction: prediction}
	usesCUDA, pinIsKnown := !p.UsesNoCUDA(), len(p.Config.Invalid) == 0
	for _, rule := range rules {
		if (usesCUDA || rule.holdsWithoutCUDA) && (pinIsKnown || rule.holdsForAnyPin) && (p.IsForJulia() || !rule.onlyForJulia) {
			p.code = rule.Code
			rule.Run(p)
		}
	}
	return p.findings
}

// guessIf lowers a finding that rests on something newer than the tables to a warning, for which nothing is to be done.
func guessIf(isNewer bool, what string, f Finding) Finding {
	if !isNewer {
		return f
	}
	return Finding{Subject: f.Subject, Effect: Risk, At: f.At, Fix: Fix{Advice: "that is a guess, since " + what + " is newer than this cudapin"}}
}

// failsIf returns the effect of a finding that is otherwise a warning.
func failsIf(isCertain bool) Effect {
	if isCertain {
		return Fails
	}
	return Risk
}

// riskIf returns the effect of a leftover, which is harmless if it asks for what is so anyway.
func riskIf(wouldChange bool) Effect {
	if wouldChange {
		return Risk
	}
	return Note
}

// nowhere is the place of a finding that is about no file.
var nowhere prefs.Origin

// fileLine spells a second place for a problem that has two.
func (p *Pass) fileLine(origin prefs.Origin) string { return wording.FileLine(p.Options.Dir, origin) }

func (p *Pass) env(name string) string { return p.Machine.Env[name] }
