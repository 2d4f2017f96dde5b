//go:build realworld && linux && amd64

package main

import (
	"maps"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/testdata/fixture"
)

// moduleSystem is a way to load a site's modulefile.
type moduleSystem struct {
	name string
	// init is the bash code that defines the module command.
	init string
	// file is the site's modulefile, and suffix is how its link must end.
	file, suffix string
}

func moduleSystems(t *testing.T) []moduleSystem {
	modulecmd := tool(t, "environment-modules/usr/lib/x86_64-linux-gnu/modulecmd.tcl")
	environmentModules := `module() { eval "$(tclsh ` + modulecmd + ` bash "$@")"; }` + "\n"
	return []moduleSystem{
		{name: "Lmod, Lua", init: lmod, file: "modulefile.lua", suffix: ".lua"},
		{name: "Lmod, Tcl", init: lmod, file: "modulefile.tcl"},
		{name: "Environment Modules", init: environmentModules, file: "modulefile.tcl"},
	}
}

const awkwardValue = `:/a&b it's "c" $(echo d) [e] \f {g`

// twoSites makes a site for 12.4 and one for 12.6. They are the modules
// julia-cuda/VERSION, and the second is also "newer".
func twoSites(t *testing.T, system moduleSystem) *sandbox {
	s := realSandbox(t, "1.12")
	s.env["MODULEPATH"] = s.path("modules")
	for _, version := range []string{"12.4", "12.6"} {
		dir := s.path(`site's $x [y] ` + version)
		fixture.Toolkit(t, s.path("cuda-"+version), version)
		s.must("cudapin", "site", dir, version, "--local", "--toolkit", "cuda-"+version,
			"--env", "SHARED="+awkwardValue+version, "--env", "ONLY_"+version[3:]+"=yes", "--env", "EMPTY=")
		fixture.Link(t, s.path("modules/julia-cuda/"+version+system.suffix), filepath.Join(dir, system.file))
		fixture.Link(t, s.path("activate-"+version), filepath.Join(dir, "activate.sh"))
	}
	fixture.Link(t, s.path("modules/newer/1"+system.suffix), s.path("modules/julia-cuda/12.6"+system.suffix))
	return s
}

// environmentAfter runs bash code, and returns the variables that do not belong to the module system.
func (s *sandbox) environmentAfter(system moduleSystem, code string) map[string]string {
	s.Helper()
	bookkeeping := regexp.MustCompile(`^(_ModuleTable|__LMOD_|__MODULES_|LMOD_|_LMFILES_|BASH_FUNC|MODULEPATH)`)
	env := map[string]string{}
	for pair := range strings.SplitSeq(s.must("bash", "-c", system.init+code+" && env -0"), "\x00") {
		name, value, _ := strings.Cut(pair, "=")
		if !bookkeeping.MatchString(name) && (name != "LOADEDMODULES" || value != "") {
			env[name] = value
		}
	}
	return env
}

func (s *sandbox) wantEnvironment(system moduleSystem, code string, want map[string]string) {
	s.Helper()
	got := s.environmentAfter(system, code)
	names := maps.Clone(want)
	maps.Copy(names, got)
	for name := range names {
		value, isSet := got[name]
		wanted, shouldBeSet := want[name]
		if value != wanted || isSet != shouldBeSet {
			s.Errorf("after %s: %s is %q (set: %t), want %q", code, name, value, isSet, wanted)
		}
	}
}

func TestRealLastSiteReplacesTheOther(t *testing.T) {
	users := map[string]map[string]string{
		"bare":       {},
		"own values": {"JULIA_LOAD_PATH": ":/mine", "CUDA_HOME": "/my cuda", "SHARED": "a:b&c", "LD_LIBRARY_PATH": "/my/lib"},
	}
	for _, system := range moduleSystems(t) {
		for user, env := range users {
			t.Run(system.name+"/"+user, func(t *testing.T) {
				t.Parallel()
				s := twoSites(t, system)
				maps.Copy(s.env, env)
				start := s.environmentAfter(system, "true")
				older := s.environmentAfter(system, "module load julia-cuda/12.4")
				newer := s.environmentAfter(system, "module load newer/1")
				if older["SHARED"] != awkwardValue+"12.4" || newer["CUDA_HOME"] != s.path("cuda-12.6") {
					t.Fatalf("the modules set %q and %q", older, newer)
				}

				const both = "module load julia-cuda/12.4 && module load newer/1"
				s.wantEnvironment(system, both, newer)
				s.wantEnvironment(system, "module load newer julia-cuda/12.4", older)
				s.wantEnvironment(system, both+" && module load julia-cuda/12.4", older)
				s.wantEnvironment(system, "module load julia-cuda/12.6 && module load newer/1", newer)
				s.wantEnvironment(system, "module load julia-cuda/12.6 julia-cuda/12.4 julia-cuda/12.4", older)
				s.wantEnvironment(system, "module load newer/1 && module switch newer/1 julia-cuda/12.4", older)
				s.wantEnvironment(system, "module load julia-cuda/12.4 && module show newer/1 && module refresh", older)
				s.wantEnvironment(system, both+" && module unload newer", start)
				s.wantEnvironment(system, both+" && module purge", start)
				s.wantEnvironment(system, ". ./activate-12.4 && . ./activate-12.6 && cudapin_deactivate", start)
			})
		}
	}
}

func TestRealJuliaSeesTheLastSite(t *testing.T) {
	for _, system := range moduleSystems(t) {
		t.Run(system.name, func(t *testing.T) {
			t.Parallel()
			s := twoSites(t, system)
			s.write("pins.jl", "using Dates\n"+fixture.Read(t, repository+"/testdata/julia/pins.jl"))
			for _, code := range []string{
				"module load julia-cuda/12.4 && module load julia-cuda/12.6",
				". ./activate-12.4 && module load julia-cuda/12.6",
				"module load julia-cuda/12.4 && . ./activate-12.6",
			} {
				o := s.run("bash", "-c", system.init+code+" && julia --compile=min pins.jl && cudapin check --strict")
				s.want(o, 0, "12.6 true 12.6 true\n")
			}
		})
	}
}

func TestRealSiteHidesAUsersToolkitFromDebians(t *testing.T) {
	for _, system := range moduleSystems(t) {
		t.Run(system.name, func(t *testing.T) {
			t.Parallel()
			s := realSandbox(t, "")
			fixture.Tree(t, s.path("sys/usr"), "lib/x86_64-linux-gnu/libcudart.so.12=12.4 lib/nvidia-cuda-toolkit/libdevice/libdevice.10.bc")
			s.must("cudapin", "site", "site", "12.4", "--local", "--toolkit", "sys/usr")
			fixture.Link(t, s.path("modules/site/1"+system.suffix), s.path("site/"+system.file))
			s.env["MODULEPATH"] = s.path("modules")
			s.env["CUDA_HOME"] = "/mine"
			if home, isSet := s.environmentAfter(system, "module load site")["CUDA_HOME"]; isSet {
				t.Errorf("CUDA_HOME is still %q", home)
			}
			want := s.environmentAfter(system, "true")
			if system.name == "Lmod, Tcl" {
				delete(want, "CUDA_HOME") // Lmod cannot restore it
			}
			s.wantEnvironment(system, "module load site && module unload site", want)
		})
	}
}

func TestRealModuleHelp(t *testing.T) {
	for _, system := range moduleSystems(t) {
		t.Run(system.name, func(t *testing.T) {
			t.Parallel()
			s := twoSites(t, system)
			s.want(s.run("bash", "-c", system.init+"module help julia-cuda/12.4"), 0, "this site's CUDA version", "cudapin check")
		})
	}
}
