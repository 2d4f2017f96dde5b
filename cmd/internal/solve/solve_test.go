package solve

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/cluster"
	node "github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/prefs/release"
	"github.com/cudapin/cudapin/testdata/fixture"
)

// generator makes random projects and nodes, on a machine with no driver.
type generator struct {
	*testing.T
	random *rand.Rand
	// root holds the project. Its parent holds another, which no fix may touch.
	root string
	// description says what was made.
	description string
}

func (g *generator) pick(list ...string) string { return list[g.random.IntN(len(list))] }

func (g *generator) env() map[string]string {
	return map[string]string{"HOME": g.root + "/home", "JULIA_PKG_SERVER": ""}
}

func (g *generator) search() detect.Options {
	return detect.Options{Env: g.env(), Dir: g.root, SysRoot: g.root}
}

func (g *generator) project() *predict.Project {
	cudaJLs := release.CUDAJLs()
	cudaJL := cudaJLs[g.random.IntN(len(cudaJLs))].Version
	pin := g.pick("", "", "", "", "10.2", "11.2", "11.7.1", "11.8", "12.1", "12.4", "12.7", "12.9", "13.0", "13.3", "13.4", "99.1")
	g.root, g.description = g.TempDir(), fmt.Sprintf("CUDA.jl %s, pin %q", cudaJL, pin)

	preferences := ""
	if pin != "" {
		preferences = fixture.Pin(pin, false)
	}
	runtime := release.Packages{CUDA: cudaJL}.Inferred().Runtime
	fixture.Project(g, filepath.Join(g.root, "app"), preferences, map[string]string{"CUDA": cudaJL.String(), prefs.Runtime: runtime.String()})
	project, err := predict.LoadProject(prefs.Options{Env: g.env(), Dir: g.root, Project: "app", Julia: "1.10.4"})
	fixture.Must(g, err)
	return project
}

func (g *generator) declared() (declared node.Declared) {
	driver := g.pick("", "450.51.05", "470", "525", "535", "550", "570", "580", "580", "595")
	gpu := g.pick("", "K80", "P100", "V100", "V100", "T4", "A100", "A100", "H100", "GH200", "B200", "RTX4090", "RTX5090", "V100,H100", "K80,A100")
	g.description += fmt.Sprintf("; driver %q, GPU %q", driver, gpu)
	var err error
	if driver != "" {
		declared.Driver, err = node.ParseDriver(driver)
		fixture.Must(g, err)
	}
	declared.GPUs, err = node.ParseGPUs(gpu)
	fixture.Must(g, err)
	return declared
}

func (g *generator) check(project *predict.Project, request cluster.Request, policy check.Policy) *cluster.Check {
	request.Search = g.search()
	nodes, err := cluster.Choose(request)
	fixture.Must(g, err)
	return nodes.Check(project, policy)
}

// fixed really writes the plan's pin. No file outside the project may change.
func (g *generator) fixed(c *cluster.Check) *Fixed {
	app := filepath.Join(g.root, "app")
	fixture.Project(g, filepath.Join(g.root, "home/.julia/environments/v1.10"), "", nil)
	fixture.Project(g, filepath.Join(g.root, "other"), fixture.Pin("12.2", false), nil)
	outside := func() string {
		return fixture.Snapshot(g, filepath.Join(g.root, "home")) + fixture.Snapshot(g, filepath.Join(g.root, "other"))
	}
	before := outside()
	project, err := predict.LoadProject(c.Project.Options)
	fixture.Must(g, err)
	fixed, err := Fix(g.Context(), c.With(project), false)
	fixture.Must(g, err)

	isOutside := func(file prefs.Rewrite) bool { return filepath.Dir(file.Path) != app }
	if outside() != before || slices.ContainsFunc(fixed.Edit.Files, isOutside) {
		g.Errorf("%s: fix changed a file outside the project", g.description)
	}
	if fixed.Left.Pin != nil {
		g.Errorf("%s: after %q there is a second plan, %q", g.description, fixed.Done.Commands(), fixed.Left.Commands())
	}
	return fixed
}

// everyPin tries each MAJOR.MINOR that a CUDA has had, and not only the search's candidates.
func (g *generator) everyPin(c *cluster.Check) map[cuda.Version]*cluster.Check {
	checks := map[cuda.Version]*cluster.Check{}
	for _, toolkit := range release.Toolkits() {
		if version := toolkit; version.Major >= 10 {
			after, err := c.WithPin(prefs.Change{Version: &version})
			fixture.Must(g, err)
			checks[version] = after
		}
	}
	return checks
}

func (g *generator) wantDistinctIDs(c *cluster.Check) {
	for _, result := range c.Results {
		for i, finding := range result.Findings {
			if result.Findings.Index(finding.ID) != i {
				g.Errorf("%s: two findings have the ID %v", g.description, finding.ID)
			}
		}
	}
}

