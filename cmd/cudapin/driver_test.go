//go:build linux && amd64

package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/detect/probe"
	"github.com/cudapin/cudapin/testdata/fixture"
)

// gpuNode is a node with driver 550.54.14 and two GPUs that are alike. Its libcuda
// and its nvidia-smi tell the same story, so that a test holds for both builds.
type gpuNode struct {
	name, capability string
	// status is what cuInit returns, and smi the script of nvidia-smi if it does not list the GPUs.
	status uint32
	smi    string
	hangs  bool
	// kernel is the number of the kernel's module, if that differs.
	kernel   string
	noDevice bool
}

// installGPU makes the sandbox that node.
func (s *sandbox) installGPU(n gpuNode) {
	name, capability := cmp.Or(n.name, "NVIDIA A100-SXM4-80GB"), cmp.Or(n.capability, "8.0")
	libcuda := fixture.Libcuda{Version: "12.4", GPU: capability, Name: name, Status: n.status, Hangs: n.hangs}
	fixture.Write(s, s.path("sys/usr/lib/libcuda.so.550.54.14"), libcuda.Bytes())
	fixture.Tree(s, s.path("sys"), "dev/nvidiactl usr/lib/libcuda.so.1->libcuda.so.550.54.14")
	if n.noDevice {
		fixture.Must(s, os.Remove(s.path("sys/dev/nvidiactl")))
	}
	s.write("sys/proc/driver/nvidia/version", "NVRM version: NVIDIA UNIX x86_64 Kernel Module  "+cmp.Or(n.kernel, "550.54.14")+"  Thu Feb 22 2024\n")
	listsGPUs := fmt.Sprintf(`for id in 0a 1b; do echo "%s, %s, GPU-$id"; done`, capability, name)
	s.write("sys/usr/bin/nvidia-smi", "#!/bin/sh\n"+cmp.Or(n.smi, listsGPUs)+"\n")
}

// driverAnswer is one way in which a driver can answer, and what cudapin makes of it.
type driverAnswer struct {
	name string
	node gpuNode
	// env is one NAME=VALUE.
	env string
	// plain and required are the findings without and with --require-gpu.
	plain, required string
	// says is in the findings of --require-gpu or in what is unchecked. With no findings, "" demands that nothing is unchecked about the node.
	says string
	// isStatic, if not nil, keeps the row to one build.
	isStatic *bool
}

const (
	missingError    = "driver-missing error"
	unusableError   = "driver-unusable error"
	unusableWarning = "driver-unusable warning"
	nvmlFails       = "echo 'Failed to initialize NVML: Unknown Error'; exit 255"
)

var driverAnswers = []driverAnswer{
	{name: "a GPU"},
	{name: "no device node", node: gpuNode{noDevice: true}, required: missingError, says: "/dev/nvidiactl"},
	{name: "no GPU", node: gpuNode{status: 100, smi: "echo No devices were found; exit 6"}, required: missingError, says: "sees no GPU"},
	{name: "all hidden", env: "CUDA_VISIBLE_DEVICES=", required: missingError, says: "CUDA_VISIBLE_DEVICES"},
	{name: "one hidden", env: "CUDA_VISIBLE_DEVICES=1"},
	{name: "a number too high", node: gpuNode{status: 100}, env: "CUDA_VISIBLE_DEVICES=2", required: missingError, says: "CUDA_VISIBLE_DEVICES"},
	{name: "a sick node", node: gpuNode{status: 999, smi: nvmlFails}, plain: unusableWarning, required: unusableError, says: "rror"},
	{name: "a sick node and an inherited GPU", node: gpuNode{status: 999, smi: nvmlFails}, env: "CUDAPIN_GPU=A100",
		plain: unusableWarning, required: unusableError},
	{name: "no fabric manager", node: gpuNode{status: 802}, plain: unusableWarning, required: unusableError, says: "fabric manager", isStatic: new(false)},
	{name: "older than the kernel's", node: gpuNode{kernel: "570.26"}, plain: unusableError, required: unusableError, says: "803"},
	{name: "awaits a reboot", node: gpuNode{kernel: "535.54.03", status: 803, smi: nvmlFails}, plain: unusableError, required: unusableError, says: "803"},
	{name: "804", node: gpuNode{kernel: "535.54.03", status: 804}, plain: unusableError, required: unusableError, says: "804", isStatic: new(false)},
	{name: "804 unseen", node: gpuNode{kernel: "535.54.03", status: 804}, says: "804", isStatic: new(true)},
	{name: "one GPU lost", node: gpuNode{smi: "echo 8.0; echo Unable to determine the device handle"},
		plain: unusableWarning, required: unusableError, says: "Unable to determine", isStatic: new(true)},
}

