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

// oldClone has a Manifest with CUDA.jl 5.8.2, which refuses the H100's driver, and is pinned. compat is the project's table.
func oldClone(t *testing.T, julia, compat string, deps ...string) *clone {
	c := newClone(t, julia, deps...)
	c.addCuDNN()
	c.env["JULIA_PKG_PRECOMPILE_AUTO"] = "0"
	c.must("cudapin", "set", "12.9")
	project := fixture.Read(t, c.path("app/Project.toml"))
	c.write("app/Project.toml", project+"[compat]\nCUDA = \"=5.8.2\"\n")
	if !strings.Contains(project, "CUDA =") {
		c.write("app/Project.toml", project+"[compat]\n"+compat)
	}
	c.must("cudapin", "sync", "--no-precompile", "--on", "v100")
	c.write("app/Project.toml", project+"[compat]\n"+compat)
	c.wantReleases("CUDA=5.8.2")
	return c
}

// addCuDNN adds a cuDNN.jl for each series of CUDA.jl. The later one has no code for a V100.
func (c *clone) addCuDNN() {
	for _, release := range []fixture.Release{
		{Name: "CUDNN_jll", Version: "9.10.0+0"},
		{Name: "CUDNN_jll", Version: "9.13.0+0"},
		{Name: "cuDNN", Version: "1.4.3", Deps: "CUDA=5.8 CUDNN_jll=9.10"},
		{Name: "cuDNN", Version: "1.4.7", Deps: "CUDA=5.11 CUDNN_jll=9.13"},
		{Name: "Parent", Version: "1.0.0", Deps: "CUDA=5.8.2"},
		{Name: "Parent", Version: "2.0.0", Deps: "CUDA=5.11"},
		{Name: "GPUCompiler", Version: "0.26.5"},
		{Name: "GPUCompiler", Version: "1.6.0"},
	} {
		c.registry.Add(release)
	}
	c.registry.Install(c, c.path("home/.julia"))
}

// wantReleases looks for NAME=VERSION words in the Manifest that Julia uses.
func (c *clone) wantReleases(want string) {
	c.Helper()
	config, err := prefs.Load(prefs.Options{Env: c.env, Dir: c.dir})
	fixture.Must(c, err)
	_, packages, err := config.Manifest()
	fixture.Must(c, err)
	got := ""
	for _, p := range packages {
		got += fmt.Sprintf(" %s=%s ", p.Name, p.Version)
	}
	for word := range strings.FieldsSeq(want) {
		if !strings.Contains(got, " "+word+" ") {
			c.Fatalf("want %s among%s", word, got)
		}
	}
}

// unchangedBy fails if some work changes a file of the project.
func (c *clone) unchangedBy(work func()) {
	c.Helper()
	before := fixture.Snapshot(c, c.dir)
	work()
	if after := fixture.Snapshot(c, c.dir); after != before {
		c.Errorf("the project was\n%s\nand is\n%s", before, after)
	}
}

// runPlan runs the Pkg command that check prints for the H100, which must then pass.
func (c *clone) runPlan(flags ...string) {
	c.Helper()
	check := append([]string{"cudapin", "check", "--json", "--on", "all", "--ignore", "artifact-missing"}, flags...)
	plan := c.report(c.want(c.run(check...), 1, `"package-unsupported"`)).Plan
	c.must("sh", "-c", plan[0])
	c.want(c.run(check...), 0)
}

func TestRealSyncUpgrade(t *testing.T) {
	withEachJulia(t, func(t *testing.T, julia string) {
		c := oldClone(t, julia, `CUDA = "=5.8.2" # why not`+"\n", "CUDA", "Holder")
		c.unchangedBy(func() {
			c.want(c.run("cudapin", "sync", "--no-precompile"), 0, "cudapin sync --upgrade", "moves CUDA.jl for you")
			r := c.sync(1, "unchanged failed unchanged unchanged unchanged skipped", "--upgrade", "--no-precompile")
			c.want(r.outcome, 1, "CUDA.jl 5.8.2 is held back by Holder")
		})

		c.write("app/Project.toml", strings.Replace(fixture.Read(t, c.path("app/Project.toml")), "Holder =", "# Holder =", 1))
		c.registry.Asked()
		r := c.sync(0, "unchanged done unchanged done unchanged done", "--upgrade", "--on", "all", "--certain")
		c.want(r.outcome, 0, "CUDA 5.8.2 to 5.11.3", "for h100", "widened the [compat]")
		c.wantArtifacts("CUDA_Compiler 12 x86_64")
		c.want(c.run("cat", "Project.toml"), 0, "# A comment", `CUDA = "=5.8.2, 5.11.3" # why not`)
		c.want(c.run("julia", "--project", "-e", "import Pkg; print(Pkg.Operations.is_manifest_current(Pkg.Types.EnvCache()))"), 0, "true")
		c.staysQuiet(func() { c.sync(0, "unchanged unchanged unchanged unchanged unchanged unchanged", "--upgrade") })
	})
}

func TestRealUpgradeKeepsATypeThatWasNotNamed(t *testing.T) {
	t.Parallel()
	c := oldClone(t, "1.10", `CUDA = "5.8.2"`+"\n", "CUDA")
	c.must("cudapin", "nodes", "add", "v100", "--driver", "470.82.01")
	c.must("cudapin", "sync", "--no-precompile", "--on", "v100")
	c.want(c.run("cudapin", "sync", "--no-precompile", "--upgrade", "--on", "h100"), 1)
	c.must("cudapin", "check", "--on", "v100")
}

