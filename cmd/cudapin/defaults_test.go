//go:build linux && amd64

package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/detect/probe"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/testdata/fixture"
)

// These tests hold that no flag is needed for a true answer. Each has a twin that works and must pass.

// installJulia puts a julia on PATH that says it has started.
func (s *sandbox) installJulia(version string) {
	s.write("julia/bin/julia", "#!/bin/sh\necho started\n")
	fixture.Must(s, os.Chmod(s.path("julia/bin/julia"), 0o755))
	s.write("julia/include/julia/julia_version.h", `#define JULIA_VERSION_STRING "`+version+`"`)
	s.env["PATH"] = s.path("julia/bin") + ":" + s.env["PATH"]
}

// readyForJob returns a GPU node with a project that works on it.
func readyForJob(t *testing.T, gpu gpuNode) *sandbox {
	s := onGPU(t, gpu, on511, "12.4")
	s.installJulia("1.10.4")
	s.write("main.jl", "using CUDA\n")
	return s
}

// job runs a job's usual line, and wants it to start or to be stopped by a finding with the code.
func (s *sandbox) job(code string, flags ...string) {
	s.Helper()
	o := s.run(append(append([]string{"cudapin", "exec"}, flags...), "--", "julia", "--project", "main.jl")...)
	if code == "" {
		s.want(o, 0, "started")
	} else if s.want(o, exitGate, "error: ", "["+code+"]"); o.stdout != "" {
		s.Errorf("the job started: %s", o.stdout)
	}
}

func TestJobNeedsAGPU(t *testing.T) {
	s := readyForJob(t, gpuNode{})
	s.job("")
	fixture.Must(t, os.Remove(s.path("sys/dev/nvidiactl")))
	s.job("driver-missing")
	s.job("", "--require-gpu=false")
	s.job("", "--warn")
	s.want(s.run("cudapin", "check"), 0)

	// A project with no CUDA.jl needs none.
	fixture.Uses(t, s.root, "", map[string]string{"JSON": "0.21.4"})
	s.job("")
}

func TestSickDriverFailsWithCUDAJL(t *testing.T) {
	for name, gpu := range map[string]gpuNode{
		"no fabric manager": {status: 802, smi: nvmlFails},
		"a GPU to reset":    {status: 999, smi: "echo '[GPU requires reset], [GPU requires reset], GPU-0a'"},
		"a lost GPU":        {status: 999, smi: "echo 8.0; echo Unable to determine the device handle for GPU1: Unknown Error"},
	} {
		t.Run(name, func(t *testing.T) {
			s := readyForJob(t, gpu)
			s.want(s.run("cudapin", "check"), 1, "[driver-unusable]")
			s.job("driver-unusable")
		})
	}
}

func TestJobWaitsForASlowDriver(t *testing.T) {
	if probe.CanLoad {
		t.Skip("only the static build asks nvidia-smi")
	}
	s := onGPU(t, gpuNode{smi: "/bin/sleep 6; echo 7.0, Tesla V100-SXM2-32GB, GPU-0a"}, on511, "13.0")
	s.installJulia("1.10.4")
	s.job("gpu-unsupported")
}

func TestJobNeedsItsPackages(t *testing.T) {
	s := readyForJob(t, gpuNode{})
	s.job("")
	s.write("Manifest.toml", strings.Replace(fixture.Manifest(on511), `path = "."`, `git-tree-sha1 = "`+strings.Repeat("1", 40)+`"`, 1))
	s.job("artifact-missing")
	s.want(s.run("cudapin", "check"), 0, "warning: CUDA.jl is not installed", "verdict: unknown")
	s.want(s.run("cudapin", "check", "--offline"), 1, "error: CUDA.jl is not installed")

	// These commands may install them.
	s.want(s.run("cudapin", "exec", "--", "sh", "-c", "echo started"), 0, "started")
	for _, call := range []string{"instantiate", "precompile"} {
		s.write("main.jl", "using Pkg; Pkg."+call+"(); using CUDA\n")
		s.job("")
	}

	s.write("main.jl", "using CUDA\n")
	fixture.Must(t, os.Remove(s.path("Manifest.toml")))
	s.job("artifact-missing")
	s.write("Project.toml", "[deps]\ncuDNN = '02a925ec-e4fe-4b08-9a7e-0d78e3d38ccd'\n")
	s.job("artifact-missing")
}

