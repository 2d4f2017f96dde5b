//go:build linux && amd64

package main

import (
	"strings"
	"testing"

	"github.com/cudapin/cudapin/testdata/fixture"
)

func reactantOnGPU(t *testing.T) *sandbox {
	s := onGPU(t, gpuNode{}, map[string]string{"Reactant_jll": "0.0.300"}, "")
	s.env["CUDAPIN_IGNORE"] = "artifact-missing"
	return s
}

func TestReactantIsNotCalledWorkingOnAGuess(t *testing.T) {
	s := reactantOnGPU(t)
	s.write("home/.julia/compiled/v1.10/Reactant_jll/a_b.ji", "")
	s.want(s.run("cudapin", "check", "--certain"), 1, "the precompile cache of Reactant_jll")
	s.must("cudapin", "set", "--reactant", "12.9")
	if o := s.run("cudapin", "check"); strings.Contains(o.stderr, "precompile cache") {
		t.Errorf("the pin has not settled it: %s", o.stderr)
	}
	s.want(s.run("cudapin", "set", "--reactant", "13.1"), 0, "keeps CUDA 12.9", "fix: rm -f ", "a_b.ji")

	s.env["REACTANT_GPU"] = "none"
	s.want(s.run("cudapin", "check", "--certain"), 1, "a GPU for Reactant")
}

func TestReactantsPinIsExportedAndReset(t *testing.T) {
	s := reactantOnGPU(t)
	wantIn := func(file string, want bool) {
		t.Helper()
		if text := fixture.Read(t, s.path(file)); strings.Contains(text, "gpu") != want {
			t.Errorf("%s is:\n%s", file, text)
		}
	}
	s.write("LocalPreferences.toml", "# Mine.\n")
	s.must("cudapin", "set", "--reactant", "12.9")
	s.want(s.run("cudapin", "set", "--reactant", "13.1", "--export"), 0, "is overridden")
	s.must("cudapin", "set", "--reactant", "12.9", "--export")
	wantIn("LocalPreferences.toml", false)
	wantIn("Project.toml", true)
	s.must("cudapin", "reset")
	wantIn("Project.toml", false)

	s.write("LocalPreferences.toml", "[Reactant_jll]\ngpu = 'rocm'\n")
	s.must("cudapin", "reset")
	wantIn("LocalPreferences.toml", true)
}
