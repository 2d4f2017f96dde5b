//go:build realworld && linux && amd64

package main

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/testdata/fixture"
)

var julias = []string{"1.10", "1.12"}

// tool returns a path among what testdata/install-tools.sh installs. A missing tool is a failure.
func tool(t testing.TB, path string) string {
	t.Helper()
	home, _ := os.UserHomeDir()
	path = filepath.Join(cmp.Or(os.Getenv("CUDAPIN_REALWORLD"), home+"/.cache/cudapin-realworld"), path)
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("%v; run testdata/install-tools.sh", err)
	}
	return path
}

// realSandbox has the system's programs on its PATH, and a real Julia of the version given, if any.
func realSandbox(t testing.TB, julia string) *sandbox {
	t.Helper()
	s := newSandbox(t)
	s.useSystem(julia)
	return s
}

func (s *sandbox) useSystem(julia string) {
	fixture.Must(s, os.Remove(s.path("sys/usr/bin/gcc")))
	s.env["PATH"] += ":/usr/bin:/bin:/usr/sbin:/sbin"
	// With no configuration the real sinfo would look for a cluster in the DNS.
	s.env["SLURM_CONF"] = os.DevNull
	if julia != "" {
		fixture.Link(s, s.path("sys/usr/bin/julia"), tool(s, "julia-"+julia+"/bin/julia"))
	}
}

// build makes the binary as a release does.
func build(t testing.TB, path, tags string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", "build", "-trimpath", "-ldflags=-s -w", "-tags", "urfave_cli_no_docs,"+tags, "-o", path, ".")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return path
}

// juliaSees returns the runtime's and the compiler's pins as the real Julia has them, or "throws".
func (s *sandbox) juliaSees(args ...string) string {
	s.Helper()
	script, err := filepath.Abs(repository + "/testdata/julia/pins.jl")
	fixture.Must(s, err)
	return s.must(append(append([]string{"julia", "--startup-file=no", "--compile=min"}, args...), script)...)
}

func (s *sandbox) cudapinSees(args ...string) string {
	s.Helper()
	o := s.run(append([]string{"cudapin", "status", "--json"}, args...)...)
	if r := s.report(o); o.status == 0 {
		return strings.TrimSpace(pins(r.Runtime, r.Compiler))
	}
	return "throws"
}
