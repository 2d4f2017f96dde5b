//go:build linux && amd64

package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs/release"
	"github.com/cudapin/cudapin/testdata/fixture"
)

// randomProject is a seeded project on a machine with no driver. Beside it lie others, which no fix may touch.
type randomProject struct {
	*sandbox
	random *rand.Rand
	pin    string
	// flags go to every command.
	flags []string
}

// forRandomProjects runs a test on each of some projects, and returns how often it gave each answer.
func forRandomProjects(t *testing.T, count int, test func(*randomProject) string) map[string]int {
	answers := make([]string, count)
	t.Run("seed", func(t *testing.T) {
		for seed := range count {
			t.Run(strconv.Itoa(seed), func(t *testing.T) {
				t.Parallel()
				answers[seed] = test(newRandomProject(t, seed))
			})
		}
	})
	counts := map[string]int{}
	for _, answer := range answers {
		counts[answer]++
	}
	return counts
}

func newRandomProject(t *testing.T, seed int) *randomProject {
	p := &randomProject{sandbox: newSandbox(t), random: rand.New(rand.NewPCG(uint64(seed), 2))}
	cudaJLs := release.CUDAJLs()
	cudaJL := cudaJLs[p.random.IntN(len(cudaJLs))].Version
	p.pin = p.pick("", "", "", "", "10.2", "11.2", "11.8", "12.1", "12.4", "12.7", "12.9", "13.0", "13.3", "13.4", "99.1")
	p.Logf("CUDA.jl %s, pin %q", cudaJL, p.pin)

	p.dir, p.env["CUDAPIN_JULIA"] = p.path("app"), "1.10.4"
	fixture.Project(t, p.dir, "", map[string]string{"CUDA": cudaJL.String()})
	p.setPin(p.pin)
	fixture.Project(t, p.path("home/.julia/environments/v1.10"), "", nil)
	fixture.Project(t, p.path("other"), fixture.Pin("12.2", false), nil)
	return p
}

func (p *randomProject) pick(list ...string) string { return list[p.random.IntN(len(list))] }

func (p *randomProject) setPin(version string) {
	text := ""
	if version != "" {
		text = fixture.Pin(version, false)
	}
	p.write("app/LocalPreferences.toml", text)
}

// hardware returns the flags for a node.
func (p *randomProject) hardware() (flags []string) {
	if driver := p.pick("", "450.51.05", "470", "525", "535", "550", "570", "580", "580", "595"); driver != "" {
		flags = append(flags, "--driver", driver)
	}
	flags = append(flags, "--gpu", p.pick("K80", "P100", "V100", "V100", "T4", "A100", "A100", "H100", "GH200", "B200", "RTX4090", "RTX5090", "V100,H100"))
	p.Log(flags)
	return flags
}

// addTypes records some node types, and returns the flags that describe each.
func (p *randomProject) addTypes() (types [][]string) {
	p.env["CUDAPIN_NODES"] = p.path("nodes.toml")
	for i := range 2 + p.random.IntN(3) {
		types = append(types, p.hardware())
		p.must(append([]string{"cudapin", "nodes", "add", fmt.Sprint("type", i), "--file", p.path("nodes.toml")}, types[i]...)...)
	}
	return types
}

func (p *randomProject) ask(words ...string) *report.Report {
	p.Helper()
	return p.report(p.run(slices.Concat([]string{"cudapin", "--json"}, words, p.flags)...))
}

// fix returns the check afterwards. No file outside the project may change, and there may be nothing left to write.
func (p *randomProject) fix() *report.Report {
	outside := func() string { return fixture.Snapshot(p, p.path("home")) + fixture.Snapshot(p, p.path("other")) }
	before := outside()
	p.ask("fix")
	after := p.ask("check")
	if outside() != before {
		p.Error("fix changed a file outside the project")
	}
	if slices.ContainsFunc(after.Plan, func(command string) bool { return strings.HasPrefix(command, "cudapin set") }) {
		p.Errorf("after fix there is a second plan, %q", after.Plan)
	}
	return after
}

// everyPin checks each version that a CUDA has had, written by hand, and then puts the project's own back.
func (p *randomProject) everyPin() map[string]*report.Report {
	reports := map[string]*report.Report{}
	for _, version := range release.Toolkits() {
		if version.Major >= 11 || version == cuda.V(10, 2) {
			p.setPin(version.String())
			reports[version.String()] = p.ask("check")
		}
	}
	p.setPin(p.pin)
	return reports
}

// serves reports whether there is a pin that has no error, and does not count on the forward-compatible driver.
func serves(findings []report.Finding) bool {
	return !slices.ContainsFunc(findings, func(f report.Finding) bool {
		return f.Severity == report.Error || f.Code == "version-unpinned" || strings.Contains(f.Message, "only if the forward-compatible driver")
	})
}

func countServed(r *report.Report) (count int) {
	for _, node := range r.Nodes {
		if serves(node.Findings) {
			count++
		}
	}
	return count
}

