package solve

import (
	"cmp"
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/cluster"
	node "github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/cmd/internal/remedy"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
)

// state is the project and the nodes after some changes, with their check.
type state struct {
	*cluster.Check
	// pin holds all changes to the files as one, or is nil.
	pin *prefs.Change
	env []remedy.Env
	// removed lists the precompile caches to remove.
	removed []string
	// why says why pin has the version that it has, if that was chosen.
	why string
	// withVersions holds the states that differ from this one by a version alone.
	withVersions map[cuda.Version]*state
}

// search improves on a check, one move at a time.
type search struct {
	start        *cluster.Check
	mayChangePin bool
	// keepsCaches forbids removing precompile caches.
	keepsCaches bool
	// others lists the node types that are not taken, and that the present pin serves.
	others []*node.Node
}

// run returns the best state that it reaches. The pin is Julia's, so it is always
// chosen under CUDA.jl's rules, whichever consumer was named.
func (s search) run() *state {
	first := &state{Check: s.start}
	if s.start.IsForJulia() {
		return s.improve(first)
	}
	if s.mayChangePin && s.start.All().Any(proposesPin) {
		forJulia := search{start: s.start.ForJulia(), mayChangePin: true, keepsCaches: true, others: s.others}.run()
		if forJulia.pin != nil && forJulia.env == nil && !isHopeless(forJulia.Check) {
			first.why = forJulia.why
			first = cmp.Or(s.ifBetter(s.try(first, forJulia.pin, nil), first), &state{Check: s.start})
		}
	}
	s.mayChangePin = false
	return s.improve(first)
}

// improve ends, because every move lowers the score. What the files already say
// comes first; then the environment, which changes no key; and only then a version of the search's own.
// Removing a cache comes last, since Julia may make the same one again.
func (s search) improve(current *state) *state {
	for {
		var next *state
		if s.mayChangePin {
			next = s.bestProposal(current, true)
		}
		if next == nil {
			next = s.bestProposal(current, false)
		}
		if next == nil && s.mayChangePin && s.wantsVersion(current) {
			next = s.ifBetter(s.bestVersion(current), current)
		}
		if next == nil && !s.keepsCaches {
			next = s.removeCaches(current)
		}
		if next == nil {
			return current
		}
		current = next
	}
}

// bestProposal tries the findings' own fixes, either those that change the pin or those
// that change only the environment. It returns the best if that is an improvement.
func (s search) bestProposal(current *state, changesPin bool) (best *state) {
	for _, finding := range current.All() {
		pin, env := pinOf(finding), remedy.Find[remedy.Env](finding.Fix)
		isOfKind := (pin != nil) == changesPin && (pin != nil || env != nil)
		if finding.Severity == report.Note || finding.ComesFirst || !isOfKind {
			continue
		}
		tried := s.try(current, pin, env)
		// What the files meant may be a version that does not work here.
		if tried != nil && pin != nil && s.wantsVersion(tried) {
			tried = cmp.Or(s.ifBetter(s.bestVersion(tried), tried), tried)
		}
		best = cmp.Or(s.ifBetter(tried, cmp.Or(best, current)), best)
	}
	return best
}

// removeCaches returns the first removal that a finding proposes and that is an improvement, or nil.
func (s search) removeCaches(current *state) *state {
	for _, finding := range current.All() {
		paths := remedy.Find[remedy.RemoveCaches](finding.Fix)
		if paths == nil {
			continue
		}
		tried := current.next()
		tried.removed = slices.Concat(current.removed, *paths)
		tried.Check = current.With(current.Project.WithoutCaches(*paths))
		if s.ifBetter(tried, current) != nil {
			return tried
		}
	}
	return nil
}

// next returns a copy to which a further change can be made.
func (s *state) next() *state {
	next := *s
	next.withVersions = nil
	return &next
}

// try makes a further change in memory. Either part may be nil. It returns nil if the files cannot be edited.
func (s search) try(current *state, pin *prefs.Change, env *remedy.Env) *state {
	next, project := current.next(), current.Project
	if pin != nil {
		next.pin = merge(current.pin, pin)
		edit, err := s.start.Project.Config.Try(*next.pin)
		if err != nil {
			return nil
		}
		project = project.With(edit.Config)
	}
	if env == nil {
		next.Check = current.With(project)
		return next
	}
	next.env = append(slices.Clone(current.env), *env)
	next.Check = current.WithEnv(project, env.Settings)
	return next
}

// merge returns one change that does what two do. Where they differ, the later one wins.
func merge(earlier, later *prefs.Change) *prefs.Change {
	merged := *later
	if earlier == nil {
		return &merged
	}
	merged.Version = cmp.Or(later.Version, earlier.Version)
	merged.NoVersion = merged.Version == nil && (later.NoVersion || earlier.NoVersion)
	merged.Local = cmp.Or(later.Local, earlier.Local)
	merged.Compat = cmp.Or(later.Compat, earlier.Compat)
	merged.DropKeys = slices.Concat(earlier.DropKeys, later.DropKeys)
	return &merged
}

// isAllowed reports whether a state does no harm.
func (s search) isAllowed(tried *state) bool {
	if doesHarm(s.start, tried.Check) {
		return false
	}
	// "cudapin fix" writes the pin and leaves the environment to the user, so the pin must be harmless alone.
	return tried.pin == nil || len(tried.env) == 0 || !doesHarm(s.start, s.start.With(tried.Project))
}

// ifBetter returns tried if it is allowed and beats another state, and otherwise nil.
func (s search) ifBetter(tried, other *state) *state {
	if tried == nil || !s.isAllowed(tried) {
		return nil
	}
	// While a file is invalid the other rules wait, so the scores cannot be compared.
	gone, _ := check.Diff(other.Results[0].Findings, tried.Results[0].Findings)
	if gone.Has(check.FileInvalid) || !s.isAllowed(other) || scoreOf(tried.Check).isBetterThan(scoreOf(other.Check)) {
		return tried
	}
	return nil
}
