//go:build realworld && linux && amd64

package main

import (
	"testing"

	"github.com/cudapin/cudapin/cmd/internal/julia"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/testdata/fixture"
)

func TestRealActivate(t *testing.T) {
	for _, program := range julias {
		s := realSandbox(t, program)
		fixture.Tree(t, s.root, "app/Project.toml app/bin/Project.toml")
		s.dir = s.path("app")
		for code, dir := range fixture.Activations {
			if dir == "?" {
				continue
			}
			s.write("app/bin/main.jl", code+"\nwrite(ARGS[1], Base.active_project())")
			argv := []string{"julia", "--startup-file=no", "--project=/flag", "bin/main.jl", s.path("answer")}
			s.must(argv...)
			view, _ := julia.View(prefs.Options{Env: s.env, Dir: s.dir}, argv)
			config, err := prefs.Load(view)
			fixture.Must(t, err)
			if want := fixture.Read(t, s.path("answer")); config.Project != want {
				t.Errorf("Julia %s has %s, and cudapin %s, after %q", program, want, config.Project, code)
			}
		}
	}
}
