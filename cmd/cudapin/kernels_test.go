//go:build linux && amd64

package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/testdata/fixture"
)

// TestKernelCases holds the exit status to where the real CUDA.jl did and did not get a kernel compiled.
func TestKernelCases(t *testing.T) {
	var cases []struct {
		Name, Preferences, Toolkit string
		Packages                   map[string]string
		Works, Fails               []string
	}
	fixture.Must(t, json.Unmarshal([]byte(fixture.Read(t, repository+"/testdata/cases/kernels.json")), &cases))
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			s := newSandbox(t)
			s.dir = s.path("app")
			fixture.Uses(t, s.dir, "", c.Packages)
			s.write("app/LocalPreferences.toml", c.Preferences)
			s.env["JULIA_CUDA_USE_COMPAT"] = "false"
			if c.Toolkit != "" {
				fixture.Toolkit(t, s.path("cuda"), c.Toolkit)
				fixture.Tree(t, s.path("cuda"), "bin/compute-sanitizer lib64/libnvToolsExt.so.1")
				s.env["CUDA_HOME"] = s.path("cuda")
			}
			for status, nodes := range [][]string{c.Works, c.Fails} {
				for _, node := range nodes {
					driver, gpu, _ := strings.Cut(node, " ")
					if o := s.run("cudapin", "check", "--julia", "1.10.4", "--driver", driver, "--gpu", gpu); o.status != status {
						t.Errorf("%s: got status %d, want %d:\n%s%s", node, o.status, status, o.stdout, o.stderr)
					}
				}
			}
		})
	}
}
