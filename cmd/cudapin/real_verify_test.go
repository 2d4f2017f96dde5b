//go:build realworld && linux && amd64

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/testdata/fixture"
)

// nodeToVerify has two GPUs, a real Julia, and a project pinned to 12.4 that depends on the stand-in for CUDA.jl.
func nodeToVerify(t *testing.T, julia string) *sandbox {
	const cuda = "052768ef-5323-5732-b1bb-66c8b64840ba"
	s := realSandbox(t, julia)
	s.dir = s.path("app")
	fixture.Standin(t, s.dir, s.path("home/.julia"))
	fixture.Must(t, os.CopyFS(s.path("CUDA"), os.DirFS(repository+"/testdata/fixture/standin-cuda")))
	s.write("app/Project.toml", fixture.Read(t, s.path("app/Project.toml"))+fmt.Sprintf("CUDA = %q\n", cuda))
	s.write("app/Manifest.toml", fixture.Read(t, s.path("app/Manifest.toml"))+
		fmt.Sprintf("\n[[deps.CUDA]]\ndeps = [\"CUDA_Runtime_jll\"]\npath = \"../CUDA\"\nuuid = %q\nversion = \"5.11.3\"\n", cuda))
	s.write("app/LocalPreferences.toml", fixture.Pin("12.4", false))

	s.installGPU(gpuNode{})
	s.env["STANDIN_GPUS"] = "8.0,8.0"
	return s
}

type verifyReport struct {
	report.Report
	Verified *report.Verified
}

// verify runs with some more variables, and wants an exit status and exactly these of verify's own findings.
func (s *sandbox) verify(variables string, status int, want ...string) verifyReport {
	s.Helper()
	o := s.want(s.run(slices.Concat([]string{"env"}, strings.Fields(variables), []string{"cudapin", "verify", "--json"})...), status)
	var r verifyReport
	fixture.Must(s, json.Unmarshal([]byte(o.stdout), &r))
	own := slices.DeleteFunc(codes(&r.Report), func(code string) bool { return code != "verify-failed" && code != "prediction-wrong" })
	if !slices.Equal(own, want) || r.OK != (status == 0) || o.stderr != "" {
		s.Fatalf("%s: want %q:\n%s%s", variables, want, o.stdout, o.stderr)
	}
	return r
}

// wantNoProcess fails if a process still has the sandbox's home.
func (s *sandbox) wantNoProcess() {
	s.Helper()
	paths, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, path := range paths {
		if environ, _ := os.ReadFile(path); strings.Contains(string(environ), "HOME="+s.env["HOME"]+"\x00") {
			s.Errorf("%s is left", filepath.Dir(path))
		}
	}
}

// The steps share a depot, so that Julia precompiles only once.
func TestRealVerify(t *testing.T) {
	for _, julia := range julias {
		t.Run(julia, func(t *testing.T) {
			t.Parallel()
			s := nodeToVerify(t, julia)
			project := fixture.Snapshot(t, s.dir)
			s.verifyNeedsAGPU()
			s.verifyPasses(julia)
			s.verifyNamesTheStep()
			s.verifyCanBeStopped()
			if fixture.Snapshot(t, s.dir) != project {
				t.Error("verify changed the project")
			}
		})
	}
}

func (s *sandbox) verifyNeedsAGPU() {
	before := fixture.Snapshot(s, s.root)
	noDriver := "SYSROOT=" + s.path("login-node")
	for _, variables := range []string{noDriver, "CUDA_VISIBLE_DEVICES=", noDriver + " CUDAPIN_DRIVER=580 CUDAPIN_GPU=A100"} {
		if r := s.verify(variables, 1, "verify-failed"); r.Verified != nil {
			s.Errorf("%s: Julia was started", variables)
		}
	}
	if fixture.Snapshot(s, s.root) != before {
		s.Error("a file was written on a node with no GPU")
	}
}

func (s *sandbox) verifyPasses(julia string) {
	s.want(s.run("cudapin", "verify"), 0, "load\n", "cublas on GPU 1\n", "Julia "+julia, "CUDA.jl 5.11.3", "CUDA 12.4")
	said := s.verify("", 0).Verified
	got := fmt.Sprintln(said.OK, said.Step, *said.CUDAJL, *said.Driver, *said.Runtime, *said.Local, said.GPUs)
	if got != "true <nil> 5.11.3 13.0 12.4 false [8.0 8.0]\n" || !strings.HasPrefix(*said.Julia, julia) {
		s.Errorf("Julia %s said: %s", *said.Julia, got)
	}
	s.verify("STANDIN_RUNTIME=12.6", 0, "prediction-wrong")
}

func (s *sandbox) verifyNamesTheStep() {
	for _, c := range []struct{ fail, on, step, words string }{
		{"load", "0", "load", "cannot load"},
		{"functional", "0", "functional", "runtime not found"},
		{"gpu", "0", "gpu", "code 999"},
		{"gpu", "1", "gpu", "code 999"},
		{"kernel", "0", "kernel", "no message"},
		{"kernel", "1", "kernel", "no message"},
		{"cublas", "0", "cublas", "CUBLAS_STATUS_NOT_INITIALIZED"},
		{"cublas", "1", "cublas", "CUBLAS_STATUS_NOT_INITIALIZED"},
		{"wrong", "1", "kernel", "computed 41"},
		{"crash", "1", "kernel", "signal: killed"},
		{"quit", "1", "kernel", "status 0"},
	} {
		r := s.verify("STANDIN_FAIL="+c.fail+" STANDIN_ON="+c.on, 1, "verify-failed", "prediction-wrong")
		message := r.Findings[slices.Index(codes(&r.Report), "verify-failed")].Message
		namesGPU := c.on == "0" || strings.Contains(message, c.step+" on GPU 1")
		if r.Verified.OK || *r.Verified.Step != c.step || !strings.Contains(*r.Verified.Message, c.words) || !strings.Contains(message, c.words) || !namesGPU {
			s.Errorf("%v: step %s: %s", c, *r.Verified.Step, message)
		}
	}
}

func (s *sandbox) verifyCanBeStopped() {
	s.env["STANDIN_FAIL"] = "hang"
	s.want(s.run("cudapin", "verify", "--timeout", "10s"), 1, "no answer within 10s", "[verify-failed]")
	s.wantNoProcess()

	cmd := s.command("cudapin", "verify")
	progress, err := cmd.StderrPipe()
	fixture.Must(s, err)
	fixture.Must(s, cmd.Start())
	for lines := bufio.NewScanner(progress); lines.Scan(); {
		if strings.HasSuffix(lines.Text(), "step: kernel on GPU 0") {
			fixture.Must(s, cmd.Process.Signal(os.Interrupt))
		}
	}
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != exitInterrupted {
		s.Errorf("after an interrupt: %s", cmd.ProcessState)
	}
	s.wantNoProcess()
}

func TestRealVerifyAcceptsAPartition(t *testing.T) {
	t.Parallel()
	s := nodeToVerify(t, "1.10")
	s.want(s.run(append(s.withSlurm(), `srun cudapin verify --json | cudapin fleet; echo "good $?"
		STANDIN_FAIL=cublas srun --label cudapin verify --json 2>&1 | cudapin fleet; echo "bad $?"`)...), 0,
		"OK: 1 node passed", "good 0", " failed at cublas ", "bad 1")
}
