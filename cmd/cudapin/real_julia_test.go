//go:build realworld && linux && amd64

package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/testdata/fixture"
)

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func randomTables(r *rand.Rand, prefix string) (text string) {
	for _, pkg := range []string{prefs.Runtime, prefs.Compiler} {
		if r.IntN(5) < 2 {
			continue
		}
		text += "[" + prefix + pkg + "]\n" +
			pick(r, "", "", "version = \"12.4\"\n", "version = 'v11.8.1' # old\n", "version = \"13\"\n", "version = \"local\"\n", "version = 12.6\n", "version = \"12.x\"\n") +
			pick(r, "", "", "", "local = \"true\"\n", "local = true\n", "local = \"false\"\n", "local = \"1\"\n", "local = \"yes\"\n") +
			pick(r, "", "", "", "actual_version = \"12.2\"\n") +
			pick(r, "", "", "", "", "__clear__ = [\"local\"]\n", "__clear__ = [\"version\", \"local\"]\n", "__clear__ = \"version\"\n")
	}
	return text
}

func (s *sandbox) randomLayer(r *rand.Rand, dir, extra string) {
	runtimeOnly, _, _ := strings.Cut(fixture.Listing, "CUDA_Compiler")
	for _, name := range pick(r, []string{"Project.toml"}, []string{"Project.toml"}, []string{"JuliaProject.toml"}, []string{"Project.toml", "JuliaProject.toml"}, nil) {
		listing := strings.Replace(pick(r, fixture.Listing, fixture.Listing, fixture.Listing, runtimeOnly, ""), "extras", pick(r, "extras", "deps", "weakdeps"), 1)
		s.write(dir+"/"+name, listing+extra+pick(r, "", randomTables(r, "preferences.")))
	}
	for _, name := range pick(r, []string{"LocalPreferences.toml"}, []string{"LocalPreferences.toml"}, []string{"LocalPreferences.toml", "JuliaLocalPreferences.toml"}, nil) {
		s.write(dir+"/"+name, "[MPIPreferences]\nbinary = \"system\"\n"+randomTables(r, ""))
	}
}

func TestRealJuliaAgreesOnRandomStacks(t *testing.T) {
	for _, julia := range julias {
		for seed := range uint64(40) {
			t.Run(fmt.Sprint(julia, "/", seed), func(t *testing.T) {
				t.Parallel()
				s, r := realSandbox(t, julia), rand.New(rand.NewPCG(seed, 0))
				for _, dir := range []string{"work/app", "a", "b", "depot/environments/v" + julia, "home/.julia/environments/v" + julia, "depot/environments/named"} {
					s.randomLayer(r, dir, "")
				}
				s.randomLayer(r, "work", "[workspace]\nprojects = [\"app\"]\n")
				for _, pair := range [][2]string{{"JULIA_LOAD_PATH", pick(r, "", ":$/a", ":$/a:$/b", "@:@named:$/b:@stdlib", "$/a:")},
					{"JULIA_DEPOT_PATH", pick(r, "", "$/depot:", ":$/depot", "$/depot:$/home/.julia:")}} {
					if pair[1] != "" {
						s.env[pair[0]] = strings.ReplaceAll(pair[1], "$", s.root)
					}
				}
				for _, command := range []string{"", pick(r, "set 12.9 --local", "set 12.9", "set 12.9 --legacy", "set 12.9 --export --no-local"),
					pick(r, "set --no-local", "set --no-version", "set 11.7 --only compiler", "set --local"), pick(r, "reset", "reset --no-inherit")} {
					var said outcome
					if command != "" {
						said = s.run(strings.Fields("cudapin --project work/app " + command)...)
					}
					got, want := s.cudapinSees("--project", "work/app"), s.juliaSees("--project=work/app")
					if got != want || said.status > 1 {
						t.Fatalf("after %q cudapin sees %s and Julia %s\n%s%s", command, got, want, said.stderr,
							s.run("cudapin", "status", "--explain", "--project", "work/app").stdout)
					}
					if seen := strings.Fields(want); strings.HasPrefix(command, "set 12.9") && !strings.Contains(said.stderr, "overridden") &&
						(seen[0] != "12.9" || !slices.Equal(seen[:2], seen[2:])) {
						t.Fatalf("after %q Julia sees %s, and there was no warning", command, want)
					}
				}
			})
		}
	}
}

