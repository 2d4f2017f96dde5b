package plan

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/prefs"
)

// adviseOnNodes says which nodes the best pin leaves out, and what would win them.
func (p *Plan) adviseOnNodes(best *check.Check) {
	var unserved []*check.Result
	for _, result := range best.Results {
		if result.IsUnfit() || (result.NeedsCompatDriver() && best.Nodes.HasTypes) {
			unserved = append(unserved, result)
		}
	}
	for _, group := range check.ByCause(unserved) {
		first, names := group.Results[0], check.Names(group.Results)
		advice := cmp.Or(p.otherVersionFor(first, best), p.adviceWithoutPin(first, best))
		// It also says why a finding that a pin would cure gets none.
		purpose := Purpose{Findings: append(gone(p.Check, best.Given(p.Check.Facts)), NodeFinding{Node: first.Node, ID: group.Cause.ID()})}
		switch {
		case len(names) == len(best.Results):
			p.advise(advice, purpose)
		case best.Nodes.AllMustPass():
			p.advise("no CUDA version works on all these nodes. On "+nodes.List(names)+", "+advice, purpose)
		default:
			p.advise(wording.Are(nodes.Titles(names))+" left out: "+advice, Purpose{Findings: purpose.Findings[len(purpose.Findings)-1:], Wins: names})
		}
	}
}

// otherVersionFor names the pin that would serve one node and what it would cost, or is "".
func (p *Plan) otherVersionFor(result *check.Result, best *check.Check) string {
	if p.Table == nil || len(best.Results) == 1 {
		return ""
	}
	i := slices.IndexFunc(p.Table.Rows, func(row *Row) bool { return p.Table.Serves(row.resultOf(result.Node)) })
	if i < 0 {
		return ""
	}
	row := p.Table.Rows[i]
	var lost []string
	for i, after := range row.Results {
		if p.Table.Serves(best.Results[i]) && !p.Table.Serves(after) {
			lost = append(lost, after.Node.Name)
		}
	}
	advice := best.Commands().Set(prefs.Change{Version: &row.Version}, "") + " would work there"
	if lost != nil {
		advice += ", but not on " + nodes.List(lost)
	}
	return advice
}

// adviceWithoutPin says what would work on one node where no version does.
func (p *Plan) adviceWithoutPin(result *check.Result, best *check.Check) string {
	if !result.IsForJulia() {
		return "no CUDA version in Julia's pin fixes this"
	}
	alone := nodes.Alone(result.Node)
	needs, way := wording.List(p.needsOf(result)), cmp.Or(withoutPin(p.Check.On(alone)), InOtherMode(best.On(alone)))
	switch {
	case way != "" && needs != "":
		return way + "; or else it needs " + needs
	case way != "":
		return way
	case needs != "":
		return "no CUDA version fixes this; it needs " + needs
	}
	return "no CUDA version fixes this: none that the project can use works on this node"
}

// needsOf lists what the user must get for a node. Once the release and the driver suit it, a pin can see to the version.
func (p *Plan) needsOf(result *check.Result) (needs []string) {
	isForPin := func(f check.Finding) bool {
		return !result.Pin.Local && (f.Subject == check.TheVersion || p.Table.Blames(result.Node, f))
	}
	hasOtherCause := result.Findings.Any(func(f check.Finding) bool { return f.IsUnfit() && !isForPin(f) })
	if !hasOtherCause && result.Findings.Any(func(f check.Finding) bool { return f.IsUnfit() && f.Fix.Get == "" }) {
		return nil // Whatever was got, this version would not do.
	}
	for _, f := range result.Findings {
		isInTheWay := (f.IsUnfit() || f.NeedsCompatDriver()) && (!hasOtherCause || !isForPin(f))
		if isInTheWay && f.Fix.Get != "" && !slices.Contains(needs, f.Fix.Get) {
			needs = append(needs, f.Fix.Get)
		}
	}
	return needs
}

// withoutPin names the command that would help by giving up the pin, or is "". A plan never does that by itself.
func withoutPin(c *check.Check) string {
	config := c.Config
	after, err := c.Edited(prefs.Change{NoVersion: true, Local: new(false)})
	if config.Runtime.Equal(prefs.Pin{}) || err != nil || after.All().Main() != nil {
		return ""
	}
	words := []string{"reset"}
	isInherited := func(layer prefs.Layer) bool {
		return len(layer.Values) > 0 && filepath.Dir(layer.Path) != filepath.Dir(config.Project)
	}
	if slices.ContainsFunc(config.Layers, isInherited) {
		words = append(words, "--no-inherit")
	}
	return "to go without the pin, run " + c.Commands().Cudapin(words...)
}

// otherMode returns the change of the mode after which no node has an error, or nil. A plan never makes it by itself.
func otherMode(c *check.Check) *prefs.Change {
	now := c.Results[0]
	change := prefs.Change{Local: new(!now.Pin.Local)}
	if !now.Pin.Local {
		if now.Installed().IsZero() {
			return nil
		}
		change.Version = new(now.Installed())
	}
	switched, err := c.Edited(change)
	if err != nil {
		return nil
	}
	best, err := draftPin(switched)
	outcome := best.Results[0].Outcome
	if err != nil || best.All().With(check.Fails) != nil || outcome == nil || outcome.Version.IsZero() {
		return nil
	}
	change.Version = &outcome.Version
	return &change
}

// InOtherMode says how to make that change, or is "".
func InOtherMode(c *check.Check) string {
	now, change := c.Results[0], otherMode(c)
	if change == nil {
		return ""
	}
	command := c.Commands().Set(*change, "")
	if !now.Pin.Local {
		return "to use the toolkit that is installed here, run " + command
	}
	way := "to use Julia's own artifacts and not the system's toolkit, run " + command
	if now.Findings.Any(func(f check.Finding) bool { return f.IsUnfit() && f.Subject == check.TheVersion }) {
		way += "; or load another toolkit, such as a module of CUDA " + change.Version.String()
	}
	return way
}

// WhyNotEdit says what harm the edit of a finding would do, or is "".
func (p *Plan) WhyNotEdit(f check.Finding) string {
	before := p.Check.Downloaded()
	after, err := before.Edited(*f.Fix.Edit)
	if err != nil {
		return ""
	}
	return harm(before, after)
}
