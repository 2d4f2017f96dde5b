//go:build realworld && linux && amd64

package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/cudapin/cudapin/cmd/internal/prepare"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/testdata/fixture"
)

// clone is a login node with a real Julia, a depot that has only a registry, and a project that has only a Project.toml.
type clone struct {
	*sandbox
	registry *fixture.Registry
}

const offlineTypes = `[nodes.v100]
driver = "535.104.05"
gpus = ["V100"]
offline = true
[nodes.h100]
driver = "580.65.06"
gpus = ["H100"]
offline = true
`

func newClone(t testing.TB, julia string, deps ...string) *clone {
	c := &clone{realSandbox(t, julia), fixture.NewRegistry()}
	t.Cleanup(c.registry.Close)
	c.registry.AddCUDA()
	const build = `mishap = joinpath(homedir(), "build.jl"); isfile(mishap) && include(mishap); write("made.jl", "")`
	for _, release := range []fixture.Release{
		{
			Name: "Lazy_jll", Deps: "Artifacts LazyArtifacts", Files: map[string]string{"Artifacts.toml": c.registry.Builds("Lazy", true)},
			Code: `using LazyArtifacts; label() = read(joinpath(artifact"Lazy", "label"), String)`,
		},
		{Name: "Data", Files: map[string]string{"Artifacts.toml": c.registry.Builds("Data", true)}},
		{Name: "Plain_jll", Files: map[string]string{"Artifacts.toml": c.registry.Builds("Plain", false)}},
		{Name: "Built", Code: `include("../deps/made.jl")`, Files: map[string]string{"deps/build.jl": build}},
		{
			Name: "Fetching", Deps: "Artifacts LazyArtifacts", Files: map[string]string{"Artifacts.toml": c.registry.Builds("Fetched", true)},
			Code: `using LazyArtifacts; __init__() = read(joinpath(artifact"Fetched", "label"))`,
		},
		{Name: "Both", Project: fmt.Sprintf("Broken = %q\n[weakdeps]\nBroken = %[1]q\n", fixture.UUID("Broken"))},
		{Name: "Uncached", Code: "__precompile__(false)"},
		{Name: "Headless", Code: `__init__() = ccall(:jl_generating_output, Cint, ()) == 1 || error("there is no display")`},
		{Name: "Broken", Code: `error("this cannot compile")`},
		{
			Name: "Extended", Project: fmt.Sprintf("[weakdeps]\nData = %q\n[extensions]\nExtendedData = \"Data\"\n", fixture.UUID("Data")),
			Files: map[string]string{"ext/ExtendedData.jl": `module ExtendedData; error("nor can this"); end`},
		},
		{Name: "Holder", Deps: "CUDA=5.8.2"},
	} {
		c.registry.Add(release)
	}
	c.registry.Install(t, c.path("home/.julia"))
	c.env["JULIA_PKG_SERVER"], c.env["OPENBLAS_NUM_THREADS"] = c.registry.URL, "1"
	// Any address but loopback leads to the same server, which knows none.
	c.env["http_proxy"], c.env["https_proxy"], c.env["no_proxy"] = c.registry.URL, c.registry.URL, "127.0.0.1"
	c.dir = c.path("app")
	c.write("app/Project.toml", "# A comment, which Pkg would drop.\n"+fixture.Deps(deps...))
	c.write("home/.config/cudapin/nodes.toml", offlineTypes)
	return c
}

func withEachJulia(t *testing.T, test func(t *testing.T, julia string)) {
	for _, julia := range julias {
		t.Run(julia, func(t *testing.T) {
			t.Parallel()
			test(t, julia)
		})
	}
}

type synced struct {
	outcome
	Verdict report.Verdict
	Steps   []prepare.Step
}

// sync wants an exit status, and the states of the steps from resolve on.
func (s *sandbox) sync(status int, states string, flags ...string) (r synced) {
	s.Helper()
	r.outcome = s.want(s.run(append([]string{"cudapin", "sync", "--json"}, flags...)...), status)
	fixture.Must(s, json.Unmarshal([]byte(r.stdout), &r))
	var got []string
	for _, step := range r.Steps[1:] {
		got = append(got, string(step.State))
	}
	if strings.Join(got, " ") != states {
		s.Fatalf("want the states %q, got %q:\n%s%s", states, got, r.stdout, r.stderr)
	}
	return r
}

