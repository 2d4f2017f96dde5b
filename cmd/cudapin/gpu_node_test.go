//go:build linux && amd64

package main

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/detect/probe"
	"github.com/cudapin/cudapin/testdata/fixture"
)

// onGPU returns a node whose GPU answers, with a project on a release of CUDA.jl. The pin may be "".
func onGPU(t *testing.T, gpu gpuNode, packages map[string]string, pin string) *sandbox {
	t.Parallel()
	s := newSandbox(t)
	s.env["CUDAPIN_JULIA"] = "1.10.4"
	s.installGPU(gpu)
	fixture.Uses(t, s.root, "", packages)
	if pin != "" {
		s.write("LocalPreferences.toml", fixture.Pin(pin, false))
	}
	return s
}

var (
	realV100 = gpuNode{name: "Tesla V100-SXM2-32GB", capability: "7.0"}
	on511    = map[string]string{"CUDA": "5.11.3"}
)

func TestVariablesHideNoRealGPU(t *testing.T) {
	s := onGPU(t, realV100, on511, "13.2")
	s.env["CUDAPIN_GPU"], s.env["CUDAPIN_DRIVER"] = "9.0", "580"
	s.want(s.run("cudapin", "check"), 1, "on this node: ", "[gpu-unsupported]")
	s.want(s.run("cudapin", "check", "--require-gpu"), 1, "[gpu-unsupported]")
	if o := s.want(s.run("cudapin", "exec", "--", "sh", "-c", "echo started"), exitGate); o.stdout != "" {
		t.Errorf("the job started: %s", o.stdout)
	}
	// The flags still replace this node.
	s.want(s.run("cudapin", "check", "--driver", "580", "--gpu", "9.0"), 0)

	// In check the declared node must pass too. A job asks only about its own.
	s.must("cudapin", "fix")
	s.env["CUDAPIN_GPU"] = "K80"
	s.want(s.run("cudapin", "check"), 1, "that CUDAPIN_DRIVER and CUDAPIN_GPU describe")
	s.want(s.run("cudapin", "check", "--require-gpu"), 0)
	s.want(s.run("cudapin", "exec", "--", "sh", "-c", "echo started"), 0, "started")
}

func TestWhereAGPUAnswersThisNodeDecides(t *testing.T) {
	s := onGPU(t, gpuNode{}, on511, "12.4")
	s.env["CUDAPIN_NODES"] = s.path("nodes.toml")
	s.write("nodes.toml", "[nodes.k80]\ndriver = 470\ngpus = 'K80'\n[nodes.rtx]\ndriver = 570\ngpus = 'RTX 5090'\n")
	r := s.report(s.want(s.run("cudapin", "check", "--json"), 0))
	var names []string
	for _, node := range r.Nodes {
		names = append(names, node.Name)
	}
	if !slices.Equal(names, []string{"here", "k80", "rtx"}) || r.Verdict != report.Unknown || countOf(r, "node-unfit") != 2 {
		t.Errorf("got %+v", r)
	}
	s.want(s.run("cudapin", "check", "--certain"), 1)

	// A type that works does not hide that this node fails, unless the flag asks for that type alone.
	fixture.Must(t, os.Remove(s.path("sys/usr/lib/libcuda.so.1")))
	s.installGPU(realV100)
	s.write("nodes.toml", "[nodes.h100]\ndriver = 580\ngpus = 'H100'\n")
	s.write("LocalPreferences.toml", fixture.Pin("13.2", false))
	s.want(s.run("cudapin", "check"), 1, "on this node: ")
	s.want(s.run("env", "CUDAPIN_ON=h100", "cudapin", "check"), 1, "on this node: ")
	s.want(s.run("cudapin", "check", "--on", "h100"), 0)

	// Nor does it hide a driver that fails.
	s.write("sys/proc/driver/nvidia/version", "NVRM version: NVIDIA UNIX x86_64 Kernel Module  570.26  Thu Feb 22 2024\n")
	s.want(s.run("cudapin", "check"), 1, "[driver-unusable]")
}

