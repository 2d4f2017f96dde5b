package audit

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/cmd/internal/plan"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/cmd/internal/site"
	"github.com/cudapin/cudapin/prefs"
)

// judge gives a project its status, and its plan and nodes where the purpose needs them. before is nil unless there is a comparison.
func (c *checker) judge(project *Project, after, before *check.Check) {
	now := report.Sum(after, c.opts.Policy)
	project.Answer = answerOf(now)
	var then *report.Summary
	if before != nil {
		then = report.Sum(before, c.opts.Policy)
	}
	project.setStatus(now, then)
	if before != nil {
		project.Before, project.Breaks = new(answerOf(then)), new(project.Status == Breaks)
	}
	if fix := legacyFix(now); fix != "" && project.Status <= FailsOnSome {
		project.cause = Cause{Code: check.PinUnread, SiteFix: fix}
	}

	isJSON := c.opts.Purpose == ForJSON
	hasError := slices.ContainsFunc(now.Results, (*check.Result).HasError)
	if (isJSON && (!project.OK || hasError)) || (c.opts.Purpose == ForOwner && !project.IsFine) {
		now = report.Explain(plan.Make(after), c.opts.Policy)
		project.Diagnosis = new(now.Diagnosis())
		project.MustWait = before != nil && now.Plan.Edit != nil && harms(before, *now.Plan.Edit)
	}
	if isJSON {
		project.Nodes = now.NodeReports()
	}
}

// setStatus finds the findings that matter most.
func (p *Project) setStatus(after, before *report.Summary) {
	errs, warnings := added(nil, after, check.Fails), added(nil, after, check.Risk)
	newWarnings := added(before, after, check.Risk)
	p.HasNewError = added(before, after, check.Fails) != nil
	p.IsFine = p.OK && errs == nil && warnings == nil

	// Under --strict a new warning fails a project too, and is still shown as new.
	fails := !p.OK && (before == nil || !before.OK)

	var decisive []*check.Result
	switch {
	case before != nil && lost(before.Check, after.Check) != nil:
		p.Status, decisive = Breaks, lost(before.Check, after.Check)
	case fails && errs != nil:
		p.Status, decisive = Fails, errs
	case fails && warnings != nil:
		p.Status, decisive = Fails, warnings
	case fails:
		// Under --certain it is enough that something is unchecked.
		p.Status, p.cause.Code = Fails, "unchecked"
		p.On, p.Reasons = after.Nodes.Names(), []string{strings.Join(after.Unchecked(), "; ")}
	case errs != nil && (before == nil || newWarnings == nil):
		p.Status, decisive = FailsOnSome, errs
	case newWarnings != nil:
		p.Status, decisive = Warned, newWarnings
	default:
		p.Status = Passes
	}

	p.On = append(p.On, check.Names(decisive)...)
	for _, group := range check.ByCause(decisive) {
		p.cause.Code = cmp.Or(p.cause.Code, group.Cause.Code)
		reason := cmp.Or(group.Cause.Brief, group.Cause.Message(after.Facts.Options.Dir))
		if len(group.Results) < len(after.Results) {
			reason = "on " + nodes.List(check.Names(group.Results)) + ": " + reason
		}
		p.Reasons = append(p.Reasons, reason)
	}
}

// added returns the results that have findings of an effect which their node did
// not have before, each with only those findings. With no before, all are new.
func added(before, after *report.Summary, effect check.Effect) (results []*check.Result) {
	for _, result := range after.Results {
		var old check.Findings
		if before != nil {
			old, _ = findingsOn(before.Check, after.Check, result.Node)
		}
		if findings := result.Findings.Since(old).With(effect); findings != nil {
			results = append(results, &check.Result{Prediction: result.Prediction, Findings: findings})
		}
	}
	return results
}

// lost is the one meaning of "breaks": it returns the results of the nodes that had no error, and now have one.
// Where a node type is gone, a project breaks if it worked there and now works nowhere.
func lost(before, after *check.Check) (results []*check.Result) {
	for _, result := range after.Results {
		old, existed := findingsOn(before, after, result.Node)
		if result.HasError() && existed && old.With(check.Fails) == nil {
			results = append(results, result)
		}
	}
	if results == nil && worksSomewhere(before) && !worksSomewhere(after) {
		return after.Results
	}
	return results
}

func worksSomewhere(c *check.Check) bool {
	return slices.ContainsFunc(c.Results, func(result *check.Result) bool { return !result.HasError() })
}

// findingsOn returns the earlier findings of the node of the same name, or else with the same GPUs.
// Between two sets of types one may be new. Otherwise a node takes the place of the first.
func findingsOn(before, after *check.Check, n *nodes.Node) (findings check.Findings, existed bool) {
	i := slices.Index(before.Nodes.Names(), n.Name)
	if i < 0 && len(n.GPUs) > 0 {
		i = slices.IndexFunc(before.Nodes.Taken, func(old *nodes.Node) bool { return slices.Equal(old.GPUs, n.GPUs) })
	}
	if i < 0 && before.Nodes.HasTypes && after.Nodes.HasTypes {
		return nil, false
	}
	return before.Results[max(i, 0)].Findings, true
}

// harms reports whether an edit would bring a new error or warning on some node, or cannot be tried.
func harms(before *check.Check, edit prefs.Change) bool {
	after, err := before.Edited(edit)
	if err != nil {
		return true
	}
	for i, result := range after.Results {
		if result.Findings.Since(before.Results[i].Findings).Main() != nil {
			return true
		}
	}
	return false
}

// legacyFix returns the command that gives a site the form of local mode
// that CUDA.jl 4 reads, if that fixes the project. Otherwise it is "".
func legacyFix(s *report.Summary) string {
	local := s.Config.Runtime.Local
	dir := filepath.Dir(local.Origin.File)
	if !local.Value || !s.All().Has(check.PinUnread) || dir == filepath.Dir(s.Config.Project) || !site.Is(dir) {
		return ""
	}
	trial := site.TrialOf(dir)
	config, err := trial.Under(s.Config, s.Facts.Options.Options, prefs.Change{Legacy: true})
	if err != nil {
		return ""
	}
	tried := report.Sum(s.Under(config), s.Policy)
	if tried.All().Has(check.PinUnread) || !worksSomewhere(tried.Check) {
		return ""
	}
	return trial.Command("--legacy")
}
