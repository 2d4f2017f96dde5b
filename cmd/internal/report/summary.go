package report

import (
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/cmd/internal/plan"
)

// Policy is what the user wants to be shown, and to pass. It changes no outcome, no severity and no plan.
type Policy struct {
	// Ignore lists the codes of findings to leave out.
	Ignore []string
	// Strict lets warnings fail the check too, and Certain anything but the verdict "works".
	Strict, Certain bool
}

// Ignores reports whether a code is left out.
func (p Policy) Ignores(code string) bool { return slices.Contains(p.Ignore, code) }

// passes reports whether the check passes on one node.
func (p Policy) passes(result *check.Result) bool {
	if p.Certain {
		return VerdictOf(result) == Works
	}
	return !result.HasError() && (!p.Strict || result.Findings.Main() == nil)
}

// VerdictOf says what the check of one node comes to.
func VerdictOf(result *check.Result) Verdict {
	switch {
	case result.HasError():
		return Fails
	case result.UsesNoCUDA(), result.IsBareNode():
		return NoCUDA
	case result.Findings.Main() != nil || result.Findings.With(check.Unknown) != nil:
		return Unknown
	}
	return Works
}

// Summary is the answers of all nodes as one, as the user is told.
type Summary struct {
	// Check lacks the findings that are ignored.
	*check.Check
	Policy  Policy
	Verdict Verdict
	OK      bool
	// Findings has each once. Where the project need not work on every type, those of a type that fails become node-unfit.
	Findings []Finding

	// The rest is set by [Explain].

	Plan *plan.Plan
	// Steps and Advice are the plan's, but for those that concern only what is ignored.
	Steps  []plan.Step
	Advice []string
}

// Sum sums up a check, with no plan.
func Sum(all *check.Check, policy Policy) *Summary {
	shown := *all
	shown.Results = nil
	for _, result := range all.Results {
		kept := slices.DeleteFunc(slices.Clone(result.Findings), func(f check.Finding) bool { return policy.Ignores(f.Code) })
		shown.Results = append(shown.Results, &check.Result{Prediction: result.Prediction, Findings: kept})
	}
	s := &Summary{Check: &shown, Policy: policy}

	var counted, excused []*check.Result
	for _, result := range s.Results {
		if s.isExcused(result) {
			excused = append(excused, result)
		} else {
			counted = append(counted, result)
		}
	}
	s.Findings = s.merge(counted)
	if !policy.Ignores(check.NodeUnfit) {
		s.Findings = append(s.Findings, s.unfitTypes(excused)...)
	}
	s.Verdict = verdictOfAll(counted, excused)
	s.OK = s.passes(counted)
	return s
}

// isExcused reports whether a type fails, and the project passes all the same.
func (s *Summary) isExcused(result *check.Result) bool {
	if s.Nodes.AllMustPass() || result.Node == s.Nodes.Here || !result.HasError() {
		return false
	}
	return s.Nodes.TakesHere() || s.worksOnAType()
}

// worksOnAType leaves out a type of which nothing is known, since that passes whatever the pin.
func (s *Summary) worksOnAType() bool {
	return slices.ContainsFunc(s.Results, func(r *check.Result) bool { return r.Node != s.Nodes.Here && r.Node.Driver != nil && !r.HasError() })
}

// verdictOfAll is "works" or "no-cuda" only if it is so for every node.
func verdictOfAll(counted, excused []*check.Result) Verdict {
	var verdicts []Verdict
	for _, result := range counted {
		verdicts = append(verdicts, VerdictOf(result))
	}
	switch {
	case slices.Contains(verdicts, Fails):
		return Fails
	case excused != nil || len(slices.Compact(verdicts)) > 1:
		return Unknown
	}
	return verdicts[0]
}

// passes lets this node alone decide where a GPU answers and no type was demanded, so that a new file of types breaks no job.
func (s *Summary) passes(counted []*check.Result) bool {
	switch {
	case s.Policy.Certain:
		return s.Verdict == Works
	case s.Policy.Strict && slices.ContainsFunc(s.Findings, func(f Finding) bool { return f.Code == check.NodeUnfit && f.Severity == Warning }):
		return false
	case s.Nodes.TakesHere() && !s.Nodes.AllMustPass():
		return s.Policy.passes(s.Here())
	}
	return !slices.ContainsFunc(counted, func(result *check.Result) bool { return !s.Policy.passes(result) })
}