func servedCount(c *cluster.Check) int { return len(c.Results) - len(unserved(c)) }

func pinOfCheck(c *cluster.Check) cuda.Version { return c.Project.Config.Runtime.Version.Value }

func TestFindsAPassingPinWheneverThereIsOne(t *testing.T) {
	g := &generator{T: t, random: rand.New(rand.NewPCG(1, 2))}
	mended, hopeless := 0, 0
	for range 120 {
		project := g.project()
		var policy check.Policy
		if required := g.pick("", "", "", ">=12.2 <13", "11", ">=13"); required != "" {
			var err error
			policy.Require, err = check.ParseRange(required)
			fixture.Must(t, err)
			g.description += "; require " + required
		}
		before := g.check(project, cluster.Request{Flags: g.declared()}, policy)
		g.wantDistinctIDs(before)
		var serving []cuda.Version
		for version, pinned := range g.everyPin(before) {
			if servedCount(pinned) == 1 {
				serving = append(serving, version)
			}
		}

		fixed := g.fixed(before)
		plan, after := fixed.Done, fixed.Left.Check
		switch {
		case len(serving) > 0 && !after.OK():
			t.Errorf("%s: %v would pass, but the plan is %q", g.description, serving, plan.Commands())
		case len(serving) == 0 && !before.OK() && (plan.Pin != nil || plan.Advice == nil):
			t.Errorf("%s: no pin works, but the plan is %q and the advice %q", g.description, plan.Commands(), plan.Advice)
		case len(serving) == 0:
			hopeless++
		case !before.OK():
			mended++
		}
		if slices.Contains(serving, pinOfCheck(before)) && pinOfCheck(after) != pinOfCheck(before) {
			t.Errorf("%s: the plan %q changes a version that works", g.description, plan.Commands())
		}
		if pinOfCheck(after) != pinOfCheck(before) && after.All().Any(needsCompatDriver) {
			t.Errorf("%s: the plan %q needs the forward-compatible driver", g.description, plan.Commands())
		}
	}
	if mended < 15 || hopeless < 15 {
		t.Errorf("the cases are one-sided: %d were fixed and %d were hopeless", mended, hopeless)
	}
}

func TestRandomClusters(t *testing.T) {
	g := &generator{T: t, random: rand.New(rand.NewPCG(3, 4))}
	gained, leftOut := 0, 0
	for range 80 {
		project := g.project()
		var types []node.Type
		for i := range 2 + g.random.IntN(3) {
			types = append(types, node.Type{Name: fmt.Sprint("type", i), Declared: g.declared()})
		}
		request := cluster.Request{Types: func() ([]node.Type, error) { return types, nil }}
		before := g.check(project, request, check.Policy{})
		g.wantDistinctIDs(before)

		for i, answer := range Solve(before).Report("").Nodes {
			alone := Solve(g.check(project, cluster.Request{Flags: types[i].Declared}, check.Policy{})).Report("")
			got := []any{answer.Verdict, answer.OK, answer.Outcome, answer.Findings}
			if want := []any{alone.Verdict, alone.OK, alone.Outcome, alone.Findings}; !reflect.DeepEqual(got, want) {
				t.Errorf("%s: %s gets %+v, and alone %+v", g.description, answer.Name, got, want)
			}
		}

		pins := g.everyPin(before)
		grid, err := Versions(before)
		fixture.Must(t, err)
		request.On = []string{"all"}
		demanded := Solve(g.check(project, request, check.Policy{}))
		after := g.fixed(before).Left.Check

		if demanded.Pin != nil {
			if all, _ := demanded.Check.WithPin(*demanded.Pin); servedCount(all) < len(types) {
				t.Errorf("%s: with --on all, %q leaves a type out", g.description, demanded.Commands())
			}
		}
		if pinOfCheck(before) == (cuda.Version{}) {
			for version, pinned := range pins {
				if servedCount(pinned) > servedCount(after) {
					t.Errorf("%s: %s serves more types than %s", g.description, version, pinOfCheck(after))
				}
			}
			if grid.Best != pinOfCheck(after) {
				t.Errorf("%s: the best is %s, but fix pins %s", g.description, grid.Best, pinOfCheck(after))
			}
		}
		for i, result := range before.Results {
			isLost := isServed(result) && !isServed(after.Results[i])
			isBroken := pinOfCheck(before) != (cuda.Version{}) && result.OK() && !after.Results[i].OK()
			if isLost || isBroken {
				t.Errorf("%s: the pin %s loses %s", g.description, pinOfCheck(after), result.Node.Name)
			}
		}
		if servedCount(after) > servedCount(before) {
			gained++
		}
		if served := servedCount(after); served > 0 && served < len(types) {
			leftOut++
		}
	}
	if gained < 15 || leftOut < 15 {
		t.Errorf("the cases are one-sided: %d gained a type and %d left one out", gained, leftOut)
	}
}
