//go:build linux && amd64

package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/cmd/internal/shell"
	"github.com/cudapin/cudapin/testdata/fixture"
)

// scenario is a case of testdata/cases, whose format testdata/README.md gives.
type scenario struct {
	Name, Julia, Cwd             string
	Files, Env, Libcudart, Links map[string]string
	Toolkits                     map[string]string
	Touch, Args, Not             []string
	// Want maps each code that must be reported to its highest severity.
	Want map[string]report.Severity
	// Manifest maps the names of packages to their versions.
	Manifest map[string]string
	// Loads maps a release of Discovery to the version that it loaded.
	Loads map[string]*string
	// Advice is a part of the advice.
	Advice string
	// Plan, if not nil, is the whole plan.
	Plan    []string
	Project *string
	Exit    int
	Expect  struct {
		Runtime, Compiler report.Pin
		JuliaError        string `json:"julia_error"`
	}
	// args is Args for the sandbox that was built last.
	args []string
}

func scenarios(t *testing.T, names ...string) (all []scenario) {
	t.Helper()
	for _, name := range names {
		var list []scenario
		fixture.Must(t, json.Unmarshal([]byte(fixture.Read(t, repository+"/testdata/cases/"+name)), &list))
		all = append(all, list...)
	}
	return all
}

func (c *scenario) build(t *testing.T) *sandbox {
	t.Helper()
	s := newSandbox(t)
	expand := strings.NewReplacer("$ROOT", s.root, "/usr/bin:/bin", s.env["PATH"], "$LISTING", fixture.Listing).Replace
	for name, content := range c.Files {
		s.write(name, expand(content))
	}
	if c.Manifest != nil {
		s.write(c.Cwd+"/Manifest.toml", fixture.Manifest(c.Manifest))
	}
	for name, version := range c.Toolkits {
		fixture.Toolkit(t, s.path(name), version)
	}
	for name, version := range c.Libcudart {
		fixture.Tree(t, s.root, name+"="+version)
	}
	for name, target := range c.Links {
		fixture.Link(t, s.path(name), target)
	}
	fixture.Tree(t, s.root, strings.Join(c.Touch, " "))
	for name, value := range c.Env {
		s.env[name] = expand(value)
	}
	s.dir = s.path(c.Cwd)
	fixture.Must(t, os.MkdirAll(s.dir, 0o755))
	c.args = nil
	for _, arg := range c.Args {
		c.args = append(c.args, expand(arg))
	}
	if c.Project != nil {
		c.Project = new(expand(*c.Project))
	}
	return s
}

func pins(runtime, compiler report.Pin) string {
	return fmt.Sprintln(or(runtime.Version, "none"), runtime.Local, or(compiler.Version, "none"), compiler.Local)
}

func TestResolutionCases(t *testing.T) {
	for _, c := range scenarios(t, "resolution.json") {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			s := c.build(t)
			project := "--no-project"
			if c.Project != nil {
				project = "--project=" + *c.Project
			}
			o := s.run("cudapin", "status", "--json", "--julia", c.Julia, project)
			r := s.report(o)
			if c.Expect.JuliaError == "throws" {
				s.want(o, 1, `"file-invalid"`)
				return
			}
			s.want(o, 0)
			if got, want := pins(r.Runtime, r.Compiler), pins(c.Expect.Runtime, c.Expect.Compiler); got != want {
				t.Errorf("got %swant %s", got, want)
			}
			if logs := slices.Contains(codes(r), "version-invalid") || slices.Contains(codes(r), "local-invalid"); logs != (c.Expect.JuliaError == "logs") {
				t.Errorf("findings are %v", codes(r))
			}
		})
	}
}

// TestSelectionCases holds the outcome to what the real hook of each release selected.
func TestSelectionCases(t *testing.T) {
	var cases []struct {
		Name, Table, Driver, GPU string
		Outcomes                 map[string][2]string
	}
	fixture.Must(t, json.Unmarshal([]byte(fixture.Read(t, repository+"/testdata/cases/selection.json")), &cases))
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			s := newSandbox(t)
			s.env["CUDAPIN_DRIVER"], s.env["CUDAPIN_GPU"] = c.Driver, c.GPU
			for runtime, want := range c.Outcomes {
				fixture.Project(t, s.root, "[CUDA_Runtime_jll]\n"+c.Table+"\n", map[string]string{"CUDA_Runtime_jll": runtime})
				r := s.report(s.run("cudapin", "check", "--json", "--julia", "1.10.4"))
				if got := [2]string{string(r.Outcome.Source), or(r.Outcome.Version, "")}; got != want {
					t.Errorf("%s: got %q, want %q", runtime, got, want)
				}
				isDefeated := want[0] == "none" || r.Runtime.Local != (want[0] == "local")
				if c.Table != "" && isDefeated && r.OK {
					t.Errorf("%s: the pin gives %q, and yet the check passes", runtime, want)
				}
			}
		})
	}
}

// findingFiles holds the cases that say which findings a check must give.
var findingFiles = []string{"findings.json", "reports.json", "fixes.json", "releases.json"}

// words returns a command with the case's flags.
func (c *scenario) words(command string) []string {
	return append([]string{"cudapin", command, "--json", "--julia", "1.12.5"}, c.args...)
}

