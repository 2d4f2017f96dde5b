//go:build linux && amd64

package artifacts

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/testdata/fixture"
)

// project is a directory with a project, a depot, and no package server.
type project struct {
	testing.TB
	root     string
	env      map[string]string
	manifest string
	clock    *fixture.Clock
}

func newProject(t testing.TB, preferences string) *project {
	t.Helper()
	p := &project{TB: t, root: t.TempDir(), manifest: "manifest_format = \"2.0\"\n", clock: fixture.NewClock()}
	p.env = map[string]string{"JULIA_DEPOT_PATH": p.root + "/depot:" + p.root + "/shared", "JULIA_PKG_SERVER": ""}
	p.write("app/Project.toml", fixture.Listing)
	p.write("app/LocalPreferences.toml", preferences)
	return p
}

func (p *project) write(name, content string) { fixture.Write(p, filepath.Join(p.root, name), content) }

const otherUUID = "4d6d38e4-5b87-5e63-912a-873ff2d649b7"

// list adds a package to the Manifest. source is its path or git-tree-sha1 line.
func (p *project) list(name, version, source string, deps ...string) {
	uuid := prefs.UUID(name)
	if uuid == "" {
		uuid = otherUUID
	}
	p.manifest += fmt.Sprintf("[[deps.%s]]\nuuid = %q\nversion = %q\n%s\ndeps = %s\n", name, uuid, version, source,
		strings.ReplaceAll(fmt.Sprintf("%q", deps), " ", ", "))
	p.write("app/Manifest.toml", p.manifest)
}

func (p *project) develop(name, version, artifacts string, deps ...string) {
	p.write("dev/"+name+"/Artifacts.toml", artifacts)
	p.list(name, version, fmt.Sprintf("path = \"../dev/%s\"", name), deps...)
}

func (p *project) config() *prefs.Config {
	config, err := prefs.Load(prefs.Options{Env: p.env, Dir: p.root, Project: "app", Julia: "1.12.5"})
	fixture.Must(p, err)
	return config
}

func (p *project) plan(opts Options) *Plan {
	opts.Env = p.env
	plan, err := Select(p.config(), opts)
	fixture.Must(p, err)
	plan.clock = p.clock
	return plan
}

// entries makes an artifact for each label, such as 12.4 or 12.4/aarch64/jetson. Its hash spells the label.
func entries(name string, labels ...string) (text string) {
	for _, label := range labels {
		parts := append(strings.Split(label, "/"), "x86_64")
		text += fmt.Sprintf("[[%s]]\nos = \"linux\"\narch = %q\ngit-tree-sha1 = \"%x\"\n", name, parts[1], fmt.Sprintf("%-20s", label))
		if parts[0] != "any" {
			text += fmt.Sprintf("cuda = %q\n", parts[0])
		}
		if len(parts) > 3 {
			text += fmt.Sprintf("cuda_platform = %q\n", parts[2])
		}
	}
	return text
}

func chosen(inventory *Inventory) string {
	var labels []string
	for _, a := range inventory.Artifacts {
		var label string
		_, _ = fmt.Sscanf(a.Tree, "%x", &label)
		labels = append(labels, strings.TrimSpace(label))
	}
	for _, gap := range inventory.Gaps {
		if gap.Local {
			labels = append(labels, "starved")
		} else {
			labels = append(labels, "gap")
		}
	}
	return strings.Join(labels, " ")
}