// The real CUDA.jl depends on JLLs, such as LLVMExtra_jll, that have nothing to do with the pin.
func TestJobNeedsAllThatCUDAJLLoads(t *testing.T) {
	s := readyForJob(t, gpuNode{})
	extra := prefs.Package{Name: "Extra_jll", UUID: "dad2f222-ce93-54a1-a47d-0025e8a3acab", Tree: strings.Repeat("1", 40)}
	s.write("Manifest.toml", fixture.Manifest(on511)+fmt.Sprintf("deps = [%q]\n[[deps.%[1]s]]\nuuid = %q\ngit-tree-sha1 = %q\n", extra.Name, extra.UUID, extra.Tree))
	source, tree := "home/.julia/packages/Extra_jll/"+extra.Slug(), strings.Repeat("2", 40)
	s.write(source+"/src/Extra_jll.jl", "module Extra_jll end\n")
	s.write(source+"/Artifacts.toml", "[Extra]\ngit-tree-sha1 = '"+tree+"'\n[Data]\nlazy = true\ngit-tree-sha1 = '"+strings.Repeat("3", 40)+"'\n")
	s.job("artifact-missing")
	s.want(s.run("cudapin", "check"), 0, "warning: Extra_jll is not installed", "fix: cudapin sync")

	for _, file := range []string{"home/.julia/artifacts/" + tree + "/lib/libextra.so", source + "/src/Extra_jll.jl"} {
		s.write(file, "content")
		s.job("")
		fixture.Must(t, os.Remove(s.path(file)))
		s.want(s.run("cudapin", "check"), 1, "error: Extra_jll is not installed whole")
		s.write(file, "content")
	}
}

func TestNoCUDACacheFailsOnATypeWithOnlyAGPU(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.env["CUDAPIN_JULIA"] = "1.12.5"
	fixture.Standin(t, s.root, s.path("home/.julia"))
	s.must("cudapin", "nodes", "add", "v100", "--gpu", "V100")
	s.want(s.run("cudapin", "check"), 0)
	fixture.Cache(t, s.path("home/.julia"), "1.12/none")
	s.want(s.run("cudapin", "check"), 1, "[cache-stale]")
	s.must("cudapin", "fix")
}

func TestCUDAJLsOwnCacheCounts(t *testing.T) {
	s := readyForJob(t, gpuNode{})
	s.installJulia("1.12.5")
	delete(s.env, "CUDAPIN_JULIA")
	s.write("plain-file", "")
	s.env["JULIA_DEPOT_PATH"] = s.path("plain-file/depot") + ":" + s.path("depot")
	s.job("cache-readonly")

	// Only its header is read, so that of another package will do.
	whole := fixture.Read(t, fixture.Cache(t, s.path("other"), "1.12/none")[0])
	ji := "depot/compiled/v1.12/CUDA/" + prefs.Package{UUID: "052768ef-5323-5732-b1bb-66c8b64840ba"}.Slug() + "_aaaaa.ji"
	s.write(ji, whole)
	s.job("cache-readonly")
	s.write(strings.TrimSuffix(ji, ".ji")+".so", "")
	s.job("")
	for flag, status := range map[string]int{"-O1": 0, "-g0": 0, "-O3": exitGate, "-g2": exitGate, "--check-bounds=no": exitGate, "--pkgimages=no": exitGate} {
		s.want(s.run("cudapin", "exec", "--", "julia", "--project", flag), status)
	}

	s.env["JULIA_DEPOT_PATH"] = s.path("depot")
	s.write(ji, whole[:400])
	s.job("cache-damaged")
	s.must("cudapin", "fix")
	s.job("")
}

func TestJobBehindALauncherIsCheckedInItsOwnProject(t *testing.T) {
	s := readyForJob(t, realV100)
	fixture.Uses(t, s.path("bad"), "", on511)
	s.write("bad/LocalPreferences.toml", fixture.Pin("13.0", false))
	s.want(s.run("cudapin", "exec", "--", "env", "julia", "--project"), 0, "started")
	for _, launch := range []string{
		"mpiexec -n 4 julia --project=bad", "srun -N 2 time julia --project=bad", "env JULIA_PROJECT=bad julia",
		"env -C bad julia --project", "srun --chdir=bad julia --project", "mpiexecjl --project=bad -n 4 julia",
		"mpiexec.hydra julia --project=bad", "nsys profile julia --project=bad", "time -p julia --project=bad",
		"env -Cbad julia --project", "srun -Dbad julia --project", "srun -p julia julia --project=bad",
		"srun --export=ALL,JULIA_PROJECT=bad julia", "srun --export JULIA_PROJECT=bad julia",
		"mpirun -x JULIA_PROJECT=bad julia", "mpiexec -genv JULIA_PROJECT bad -n 4 julia", "mpiexec -env JULIA_PROJECT=bad julia",
	} {
		s.want(s.run(strings.Fields("cudapin exec -- "+launch)...), exitGate, "[gpu-unsupported]", "fix: cudapin fix --project "+s.path("bad"))
	}
	s.want(s.run("cudapin", "verify", "--", "env", "JULIA_PROJECT=bad", "julia"), 1, "[gpu-unsupported]")
	s.want(s.run("cudapin", "sync", "--dry-run", "--", "env", "-C", "/", "julia"), 0)
}

