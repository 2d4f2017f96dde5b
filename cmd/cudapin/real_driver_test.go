//go:build realworld && linux && amd64

package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/cudapin/cudapin/testdata/fixture"
)

// inNamespace returns the words that start a program with the sandbox's /dev and
// /proc/driver. A release build has no hook for a made-up root, so they are mounted.
func (s *sandbox) inNamespace(program string) []string {
	s.write("sys/dev/null", "")
	fixture.Must(s, os.MkdirAll(s.path("sys/proc/driver"), 0o755))
	s.env["PATH"] += ":/usr/bin:/bin"
	const script = `mount --bind /dev/null "$SYSROOT/dev/null" && mount --rbind "$SYSROOT/dev" /dev &&
		mount --bind "$SYSROOT/proc/driver" /proc/driver && exec "$0" "$@"`
	return []string{"unshare", "--mount", "sh", "-c", script, program}
}

func TestRealBuildsAskTheDriver(t *testing.T) {
	for name, tag := range map[string]string{"default": "", "static": "nodlopen"} {
		t.Run(name, func(t *testing.T) {
			cudapin := build(t, filepath.Join(t.TempDir(), "cudapin"), tag)
			testDriverAnswers(t, name == "static", func(s *sandbox) []string {
				s.env["LD_LIBRARY_PATH"] = s.path("sys/usr/lib")
				return s.inNamespace(cudapin)
			})

			t.Run("a driver that hangs", func(t *testing.T) {
				t.Parallel()
				s := newSandbox(t)
				s.installGPU(gpuNode{hangs: true, smi: "exec /bin/sleep 600"})
				s.env["LD_LIBRARY_PATH"] = s.path("sys/usr/lib")
				fixture.Uses(t, s.root, "", on511)
				s.want(s.run(append(s.inNamespace(cudapin), "exec", "true")...), exitGate, "limit of 60 seconds [driver-unusable]")
			})

			t.Run("NVIDIA's libcuda with no GPU", func(t *testing.T) {
				s := newSandbox(t)
				s.env["LD_LIBRARY_PATH"] = tool(t, "compat-12.9/cuda-compat")
				s.write("sys/usr/bin/nvidia-smi", "#!/bin/sh\necho No devices were found\n")
				job := append(s.inNamespace(cudapin), "exec", "--require-gpu", "touch", "started")
				s.want(s.run(job...), exitGate, "[driver-missing]")
				// With something in the device's place, the driver is really started.
				s.write("sys/dev/nvidiactl", "")
				s.want(s.run(job...), exitGate, "[driver-")
				if _, err := os.Stat(s.path("started")); err == nil {
					t.Error("the job was started")
				}
			})
		})
	}
}