func TestHooks(t *testing.T) {
	pin := func(version string) string { return fixture.Pin(version, false) }
	const (
		runtimeOnly = "[CUDA_Runtime_jll]\nversion = \"12.4\"\n"
		legacy      = "[CUDA_Runtime_jll]\nversion = \"local\"\nactual_version = \"12.4\"\n"
		split       = runtimeOnly + "[CUDA_Compiler_jll]\nversion = \"13.3\"\n"
		arm         = "12.4/aarch64/sbsa 12.4/aarch64/jetson 13.0/aarch64 12.4"
	)
	local := fixture.Pin("12.4", true)
	for _, c := range []struct{ pkg, release, labels, preferences, platform, want string }{
		{prefs.Runtime, "0.22.0", "12.3 12.4 12.6", pin("12.4.1"), "", "12.4"},
		{prefs.Runtime, "0.22.0", "12.6 12.8", pin("12.7"), "", "gap"},
		{prefs.Runtime, "0.22.0", "12.4", local, "", ""},
		{prefs.Runtime, "0.22.0", arm, pin("12.4"), "aarch64-linux-gnu", "12.4/aarch64/sbsa"},
		{prefs.Runtime, "0.22.0", arm, pin("12.4"), "arm64-linux-gnu-cuda_platform+jetson", "12.4/aarch64/jetson"},
		{prefs.Runtime, "0.22.0", arm, pin("13.0"), "aarch64-linux-gnu-cuda_platform+jetson", "13.0/aarch64"},
		{prefs.Runtime, "0.22.0", arm, pin("12.4"), "x86_64-w64-mingw32", "gap"},
		{prefs.Runtime, "0.22.0", arm, pin("12.4"), "x86_64-linux-musl", "gap"},
		{"CUDNN_jll", "9.13.0", "12.0 12.6 13.0", pin("12.4"), "", "12.0"},
		{"CUDNN_jll", "9.13.0", "12.0 13.0", pin("11.8"), "", "gap"},
		{"CUDNN_jll", "9.13.0", "10.1", pin("10.2"), "", "gap"},
		{"CUDNN_jll", "9.13.0", "12.9 12.10", pin("12.11"), "", "12.9"},
		{"CUDNN_jll", "9.13.0", "any 12.0", pin("12.4"), "", "12.0"},
		{"CUDNN_jll", "9.13.0", "12.0", local, "", "starved"},
		{"CUDNN_jll", "9.13.0", "12.0 none", local, "", "starved"},
		{"CUDNN_jll", "9.13.0", "12.0", legacy, "", "12.0"},
		{"Zlib_jll", "1.3.0", "any", pin("12.4"), "", ""},
		{prefs.Compiler, "0.4.4", "11 12 13", split, "", "12"},
		{prefs.Compiler, "0.4.4", "11 12 13", local, "", "12"},
		{prefs.Compiler, "0.5.1", "12.4 13.3", split, "", "13.3"},
		{prefs.Compiler, "0.5.1", "12.4 13.3", runtimeOnly, "", "12.4"},
		{prefs.Compiler, "0.5.0+1", "12.4 13.3", runtimeOnly, "", "gap"},
		{prefs.Compiler, "0.5.1", "12.4 13.3", pin("12.7"), "", "13.3 gap"},
		{prefs.Compiler, "0.5.1", "12.4 13.3", local, "", ""},
		{prefs.Driver, "13.2.1", "any", local, "", "any"},
		{prefs.Driver, "13.2.1", "any", pin("12.4"), "x86_64-w64-mingw32", ""},
	} {
		p := newProject(t, c.preferences)
		p.develop(c.pkg, c.release, entries(strings.TrimSuffix(c.pkg, "_jll"), strings.Fields(c.labels)...), prefs.Runtime)
		inventory, err := inventoryOf(p.config(), c.platform, noVersion)
		fixture.Must(t, err)
		if got := chosen(inventory); got != c.want {
			t.Errorf("%+v gave %q", c, got)
		}
	}
}

func TestJLLThatListsNoRuntimeTakesItsCPUBuild(t *testing.T) {
	for _, isLocal := range []bool{false, true} {
		p := newProject(t, fixture.Pin("12.6", isLocal))
		p.develop("SHTns_jll", "3.7.0", entries("SHTns", "12.0", "12.6", "none"), "Libdl")
		if got := chosen(p.survey(noVersion)); got != "none" {
			t.Errorf("got %q", got)
		}
	}
}

func TestSelectRefuses(t *testing.T) {
	for preferences, want := range map[string]error{
		fixture.Pin("12.4", true):                                   ErrLocal,
		"[CUDA_Runtime_jll]\nversion = \"local\"\n":                 ErrLocal,
		"[CUDA_Runtime_jll]\nversion = \"12.4\"\nlocal = \"yes\"\n": ErrLocal,
		"":                                     ErrNoVersion,
		"[CUDA_Runtime_jll]\nversion = 12.4\n": ErrNoVersion,
		fixture.Pin("12.4", false):             ErrNoManifest,
	} {
		if plan, err := Select(newProject(t, preferences).config(), Options{}); plan != nil || !errors.Is(err, want) {
			t.Errorf("%q gave %v", preferences, err)
		}
	}
	for _, triplet := range []string{"arm", "z80-linux-gnu", "x86_64-linux-gnu-fast", "x86_64-linux-gnu-cuda+12.6"} {
		if _, err := Select(newProject(t, fixture.Pin("12.4", false)).config(), Options{Platform: triplet}); !errors.Is(err, ErrPlatform) {
			t.Errorf("%q gave %v", triplet, err)
		}
	}
	if (&Plan{Inventory: Inventory{Artifacts: []Artifact{{State: Missing}}}}).Fetch(t.Context(), FetchOptions{}) == nil {
		t.Error("a plan that Select did not make could fetch")
	}
}

