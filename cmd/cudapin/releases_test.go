//go:build linux && amd64

package main

import (
	"os"
	"testing"

	"github.com/cudapin/cudapin/testdata/fixture"
)

func TestUnreadableCacheNeedsAPin(t *testing.T) {
	s := newSandbox(t)
	s.installGPU(gpuNode{})
	s.dir = s.path("app")
	fixture.Standin(t, s.dir, s.path("home/.julia"))
	s.want(s.run("cudapin", "check", "--strict", "--julia", "1.13"), 0)

	fixture.Cache(t, s.path("home/.julia"), "1.12/none")
	fixture.Must(t, os.Rename(s.path("home/.julia/compiled/v1.12"), s.path("home/.julia/compiled/v1.13")))
	s.want(s.run("cudapin", "check", "--strict", "--json", "--julia", "1.13"), 1, `"version-unpinned"`)
	s.want(s.run("cudapin", "fix", "--strict", "--julia", "1.13"), 0)
}

func TestManifestOlderThanJulia(t *testing.T) {
	s := newSandbox(t)
	s.dir = s.path("app")
	fixture.Uses(t, s.dir, "1.10.0", map[string]string{"CUDA": "5.4.3", "GPUCompiler": "0.26.7"})
	s.write("app/LocalPreferences.toml", fixture.Pin("12.4", false))
	s.want(s.run("cudapin", "check", "--strict"), 0)
	s.want(s.run("cudapin", "check", "--strict", "--julia", "1.11"), 0)
	s.want(s.run("cudapin", "check", "--json", "--julia", "1.12"), 1, `"package-unsupported"`, "the packages are for Julia 1.10", "Pkg.update()")

	// With no version in the Manifest the newest Julia is assumed.
	fixture.Uses(t, s.dir, "", map[string]string{"CUDA": "5.4.3", "GPUCompiler": "0.26.7"})
	s.want(s.run("cudapin", "check", "--strict"), 0)

	s.installJulia("1.12.5")
	s.want(s.run("cudapin", "check", "--json"), 1, `"package-unsupported"`)
	s.want(s.run("cudapin", "exec", "--", "julia", "--project"), 125)
}

// Some releases of the JLL choose nothing where the driver finds no GPU, as on a login node that has one installed.
func TestDriverWithoutAGPUAndNoPin(t *testing.T) {
	for cudaJL, want := range map[string]string{"6.2.0": `"source":"none"`, "6.4.0": `"version":"12.9"`} {
		s := newSandbox(t)
		s.installGPU(gpuNode{noDevice: true})
		s.dir = s.path("app")
		fixture.Uses(t, s.dir, "", map[string]string{"CUDA": cudaJL})
		s.want(s.run("cudapin", "check", "--json"), 0, want)
	}
}

func TestUncheckedNamesWhatIsNewerThanTheTables(t *testing.T) {
	s := newSandbox(t)
	s.dir = s.path("app")
	fixture.Uses(t, s.dir, "", map[string]string{"CUDA": "7.0.0", "CUDA_Compiler_jll": "0.50.0+0"})
	s.write("app/LocalPreferences.toml", fixture.Pin("14.0", false))
	s.want(s.run("cudapin", "status", "--driver", "650", "--gpu", "sm_140"), 0,
		"CUDA.jl 7.0.0 and CUDA_Compiler_jll 0.50.0: this cudapin is older than the project", "driver 650: it is newer", "sm_140: ")
}
