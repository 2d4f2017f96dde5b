//go:build linux && amd64

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/cmd/internal/shellenv"
	"github.com/cudapin/cudapin/testdata/fixture"
)

// scenario is a case of testdata/cases, whose format testdata/README.md gives.
type scenario struct {
	Name, Julia, Cwd             string
	Files, Env, Libcudart, Links map[string]string
	Toolkits                     map[string]string
	Touch, Args, Want, Not       []string
	Project                      *string
	Exit                         *int
	Expect                       struct {
		Runtime, Compiler report.Pin
		JuliaError        string `json:"julia_error"`
	}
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

func TestFindingCases(t *testing.T) {
	for _, c := range scenarios(t, "findings.json", "fixes.json") {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			s := c.build(t)
			before := fixture.Snapshot(t, s.root)
			words := append([]string{"cudapin", "check", "--json", "--julia", "1.12.5"}, c.Args...)
			o := s.run(words...)
			r := s.report(o)
			has := func(code string) bool { return slices.Contains(codes(r), code) }
			if slices.ContainsFunc(c.Want, func(code string) bool { return !has(code) }) || slices.ContainsFunc(c.Not, has) ||
				c.Exit != nil && *c.Exit != o.status || r.OK != (o.status == 0) || o.stderr != "" {
				t.Errorf("want %v and not %v; got status %d:\n%s%s", c.Want, c.Not, o.status, o.stdout, o.stderr)
			}
			if fixture.Snapshot(t, s.root) != before {
				t.Error("check changed a file")
			}
			for i, f := range r.Findings {
				// The fix that downloads is run by the fetch script.
				if f.Fix != nil && !strings.HasPrefix(*f.Fix, "cudapin fetch") {
					c.tryFix(t, words, i)
				}
			}
		})
	}
}

// tryFix runs one finding's fix on a fresh copy of the case, and then the check in the same shell.
func (c *scenario) tryFix(t *testing.T, words []string, index int) {
	t.Helper()
	s := c.build(t)
	before := s.report(s.run(words...))
	f := before.Findings[index]
	o := s.run("sh", "-c", "{ "+*f.Fix+"\n} >&2 && "+shellenv.Command(words...))
	tally := func(r *report.Report, code string) int {
		return len(slices.DeleteFunc(codes(r), func(other string) bool { return other != code }))
	}
	if after := s.report(o); tally(after, f.Code) >= tally(before, f.Code) || tally(after, "file-invalid") > 0 {
		t.Errorf("%s did not mend %s:\n%s", *f.Fix, f.Code, o.stdout)
	}
}

func TestEveryRuleHasACase(t *testing.T) {
	wanted := []string{"project-missed"} // which only exec reports; see its script
	for _, c := range scenarios(t, "findings.json", "fixes.json") {
		wanted = append(wanted, c.Want...)
	}
	for _, rule := range check.Rules {
		if !slices.Contains(wanted, rule.Code) {
			t.Errorf("no case wants %s", rule.Code)
		}
	}
}