func TestJobGoesByItsOwnJulia(t *testing.T) {
	s := readyForJob(t, gpuNode{})
	s.installJulia("1.13.0")
	fixture.Uses(t, s.root, "", map[string]string{"CUDA": "5.9.0"})
	s.env["CUDAPIN_JULIA"] = "1.10"
	s.job("package-unsupported")
	s.job("", "--julia", "1.10")

	// The Julia in a container is not the one on PATH.
	s.want(s.run("cudapin", "exec", "--", "sh", "-c", "echo started", "julia", "--project"), 0, "started")
}

func TestJobWithNoProjectIsToldThatItMissesCUDAJL(t *testing.T) {
	s := readyForJob(t, gpuNode{})
	s.must("cudapin", "reset")
	s.want(s.run("cudapin", "exec", "--", "julia", "main.jl"), 0, "will not see the project's CUDA.jl", "[project-missed]")
	s.want(s.run("cudapin", "check", "--project", "main.jl"), 1, "[project-missing]")
}

func TestFixGivesTheRequirementAsItsReason(t *testing.T) {
	t.Parallel()
	for _, required := range []string{"12.4", "13"} {
		s := newSandbox(t)
		fixture.Uses(t, s.root, "", on511)
		s.want(s.run("cudapin", "fix", "--require", required), 0, "since CUDA "+required+" is required")
	}
}

func TestManifestThatLostAnEntry(t *testing.T) {
	s := readyForJob(t, gpuNode{})
	const driver = "[[deps.CUDA_Driver_jll]]\nuuid = '4ee394cb-3365-5eb0-8335-949819d2adfc'\npath = '.'\n"
	manifest := "project_hash = 'ab'\n" + fixture.Manifest(on511) + "deps = ['CUDA_Driver_jll']\n"
	s.write("Manifest.toml", manifest+driver)
	s.job("")
	s.write("Manifest.toml", manifest)
	s.job("manifest-damaged")
}

func TestDisplayCardOnlyWarns(t *testing.T) {
	if probe.CanLoad {
		t.Skip("the stand-in for libcuda has only GPUs that are alike")
	}
	s := readyForJob(t, gpuNode{smi: "echo 3.5, NVIDIA GeForce GT 710, GPU-0a; echo 8.0, NVIDIA A100-SXM4-80GB, GPU-1b"})
	s.want(s.run("cudapin", "check"), 0, "warning: ", "older card (sm_35)")
	s.job("")
}

func TestLaterSiteCannotTurnAPinLocal(t *testing.T) {
	s := onGPU(t, gpuNode{noDevice: true}, on511, "")
	s.must("cudapin", "fix", "--driver", "580")
	fixture.Toolkit(t, s.path("cuda"), "12.4")
	s.must("cudapin", "site", s.path("site"), "12.4", "--local", "--toolkit", s.path("cuda"))
	s.want(s.run("sh", "-c", ". site/activate.sh && cudapin status"), 0, "CUDA 12.9, artifacts")
}

func TestCacheForANewerCPU(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.dir = s.path("app")
	fixture.Standin(t, s.dir, s.path("depot"))
	s.write("app/Project.toml", fmt.Sprintf("[deps]\nCUDA_Runtime_jll = %q\n", prefs.UUID(prefs.Runtime)))
	s.write("app/LocalPreferences.toml", "[CUDA_Runtime_jll]\nversion = '12.4'\nlocal = 'true'\n")
	s.write("plain-file", "")
	fixture.Toolkit(t, s.path("cuda"), "12.4")
	s.env["CUDAPIN_JULIA"], s.env["CUDA_HOME"], s.env["CUDAPIN_IGNORE"] = "1.12.5", s.path("cuda"), "download-remains"
	ji := fixture.Cache(t, s.path("depot"), "1.12/pinned-12.4")[0]
	findings := func(depots string, flags ...string) string {
		s.env["JULIA_DEPOT_PATH"] = depots
		return severities(s.report(s.run(append([]string{"cudapin", "check", "--json"}, flags...)...)))
	}
	writable, readOnly := s.path("depot"), s.path("plain-file/depot")+":"+s.path("depot")
	if got := findings(readOnly) + findings(readOnly, "--driver", "550"); got != "" {
		t.Errorf("a cache for any CPU gives %s", got)
	}

	fixture.Write(t, ji, fixture.WithCPU([]byte(fixture.Read(t, ji)), fixture.NoCPU))
	for _, c := range [][2]string{
		{findings(readOnly), "cache-readonly error"},
		{findings(readOnly, "--driver", "550"), "cache-readonly warning"},
		{findings(writable), "not-precompiled note"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
