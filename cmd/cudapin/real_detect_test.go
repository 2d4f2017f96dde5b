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
