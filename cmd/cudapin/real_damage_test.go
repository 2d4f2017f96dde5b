//go:build realworld && linux && amd64

package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/testdata/fixture"
)

// What happens to a project after a sync. Julia is the witness of each failure.

func TestRealDamageBesideTheRuntimeFailsTheCheck(t *testing.T) {
	withEachJulia(t, func(t *testing.T, julia string) {
		c := newClone(t, julia, "CUDA")
		job := []string{"julia", "--project", "-e", `using CUDA; @assert occursin("12.9", CUDA.label())`}
		c.must("cudapin", "sync")
		for damage, code := range map[string]string{
			"truncate -s 200 compiled/*/CUDA_Driver_jll/*.ji": "[cache-damaged]",
			"rm packages/CUDA_Runtime_jll/*/Artifacts.toml":   "[artifact-missing]",
			"rm packages/CUDA_Runtime_jll/*/.pkg/*":           "[artifact-missing]",
		} {
			c.must("sh", "-c", "cd ~/.julia && rm -r compiled/*/CUDA_Runtime_jll && "+damage)
			c.want(c.run("cudapin", "check"), 1, code)
			c.want(c.run(job...), 1)
			c.want(c.run("cudapin", "sync"), 0, "Ready on")
			c.staysQuiet(func() { c.must(job...) })
		}
	})
}

func TestRealCutCacheBehindANewerOne(t *testing.T) {
	withEachJulia(t, func(t *testing.T, julia string) {
		c := newClone(t, julia, "CUDA")
		c.must("cudapin", "sync")
		c.must("sh", "-c", `cd ~/.julia/compiled/*/CUDA && set -- *.ji && head -c 200 $1 >${1%_*}_older.ji && touch -d 2020-01-01 *_older.ji`)
		status := map[string]int{"1.10": 0, "1.12": 1}[julia]
		c.want(c.run("julia", "--project", "-e", "using CUDA"), status)
		c.want(c.run("cudapin", "check"), status, "[cache-damaged]")
	})
}

func TestRealReadOnlyDepotNeedsCUDAJLForThePin(t *testing.T) {
	withEachJulia(t, func(t *testing.T, julia string) {
		c := newClone(t, julia, "CUDA")
		c.write("plain-file", "")
		readOnly := "JULIA_DEPOT_PATH=" + c.path("plain-file/depot") + ":" + c.path("home/.julia") + ":"
		c.must("cudapin", "sync")
		c.must("env", readOnly, "julia", "--project", "-e", "using CUDA")
		c.must("env", readOnly, "cudapin", "check", "--certain")

		c.must("cp", "-a", c.path("home/.julia/compiled/v"+julia+"/CUDA"), c.path("earlier"))
		c.must("cudapin", "set", "12.6")
		c.must("cudapin", "sync")
		c.must("sh", "-c", `rm -r ~/.julia/compiled/*/CUDA && mv "$0" "$1"`, c.path("earlier"), c.path("home/.julia/compiled/v"+julia+"/CUDA"))
		c.want(c.run("env", readOnly, "julia", "--project", "-e", "using CUDA"), 1)
		c.want(c.run("env", readOnly, "cudapin", "check"), 1, "no precompile cache of CUDA fits", "[cache-readonly]")
	})
}

func TestRealSyncGetsWhatAJobWouldDownload(t *testing.T) {
	t.Parallel()
	c := newClone(t, "1.12", "Wrapped_jll")
	c.registry.Add(fixture.Release{
		Name: "Wrapped_jll", Deps: "Artifacts LazyArtifacts", Code: `using LazyArtifacts; __init__() = artifact"Wrapped"`,
		Files: map[string]string{"Artifacts.toml": c.registry.Builds("Wrapped", true), "src/wrappers/x86_64-linux-gnu.jl": ""},
	})
	c.registry.Install(t, c.path("home/.julia"))
	c.write("home/.config/cudapin/nodes.toml", strings.ReplaceAll(offlineTypes, "true", "false"))
	c.env["JULIA_CPU_TARGET"] = "haswell"
	c.must("cudapin", "set", "12.9")
	c.must("julia", "--project", "-e", "import Pkg; Pkg.instantiate()")
	c.must("cudapin", "sync")
	c.staysQuiet(func() { c.must("julia", "--project", "-e", "using Wrapped_jll") })
}

func TestRealSyncFollowsAHooksPreference(t *testing.T) {
	withEachJulia(t, syncFollowsAHooksPreference)
}

func syncFollowsAHooksPreference(t *testing.T, julia string) {
	c := newClone(t, julia, "Hdf_jll")
	choice := fmt.Sprintf(`const uuid = Base.UUID(%q)
Base.record_compiletime_preference(uuid, "abi")
const abi = Base.get_preferences(uuid)["abi"]
augment(platform) = (platform["mpi"] = abi; platform)
`, fixture.UUID("Hdf_jll"))
	c.registry.Add(fixture.Release{Name: "Hdf_jll", Code: `include("../.pkg/platform_augmentation.jl")`, Files: map[string]string{
		"Artifacts.toml":                strings.ReplaceAll(c.registry.Builds("Hdf", false, "mpich", "openmpi"), "cuda =", "mpi ="),
		".pkg/select_artifacts.jl":      fixture.SelectArtifacts,
		".pkg/platform_augmentation.jl": choice,
	}})
	c.registry.Install(t, c.path("home/.julia"))
	c.must("cudapin", "nodes", "add", "gh200", "--driver", "580", "--gpu", "GH200", "--offline")
	c.must("cudapin", "set", "12.9")
	pin := fixture.Read(t, c.path("app/LocalPreferences.toml"))

	// A hook that wants no build leaves nothing to do.
	c.write("app/LocalPreferences.toml", pin+"[Hdf_jll]\nabi = 'system'\n")
	c.must("cudapin", "sync")
	c.staysQuiet(func() { c.sync(0, nothingToDo) })
	for _, abi := range []string{"mpich", "openmpi"} {
		c.write("app/LocalPreferences.toml", pin+"[Hdf_jll]\nabi = '"+abi+"'\n")
		c.must("cudapin", "sync")
		c.wantArtifacts("Hdf "+abi+" aarch64", "Hdf "+abi+" x86_64")
	}

	// Of what a purge has emptied, only the chosen builds come back.
	c.purge("artifacts")
	c.must("cudapin", "sync")
	c.wantArtifacts("Hdf openmpi aarch64", "Hdf openmpi x86_64")
}
