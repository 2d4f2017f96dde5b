package solve

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/cluster"
	"github.com/cudapin/cudapin/cmd/internal/remedy"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/prefs"
)

// adviseOnNodes says which nodes the best pin leaves out, and what would win them.
func (p *Plan) adviseOnNodes(best *cluster.Check) {
	for _, group := range cluster.ByCause(unserved(best)) {
		if !group.Cause.DefeatsPin && !group.Cause.NeedsCompatDriver {
			continue // No pin is to blame.
		}
		advice := adviceForNode(best, group.Results[0])
		switch names := group.Names(); {
		case len(names) == len(best.Results):
			p.advise(advice)
		case best.Nodes.AllMustPass:
			p.advise("no CUDA version works on all these nodes. On " + cluster.Names(names) + ", " + advice)
		default:
			p.advise(wording.Are(cluster.Titles(names)) + " left out: " + advice)
		}
	}
}

// adviceForNode names the pin that would serve one node and what it would cost, or else what the node needs.
func adviceForNode(all *cluster.Check, result *check.Result) string {
	alone := all.Alone(result)
	closest := search{start: alone, mayChangePin: true}.bestVersion(&state{Check: alone})
	if closest == nil || !isServed(closest.Results[0]) {
		return adviceWithoutPin(alone, cmp.Or(closest, &state{Check: alone}).Results[0])
	}

	advice := spell(all, remedy.Set{Change: *closest.pin}) + " would work there"
	var lost []string
	for i, after := range all.With(closest.Project).Results {
		if isServed(all.Results[i]) && !isServed(after) {
			lost = append(lost, after.Node.Name)
		}
	}
	if lost != nil {
		advice += ", but not on " + cluster.Names(lost)
	}
	return advice
}

// adviceWithoutPin says what would work on one node where no version does. closest is the best that the search reached.
func adviceWithoutPin(start *cluster.Check, closest *check.Result) string {
	if !start.IsForJulia() {
		return "no CUDA version in Julia's pin fixes this"
	}
	needs := wording.List(needsOf(closest))
	way := wayOut(start)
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

// needsOf lists what the findings that defeat every pin ask for.
func needsOf(result *check.Result) []string {
	// Once the release suits the node, a pin can choose another artifact. It cannot change a local toolkit.
	releaseIsUnfit := result.Findings.Any(func(finding check.Finding) bool { return finding.DefeatsPin && !finding.BlamesVersion })
	var needs []string
	for _, finding := range result.Findings {
		pinWillFix := finding.BlamesVersion && releaseIsUnfit && !result.Pin.Local
		blocks := finding.DefeatsPin || finding.NeedsCompatDriver
		if blocks && finding.Needs != "" && !pinWillFix && !slices.Contains(needs, finding.Needs) {
			needs = append(needs, finding.Needs)
		}
	}
	return needs
}

// wayOut names the command that would help by giving up the pin or the mode, or is "". The plan never takes it by itself.
func wayOut(start *cluster.Check) string { return cmp.Or(withoutPin(start), inOtherMode(start)) }

func withoutPin(start *cluster.Check) string {
	config := start.Project.Config
	if config.Runtime.Equal(prefs.Pin{}) {
		return ""
	}
	after, err := start.WithPin(prefs.Change{NoVersion: true, Local: new(false)})
	if err != nil || after.All().Main() != nil {
		return ""
	}
	isInherited := slices.ContainsFunc(config.Layers, func(layer prefs.Layer) bool {
		return len(layer.Values) > 0 && filepath.Dir(layer.Path) != filepath.Dir(config.Project)
	})
	return "to go without the pin, run " + spell(start, remedy.Reset{NoInherit: isInherited})
}

func inOtherMode(start *cluster.Check) string {
	now := start.Results[0]
	change := prefs.Change{Local: new(!now.Pin.Local)}
	if !now.Pin.Local {
		if now.Installed().IsZero() {
			return ""
		}
		change.Version = new(now.Installed())
	}
	switched, err := start.WithPin(change)
	if err != nil {
		return ""
	}
	best := search{start: switched, mayChangePin: true}.run()
	outcome := best.Results[0].Outcome
	if best.All().Any(isRealError) || outcome == nil || outcome.Version.IsZero() {
		return ""
	}

	change.Version = new(outcome.Version)
	command := spell(start, remedy.Set{Change: change})
	if !now.Pin.Local {
		return "to use the toolkit that is installed here, run " + command
	}
	way := "to use Julia's own artifacts and not the system's toolkit, run " + command
	if now.Findings.Any(func(finding check.Finding) bool { return finding.DefeatsPin && finding.BlamesVersion }) {
		way += "; or load another toolkit, such as a module of CUDA " + outcome.Version.String()
	}
	return way
}

// adviceOnLeftovers explains the first finding that fails the check and that no step fixes. It is "" if there is none.
func (p *Plan) adviceOnLeftovers() string {
	if p.Check.OK() {
		return ""
	}
	unfixed := slices.DeleteFunc(slices.Clone(p.Findings), func(finding check.Finding) bool { return p.fixes[finding.ID] != "" })
	finding := unfixed.Main()
	switch {
	case finding == nil && len(p.Steps) == 0:
		return adviceOnVerdict(p.Check)
	case finding == nil || (len(p.Steps) > 0 && (!finding.IsError() || p.Findings.Any(comesFirst))):
		return ""
	case pinOf(*finding) != nil && p.Check.IsForJulia():
		return whyNotProposed(p.Check, *remedy.Find[remedy.Set](finding.Fix))
	case finding.Code == "driver-missing":
		return "ask for a GPU, or leave out --require-gpu"
	case finding.Needs != "":
		return "no version can be chosen here; it needs " + finding.Needs
	}

	advice := strings.TrimSuffix(strings.ReplaceAll(check.RuleOf(finding.Code).Remedy, "`", ""), ".")
	advice = strings.ToLower(advice[:1]) + advice[1:]
	if strings.Contains(advice, "cudapin fix") {
		advice = "cudapin cannot fix this by itself; see cudapin help " + finding.Code
	}
	if finding.Code == check.ToolkitMissing {
		advice = strings.TrimSuffix(advice+"; or, "+inOtherMode(p.Check), "; or, ")
	}
	return advice
}

func comesFirst(finding check.Finding) bool { return finding.ComesFirst }

// adviceOnVerdict is for a check that fails only because it must be certain.
func adviceOnVerdict(c *cluster.Check) string {
	if c.Verdict() == report.NoCUDA {
		return "nothing here uses CUDA; run cudapin in the project's directory, or name it with --project"
	}
	return "--certain passes only when nothing is left unchecked"
}

// whyNotProposed says what harm a rule's proposal would do.
func whyNotProposed(c *cluster.Check, step remedy.Set) string {
	advice := "the files seem to mean " + spell(c, step) + ", but that is left to you"
	after, err := c.WithPin(step.Change)
	if err != nil {
		return advice + ": " + err.Error()
	}
	for i, result := range c.Results {
		if harm := newError(result, after.Results[i]); harm != nil {
			return advice + ", since it causes another error: " + cmp.Or(harm.Brief, harm.Message)
		}
	}
	if c.Results[0].Pin.Local && !after.Results[0].Pin.Local {
		return advice + ", since it leaves local mode"
	}
	return advice
}