// This keeps both the recorded answers and the script that asks Julia honest.
func TestRealJuliaGivesTheRecordedAnswers(t *testing.T) {
	for _, c := range scenarios(t, "resolution.json") {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			s := c.build(t)
			s.useSystem(c.Julia[:4])
			var args []string
			if c.Project != nil {
				args = []string{"--project=" + *c.Project}
			}
			want := strings.TrimSpace(pins(c.Expect.Runtime, c.Expect.Compiler))
			if c.Expect.JuliaError == "throws" {
				want = "throws"
			}
			if got := s.juliaSees(args...); got != want {
				t.Errorf("Julia sees %s, not %s", got, want)
			}
		})
	}
}

func TestRealJuliaHasOurDialect(t *testing.T) {
	var dialect map[string][]string
	fixture.Must(t, json.Unmarshal([]byte(fixture.Read(t, repository+"/testdata/cases/dialect.json")), &dialect))
	for _, julia := range julias {
		s := realSandbox(t, julia)
		for verdict, texts := range dialect {
			words := []string{"julia", "-e", `for file in ARGS; println(try Base.parsed_toml(abspath(file)); "accepted" catch; "rejected" end) end`}
			for i, text := range texts {
				words = append(words, fmt.Sprint(verdict, i))
				s.write(words[len(words)-1], text)
			}
			for i, got := range strings.Fields(s.must(words...)) {
				if got != verdict {
					t.Errorf("Julia %s %s %q", julia, got, texts[i])
				}
			}
		}
	}
}

// recorder is a package with the runtime's UUID that keeps the version it was compiled with, as the JLL does.
const recorder = `module CUDA_Runtime_jll
const uuid = Base.UUID("76a88914-d11a-5bdc-97e0-2f5a05c973a2")
Base.record_compiletime_preference(uuid, "version")
const table = Base.get_preferences(uuid)
const version = get(table, "actual_version", table["version"])
end
`

// develop makes app a project that depends on a package with the runtime's name and UUID.
func (s *sandbox) develop(source string) {
	uuid := prefs.UUID(prefs.Runtime)
	s.write("dev/Project.toml", fmt.Sprintf("name = %q\nuuid = %q\n", prefs.Runtime, uuid))
	s.write("dev/src/CUDA_Runtime_jll.jl", source)
	s.write("app/Project.toml", fmt.Sprintf("[deps]\nCUDA_Runtime_jll = %q\n", uuid))
	s.write("app/Manifest.toml", fmt.Sprintf("manifest_format = \"2.0\"\n[[deps.CUDA_Runtime_jll]]\nuuid = %q\npath = \"../dev\"\n", uuid))
	s.env["JULIA_PROJECT"] = s.path("app")
}

func (s *sandbox) wantCompiled(version string) {
	s.Helper()
	if got := s.must("julia", "-e", "using CUDA_Runtime_jll; print(CUDA_Runtime_jll.version)"); got != version {
		s.Fatalf("the package was compiled for %s, not %s", got, version)
	}
}

func TestRealUpgradeIsDriftAndRecompiles(t *testing.T) {
	for _, julia := range julias {
		s := realSandbox(t, julia)
		s.develop(recorder)
		s.env["CUDA_HOME"], s.env["CUDAPIN_IGNORE"] = tool(t, "cudart-12.4"), "component-missing"
		s.must("cudapin", "set", "--local")
		s.must("cudapin", "check", "--strict")
		s.wantCompiled("12.4")

		s.env["CUDA_HOME"] = tool(t, "cudart-12.6")
		s.want(s.run("cudapin", "check"), 0, "[drift]")
		s.want(s.run("cudapin", "check", "--strict"), 1, "[drift]")
		s.wantCompiled("12.4")
		s.must("cudapin", "set", "--detect")
		s.must("cudapin", "check", "--strict")
		s.wantCompiled("12.6")
	}
}

