//go:build linux && amd64

package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/testdata/fixture"
)

// playedProject has a script in Julia's place, which finds CUDA uncached and logs its calls. $BEFORE is more code for it.
func playedProject(t *testing.T) *sandbox {
	s := newSandbox(t)
	s.enterModel("app", "home/.julia")
	s.write("sys/usr/bin/julia", `#!/bin/sh
tell() { printf 'cudapin-sync\t%s\t%s\n' "$@"; }
for word; do case $word in --project=* | --startup-file=no | --compile=min | -e | '#'*) ;; *) call="$call $word" ;; esac; done
echo "$JULIA_CPU_TARGET:$call" >>"$HOME/calls"
eval "$BEFORE"
tell julia 1.12.5 uncached CUDA done ''
`)
	return s
}

func fieldsOfSync(t *testing.T) string { return playedProject(t).fieldsOf("sync") }

func TestSyncChoosesTheCPU(t *testing.T) {
	for _, c := range []struct {
		command, want string
		hasGPU        bool
	}{
		{command: "cudapin sync", want: "haswell: -C haswell"},
		{command: "JULIA_CPU_TARGET=native cudapin sync", want: "haswell: -C haswell"},
		{command: "JULIA_CPU_TARGET='generic;haswell,clone_all' cudapin sync", want: "generic;haswell,clone_all: -C generic"},
		{command: "cudapin sync -- julia +1.12 -O3", want: "haswell: +1.12 -O3 -C haswell"},
		{command: "cudapin sync -- julia --cpu-target=znver2", want: "znver2: --cpu-target=znver2 -C znver2"},
		{command: "cudapin sync", hasGPU: true, want: ":"},
		{command: "cudapin sync --gpu V100", hasGPU: true, want: "haswell: -C haswell"},
		{command: `BEFORE='case $call in *haswell*) exit 1; esac' cudapin sync 2>log && sed -n '/warning: this Julia does not start/q; $q1' log`, want: "\n:"},
	} {
		t.Run(c.command, func(t *testing.T) {
			s := playedProject(t)
			s.must("cudapin", "set", "12.9")
			if c.hasGPU {
				s.installGPU(gpuNode{})
			}
			s.must("sh", "-c", c.command)
			if calls := fixture.Read(t, s.path("home/calls")); !strings.Contains(calls, c.want+" precompile_all") {
				t.Errorf("want %q in\n%s", c.want, calls)
			}
		})
	}
}

func TestSyncRefusesBeforeAnyChange(t *testing.T) {
	for command, want := range map[string]string{
		"cd .. && cudapin sync":           "there is no project here",
		"cudapin sync --project typo":     "there is no project at ",
		"cudapin sync -- julia-1.9":       "sync needs Julia",
		"cudapin sync --julia 1.11":       "it is 1.12.5, but --julia says 1.11",
		"BEFORE='exit 7' cudapin sync":    "exit status 7",
		"cudapin sync --driver 390.1":     "nothing more is downloaded",
		"cudapin sync --require '>=14.0'": "nothing more is downloaded",
	} {
		t.Run(command, func(t *testing.T) {
			s := playedProject(t)
			state := func() string { return fixture.Snapshot(t, s.dir) + fixture.Snapshot(t, s.path("home/.julia")) }
			before := state()
			if s.want(s.run("sh", "-c", command), 1, want); state() != before {
				t.Error("a file has changed")
			}
		})
	}
}

func TestSyncDryRunStartsNoJulia(t *testing.T) {
	s := playedProject(t)
	before := fixture.Snapshot(t, s.root)
	s.want(s.run("cudapin", "sync", "--dry-run", "--offline"), 0, "Would pin", `+version = "12.9"`, "Would fetch       CUDA_Runtime")
	if fixture.Snapshot(t, s.root) != before {
		t.Error("a file has changed")
	}
}

func TestSyncDoesNotCacheNoCUDA(t *testing.T) {
	s := playedProject(t)
	s.must("cudapin", "set", "--local", "--no-version")
	s.want(s.run("cudapin", "sync", "--ignore", "version-unknown"), 0, `nothing is precompiled, since Julia would cache "no CUDA"`, "Installed, but not precompiled")
	if calls := fixture.Read(t, s.path("home/calls")); strings.Contains(calls, "precompile_all") {
		t.Errorf("Julia was called for\n%s", calls)
	}
}

func TestFixPinsReactant(t *testing.T) {
	s := newSandbox(t)
	for version, key := range map[string]string{"0.0.255+0": "cuda_version", "0.0.371+0": "gpu_version"} {
		fixture.Uses(t, s.path(key), "", map[string]string{"Reactant_jll": version})
		s.dir = s.path(key)
		s.want(s.run("cudapin", "check", "--driver", "580", "--gpu", "V100"), 1, "fix: cudapin set --reactant=12.9")
		s.must("cudapin", "fix", "--driver", "580", "--gpu", "V100")
		s.want(s.run("cat", "LocalPreferences.toml", "Project.toml"), 0, "[Reactant_jll]\ngpu = \"cuda\"\n"+key+" = \"12.9\"\n", fixture.UUID("Reactant_jll"))
		s.want(s.run("cudapin", "check", "--strict", "--driver", "580", "--gpu", "V100"), 0)
	}

	// Another version alone makes Julia precompile nothing again, so the cache has to go.
	s.must("cudapin", "set", "--reactant", "13.0")
	s.write("home/.julia/compiled/v1.12/Reactant_jll/a.ji", "")
	s.must("cudapin", "fix", "--driver", "580", "--gpu", "V100")
	if _, err := os.Stat(s.path("home/.julia/compiled/v1.12/Reactant_jll/a.ji")); err == nil {
		t.Error("the cache with CUDA 13 is left")
	}
}

func TestPlanUpgradesBeforeItDownloads(t *testing.T) {
	s := newSandbox(t)
	s.write("home/.config/cudapin/nodes.toml", fixture.Read(t, repository+"/testdata/demo/nodes.toml"))
	s.write("Project.toml", fixture.Deps("CUDA")+fixture.Listing)
	s.write("LocalPreferences.toml", fixture.Pin("12.9", false))
	s.write("Manifest-v1.12.toml", fmt.Sprintf("manifest_format = \"2.0\"\n[[deps.CUDA]]\ngit-tree-sha1 = \"%040d\"\npinned = true\nuuid = %q\nversion = \"5.8.2\"\n", 1, fixture.UUID("CUDA")))
	s.write("sys/usr/bin/juliaup", "")

	// Up to 5.9.0 some kernels fail on the V100 with this Julia.
	want := []string{
		`julia +1.12 --project=. -e 'import Pkg; Pkg.free("CUDA"); Pkg.add(name="CUDA", version="5.9.1-*")'`,
		"cudapin sync --julia 1.12",
	}
	if got := s.report(s.run("cudapin", "check", "--json", "--julia", "1.12")).Plan; !slices.Equal(got, want) {
		t.Errorf("the plan is %q, want %q", got, want)
	}
}

func TestCheckSuggestsSyncOnlyWhereItHasWork(t *testing.T) {
	s := playedProject(t)
	s.must("cudapin", "set", "12.9")
	if shown := s.onTerminal("cudapin", "check"); !strings.Contains(shown, "cudapin sync  downloads CUDA") {
		t.Errorf("with the runtime not downloaded:\n%s", shown)
	}
	s.must("cudapin", "sync")
	if shown := s.onTerminal("cudapin", "check"); strings.Contains(shown, "cudapin sync") {
		t.Errorf("after sync:\n%s", shown)
	}
}
