//go:build realworld && linux && amd64

package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/testdata/fixture"
)

// The package App depends on Gpu, which depends on the stand-in for the
// runtime's JLL. So the JLL is an indirect dependency, as it is under CUDA.jl.
const (
	testedProject = `name = "App"
uuid = "11111111-2222-3333-4444-555555555555"
version = "1.0.0"

[deps]
Gpu = "22222222-2222-3333-4444-555555555555"
`
	testedManifest = `manifest_format = "2.0"

[[deps.Gpu]]
deps = ["CUDA_Runtime_jll"]
path = "../Gpu"
uuid = "22222222-2222-3333-4444-555555555555"
version = "1.0.0"

[[deps.CUDA_Runtime_jll]]
path = "../standin"
uuid = "76a88914-d11a-5bdc-97e0-2f5a05c973a2"
version = "0.21.0+1"

[[deps.App]]
deps = ["Gpu"]
path = "."
uuid = "11111111-2222-3333-4444-555555555555"
version = "1.0.0"
`
	runtimeEntry = "CUDA_Runtime_jll = \"76a88914-d11a-5bdc-97e0-2f5a05c973a2\"\n"
	appEntry     = "App = \"11111111-2222-3333-4444-555555555555\"\n"
)

// writeTestedPackage makes App in the directory app, with tests that record which pin the JLL took.
func (s *sandbox) writeTestedPackage() {
	fixture.Must(s, os.CopyFS(s.path("standin"), os.DirFS(repository+"/testdata/fixture/standin/CUDA_Runtime_jll")))
	s.write("Gpu/Project.toml", "name = \"Gpu\"\nuuid = \"22222222-2222-3333-4444-555555555555\"\nversion = \"1.0.0\"\n[deps]\n"+runtimeEntry)
	s.write("Gpu/src/Gpu.jl", "module Gpu\nimport CUDA_Runtime_jll\nend\n")
	s.write("app/Project.toml", testedProject)
	s.write("app/Manifest.toml", testedManifest)
	s.write("app/src/App.jl", "module App\nimport Gpu\nend\n")
	s.write("app/test/runtests.jl", `import App
platform = App.Gpu.CUDA_Runtime_jll.host_platform
write(joinpath(@__DIR__, "seen"), platform["cuda"], " ", platform["cuda_local"])
`)
	// With no registry at all, Pkg would download one.
	s.write("home/.julia/registries/Empty/Registry.toml", "name = \"Empty\"\nuuid = \"33333333-2222-3333-4444-555555555555\"\n[packages]\n")
	s.env["JULIA_PKG_OFFLINE"] = "true"
	s.env["JULIA_PKG_PRECOMPILE_AUTO"] = "0"
}

// pkgTestSees returns the pin that the real Pkg.test gives the tests. It fails unless prefs foresaw that pin.
func (s *sandbox) pkgTestSees() string {
	s.Helper()
	config, err := prefs.Load(prefs.Options{Env: s.env, Dir: s.root, Project: "app"})
	fixture.Must(s, err)
	tests := config.Tests()
	foreseen := fmt.Sprint("none ", tests.Runtime.Local.Value)
	if version := tests.Runtime.Version; version.State == prefs.Set {
		foreseen = fmt.Sprint(version.Value, " ", tests.Runtime.Local.Value)
	}
	s.must("julia", "--startup-file=no", "--project=app", "-e", `import Pkg; Pkg.test(julia_args=["--pkgimages=no"])`)
	seen := fixture.Read(s, s.path("app/test/seen"))
	fixture.Must(s, os.Remove(s.path("app/test/seen")))
	if seen != foreseen {
		s.Errorf("the tests see %q, but prefs foresaw %q", seen, foreseen)
	}
	return seen
}

func TestRealPkgTestSeesThePin(t *testing.T) {
	const (
		pinned    = "12.4 true"
		unpinned  = "none false"
		workspace = "[workspace]\nprojects = [\"test\"]\n"
	)
	layouts := []struct {
		name string
		// files are added to the package. pins are the commands that then set the pin.
		files map[string]string
		pins  []string
		// before and after are what the tests see, on Julia 1.10 and on 1.12.
		before, after [2]string
	}{
		{
			name:   "no test project",
			pins:   []string{"set 12.4 --local"},
			before: [2]string{unpinned, unpinned},
			after:  [2]string{pinned, pinned},
		},
		{
			name:   "no test project, and a site",
			pins:   []string{"site site 12.4 --local"},
			before: [2]string{unpinned, unpinned},
			after:  [2]string{pinned, pinned},
		},
		{
			name:   "a test project, and a site's mode",
			files:  map[string]string{"app/test/Project.toml": ""},
			pins:   []string{"site site 12.2 --local", "set 12.4 --export"},
			before: [2]string{unpinned, unpinned},
			after:  [2]string{pinned, pinned},
		},
		{
			name: "another pin in the tests",
			files: map[string]string{
				"app/test/Project.toml":          fixture.Listing,
				"app/test/LocalPreferences.toml": "[CUDA_Runtime_jll]\nversion = \"11.8\"\n",
			},
			pins:   []string{"set 12.4 --local"},
			before: [2]string{"11.8 true", "11.8 true"},
			after:  [2]string{pinned, pinned},
		},
		{
			name:   "a workspace, and a site",
			files:  map[string]string{"app/Project.toml": testedProject + workspace, "app/test/Project.toml": "[deps]\n" + appEntry},
			pins:   []string{"site site 12.4 --local"},
			before: [2]string{unpinned, unpinned},
			after:  [2]string{pinned, unpinned},
		},
		{
			name:   "a workspace, and a site's mode",
			files:  map[string]string{"app/Project.toml": testedProject + workspace, "app/test/Project.toml": "[deps]\n" + appEntry},
			pins:   []string{"site site 12.2 --local", "set 12.4"},
			before: [2]string{unpinned, "12.4 false"},
			after:  [2]string{pinned, pinned},
		},
	}
	for i, julia := range []string{"1.10", "1.12"} {
		for _, layout := range layouts {
			t.Run(julia+"/"+layout.name, func(t *testing.T) {
				t.Parallel()
				s := realSandbox(t, julia)
				s.writeTestedPackage()
				for name, content := range layout.files {
					s.write(name, content)
				}
				s.write("site/Project.toml", "")
				s.env["JULIA_LOAD_PATH"] = ":" + s.path("site")
				s.env["JULIA_PROJECT"] = s.path("app")
				for _, command := range layout.pins {
					s.must(strings.Fields("cudapin " + command)...)
				}
				if got := s.pkgTestSees(); got != layout.before[i] {
					t.Errorf("before set --tests they see %q, not %q", got, layout.before[i])
				}
				said := s.want(s.run("cudapin", "set", "--tests"), 0).stderr
				got := s.pkgTestSees()
				if got != layout.after[i] {
					t.Errorf("after set --tests they see %q, not %q", got, layout.after[i])
				}
				if warned := strings.Contains(said, "will not see the pin"); warned != (got != pinned) {
					t.Errorf("they see %q, and set --tests said:\n%s", got, said)
				}
			})
		}
	}
}