// testDriverAnswers runs each row. start returns the words that start cudapin on the sandbox's node.
func testDriverAnswers(t *testing.T, isStatic bool, start func(*sandbox) []string) {
	for _, c := range driverAnswers {
		if c.isStatic != nil && *c.isStatic != isStatic {
			continue
		}
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			s := newSandbox(t)
			s.installGPU(c.node)
			s.write("Project.toml", fixture.Listing)
			s.write("LocalPreferences.toml", fixture.Pin("12.4", false))
			if name, value, isSet := strings.Cut(c.env, "="); isSet {
				s.env[name] = value
			}
			cudapin := start(s)
			check := func(want string, flags ...string) {
				o := s.run(append(append(cudapin, "check", "--json"), flags...)...)
				r := s.report(o)
				if fails := strings.HasSuffix(want, "error"); severities(r) != want || fails != (o.status == 1) {
					t.Errorf("with %v want %q, got status %d:\n%s", flags, want, o.status, o.stdout)
				}
			}
			check(c.plain)
			check(c.required, "--require-gpu")
			status := []byte(s.run(append(cudapin, "status", "--json", "--require-gpu")...).stdout)
			said := query(status, []string{"findings", "*", "message"}) + query(status, []string{"unchecked"})
			isAllKnown := c.says == "" && c.required == "" && !isStatic
			if !strings.Contains(said, c.says) || isAllKnown && (strings.Contains(said, "GPU") || strings.Contains(said, "driver")) {
				t.Errorf("want %q, got %s", c.says, said)
			}
		})
	}
}

// severities lists the code and the severity of each finding.
func severities(r *report.Report) string {
	var list []string
	for _, f := range r.Findings {
		list = append(list, fmt.Sprint(f.Code, " ", f.Severity))
	}
	return strings.Join(list, ", ")
}

func TestDriverAnswers(t *testing.T) {
	testDriverAnswers(t, !probe.CanLoad, func(*sandbox) []string { return []string{"cudapin"} })
}

func TestSlowDriverIsNotCheckedAndSaysSo(t *testing.T) {
	t.Parallel()
	for flag, want := range map[string]int{"--json=false": 1, "--json": 0} {
		t.Run(flag, func(t *testing.T) {
			t.Parallel()
			s := newSandbox(t)
			s.installGPU(gpuNode{hangs: true, smi: "exec /bin/sleep 600"})
			s.write("Project.toml", fixture.Listing)
			o := s.run("cudapin", "status", flag)
			if strings.Count(o.stderr, "note: still waiting") != want || !strings.Contains(o.stdout, "limit of 5 seconds") {
				t.Errorf("want %d notes, got:\n%s", want, o.stderr)
			}
		})
	}
}

// The forward-compatible driver of this release may lift driver 550 to CUDA 13, but only on a data-centre GPU.
func TestGPUThatAnswersIsCheckedAsIfDeclared(t *testing.T) {
	for name, want := range map[string]string{"NVIDIA GeForce RTX 4090": "driver-too-old error", "NVIDIA L40S": "driver-too-old warning"} {
		s := newSandbox(t)
		fixture.Uses(t, s.root, "1.11.7", map[string]string{"CUDA": "5.11.3", "CUDA_Runtime_jll": "0.21.0", "CUDA_Driver_jll": "13.0.2"})
		s.must("cudapin", "set", "13.0")
		s.env["CUDAPIN_IGNORE"] = "artifact-missing"
		declared := severities(s.report(s.run("cudapin", "check", "--json", "--driver", "550.54.14", "--gpu", name)))
		s.installGPU(gpuNode{name: name, capability: "8.9"})
		answered := severities(s.report(s.run("cudapin", "check", "--json")))
		if declared != want || answered != want {
			t.Errorf("%s: want %q, got %q if declared and %q if it answers", name, want, declared, answered)
		}
	}
}
