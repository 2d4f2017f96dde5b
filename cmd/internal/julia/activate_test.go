//go:build unix

package julia

import (
	"path/filepath"
	"syscall"
	"testing"

	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/testdata/fixture"
)

func app(t *testing.T) (asked prefs.Options, root string) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	fixture.Must(t, err)
	fixture.Tree(t, root, "app/Project.toml app/bin/Project.toml")
	return prefs.Options{Env: map[string]string{"JULIA_PROJECT": "/inherited"}, Dir: root + "/app", Julia: "1.12"}, root
}

func projectOf(t *testing.T, asked prefs.Options, argv ...string) string {
	view, _ := View(asked, argv)
	config, err := prefs.Load(view)
	fixture.Must(t, err)
	return config.Project
}

func TestALeadingActivateChoosesTheProject(t *testing.T) {
	asked, root := app(t)
	argv := []string{"julia", "--project=/flag", "bin/main.jl"}
	for code, dir := range fixture.Activations {
		fixture.Write(t, root+"/app/bin/main.jl", code)
		want, isSpecial := map[string]string{"": "", "?": "/flag/Project.toml"}[dir]
		if !isSpecial {
			want = filepath.Join(root, dir, "Project.toml")
		}
		if got := projectOf(t, asked, argv...); got != want || ActivatesUnknown(asked.Dir, argv) != (dir == "?") {
			t.Errorf("%q gave %q, want %q", code, got, want)
		}
		// No start of a script may make the reader crash or hang.
		for end := range len(code) {
			(&source{rest: code[:end], dir: root}).leadingActivate()
		}
	}
}

func TestOnlyCodeThatJuliaRunsCounts(t *testing.T) {
	asked, root := app(t)
	const code = "using Pkg; Pkg.activate(@__DIR__)"
	fixture.Write(t, root+"/app/bin/main.jl", code)
	fixture.Write(t, root+"/app/plot.jl", "# Pkg.activate(@__DIR__)\nCairoMakie.activate!()")
	fixture.Must(t, syscall.Mkfifo(root+"/app/pipe", 0o644))
	for _, c := range []struct {
		args []string
		want string
	}{
		{[]string{"+1.10", "-t", "4", "-q", "--", "bin/main.jl", "-e", "1"}, root + "/app/bin"},
		{[]string{"-e", code, "bin/main.jl"}, root + "/app"},
		{[]string{"--eval=" + code}, root + "/app"},
		{[]string{"-qE", "using Pkg", "--eval", `Pkg.activate("bin")`}, root + "/app/bin"},
		{[]string{"-e", "1", "bin/main.jl"}, "/inherited"},
		{[]string{"--load", "plot.jl", "bin/main.jl"}, "/inherited"},
		{[]string{"plot.jl", "bin/main.jl"}, "/inherited"},
		{[]string{"pipe"}, "/inherited"},
		{[]string{"absent.jl"}, "/inherited"},
	} {
		if got := projectOf(t, asked, append([]string{"julia"}, c.args...)...); got != c.want+"/Project.toml" {
			t.Errorf("%q gave %s", c.args, got)
		}
	}
	if ActivatesUnknown(asked.Dir, []string{"julia", "plot.jl"}) {
		t.Error("a comment, or a function of another name, counts as Pkg.activate")
	}
}
