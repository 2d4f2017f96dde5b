package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/plan"
)

// Explain sums up a check with its plan. One that fails always gets steps or advice.
func Explain(p *plan.Plan, policy Policy) *Summary {
	s := Sum(p.Check, policy)
	s.Plan = p
	for _, step := range p.Steps {
		if s.cares(step.Purpose) {
			s.Steps = append(s.Steps, step)
		}
	}
	for _, advice := range p.Advice {
		if s.cares(advice.Purpose) || p.IsRefused {
			s.Advice = append(s.Advice, advice.Text)
		}
	}
	s.addFixes(s.Findings)
	if advice := s.adviceOnLeftovers(); advice != "" {
		s.Advice = append(s.Advice, advice)
	}
	return s
}

// cares reports whether a step or some advice is for anything that is not ignored.
func (s *Summary) cares(purpose plan.Purpose) bool {
	if purpose.Wins != nil && s.Policy.Ignores(check.NodeUnfit) {
		return false
	}
	return purpose.Findings == nil || slices.ContainsFunc(purpose.Findings, func(f plan.NodeFinding) bool { return !s.Policy.Ignores(f.Code) })
}

// addFixes gives each finding the plan's command for it. The plan does not act on a note, which keeps its own.
func (s *Summary) addFixes(findings []Finding) {
	for i, f := range findings {
		if step := s.Plan.StepFor(f.node, f.Of); step != nil {
			findings[i].Fix = &step.Command
		} else if edit := f.Of.Fix.Edit; edit != nil && f.Of.Effect == check.Note {
			findings[i].Fix = new(s.Commands().Set(*edit, ""))
		} else if f.Of.Effect == check.Note {
			findings[i].Fix = Known(f.Of.Fix.Run)
		}
	}
}

// adviceOnLeftovers explains the main finding that fails the check and that no step fixes. It is "" if there is none, or the plan has said enough.
func (s *Summary) adviceOnLeftovers() string {
	if s.OK || s.Advice != nil || slices.ContainsFunc(s.Steps, func(step plan.Step) bool { return step.IsAutomatic }) {
		return ""
	}
	var unfixed check.Findings
	for _, f := range s.Findings {
		if f.Fix == nil && f.Severity != Note && f.Code != check.NodeUnfit {
			unfixed = append(unfixed, f.Of)
		}
	}
	switch f := unfixed.Main(); {
	case s.Steps != nil && (f == nil || f.Effect != check.Fails || s.Plan.WaitsForUser):
		return ""
	case f != nil:
		return s.adviceOn(*f)
	case s.Policy.Strict && !s.Policy.Certain:
		return "name the types that must work with --on, or say --ignore node-unfit"
	case s.Verdict == NoCUDA:
		return "nothing here uses CUDA; run cudapin in the project's directory, or name it with --project"
	}
	return `--certain passes only if the verdict is "works": on every node, and with nothing unchecked`
}

func (s *Summary) adviceOn(f check.Finding) string {
	rule := check.RuleOf(f.Code)
	switch {
	case f.Fix.Edit != nil && s.Facts.IsForJulia():
		advice := "the files seem to mean " + s.Commands().Set(*f.Fix.Edit, f.Fix.In) + ", but that is left to you"
		return strings.TrimSuffix(advice+", since it "+s.Plan.WhyNotEdit(f), ", since it ")
	case f.Code == check.DriverMissing:
		return "ask for a GPU, or say --require-gpu=false"
	case f.Fix.Get != "":
		return "no version can be chosen here; it needs " + f.Fix.Get
	case rule.IsForFix:
		return "cudapin cannot fix this by itself; see cudapin help " + f.Code
	}
	_, remedy := rule.Doc()
	advice := strings.TrimSuffix(strings.ReplaceAll(remedy, "`", ""), ".")
	advice = strings.ToLower(advice[:1]) + advice[1:]
	if f.Code == check.ToolkitMissing {
		advice = strings.TrimSuffix(advice+"; or, "+plan.InOtherMode(s.Plan.Check), "; or, ")
	}
	return advice
}

// Groups returns the findings that have one cause together, the most severe first. Two have
// one cause if both are about the version, need the same release or driver, or take the same step by the user.
func (s *Summary) Groups() (groups [][]Finding) {
	positions := map[string]int{}
	for _, f := range s.Findings {
		cause := f.Of.Fix.Get
		switch step := s.Plan.StepFor(f.node, f.Of); {
		case f.Code == check.NodeUnfit:
			cause = ""
		case f.Of.Subject == check.TheVersion:
			cause = check.TheVersion
		case step != nil && !step.IsAutomatic:
			cause = step.Command
		}
		position, seen := positions[cause]
		if !seen || cause == "" {
			position = len(groups)
			positions[cause] = position
			groups = append(groups, nil)
		}
		groups[position] = append(groups[position], f)
	}
	for _, group := range groups {
		slices.SortStableFunc(group, func(a, b Finding) int { return cmp.Compare(b.Of.Effect, a.Of.Effect) })
	}
	return groups
}

// CausedSince returns the part of a summary that is about a change of the pin: the errors and
// warnings that were not there before, and those about the version. What sync will see to is no news.
func (s *Summary) CausedSince(before *Summary) *Summary {
	added := s.All().Since(before.All())
	part := *s
	part.Findings, part.Steps, part.Advice = nil, nil, nil
	var commands []string
	for _, f := range s.Findings {
		isAboutPin := f.Of.Subject == check.TheVersion || f.Of.NeedsCompatDriver() || f.Code == check.CacheReadOnly
		if f.Of.IsTrouble() && !f.Of.IsChore() && (isAboutPin || added.Find(f.Of.ID()) != nil) {
			part.Findings = append(part.Findings, f)
			commands = append(commands, *cmp.Or(f.Fix, new("")))
		}
	}
	for _, step := range s.Steps {
		if slices.Contains(commands, step.Command) {
			part.Steps = append(part.Steps, step)
		}
	}
	if part.Findings != nil && part.Steps == nil && !s.OK {
		part.Advice = s.Advice
	}
	return &part
}