func TestRealJuliaOptions(t *testing.T) {
	s := realSandbox(t, "1.12")
	s.must("cudapin", "set", "12.4", "--project", "app")
	s.write("app/bin/main.jl", fixture.Read(t, repository+"/testdata/julia/pins.jl"))
	s.dir = s.path("app/bin")
	s.env["CUDAPIN_IGNORE"] = "project-missing" // Some of the options name this directory, which has no project.
	for _, options := range []string{"", "--project", "--proj", "--project=..", "--project=.", "--project=", "--project=@script", "--project=@script/..", "--project=@script ../bin/main.jl",
		"-t 1 --project", "-qt 1 -O 1 --project", "--startup-file no --project=@.", "--optimize --project", "main.jl --project", "--project --"} {
		o := s.want(s.run(strings.Fields("cudapin exec --json -- julia "+options+" main.jl")...), 0)
		line, seen, _ := strings.Cut(o.stdout, "\n")
		if r := s.report(outcome{stdout: line + "\n"}); pins(r.Runtime, r.Compiler) != seen {
			t.Errorf("with %q cudapin judged %sand Julia saw %s", options, pins(r.Runtime, r.Compiler), seen)
		}
	}
}

func TestRealJuliaUsesWhatWasFetched(t *testing.T) {
	for _, julia := range julias {
		s, server := realSandbox(t, julia), fixture.NewServer()
		defer server.Close()
		uuid := prefs.UUID(prefs.Runtime)
		library := fixture.Pack(map[string]string{"libcudart.so": fixture.Read(t, tool(t, "cudart-12.6/lib/libcudart.so.12"))})
		source := fixture.Pack(map[string]string{"Artifacts.toml": library.TOML("CUDA_Runtime", "12.6", server.URL+"/unused")})
		server.Put("/package/"+uuid+"/"+source.Tree, source.Archive)
		server.Put("/artifact/"+library.Tree, library.Archive)
		s.write("app/Project.toml", fmt.Sprintf("[deps]\nCUDA_Runtime_jll = %q\n", uuid))
		s.write("app/Manifest.toml", fmt.Sprintf("manifest_format = \"2.0\"\n[[deps.CUDA_Runtime_jll]]\nuuid = %q\ngit-tree-sha1 = %q\n", uuid, source.Tree))
		s.env["JULIA_PROJECT"], s.env["JULIA_PKG_SERVER"] = s.path("app"), server.URL
		s.must("cudapin", "set", "12.6")
		s.must("cudapin", "fetch")
		unlogged := s.path("home/.julia/artifacts/" + strings.Repeat("ab", 20))
		fixture.Write(t, unlogged+"/x", "")

		got := s.must("julia", "-e", `using Pkg, Pkg.Artifacts, Dates, Libdl
			Pkg.gc(collect_delay=Second(0)); Pkg.gc(collect_delay=Second(0))
			slug = Base.version_slug(Base.UUID(ARGS[1]), Base.SHA1(ARGS[2]))
			toml = joinpath(DEPOT_PATH[1], "packages", "CUDA_Runtime_jll", slug, "Artifacts.toml")
			platform = Base.BinaryPlatforms.HostPlatform(); platform["cuda"] = "12.6"
			dir = ensure_artifact_installed("CUDA_Runtime", toml; platform)
			version = Ref{Cint}()
			ccall(dlsym(dlopen(joinpath(dir, "libcudart.so")), :cudaRuntimeGetVersion), Cint, (Ptr{Cint},), version)
			print(Pkg.Artifacts.verify_artifact(artifact_hash("CUDA_Runtime", toml; platform)), " ", version[])`, uuid, source.Tree)
		if _, err := os.Stat(unlogged); got != "true 12060" || len(server.Requests()) != 2 || err == nil {
			t.Errorf("Julia %s printed %q after %d requests; the unlogged artifact: %v", julia, got, len(server.Requests()), err)
		}
	}
}
