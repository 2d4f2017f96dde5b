package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
)

const (
	verifyFailedCode    = "verify-failed"
	predictionWrongCode = "prediction-wrong"
	requireUnmetCode    = "require-unmet"
)

// verifyRules are about what Julia itself says.
var verifyRules = []Rule{
	{
		Code:     verifyFailedCode,
		Severity: report.Error,
		Doc:      "In `verify`, a step failed in Julia, or Julia was not started. It cannot be ignored.",
		Remedy:   "Fix the other findings first. If there are none, give the message and `cudapin status` to your help desk.",
	},
	{
		Code:     predictionWrongCode,
		Severity: report.Warning,
		Doc:      "In `verify`, Julia used another version or mode than predicted, worked despite an error, or failed where `check` saw nothing wrong.",
		Remedy:   "Trust Julia, and report it to cudapin's maintainers with the output of `cudapin status`.",
	},
}

// VerifyFailed returns the finding of that code.
func VerifyFailed(format string, args ...any) Finding {
	return Finding{ID: ID{Code: verifyFailedCode}, Severity: report.Error, Message: fmt.Sprintf(format, args...)}
}

// HarmOfStarting says what harm it would do to start Julia on this machine now, or is "". No policy changes that.
func (r *Result) HarmOfStarting() string {
	const cachesNone = `would cache "no CUDA", and later jobs would reuse that`
	downloads := input{Prediction: r.Prediction}.absent()
	const advice = "; where there is a network, run Pkg.instantiate() and `using CUDA` once"
	switch {
	case !r.Node.GPUAnswers():
		return "no GPU answers here, so it " + cachesNone + ". Run verify on a GPU node, as in srun --gpus 1 cudapin verify"
	case findsNoCUDA(r.Outcome):
		return "it " + cachesNone + " (" + r.Outcome.Why + ")"
	case len(downloads) == 0:
	case r.Pin.Local || r.Config.Runtime.Local.Value:
		return "even in local mode it would download for " + wording.List(downloads) + advice
	case r.Node.Declared.Offline:
		return "this node is offline, and it would download for " + wording.List(downloads)
	}
	return ""
}

// findsNoCUDA reports whether the JLL will look at the machine and find nothing.
// Unlike the cache of a bad pin, that one stays after the cause is fixed.
func findsNoCUDA(outcome *predict.Outcome) bool {
	if outcome == nil {
		return false
	}
	if outcome.Because == report.BecauseLibcudart {
		return outcome.Version.IsZero()
	}
	return outcome.Because == report.BecauseDriver && outcome.Source == report.SourceNone
}

// Compare returns the findings that come from setting Julia's answer beside the prediction.
func (r *Result) Compare(said *report.Verified) (findings Findings) {
	var runtime cuda.Version
	if said.Runtime != nil {
		parsed, _ := prefs.ParseVersion(*said.Runtime)
		runtime = parsed
	}
	if required := r.Policy.Require; required != nil && said.OK && !required.Holds(runtime) && !r.Findings.Has(requireUnmetCode) {
		message := fmt.Sprintf("Julia used CUDA %s, but %s is required", runtime, required)
		findings = append(findings, Finding{ID: ID{Code: requireUnmetCode}, Severity: report.Error, Message: message})
	}
	if message := cmp.Or(r.otherOutcome(runtime, said.Local), r.otherVerdict(said.OK)); message != "" {
		if r.Node.IsThisMachine() {
			message += "; please report this to cudapin's maintainers, with the output of cudapin status"
		} else {
			message += "; the prediction was for --driver and --gpu, so report this only if cudapin status on this node agrees with them"
		}
		findings = append(findings, Finding{ID: ID{Code: predictionWrongCode}, Severity: report.Warning, Message: message})
	}
	return slices.DeleteFunc(findings, func(f Finding) bool { return r.Policy.ignores(f.Code) })
}

// otherOutcome is "" unless Julia got a runtime, and not the predicted one.
func (r *Result) otherOutcome(runtime cuda.Version, local *bool) string {
	if r.Outcome == nil || runtime.IsZero() || local == nil {
		return ""
	}
	used := &predict.Outcome{Source: report.SourceArtifact, Version: runtime}
	if *local {
		used.Source = report.SourceLocal
	}
	// In local mode the prediction names two versions: the pin, and the toolkit that is really there.
	isForeseen := r.Outcome.Version.IsZero() || runtime == r.Outcome.Version || (*local && runtime == r.Installed())
	if used.Source == r.Outcome.Source && isForeseen {
		return ""
	}
	return fmt.Sprintf("Julia used %s, but cudapin predicted %s", used, r.Outcome)
}

func (r *Result) otherVerdict(worked bool) string {
	if worked {
		var errors []string
		for _, finding := range r.Findings {
			if finding.IsError() && finding.Code != requireUnmetCode && !slices.Contains(errors, finding.Code) {
				errors = append(errors, finding.Code)
			}
		}
		if errors == nil {
			return ""
		}
		return "Julia worked despite " + wording.List(errors)
	}
	// A finding that the user ignored was still a prediction, and --require is none.
	if unfiltered := Run(r.Prediction, Policy{Question: r.Policy.Question}); unfiltered.HasError() || unfiltered.hasWarning() {
		return ""
	}
	return "Julia failed, but cudapin saw nothing wrong"
}

// Conclude returns the verdict of verify, and whether it passes, given the findings that verify added.
// Julia's answer replaces every prediction. What remains is what the user demands with --require and --strict.
func (r *Result) Conclude(added Findings) (verdict report.Verdict, ok bool) {
	all := slices.Concat(r.Findings, added)
	if all.Has(verifyFailedCode) || all.Has(requireUnmetCode) {
		return report.Fails, false
	}
	return report.Works, !r.Policy.Strict || all.First(report.Warning) == nil
}
