//go:build realworld && linux && amd64

package main

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/testdata/fixture"
)

// cuda511 holds the releases of a project on CUDA.jl 5.11.
var cuda511 = map[string]string{
	"CUDA":                   "5.11.3",
	"CUDA_Compiler_jll":      "0.4.4+1",
	"CUDA_Driver_jll":        "13.3.0+1",
	"CUDA_Runtime_Discovery": "2.1.0",
	"CUDA_Runtime_jll":       "0.21.0+1",
}

// addLargeManifest gives the project a Manifest of 105 KB. All its packages are installed, and the runtime's JLL has a cache that fits and one that does not.
func (s *sandbox) addLargeManifest() {
	depot := s.path("home/.julia")
	fixture.Standin(s, s.path("unused"), depot)
	fixture.Cache(s, depot, "1.12/local-12.4")
	fixture.Cache(s, depot, "1.12/pinned-12.4")
	s.write("app/Manifest.toml", fixture.LargeManifest("1.12.5", cuda511, 104_000))
	config, err := prefs.Load(prefs.Options{Dir: s.dir, Project: s.dir, Env: s.env})
	fixture.Must(s, err)
	_, packages, err := config.Manifest()
	fixture.Must(s, err)
	for _, p := range packages {
		fixture.Write(s, filepath.Join(depot, "packages", p.Name, p.Slug(), "README.md"), "")
	}

	var status struct{ Caches []struct{ State string } }
	fixture.Must(s, json.Unmarshal([]byte(s.must("cudapin", "status", "--json")), &status))
	if len(status.Caches) != 2 {
		s.Fatalf("the check reads these caches: %v", status.Caches)
	}
}

// buildYardsticks makes an empty Go program, and the builds of cudapin other than the release's.
func buildYardsticks(b *testing.B, s *sandbox) {
	s.write("empty/main.go", "package main\n\nfunc main() {}\n")
	for program, source := range map[string]string{"empty": s.path("empty/main.go"), "plain": "."} {
		cmd := exec.CommandContext(b.Context(), "go", "build", "-o", s.path("bin/"+program), source)
		cmd.Env = append(cmd.Environ(), "CGO_ENABLED=0")
		fixture.Must(b, cmd.Run())
	}
	build(b, s.path("bin/static"), "nodlopen")
}

// BenchmarkCheck compares a check that passes with the other ways to learn less.
func BenchmarkCheck(b *testing.B) {
	for _, name := range []string{"NoManifest", "Manifest"} {
		b.Run(name, func(b *testing.B) {
			s := busyProject(b)
			buildYardsticks(b, s)
			if name == "Manifest" {
				s.addLargeManifest()
			}
			const readPreference = `Base.get_preferences(Base.UUID("76a88914-d11a-5bdc-97e0-2f5a05c973a2"))["version"]`
			const loadCudart = "from cuda.pathfinder import load_nvidia_dynamic_lib as load; load('cudart')"
			ms := race(b, s, map[string][]string{
				"release":    {"cudapin", "check", "--strict"},
				"plain":      {"plain", "check", "--strict"},
				"static":     {"static", "check", "--strict"},
				"empty":      {"empty"},
				"julia":      {"julia", "--project", "--startup-file=no", "--compile=min", "-e", readPreference},
				"pathfinder": {tool(b, "numba/bin/python"), "-c", loadCudart},
			}, nothing)
			for _, build := range []string{"release", "plain"} {
				b.ReportMetric(ms["julia"]/ms[build], "julia/"+build)
				b.ReportMetric(ms["pathfinder"]/ms[build], "pathfinder/"+build)
			}
			for _, build := range []string{"release", "plain", "static"} {
				b.ReportMetric(ms[build]/ms["empty"], build+"/empty")
			}
		})
	}
}

// BenchmarkFailingCheck has a pin that has drifted, so that the check looks for other toolkits and makes a plan.
func BenchmarkFailingCheck(b *testing.B) {
	s := busyProject(b)
	buildYardsticks(b, s)
	s.addLargeManifest()
	s.must("cudapin", "set", "12.6")
	s.want(s.run("static", "check", "--strict"), 1, "[drift]", "fix: cudapin set 12.4")
	ms := raceUpToStatus(b, s, map[string][]string{"static": {"static", "check", "--strict"}, "empty": {"empty"}}, nothing, exitNo)
	b.ReportMetric(ms["static"]/ms["empty"], "static/empty")
}

// onLoginNode returns a project that uses artifacts, where no toolkit is loaded.
func onLoginNode(b *testing.B) *sandbox {
	s := busyProject(b)
	s.addLargeManifest()
	s.must("cudapin", "reset")
	for _, name := range []string{"JULIA_LOAD_PATH", "CUDA_HOME", "LD_LIBRARY_PATH"} {
		delete(s.env, name)
	}
	return s
}