const nothingToDo = "unchanged skipped unchanged unchanged unchanged unchanged"

// wantArtifacts compares the artifacts that were requested since the last call.
func (c *clone) wantArtifacts(want ...string) {
	c.Helper()
	got := slices.DeleteFunc(c.registry.Asked(), func(label string) bool { return strings.HasPrefix(label, "source of ") })
	if !slices.Equal(got, want) {
		c.Errorf("requested %q, want %q", got, want)
	}
}

// caches lists the precompile caches with their inodes, which change when one is rebuilt.
func (c *clone) caches() (list string) {
	paths, _ := filepath.Glob(c.path("home/.julia/compiled/*/*/*.ji"))
	for _, path := range paths {
		info, err := os.Stat(path)
		fixture.Must(c, err)
		list += fmt.Sprintln(path, info.Sys().(*syscall.Stat_t).Ino)
	}
	return list
}

// staysQuiet fails if some work makes a request, writes a cache or changes the project.
func (c *clone) staysQuiet(work func()) {
	c.Helper()
	state := func() string {
		return fmt.Sprintln(len(c.registry.Requests())) + c.caches() + fixture.Snapshot(c, c.dir)
	}
	before := state()
	work()
	if after := state(); after != before {
		c.Errorf("the requests, caches and files were\n%s\nand are\n%s", before, after)
	}
}

// runOldJob runs code on an emulated Haswell, while the server refuses everything.
func (c *clone) runOldJob(code, want string) {
	c.Helper()
	c.registry.Intercept(func(string, *http.Request) bool { return true })
	defer c.registry.Intercept(nil)
	julia, err := filepath.EvalSymlinks(c.path("sys/usr/bin/julia"))
	fixture.Must(c, err)
	c.staysQuiet(func() {
		c.want(c.run("qemu-x86_64", "-cpu", "Haswell", julia, "--project", "-e", `print(Sys.CPU_NAME, ": "); `+code), 0, "haswell: "+want)
	})
}

func TestRealSyncFromAFreshClone(t *testing.T) {
	withEachJulia(t, func(t *testing.T, julia string) {
		c := newClone(t, julia, "CUDA", "Lazy_jll", "Data", "Built", "Uncached")
		c.env["STANDIN_CUDA"] = "13.0"
		c.staysQuiet(func() { c.sync(0, "planned skipped planned planned planned planned", "--dry-run") })

		if r := c.sync(0, "done skipped done done done done"); r.Verdict != report.Works {
			t.Errorf("the verdict is %s:\n%s", r.Verdict, r.stdout)
		}
		c.wantArtifacts("CUDA_Compiler 12 x86_64", "CUDA_Driver x86_64", "CUDA_Runtime 12.9 x86_64", "Lazy x86_64")
		c.want(c.run("cat", "Project.toml"), 0, "# A comment")
		c.runOldJob(`using CUDA, Lazy_jll, Built; print(CUDA.label(), ", ", Lazy_jll.label())`, "CUDA_Runtime 12.9 x86_64, Lazy x86_64")

		c.write("sys/usr/bin/counted", "#!/bin/sh\nfor word; do case $word in look|load|install|precompile_all) echo $word; esac; done >>$HOME/calls\nexec julia \"$@\"\n")
		c.staysQuiet(func() { c.sync(0, nothingToDo, "--", "counted") })
		if calls := fixture.Read(t, c.path("home/calls")); calls != "look\n" {
			t.Errorf("with nothing to do, Julia ran %q", calls)
		}
	})
}

func TestRealSyncReplacesACacheWithNoCUDA(t *testing.T) {
	withEachJulia(t, func(t *testing.T, julia string) {
		c := newClone(t, julia, "CUDA", "Lazy_jll")
		c.want(c.run("julia", "--project", "-e", "import Pkg; Pkg.instantiate(); using CUDA; print(CUDA.label())"), 0, "no CUDA_Runtime")
		c.want(c.run("cudapin", "sync"), 0, "Pinned       CUDA 12.9", "Precompiled  for Haswell", "Ready on h100 and v100")

		// The same must hold after a purge of all that was downloaded, and with CUDA.jl's caches cut short.
		c.purge("packages artifacts")
		c.must("sh", "-c", "truncate -s 200 ~/.julia/compiled/*/CUDA*/*.ji")
		c.want(c.run("cudapin", "sync"), 0, "Ready on h100 and v100")
		c.runOldJob(`using CUDA, Lazy_jll; print(CUDA.label(), ", ", Lazy_jll.label())`, "CUDA_Runtime 12.9 x86_64, Lazy x86_64")
	})
}