func TestRealUpgradeOfAPinnedPackage(t *testing.T) {
	withEachJulia(t, func(t *testing.T, julia string) {
		c := oldClone(t, julia, "", "CUDA")
		c.must("julia", "--project", "-e", `import Pkg; Pkg.pin("CUDA")`)
		c.unchangedBy(func() {
			c.want(c.run("cudapin", "sync", "--upgrade", "--no-precompile"), 1, `Pkg.free("CUDA")`, "upgrade failed")
		})
		c.runPlan()
		c.wantReleases("CUDA=5.11.3")
	})
}

// bothWays wants sync --upgrade, and the command that check prints, each to take the same project to some releases.
func (c *clone) bothWays(want string) {
	c.Helper()
	c.must("cp", "-r", c.path("app"), c.path("saved"))
	c.want(c.run("cudapin", "sync", "--upgrade", "--no-precompile", "--on", "all"), 0, "Upgraded")
	c.wantReleases(want)
	c.must("cp", "-rT", c.path("saved"), c.path("app"))
	c.runPlan()
	c.wantReleases(want)
}

func TestRealUpgradeKeepsCuDNNOnAV100(t *testing.T) {
	t.Parallel()
	oldClone(t, "1.10", "", "CUDA", "cuDNN").bothWays("CUDA=5.8.5 CUDNN_jll=9.10.0+0")
}

func TestRealUpgradeInAWorkspace(t *testing.T) {
	t.Parallel()
	c := oldClone(t, "1.12", `CUDA = "=5.8.2"`+"\n[workspace]\nprojects = [\"member\"]\n", "CUDA")
	c.write("app/member/Project.toml", fixture.Deps("CUDA"))
	c.dir = c.path("app/member")
	c.bothWays("CUDA=5.11.3")
}

func TestRealUpgradeForANewerJulia(t *testing.T) {
	t.Parallel()
	c := oldClone(t, "1.12", `CUDA = "5.4 - 5.7"`+"\n", "CUDA", "GPUCompiler")
	c.write("home/.config/cudapin/nodes.toml", offlineTypes[:strings.Index(offlineTypes, "[nodes.h100]")])
	c.write("app/Manifest.toml", strings.Replace(fixture.Read(t, c.path("app/Manifest.toml")), `"1.6.0"`, `"0.26.5"`, 1))
	c.bothWays("CUDA=5.11.3 GPUCompiler=1.6.0")
}

func TestRealPkgCommandMovesTheParentOfCUDA(t *testing.T) {
	t.Parallel()
	c := oldClone(t, "1.12", `Parent = "1"`+"\n", "Parent")
	c.want(c.run("cudapin", "check"), 0, "CUDA.jl comes with Parent")
	c.unchangedBy(func() { c.want(c.run("cudapin", "sync", "--upgrade", "--no-precompile"), 1, "held back by Parent") })
	c.runPlan()
	c.wantReleases("CUDA=5.11.3 Parent=2.0.0")
	c.want(c.run("grep", "^CUDA =", "Project.toml"), 1)
}

// Julia 1.10 is on PATH, and the Manifest is for 1.12 alone.
func TestRealPkgCommandNeedsTheRightJulia(t *testing.T) {
	t.Parallel()
	c := oldClone(t, "1.12", "", "CUDA")
	fixture.Must(t, os.Rename(c.path("app/Manifest.toml"), c.path("app/Manifest-v1.12.toml")))
	fixture.Link(t, c.path("older/julia"), tool(t, "julia-1.10/bin/julia"))
	older := "PATH=" + c.path("older") + ":" + c.env["PATH"]
	plan := c.report(c.run("env", older, "cudapin", "check", "--json", "--on", "h100", "--julia", "1.12")).Plan
	c.unchangedBy(func() { c.want(c.run("env", older, "sh", "-c", plan[0]), 1, "run this with Julia 1.12") })
	c.runPlan("--julia", "1.12")
	c.wantReleases("CUDA=5.11.3")
}

// Julia 1.10 has MbedTLS_jll as a standard library, and for 1.12 it is in the registry.
func TestRealUpgradeOfAFormerStandardLibrary(t *testing.T) {
	t.Parallel()
	c := newClone(t, "1.12", "Secure", "Lazy_jll")
	c.registry.Add(fixture.Release{Name: "Secure", Deps: "MbedTLS_jll", Code: "import MbedTLS_jll"})
	c.registry.Install(t, c.path("home/.julia"))
	c.must("cudapin", "set", "12.9")
	c.must("cudapin", "sync", "--no-precompile", "--", tool(t, "julia-1.10/bin/julia"))

	c.registry.Add(fixture.Release{Name: "Secure", Version: "1.1.0", Deps: "MbedTLS_jll"})
	c.registry.Add(fixture.Release{Name: "MbedTLS_jll", Version: "2.28.10+0"})
	c.registry.Install(t, c.path("home/.julia"))
	project := fixture.Read(t, c.path("app/Project.toml"))
	c.write("app/Project.toml", strings.Replace(project, "Secure =", "# Secure =", 1))
	c.unchangedBy(func() { c.must("cudapin", "sync") }) // Only the older Julia's own libraries needed it.
	c.write("app/Project.toml", project)
	c.unchangedBy(func() {
		c.want(c.run("cudapin", "sync"), 1, "takes MbedTLS_jll from the standard library of another Julia", "cudapin sync --upgrade")
	})
	c.sync(0, "done unchanged unchanged unchanged unchanged done", "--upgrade")
	c.wantReleases("Secure=1.0.0 MbedTLS_jll=2.28.10+0")
}
