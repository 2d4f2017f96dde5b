//go:build realworld && linux && amd64

package main

import (
	"fmt"
	"os/exec"
	"testing"

	"github.com/cudapin/cudapin/testdata/fixture"
)

func BenchmarkCheck(b *testing.B) {
	s := busyProject(b)
	s.write("empty/main.go", "package main\n\nfunc main() {}\n")
	fixture.Must(b, exec.CommandContext(b.Context(), "go", "build", "-o", s.path("bin/empty"), s.path("empty/main.go")).Run())
	build(b, s.path("bin/static"), "nodlopen")
	ms := race(b, s, map[string][]string{
		"check": {"cudapin", "check", "--strict"}, "static": {"static", "check", "--strict"}, "empty": {"empty"},
		"julia": {"julia", "--project", "--startup-file=no", "--compile=min", "-e",
			`Base.get_preferences(Base.UUID("76a88914-d11a-5bdc-97e0-2f5a05c973a2"))["version"]`},
		"pathfinder": {tool(b, "numba/bin/python"), "-c", "from cuda.pathfinder import load_nvidia_dynamic_lib as load; load('cudart')"},
	}, nothing)
	b.ReportMetric(ms["julia"]/ms["check"], "julia/check")
	b.ReportMetric(ms["pathfinder"]/ms["check"], "pathfinder/check")
	b.ReportMetric(ms["check"]/ms["empty"], "check/empty")
	b.ReportMetric(ms["static"]/ms["empty"], "static/empty")
}

func BenchmarkNeeds(b *testing.B) {
	s, lib := realSandbox(b, ""), tool(b, "math-12.4/lib")
	s.write("solve.c", "int cusolverDnCreate(void *); int main(void) { void *h; return cusolverDnCreate(&h); }\n")
	s.must("gcc", "solve.c", "-o", "solve", lib+"/libcusolver.so.11", "-Wl,-rpath,"+lib)
	program := fixture.Read(b, s.path("solve"))
	for i := range 10_000 {
		s.write(fmt.Sprint("many/", i%100, "/", i), program)
	}
	race(b, s, map[string][]string{"needs": {build(b, s.path("bin/release"), ""), "needs", "many"}}, nothing)
}