func TestRealSyncInLocalMode(t *testing.T) {
	withEachJulia(t, func(t *testing.T, julia string) {
		c := newClone(t, julia, "CUDA")
		fixture.Toolkit(t, c.path("sys/usr/local/cuda"), "12.6")
		c.must("cudapin", "set", "12.6", "--local")
		r := c.sync(0, "done skipped unchanged skipped done done")
		c.want(r.outcome, 0, "the small artifacts of CUDA_Compiler_jll and CUDA_Driver_jll")
		c.wantArtifacts("CUDA_Compiler 12 x86_64", "CUDA_Driver x86_64")
		c.staysQuiet(func() { c.sync(0, "unchanged skipped unchanged skipped unchanged unchanged") })
	})
}

func TestRealSyncForAnArmType(t *testing.T) {
	withEachJulia(t, func(t *testing.T, julia string) {
		c := newClone(t, julia, "CUDA", "Plain_jll", "Lazy_jll")
		c.must("cudapin", "nodes", "add", "gh200", "--driver", "580", "--gpu", "GH200", "--offline")
		r := c.sync(0, "done skipped done done done skipped", "--no-precompile")
		var want []string
		for _, name := range []string{"CUDA_Compiler 12", "CUDA_Driver", "CUDA_Runtime 12.9", "Lazy", "Plain"} {
			want = append(want, name+" aarch64", name+" x86_64")
		}
		c.wantArtifacts(want...)
		if strings.Contains(c.caches(), "/CUDA/") {
			t.Errorf("CUDA was precompiled:\n%s", r.stderr)
		}
		c.want(c.run("cudapin", "sync", "--dry-run"), 0, "run cudapin sync once on gh200")
	})
}

// The failures share a depot, and each is followed by a run that gets further.
func TestRealSyncAfterFailures(t *testing.T) {
	withEachJulia(t, func(t *testing.T, julia string) {
		c := newClone(t, julia, "CUDA", "Plain_jll", "Headless", "Broken")
		c.env["JULIA_PKG_SERVER"] = strings.Replace(c.registry.URL, "://", "://ann:s3cret@", 1)
		fails := func(o outcome, status int, texts ...string) {
			t.Helper()
			if c.want(o, status, texts...); strings.Contains(o.stdout+o.stderr, "s3cret") {
				t.Errorf("the password is shown:\n%s%s", o.stdout, o.stderr)
			}
			c.wantNoProcess()
		}

		c.staysQuiet(func() {
			fails(c.run("cudapin", "sync", "--julia", "1.11"), 1, "it is "+julia, "--julia says 1.11")
			fails(c.run("cudapin", "sync", "--", "julia-1.9"), 1, "sync needs Julia")
			fails(c.run("cudapin", "sync", "--", "julia", "--no-such-flag"), 1, "unknown option")
		})
		c.unchangedBy(func() {
			empty := fixture.NewRegistry()
			defer empty.Close()
			empty.Install(t, c.path("newcomer/.julia"))
			fixture.Link(t, c.path("newcomer/.config"), c.path("home/.config"))
			fails(c.run("env", "HOME="+c.path("newcomer"), "cudapin", "sync"), 1, "resolve failed", "to be registered")
			fails(c.syncReadOnly(), 1, "resolve failed", "ead-only file system")
		})

		fails(c.interruptSyncAt("source of CUDA"), exitInterrupted, "resolve failed: interrupted")
		c.want(c.run("ls"), 0, "Project.toml")
		c.want(c.run("ls", "Manifest.toml"), 2)

		c.refuse("CUDA_Runtime ")
		fails(c.sync(3, "done skipped done failed skipped skipped").outcome, 3, "cannot install CUDA_Runtime")
		project := fixture.Snapshot(t, c.dir)
		c.refuse("Plain ")
		fails(c.sync(1, "unchanged skipped unchanged done failed skipped").outcome, 1, "install failed", "Plain")
		c.refuse("nothing")
		fails(c.sync(1, "unchanged skipped unchanged unchanged done failed").outcome, 1, "precompile failed", "Broken", "this cannot compile")
		if fixture.Snapshot(t, c.dir) != project {
			t.Error("a failure changed the project")
		}

		c.write("app/Project.toml", strings.Replace(fixture.Read(t, c.path("app/Project.toml")),
			fixture.Deps("Broken")[len("[deps]\n"):], fixture.Deps("Extended", "Data")[len("[deps]\n"):], 1))
		fails(c.sync(1, "done skipped unchanged unchanged unchanged failed").outcome, 1, "ExtendedData", "nor can this")
		c.write("app/Project.toml", strings.Replace(fixture.Read(t, c.path("app/Project.toml")), "Extended =", "# Extended =", 1))
		fixture.Must(t, os.RemoveAll(c.path("home/.julia/compiled/v"+julia+"/Headless")))
		fails(c.run("cudapin", "sync"), 0, "warning: Headless does not start here", "no display", "Ready on")
		c.staysQuiet(func() { c.want(c.syncReadOnly(), 0, "Ready on") })
	})
}

