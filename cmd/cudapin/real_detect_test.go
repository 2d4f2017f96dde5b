//go:build realworld && linux && amd64

package main

import (
	"path/filepath"
	"testing"

	"github.com/cudapin/cudapin/testdata/fixture"
)

// Each library is copied under its SONAME alone, so that only its code can tell the version.
func TestRealLibcudartOfEachProcessor(t *testing.T) {
	for version, debianPackage := range map[string]string{"11.8": "libcudart11.0", "12.4": "libcudart12"} {
		for _, arch := range []string{"amd64", "arm64", "ppc64el"} {
			t.Run(version+"/"+arch, func(t *testing.T) {
				s := realSandbox(t, "")
				soname := fixture.Soname(version)
				paths, _ := filepath.Glob(tool(t, debianPackage+"/"+arch) + "/usr/lib/*/" + soname)
				if len(paths) != 1 {
					t.Fatalf("the package has these: %v", paths)
				}
				s.write("cuda/lib64/"+soname, fixture.Read(t, paths[0]))
				s.wantJSON("detect --toolkit cuda", "toolkits.0.version", version, "toolkits.0.version_from", "library")
			})
		}
	}
}

func TestRealStaticBuildAsksNvidiaSMI(t *testing.T) {
	s := realSandbox(t, "")
	// A build has no hook for a made-up root, so the device node is made up in a mount namespace.
	static := build(t, s.path("static/cudapin"), "nodlopen")
	s.write("bin/nvidia-smi", "#!/bin/sh\necho 7.0\n")
	s.env["PATH"] = s.path("bin") + ":" + s.env["PATH"]
	s.env["LD_LIBRARY_PATH"] = tool(t, "compat-12.9/cuda-compat")
	script := `mount -t tmpfs none /dev && touch /dev/nvidiactl && exec "$0" check --json --no-project`
	s.want(s.run("unshare", "--mount", "sh", "-c", script, static), 0, `"gpus":["7.0"]`)
}

func TestRealAddOnsInALinkTree(t *testing.T) {
	s := realSandbox(t, "1.12")
	link := []string{"cudapin", "link", "tree"}
	for _, prefix := range []string{"cudss-0.7", "math-12.4", "nccl-2.29", "sanitizer-12.9"} {
		link = append(link, "--toolkit", tool(t, prefix))
	}
	// That cuDSS was built for CUDA 13.
	s.want(s.run(link...), 0, "cudss cannot load: no toolkit given has libcublas.so.13", "takes cudss from another major")
	s.want(s.run("cudapin", "detect", "--components", "--toolkit", "tree"), 0, "tree/lib64/libcudss.so\n", "tree/lib64/libnccl.so\n")
	s.want(s.run(s.path("tree/bin/compute-sanitizer"), "--version"), 0, "Compute Sanitizer")

	// The real loader must agree, given the names that CUDA.jl's search tries first.
	loads := s.must("julia", "--startup-file=no", "-e", `using Libdl
		for name in ARGS; print(name, "=", dlopen("tree/lib64/lib$name.so"; throw_error=false) !== nothing, " "); end`,
		"cusolver", "nccl", "cudss")
	if loads != "cusolver=true nccl=true cudss=false" {
		t.Errorf("Julia says %s", loads)
	}
}

// strace holds up the calls on one path, as a file server that does not answer would.
func TestRealSlowPathGetsANote(t *testing.T) {
	s := realSandbox(t, "")
	s.write("hung/README", "")
	s.env["PATH"] = s.path("hung") + ":" + s.env["PATH"]
	hung := s.path("hung/ptxas")
	o := s.run("strace", "-f", "-qq", "-o", "/dev/null", "-P", hung, "-e", "inject=%file:delay_enter=4s", "cudapin", "detect")
	s.want(o, 1, "note: still waiting; a filesystem")
}