func TestFindingCases(t *testing.T) {
	for _, c := range scenarios(t, findingFiles...) {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			s := c.build(t)
			files := fixture.Snapshot(t, s.root)
			o := s.run(c.words("check")...)
			r := s.report(o)
			has := func(code string) bool { return slices.Contains(codes(r), code) }
			for code, want := range c.Want {
				if got := severityOf(r, code); got != want {
					t.Errorf("%s has the severity %q, want %q", code, got, want)
				}
			}
			if t.Failed() || slices.ContainsFunc(c.Not, has) || o.status != c.Exit || r.OK != (o.status == 0) || o.stderr != "" {
				t.Errorf("want status %d and not %v; got status %d:\n%s%s", c.Exit, c.Not, o.status, o.stdout, o.stderr)
			}
			if c.Plan != nil && !slices.Equal(r.Plan, c.Plan) {
				t.Errorf("the plan is %q, want %q", r.Plan, c.Plan)
			}
			if !strings.Contains(r.Advice, c.Advice) {
				t.Errorf("the advice is %q, want %q in it", r.Advice, c.Advice)
			}
			if fixture.Snapshot(t, s.root) != files {
				t.Error("check changed a file")
			}
			runPlan(s, &c, r)
			runFixTwice(c.build(t), &c, r)
		})
	}
}

// runPlan runs a report's plan in one shell, and then the check again.
func runPlan(s *sandbox, c *scenario, before *report.Report) {
	s.Helper()
	script := ""
	for _, command := range before.Plan {
		if needsOtherTools(command) {
			return
		}
		script += "{ " + command + "\n} >&2 && "
	}
	o := s.run("sh", "-c", script+shell.Command(c.words("check")...))
	after := s.report(o)
	assertNoHarm(s, before, after)
	for _, finding := range before.Findings {
		if finding.Fix == nil || finding.Severity == report.Note {
			continue
		}
		if !slices.Contains(before.Plan, *finding.Fix) {
			s.Errorf("the fix of %s is not in the plan %q", finding.Code, before.Plan)
		}
		if countOf(after, finding.Code) >= countOf(before, finding.Code) {
			s.Errorf("%q did not mend %s:\n%s", before.Plan, finding.Code, o.stdout)
		}
	}
}

// needsOtherTools holds for the commands that download or unload. The scripts of fetch and the site's recipe run those.
func needsOtherTools(command string) bool {
	return slices.ContainsFunc([]string{"cudapin fetch", "cudapin sync", "module ", "pip ", "julia ", "conda ", "apt"}, func(prefix string) bool {
		return strings.HasPrefix(command, prefix)
	})
}

// runFixTwice asserts that fix does no harm, exits as check then does, and has nothing to do a second time.
func runFixTwice(s *sandbox, c *scenario, before *report.Report) {
	s.Helper()
	files := fixture.Snapshot(s, s.root)
	s.run(append(c.words("fix"), "--dry-run")...)
	if fixture.Snapshot(s, s.root) != files {
		s.Error("fix --dry-run changed a file")
	}

	fixed := s.run(c.words("fix")...)
	checked := s.run(c.words("check")...)
	assertNoHarm(s, before, s.report(checked))
	if fixed.status != checked.status {
		s.Errorf("fix gave status %d, and check then %d:\n%s%s", fixed.status, checked.status, fixed.stderr, checked.stdout)
	}
	if before.Advice != "" && fixture.Snapshot(s, s.root) != files {
		s.Error("fix changed a file although no pin can work")
	}

	files = fixture.Snapshot(s, s.root)
	if again := s.run(c.words("fix")...); fixture.Snapshot(s, s.root) != files {
		s.Errorf("a second fix changed a file:\n%s", again.stdout)
	}
}

func assertNoHarm(s *sandbox, before, after *report.Report) {
	s.Helper()
	for _, finding := range after.Findings {
		if finding.Severity == report.Error && countOf(before, finding.Code) == 0 {
			s.Errorf("%q raised a new error: %s", before.Plan, finding.Message)
		}
	}
	if before.Runtime.Local && !after.Runtime.Local {
		s.Errorf("%q lost local mode", before.Plan)
	}
}

// severityOf returns the highest severity that a report gives a code, or "".
func severityOf(r *report.Report, code string) report.Severity {
	for _, severity := range []report.Severity{report.Error, report.Warning, report.Note} {
		if slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return f.Code == code && f.Severity == severity }) {
			return severity
		}
	}
	return ""
}

func countOf(r *report.Report, code string) int {
	return len(slices.DeleteFunc(codes(r), func(other string) bool { return other != code }))
}

func TestEveryRuleHasACase(t *testing.T) {
	wanted := []string{"project-missed"}                                                         // Only exec reports it; see that script.
	wanted = append(wanted, "cache-stale", "cache-damaged", "cache-readonly", "not-precompiled") // See the scripts named cache*.
	wanted = append(wanted, "node-unfit", "manifest-damaged")                                    // See the scripts cluster and disagreements.
	wanted = append(wanted, "verify-failed", "prediction-wrong")                                 // See the script verify.
	for _, c := range scenarios(t, findingFiles...) {
		wanted = slices.AppendSeq(wanted, maps.Keys(c.Want))
	}
	for _, rule := range check.Rules {
		if !slices.Contains(wanted, rule.Code) {
			t.Errorf("no case wants %s", rule.Code)
		}
	}
}