func TestBadListings(t *testing.T) {
	for text, want := range map[string]string{
		"[[A]]\nos = \"linux\"\n":                                 ":1: this entry of A needs both os and arch",
		"\n[A]\ngit-tree-sha1 = \"../../x\"\n":                    ":2: A needs a git-tree-sha1",
		entries("A", "any") + "[[A.download]]\nurl = \"http:\"\n": ":5: this download of A needs",
		"[A]\n[A]\n": ":2: ",
	} {
		p := newProject(t, fixture.Pin("12.4", false))
		p.write("Artifacts.toml", text)
		if _, err := Select(p.config(), Options{File: p.root + "/Artifacts.toml"}); err == nil || !strings.Contains(err.Error(), "Artifacts.toml"+want) {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

// The slugs were recorded from Julia 1.10 and 1.12.
func TestSourcesAreFoundBySlug(t *testing.T) {
	for _, c := range []struct{ name, tree, dir string }{
		{prefs.Runtime, "21c6678d5220be7a255f7e6a6fd54bc22400c102", "depot/packages/CUDA_Runtime_jll/0TNhM"},
		{prefs.Driver, "0123456789abcdef0123456789abcdef01234567", "shared/packages/CUDA_Driver_jll/QkET"},
	} {
		p := newProject(t, fixture.Pin("12.4", false))
		p.list(c.name, "1.0.0", fmt.Sprintf("git-tree-sha1 = %q", c.tree))
		if plan := p.plan(Options{}); len(plan.Sources) != 1 || len(plan.Artifacts) != 0 {
			t.Errorf("with no source: %+v", plan.Inventory)
		}
		p.write(c.dir+"/Artifacts.toml", entries("Hidden", "12.0"))
		p.write(c.dir+"/JuliaArtifacts.toml", entries("A", "12.4"))
		if plan := p.plan(Options{}); len(plan.Sources) != 0 || chosen(&plan.Inventory) != "12.4" {
			t.Errorf("with the source: %+v", plan.Inventory)
		}
	}
}

func TestOverridesAndDepots(t *testing.T) {
	tree, other := fmt.Sprintf("%x", fmt.Sprintf("%-20s", "12.4")), strings.Repeat("ab", 20)
	for _, c := range []struct{ first, second, want string }{
		{"", "", "present /shared/artifacts/" + tree + " false"},
		{"", tree + ` = "$R/app"`, "overridden /app false"},
		{tree + ` = ""`, tree + ` = "$R/app"`, "present /shared/artifacts/" + tree + " false"},
		{tree + ` = "$R/gone"`, tree + ` = "$R/app"`, "overridden /gone true"},
		{"[" + prefs.UUID(prefs.Runtime) + "]\nCUDA_Runtime = \"" + other + `"`, "", "overridden /shared/artifacts/" + other + " false"},
		{tree + ` = "relative"`, "", "present /shared/artifacts/" + tree + " false"},
	} {
		p := newProject(t, fixture.Pin("12.4", false))
		p.develop(prefs.Runtime, "0.22.0", entries("CUDA_Runtime", "12.4"))
		fixture.Tree(t, p.root+"/shared/artifacts", tree+"/x "+other+"/x")
		p.write("depot/artifacts/Overrides.toml", strings.ReplaceAll(c.first, "$R", p.root))
		p.write("shared/artifacts/Overrides.toml", strings.ReplaceAll(c.second, "$R", p.root))
		a := p.plan(Options{}).Artifacts[0]
		if got := fmt.Sprint(a.State, " ", strings.TrimPrefix(a.Path, p.root), " ", a.Dangling); got != c.want {
			t.Errorf("%+v gave %s", c, got)
		}
		if a := p.plan(Options{Depot: p.root + "/new"}).Artifacts[0]; a.State != Missing || a.Path != p.root+"/new/artifacts/"+tree {
			t.Errorf("a named depot does not stand alone: %+v", a)
		}
	}
}