// BenchmarkVersions compares the grid on eight node types with a check on the same types, and on none.
func BenchmarkVersions(b *testing.B) {
	s := onLoginNode(b)
	for gpu, driver := range map[string]string{"P100": "535", "V100": "535", "T4": "535", "A100": "550", "L40S": "570", "H100": "580", "GH200": "580", "B200": "580"} {
		s.must("cudapin", "nodes", "add", gpu, "--gpu", gpu, "--driver", driver)
	}
	s.must("cudapin", "set", "12.9")
	ms := race(b, s, map[string][]string{
		"versions": {"cudapin", "versions"},
		"check":    {"cudapin", "check"},
		"one-node": {"cudapin", "check", "--driver", "580", "--gpu", "H100"},
	}, nothing)
	b.ReportMetric(ms["versions"]/ms["check"], "versions/check")
	b.ReportMetric(ms["versions"]/ms["one-node"], "versions/one-node")
}

// BenchmarkPlan checks an unpinned project on a login node, so that the plan has to search for a version.
func BenchmarkPlan(b *testing.B) {
	s := onLoginNode(b)
	commands := map[string][]string{
		"unpinned": {"cudapin", "check"},
		"declared": {"cudapin", "check", "--driver", "535", "--gpu", "V100"},
	}
	s.want(s.run(commands["declared"]...), 0, "fix: cudapin set 12.")
	race(b, s, commands, nothing)
}

// BenchmarkAudit compares an audit of 10,000 projects with a check of each.
func BenchmarkAudit(b *testing.B) {
	const projects = 10_000
	s := busyProject(b)
	s.must("cudapin", "site", s.path("newer"), "12.6", "--local")
	// These are the releases and sizes of six public projects.
	kinds := []struct {
		julia    string
		releases map[string]string
		size     int
	}{
		{julia: "1.7.3", releases: map[string]string{"CUDA": "3.12.0"}, size: 35_000},
		{julia: "1.8.5", releases: map[string]string{"CUDA": "4.0.1"}, size: 26_000},
		{julia: "1.9.0", releases: map[string]string{"CUDA": "4.4.0"}, size: 42_000},
		{julia: "1.10.2", releases: map[string]string{"CUDA": "5.2.0"}, size: 86_000},
		{julia: "1.10.0", releases: map[string]string{"CUDA": "5.4.3"}, size: 35_000},
		{julia: "1.11.9", releases: cuda511, size: 104_000},
	}
	commands := map[string][]string{
		"audit":  {"cudapin", "audit", s.path("users")},
		"driver": {"cudapin", "audit", s.path("users"), "--driver", "580"},
		"site":   {"cudapin", "audit", s.path("users"), "--site", s.path("newer"), "--json"},
	}
	for k, kind := range kinds {
		manifest := fixture.LargeManifest(kind.julia, kind.releases, kind.size)
		for i := k; i < projects; i += len(kinds) {
			dir := s.path(fmt.Sprint("users/", i%200, "/", i))
			fixture.Uses(b, dir, kind.julia, kind.releases)
			fixture.Write(b, dir+"/Manifest.toml", manifest)
			fixture.Write(b, dir+"/src/main.jl", "")
		}
		commands[fmt.Sprint("check", k)] = []string{"cudapin", "check", "--project", s.path(fmt.Sprint("users/", k, "/", k))}
	}
	s.want(s.run(commands["audit"]...), 1, fmt.Sprint("of ", projects, " CUDA projects"))

	ms := raceUpToStatus(b, s, commands, nothing, exitNo)
	separateCheck := 0.0
	for k := range kinds {
		separateCheck += ms[fmt.Sprint("check", k)] / float64(len(kinds))
	}
	for _, name := range []string{"audit", "driver", "site"} {
		b.ReportMetric(separateCheck/(ms[name]/projects), "check/"+name)
	}
}

func BenchmarkNeeds(b *testing.B) {
	s := realSandbox(b, "")
	lib := tool(b, "math-12.4/lib")
	s.write("solve.c", "int cusolverDnCreate(void *); int main(void) { void *h; return cusolverDnCreate(&h); }\n")
	s.must("gcc", "solve.c", "-o", "solve", lib+"/libcusolver.so.11", "-Wl,-rpath,"+lib)
	program := fixture.Read(b, s.path("solve"))
	for i := range 10_000 {
		s.write(fmt.Sprint("many/", i%100, "/", i), program)
	}
	race(b, s, map[string][]string{"needs": {build(b, s.path("bin/release"), ""), "needs", "many"}}, nothing)
}