func TestFixServesThisNodeFirst(t *testing.T) {
	s := onGPU(t, gpuNode{}, on511, "11.8")
	s.env["CUDAPIN_NODES"] = s.path("nodes.toml")
	s.write("nodes.toml", "[nodes.a]\ndriver = 580\ngpus = 'sm_110'\n[nodes.b]\ndriver = 580\ngpus = 'sm_110'\n")
	s.want(s.run("cudapin", "fix"), 0, "CUDA 12.9", "a and b are left out", "but not on this node")
}

func TestLocalModeWithNoToolkitFailsWhereAGPUAnswers(t *testing.T) {
	s := onGPU(t, gpuNode{}, on511, "")
	s.write("LocalPreferences.toml", fixture.Pin("12.4", true))
	s.want(s.run("cudapin", "check"), 1, "error: local mode", "[toolkit-missing]", "cudapin set 12.4 --no-local")
	s.env["CUDA_VISIBLE_DEVICES"] = ""
	s.want(s.run("cudapin", "check"), 0, "warning: local mode")
}

func TestFixPinsWhatFetchNeeds(t *testing.T) {
	s := onGPU(t, gpuNode{}, map[string]string{"CUDA": "5.4.3", "CUDA_Runtime_jll": "0.14.1"}, "")
	s.want(s.run("cudapin", "fix", "--strict"), 1, "Pinned CUDA 12.5", "fix: cudapin fetch")
}

func TestIgnoreHidesNoOtherFinding(t *testing.T) {
	s := onGPU(t, gpuNode{name: "NVIDIA GeForce RTX 5090", capability: "12.0"}, map[string]string{"CUDA": "5.4.3"}, "12.5")
	o := s.want(s.run("cudapin", "check", "--ignore", "gpu-unsupported"), 1, "[package-unsupported]")
	if strings.Contains(o.stderr, "[gpu-unsupported]") {
		t.Errorf("the ignored finding is there:\n%s", o.stderr)
	}
}

func TestNodesAddKeepsWhatANewDriverSays(t *testing.T) {
	if !probe.CanLoad {
		t.Skip("the static build cannot ask the driver")
	}
	s := onGPU(t, gpuNode{kernel: "650.10"}, on511, "12.4")
	fixture.Must(t, os.Remove(s.path("sys/usr/lib/libcuda.so.1")))
	fixture.Write(t, s.path("sys/usr/lib/libcuda.so.650.10"), fixture.Driver("14.0", "8.0"))
	fixture.Tree(t, s.path("sys"), "usr/lib/libcuda.so.1->libcuda.so.650.10")
	s.must("cudapin", "nodes", "add", "next")
	s.want(s.run("cudapin", "nodes", "--json"), 0, `"driver":"14.0"`)
}

func TestVerifyStartsWhereTheGPUsCannotBeListed(t *testing.T) {
	s := readyForJob(t, gpuNode{smi: "echo nonsense"})
	if o := s.run("cudapin", "verify"); !strings.Contains(o.stderr, "julia: started") || strings.Contains(o.stderr, "no GPU answers") {
		t.Errorf("Julia was not started:\n%s", o.stderr)
	}
}

func TestCuDNNsFloorHoldsInLocalMode(t *testing.T) {
	s := onGPU(t, realV100, map[string]string{"CUDA": "5.11.3", "cuDNN": "1.4.7", "CUDNN_jll": "9.20.0"}, "")
	s.write("LocalPreferences.toml", fixture.Pin("12.4", true))
	fixture.Toolkit(t, s.path("cuda"), "12.4")
	s.env["CUDA_HOME"] = s.path("cuda")
	for _, version := range []string{"9.10.2", "9.13.0"} {
		_ = os.Remove(s.path("cuda/lib64/libcudnn.so"))
		fixture.Tree(t, s.path("cuda/lib64"), "libcudnn.so."+version+" libcudnn.so->libcudnn.so."+version)
		o := s.want(s.run("cudapin", "check"), 0)
		if warns := strings.Contains(o.stderr, "warning: the system's cuDNN "+version+" has no code for sm_70"); warns != (version == "9.13.0") {
			t.Errorf("with cuDNN %s:\n%s", version, o.stderr)
		}
	}
}