func (c *clone) syncReadOnly() outcome {
	return c.run("unshare", "--mount", "sh", "-c", "mount --bind -o ro ~/.julia ~/.julia && cudapin sync")
}

// interruptSyncAt sends SIGINT when something is requested, and never answers.
func (c *clone) interruptSyncAt(wanted string) outcome {
	cmd := c.command("/usr/bin/env", "--default-signal=INT", "cudapin", "sync") // A background job ignores it.
	var output strings.Builder
	cmd.Stdout, cmd.Stderr = &output, &output
	reached := make(chan struct{})
	tell := sync.OnceFunc(func() { close(reached) })
	c.registry.Intercept(func(label string, r *http.Request) bool {
		if label == wanted {
			tell()
			<-r.Context().Done()
		}
		return false
	})
	defer c.registry.Intercept(nil)
	fixture.Must(c, cmd.Start())
	go func() {
		<-reached
		_ = cmd.Process.Signal(os.Interrupt)
	}()
	_ = cmd.Wait()
	return outcome{stderr: output.String(), status: cmd.ProcessState.ExitCode()}
}

func TestRealSyncTwiceAtOnce(t *testing.T) {
	withEachJulia(t, func(t *testing.T, julia string) {
		c := newClone(t, julia, "CUDA")
		o := c.want(c.run("sh", "-c", "cudapin sync & cudapin sync && wait $!"), 0, "waiting for another cudapin sync")
		if strings.Count(o.stdout, "Ready on") != 2 || strings.Count(o.stdout, "Precompiled") != 1 {
			t.Errorf("want both to end ready, and one to work:\n%s", o.stdout)
		}
		c.staysQuiet(func() { c.sync(0, nothingToDo) })
	})
}

// purge removes the files beneath some paths of the depot, and leaves the directories.
func (c *clone) purge(paths string) {
	c.Helper()
	c.must("sh", "-c", "cd ~/.julia && find "+paths+" -type f -delete")
}

func (c *clone) refuse(name string) {
	c.registry.Intercept(func(label string, _ *http.Request) bool { return strings.HasPrefix(label, name) })
}

// artifactOf returns where a depot has the x86-64 build of an artifact.
func artifactOf(name string) string {
	return "artifacts/" + fixture.Pack(map[string]string{"label": name + " x86_64"}).Tree
}

