package check

import (
	"cmp"
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/prefs"
)

// Effect says what a finding means for the project.
type Effect int

// The effects, from the least to the most severe.
const (
	Note    Effect = iota // it is harmless
	Unknown               // something could not be checked
	Risk                  // CUDA may not work: a warning
	Fails                 // CUDA will not work: an error
)

// Finding is one thing that is wrong, worth knowing, or not checked.
type Finding struct {
	// Code may be empty where the effect is [Unknown].
	Code string
	// Subject tells apart the findings of one rule: a file, a key, a package or a GPU. It is "" if there can be only one.
	Subject string
	Effect  Effect
	// At is the place in a file that the finding is about, if there is one.
	At prefs.Origin
	// Problem is one clause, with neither that place nor advice.
	Problem string
	// Brief says it in few words for a screen. It is "" if Problem is short enough.
	Brief string
	// Components names the components that Problem lists, if there may be many.
	Components []string
	// Fix is what the rule proposes. Only the plan decides what is done.
	Fix Fix
}

// Subjects that several rules share.
const (
	// TheVersion is the version that is pinned, installed or picked by Julia.
	TheVersion = "the version"
	// CompatDriver is the subject of a warning that CUDA works only if the forward-compatible driver starts.
	CompatDriver = "the forward-compatible driver"
)

// Fix says what would cure a finding. Any part may be empty.
type Fix struct {
	// Edit changes the preferences of the project, or else those of the project file In.
	Edit *prefs.Change
	In   string
	// Remove lists precompile caches in the user's own depot.
	Remove []string
	// Fetch downloads the artifacts.
	Fetch bool

	// The rest is for the user to do.

	// Env is a command for sh that changes where programs look for CUDA. Run is any other.
	Env, Run string
	// Release is the releases of CUDA.jl to move to.
	Release Releases
	// Get names what it takes where no pin will do: a release, a driver or a toolkit.
	Get string
	// Advice follows the problem in the message.
	Advice string
}

// ID identifies a finding, whatever its words and line numbers.
type ID struct{ Code, Subject string }

// ID returns the finding's identity.
func (f Finding) ID() ID { return ID{Code: f.Code, Subject: f.Subject} }

// Message returns the problem with its place and advice. Paths beneath dir are relative to it.
func (f Finding) Message(dir string) string {
	text := f.Problem
	switch place := wording.FileLine(dir, f.At); f.At.File {
	case "":
	case f.Subject:
		text = place + ": " + text
	default:
		text += " (" + place + ")"
	}
	if f.Fix.Advice != "" {
		text += "; " + f.Fix.Advice
	}
	return text
}

// Short returns the problem in few words.
func (f Finding) Short() string { return cmp.Or(f.Brief, f.Problem) }

// IsChore reports a finding that every fresh clone has, and that sync sees to.
func (f Finding) IsChore() bool {
	return f.Brief != "" && slices.Contains([]string{VersionUnpinned, ArtifactMissing, JLLUnpinned, NotPrecompiled}, f.Code)
}

// IsTrouble reports whether the finding is an error or a warning.
func (f Finding) IsTrouble() bool { return f.Effect >= Risk }

// IsUnfit reports an error by which the version, the releases, the driver and the GPUs do not go together.
// Reactant's own CUDA is another matter, which must not keep the runtime from getting its pin.
func (f Finding) IsUnfit() bool {
	return f.Effect == Fails && RuleOf(f.Code).isAboutFit && f.Subject != prefs.Reactant
}

// IsAboutProject reports whether the finding is the same on every node.
func (f Finding) IsAboutProject() bool {
	return slices.ContainsFunc(projectRules, func(rule Rule) bool { return rule.Code == f.Code })
}

// NeedsCompatDriver reports whether the finding's subject is [CompatDriver].
func (f Finding) NeedsCompatDriver() bool { return f.Subject == CompatDriver }

// Findings is a list of findings, in the order of the rules.
type Findings []Finding

// Any reports whether holds is true of a finding.
func (list Findings) Any(holds func(Finding) bool) bool { return slices.ContainsFunc(list, holds) }

// Has reports whether there is a finding with this code, other than something that was not checked.
func (list Findings) Has(code string) bool {
	return list.Any(func(f Finding) bool { return f.Code == code && f.Effect != Unknown })
}

// With returns the findings that have an effect, or nil.
func (list Findings) With(effect Effect) (found Findings) {
	for _, f := range list {
		if f.Effect == effect {
			found = append(found, f)
		}
	}
	return found
}

// Find returns the finding with an ID, or nil.
func (list Findings) Find(id ID) *Finding {
	for i := range list {
		if list[i].ID() == id {
			return &list[i]
		}
	}
	return nil
}

// Since returns the findings that are new after a change, or have become more severe.
func (list Findings) Since(before Findings) (added Findings) {
	for _, f := range list {
		if old := before.Find(f.ID()); old == nil || f.Effect > old.Effect {
			added = append(added, f)
		}
	}
	return added
}

// Main returns the error or warning that best says why a project does not work, or nil.
func (list Findings) Main() *Finding {
	if troubles := list.Troubles(); troubles != nil {
		return &troubles[0]
	}
	return nil
}

// Troubles returns the errors and warnings, those that matter most first, or nil.
func (list Findings) Troubles() Findings {
	troubles := slices.Concat(list.With(Fails), list.With(Risk))
	slices.SortStableFunc(troubles, func(a, b Finding) int { return cmp.Or(int(b.Effect-a.Effect), b.weight()-a.weight()) })
	return troubles
}

// weight is greatest for the finding that the least can be done about.
func (f Finding) weight() int {
	switch {
	case f.IsUnfit() && f.Subject == TheJulia:
		return 4 // It holds on every node.
	case f.IsUnfit() && f.Subject != TheVersion:
		return 3
	case f.Code == GPUUnsupported:
		return 2 // A newer driver would not help.
	case f.IsUnfit() || f.NeedsCompatDriver():
		return 1
	}
	return 0
}