// merge returns each finding once, at its highest severity, and says on which nodes it holds unless on all.
func (s *Summary) merge(results []*check.Result) []Finding {
	merged := []Finding{}
	for _, result := range results {
		for _, f := range s.findingsOf(result) {
			switch i := slices.IndexFunc(merged, func(other Finding) bool { return other.Of.ID() == f.Of.ID() }); {
			case i < 0:
				merged = append(merged, f)
			case f.Of.Effect > merged[i].Of.Effect:
				merged[i] = f
			}
		}
	}
	for i, f := range merged {
		var same, similar []string
		for _, result := range results {
			switch own := result.Findings.Find(f.Of.ID()); {
			case own == nil:
			case own.Message(s.dir()) == f.Message:
				same = append(same, result.Node.Name)
			default:
				similar = append(similar, result.Node.Name)
			}
		}
		if len(same) < len(results) {
			merged[i].Message = "on " + nodes.List(same) + ": " + f.Message
		}
		if similar != nil {
			merged[i].Message += "; likewise on " + nodes.List(similar)
		}
	}
	return merged
}

// findingsOf returns the errors, warnings and notes of one node. It is never nil.
func (s *Summary) findingsOf(result *check.Result) []Finding {
	findings := []Finding{}
	for _, f := range result.Findings {
		if f.Effect != check.Unknown {
			shaped := FindingOf(f, s.dir())
			shaped.node = result.Node
			findings = append(findings, shaped)
		}
	}
	return findings
}

// unfitTypes returns one finding for each cause for which types fail. Where a GPU answers here, the user is at work on this node, and it is only a note.
func (s *Summary) unfitTypes(excused []*check.Result) (notes []Finding) {
	severity := Warning
	if s.Nodes.TakesHere() && s.worksOnAType() {
		severity = Note
	}
	for _, group := range check.ByCause(excused) {
		note := FindingOf(group.Cause, s.dir())
		note.node = group.Results[0].Node
		note.Code, note.Severity = check.NodeUnfit, severity
		note.Message = "the project does not work on " + nodes.List(check.Names(group.Results)) + ": " + note.Message
		notes = append(notes, note)
	}
	return notes
}

func (s *Summary) dir() string { return s.Facts.Options.Dir }

// Unchecked says what could not be checked, each thing once, and on which nodes unless on all. It is never nil.
func (s *Summary) Unchecked() []string {
	list := []string{}
	names := map[string][]string{}
	for _, result := range s.Results {
		for _, f := range result.Findings.With(check.Unknown) {
			text := f.Subject + ": " + f.Problem
			if names[text] == nil {
				list = append(list, text)
			}
			names[text] = append(names[text], result.Node.Name)
		}
	}
	for i, text := range list {
		if on := slices.Compact(names[text]); len(on) < len(s.Results) {
			list[i] = "on " + nodes.List(on) + ", " + text
		}
	}
	return list
}

// Caveat says why a silent check would mislead, or is "".
func (s *Summary) Caveat() string {
	for _, f := range s.Results[0].Findings {
		if f.IsCaveat() {
			return f.Problem
		}
	}
	return ""
}

// Troubles returns the errors and warnings among the findings, but for those of the types that are excused.
func (s *Summary) Troubles() (troubles check.Findings) {
	for _, f := range s.Findings {
		if f.Severity != Note && f.Code != check.NodeUnfit {
			troubles = append(troubles, f.Of)
		}
	}
	return troubles
}

// Shared returns the errors and warnings that all nodes have alike, those that matter most first.
func (s *Summary) Shared() (shared check.Findings) {
	for _, f := range s.Results[0].Findings.Troubles() {
		differs := func(result *check.Result) bool {
			own := result.Findings.Find(f.ID())
			return own == nil || own.Short() != f.Short()
		}
		// That CUDA is not downloaded goes without saying where nothing is installed.
		isImplied := f.IsChore() && shared.Any(func(other check.Finding) bool { return other.Code == f.Code })
		if !slices.ContainsFunc(s.Results, differs) && !isImplied {
			shared = append(shared, f)
		}
	}
	return shared
}

// Left returns the errors and warnings that the plan's automatic steps and the download leave on a node.
func (s *Summary) Left(node int) (left check.Findings) {
	for _, f := range s.Plan.After.Results[node].Findings.Troubles() {
		if !s.Policy.Ignores(f.Code) {
			left = append(left, f)
		}
	}
	return left
}
