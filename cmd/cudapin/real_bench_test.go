//go:build realworld && linux && amd64

package main

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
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

// BenchmarkInstall installs real cuBLAS and cuRAND as one artifact, so that none gains by fetching several at once.
func BenchmarkInstall(b *testing.B) {
	s, server := realSandbox(b, "1.12"), fixture.NewServer()
	defer server.Close()
	hashes := strings.Fields(s.must("sh", "-c", `mkdir -p tree/lib && cp -d "$0"/libcublas* "$0"/libcurand* tree/lib && tar -C tree -czf a.tar.gz lib &&
		julia -e 'using Pkg; println(bytes2hex(Pkg.GitTools.tree_hash("tree")))' && sha256sum a.tar.gz && du -sb tree a.tar.gz`,
		tool(b, "math-12.4/targets/x86_64-linux/lib")))
	b.Logf("%s bytes unpacked, %s packed", hashes[3], hashes[5])
	url := server.Handle("/a", func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, s.path("a.tar.gz")) })
	s.write("Artifacts.toml", fmt.Sprintf("[A]\ngit-tree-sha1 = %q\n[[A.download]]\nurl = %q\nsha256 = %q\n", hashes[0], url, hashes[1]))
	s.must("cudapin", "set", "12.4")
	ms := race(b, s, map[string][]string{
		"fetch": {build(b, s.path("bin/release"), ""), "fetch", "--artifacts-toml", "Artifacts.toml"},
		"julia": {"julia", "--startup-file=no", "-e", `using Pkg.Artifacts; ensure_artifact_installed("A", abspath("Artifacts.toml"))`},
		"tar":   {"sh", "-c", "mkdir -p home/.julia/artifacts && curl -s " + url + " | tar -xz -C home/.julia/artifacts"},
	}, func() { fixture.Must(b, os.RemoveAll(s.path("home/.julia/artifacts"))) })
	b.ReportMetric(ms["julia"]/ms["fetch"], "julia/fetch")
	b.ReportMetric(ms["tar"]/ms["fetch"], "tar/fetch")
}
