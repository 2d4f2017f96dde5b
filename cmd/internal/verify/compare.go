package verify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
)

// Compare returns the findings that come from setting Julia's answer beside the prediction.
func (a *Answer) Compare(predicted *report.Summary) (findings check.Findings) {
	if !a.OK {
		const longest = 600
		words := []rune(strings.Join(strings.Fields(a.Message()), " "))
		if len(words) > longest {
			words = append(words[:longest], []rune("...")...)
		}
		findings = append(findings, failed(fmt.Sprintf("the step %s failed: %s", a.Step, string(words))))
	}
	if a.Stopped {
		return findings
	}

	// What the user ignores was predicted all the same.
	here := predicted.Plan.Check.Here()
	runtime, _ := prefs.ParseVersion(a.Runtime)
	if required := predicted.Require; required != nil && a.OK && !required.Holds(runtime) && !here.Findings.Has(check.RequireUnmet) {
		problem := fmt.Sprintf("Julia used CUDA %s, but %s is required", runtime, required)
		findings = append(findings, check.Finding{Code: check.RequireUnmet, Effect: check.Fails, Problem: problem})
	}
	if problem := cmp.Or(a.otherOutcome(here, runtime), a.otherVerdict(here, predicted.Policy)); problem != "" {
		advice := "please report this to cudapin's maintainers, with the output of cudapin status"
		if !here.Node.IsHere {
			advice = "the prediction was for --driver and --gpu, so report this only if cudapin status on this node agrees with them"
		}
		findings = append(findings, check.Finding{Code: check.PredictionWrong, Effect: check.Risk, Problem: problem, Fix: check.Fix{Advice: advice}})
	}
	return slices.DeleteFunc(findings, func(f check.Finding) bool { return f.Code != check.VerifyFailed && predicted.Policy.Ignores(f.Code) })
}

// otherOutcome is "" unless Julia got a runtime, and not the predicted one.
func (a *Answer) otherOutcome(here *check.Result, runtime cuda.Version) string {
	if here.Outcome == nil || runtime.IsZero() || a.Local == nil {
		return ""
	}
	used := &predict.Outcome{Source: predict.FromArtifact, Version: runtime}
	if *a.Local {
		used.Source = predict.FromLocal
	}
	// In local mode the prediction names two versions: the pin, and the toolkit that is really there.
	isForeseen := here.Outcome.Version.IsZero() || runtime == here.Outcome.Version || (*a.Local && runtime == here.Installed())
	if used.Source == here.Outcome.Source && isForeseen {
		return ""
	}
	return fmt.Sprintf("Julia used %s, but cudapin predicted %s", used, here.Outcome)
}

func (a *Answer) otherVerdict(here *check.Result, policy report.Policy) string {
	predictions := slices.DeleteFunc(slices.Clone(here.Findings), func(f check.Finding) bool { return f.Code == check.RequireUnmet })
	if !a.OK && predictions.Main() == nil {
		return "Julia failed, but cudapin saw nothing wrong"
	}
	var codes []string
	for _, f := range predictions.With(check.Fails) {
		if !policy.Ignores(f.Code) {
			codes = append(codes, f.Code)
		}
	}
	if a.OK && codes != nil {
		return "Julia worked despite " + wording.List(slices.Compact(codes))
	}
	return ""
}

// Conclude returns the verdict of verify, and whether it passes, given the findings that verify added.
// Julia's answer replaces every prediction. What remains is what the user demands with --require and --strict.
func Conclude(predicted *report.Summary, added check.Findings) (verdict report.Verdict, ok bool) {
	all := slices.Concat(predicted.All(), added)
	if all.Has(check.VerifyFailed) || all.Has(check.RequireUnmet) {
		return report.Fails, false
	}
	return report.Works, !predicted.Policy.Strict || all.With(check.Risk) == nil
}