// The mishaps share a depot. With no CUDA.jl in it there is no hook to wait for.
func TestRealSyncRepairs(t *testing.T) {
	withEachJulia(t, func(t *testing.T, julia string) {
		c := newClone(t, julia, "Plain_jll", "Built", "Fetching", "Both")
		const installFails = "unchanged skipped unchanged unchanged failed skipped"
		const installs = "unchanged skipped unchanged unchanged done done"

		// A build that fails, silently under sync and then under Pkg, runs again.
		c.must("cudapin", "set", "12.9")
		c.write("home/build.jl", "exit(1)")
		c.want(c.sync(1, "done skipped unchanged unchanged failed skipped").outcome, 1, "Error building `Built`")
		c.write("home/build.jl", `error("no compiler")`)
		c.want(c.sync(1, installFails).outcome, 1, "no compiler")
		c.want(c.run("julia", "--project", "-e", `import Pkg; Pkg.build("Built")`), 1, "no compiler")
		c.write("home/build.jl", "")

		// What loading downloads is asked for until it is there.
		c.refuse("Fetched")
		c.want(c.sync(1, "unchanged skipped unchanged unchanged done failed").outcome, 1, "Unable to automatically download", "Fetched")
		c.want(c.interruptSyncAt("Fetched x86_64"), exitInterrupted, "precompile failed: interrupted")
		c.wantNoProcess()
		c.registry.Asked()
		c.sync(0, "unchanged skipped unchanged unchanged unchanged done")
		c.wantArtifacts("Fetched x86_64")

		// A purge takes artifacts, and a source with what was built in it. A cache is cut.
		c.purge(artifactOf("Plain") + " " + artifactOf("Fetched"))
		c.sync(0, "unchanged skipped unchanged unchanged done unchanged")
		c.wantArtifacts("Fetched x86_64", "Plain x86_64")
		c.purge("packages/Built")
		c.sync(0, installs)
		c.must("sh", "-c", "truncate -s 200 ~/.julia/compiled/*/Both/*.ji")
		c.sync(0, "unchanged skipped unchanged unchanged unchanged done")

		// Damage in another depot is only named.
		c.must("sh", "-c", "mkdir -p ~/shared/compiled/v"+julia+" && cp -r ~/.julia/compiled/*/Both ~/shared/compiled/v* && truncate -s 200 ~/shared/compiled/*/Both/*.ji")
		depots := "JULIA_DEPOT_PATH=" + c.path("home/.julia") + ":" + c.path("home/shared") + ":"
		c.want(c.run("env", depots, "cudapin", "sync"), 1, "shared/compiled/v"+julia+"/Both/", "is damaged")

		// An override may be empty.
		c.write("home/.julia/artifacts/Overrides.toml", fmt.Sprintf("%s = %q\n", filepath.Base(artifactOf("Plain")), c.path("home/.julia/empty")))
		c.must("mkdir", c.path("home/.julia/empty"))
		c.staysQuiet(func() {
			c.sync(0, nothingToDo)
			c.must("julia", "--project", "-e", "using Built, Fetching, Both")
		})
	})
}

func TestRealSyncFollowsAPathDependency(t *testing.T) {
	withEachJulia(t, func(t *testing.T, julia string) {
		c := newClone(t, julia, "Local", "Data")
		c.must("cudapin", "set", "12.9")
		identity := fmt.Sprintf("uuid = %q\nversion = \"1.0.0\"\n", fixture.UUID("Local"))
		c.write("app/Manifest.toml", "manifest_format = \"2.0\"\n[[deps.Local]]\npath = \"Local\"\n"+identity)
		c.write("app/Local/Project.toml", "name = \"Local\"\n"+identity)
		c.write("app/Local/src/Local.jl", "module Local end")
		c.sync(0, "done skipped unchanged unchanged unchanged skipped", "--no-precompile")

		// Pkg could not bring back what is left of it.
		c.must("mv", "Local/src/Local.jl", "Local/src/Renamed.jl")
		c.unchangedBy(func() { c.want(c.run("cudapin", "sync"), 1, "no source of Local") })

		// The Manifest has Data already, but not as a dependency of Local.
		c.write("app/Local/Project.toml", "name = \"Local\"\n"+identity+fixture.Deps("Data"))
		c.write("app/Local/src/Local.jl", "module Local; import Data; end")
		c.want(c.sync(0, "done skipped unchanged unchanged unchanged done").outcome, 0, "the dependencies of Local have changed")
		c.staysQuiet(func() { c.sync(0, nothingToDo) })
	})
}

func TestRealSyncNamesTheEnvironmentWithCUDA(t *testing.T) {
	t.Parallel()
	c := newClone(t, "1.12", "Data")
	shared := c.path("home/.julia/environments/v1.12")
	fixture.Write(t, shared+"/Project.toml", fixture.Deps("CUDA"))
	c.must("cudapin", "sync", "--no-precompile", "--project", shared)
	c.must("rm", "-r", c.path("home/.julia/packages/CUDA"))
	c.want(c.run("cudapin", "sync", "--no-precompile"), 1, "cudapin sync --project "+shared)
	c.want(c.run("cudapin", "check"), 1, "fix: cudapin sync --project "+shared)
	c.must("cudapin", "sync", "--no-precompile", "--project", shared)
	c.must("cudapin", "sync", "--no-precompile")
}