func TestFixFindsAPassingPinWheneverThereIsOne(t *testing.T) {
	counts := forRandomProjects(t, 40, func(p *randomProject) string {
		p.flags = p.hardware()
		if required := p.pick("", "", "", ">=12.2 <13", "11", ">=13"); required != "" {
			p.flags = append(p.flags, "--require", required)
		}
		serving := p.everyPin()
		maps.DeleteFunc(serving, func(_ string, r *report.Report) bool { return !serves(r.Findings) })

		before, after := p.ask("check"), p.fix()
		isChanged := or(after.Runtime.Version, "") != p.pin
		// Pinning what Julia would pick anyway risks nothing new.
		isRisky := !serves(after.Findings) && or(after.Runtime.Version, "") != or(before.Outcome.Version, "")
		switch {
		case len(serving) > 0 && !after.OK:
			p.Errorf("%v would pass, but the plan is %q", slices.Sorted(maps.Keys(serving)), before.Plan)
		case len(serving) == 0 && !before.OK && (isChanged || before.Advice == ""):
			p.Errorf("no pin works, but the plan is %q and the advice %q", before.Plan, before.Advice)
		case isChanged && (serving[p.pin] != nil || isRisky):
			p.Errorf("the plan %q changes a version that works, or gives one that may not", before.Plan)
		case len(serving) == 0:
			return "hopeless"
		case !before.OK:
			return "fixed"
		}
		return ""
	})
	if counts["fixed"] < 5 || counts["hopeless"] < 5 {
		t.Errorf("the cases are one-sided: %v", counts)
	}
}

func TestFixServesTheMostTypesAndLosesNone(t *testing.T) {
	counts := forRandomProjects(t, 30, func(p *randomProject) string {
		types := p.addTypes()
		before := p.ask("check")
		for i, node := range before.Nodes {
			alone := p.ask(append([]string{"check"}, types[i]...)...)
			if got, want := describe(node.Outcome, node.Findings), describe(alone.Outcome, alone.Findings); got != want || node.Verdict != alone.Verdict {
				p.Errorf("%s gets %s, and alone %s", node.Name, got, want)
			}
		}
		pins := p.everyPin()
		var versions struct{ Best string }
		fixture.Must(p, json.Unmarshal([]byte(p.must("cudapin", "versions", "--json")), &versions))
		if all := p.ask("fix", "--dry-run", "--on", "all"); or(all.Runtime.Version, "") != p.pin && countServed(all) < len(types) {
			p.Errorf("with --on all, %s leaves a type out", *all.Runtime.Version)
		}

		after := p.fix()
		pinned := or(after.Runtime.Version, "")
		for version, r := range pins {
			if p.pin == "" && countServed(r) > countServed(after) {
				p.Errorf("%s serves more types than %s", version, pinned)
			}
		}
		if p.pin == "" && versions.Best != pinned {
			p.Errorf("the best is %q, but fix pins %q", versions.Best, pinned)
		}
		for i, node := range before.Nodes {
			if (serves(node.Findings) && !serves(after.Nodes[i].Findings)) || (p.pin != "" && node.OK && !after.Nodes[i].OK) {
				p.Errorf("the pin %s loses %s", pinned, node.Name)
			}
		}
		return fmt.Sprint(countServed(after) > countServed(before), countServed(after) < len(types))
	})
	if counts["true true"] < 3 || counts["true false"] < 3 || counts["false true"] < 3 {
		t.Errorf("whether a type was gained, and one left out, is one-sided: %v", counts)
	}
}

// describe leaves out the fixes, and the findings with some codes.
func describe(outcome *report.Outcome, findings []report.Finding, without ...string) string {
	text, _ := json.Marshal(outcome)
	for _, f := range findings {
		if !slices.Contains(without, f.Code) {
			text = fmt.Appendf(text, "; %s: %s [%s]", f.Severity, f.Message, f.Code)
		}
	}
	return string(text)
}

func TestIgnoreStrictAndCertainChangeOnlyWhatIsShownAndTheStatus(t *testing.T) {
	counts := forRandomProjects(t, 60, func(p *randomProject) string {
		if p.random.IntN(2) == 0 {
			p.addTypes()
		} else {
			p.flags = p.hardware()
		}
		if p.random.IntN(3) == 0 {
			fixture.Must(p, os.Remove(p.path("app/Manifest.toml")))
			p.write("app/Project.toml", fixture.Listing+"\n[compat]\nCUDA = \""+p.pick("5", "5, 6", "4, 5")+"\"\n")
		}
		// answer returns what the flags must not change: each node's outcome and findings, and the files after fix.
		answer := func(ignored []string, flags ...string) string {
			r := p.ask(append([]string{"check"}, flags...)...)
			text := describe(r.Outcome, r.Findings, ignored...)
			if r.Nodes != nil && ignored != nil {
				text = "" // A type whose error is ignored counts again.
			}
			for _, node := range r.Nodes {
				text += "\n" + describe(node.Outcome, node.Findings, ignored...)
			}
			p.ask(append([]string{"fix"}, flags...)...)
			defer p.setPin(p.pin)
			return text + "\n" + fixture.Read(p, p.path("app/LocalPreferences.toml"))
		}

		plain := p.ask("check")
		all := codes(plain)
		for _, node := range plain.Nodes {
			all = append(all, codes(&report.Report{Diagnosis: report.Diagnosis{Findings: node.Findings}})...)
		}
		ignored := []string{p.pick(append(all, "gpu-unsupported")...), p.pick("package-unsupported", "driver-too-old", "artifact-unavailable")}
		if want, got := answer(ignored), answer(ignored, "--ignore", strings.Join(ignored, ",")); got != want {
			p.Errorf("with --ignore %s:\n%s\nwant:\n%s", ignored, got, want)
		}
		if want, got := answer(nil), answer(nil, p.pick("--strict", "--certain")); got != want {
			p.Errorf("with --strict or --certain:\n%s\nwant:\n%s", got, want)
		}
		return fmt.Sprint(plain.OK)
	})
	if counts["true"] < 10 || counts["false"] < 10 {
		t.Errorf("whether the check passes is one-sided: %v", counts)
	}
}
