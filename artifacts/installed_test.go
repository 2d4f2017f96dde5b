//go:build linux && amd64

package artifacts

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/testdata/fixture"
)

// inventoryOf does what a check does with a catalog.
func inventoryOf(config *prefs.Config, platform string, version cuda.Version) (*Inventory, error) {
	catalog, err := ReadCatalog(config, Options{})
	if err != nil {
		return nil, err
	}
	inventory, err := catalog.Choose(config, platform, version)
	if err != nil {
		return nil, err
	}
	return inventory, catalog.Locate(inventory)
}

func (p *project) survey(version cuda.Version) *Inventory {
	inventory, err := inventoryOf(p.config(), "", version)
	fixture.Must(p, err)
	return inventory
}

func (p *project) hook(name, source string) {
	p.write("dev/"+name+"/.pkg/platform_augmentation.jl", source)
}

func TestPreviewsComeFromTheInstalledHook(t *testing.T) {
	for _, c := range []struct{ release, hook, want string }{
		{release: "0.24.1", want: "[13.4]"},
		{release: "0.24.1", hook: "const cuda_prerelease_toolkits = VersionNumber[]\n", want: "[]"},
		{release: "0.40.0", hook: "# x\r\nconst cuda_prerelease_toolkits = VersionNumber[v\"14.1.0\", v\"15.0.0\"]\r\n", want: "[14.1 15.0]"},
		{release: "0.21.0", hook: "const cuda_toolkits = VersionNumber[v\"13.2.0\"]\n", want: "[]"},
	} {
		p := newProject(t, "")
		p.develop(prefs.Runtime, c.release, entries("CUDA_Runtime", "13.3", "13.4"))
		p.hook(prefs.Runtime, c.hook)
		if got := fmt.Sprint(p.survey(noVersion).Previews); got != c.want {
			t.Errorf("%s with %q has the previews %s, want %s", c.release, c.hook, got, c.want)
		}
	}
}

func TestCompilerFallsBackOnlyIfItHasADefault(t *testing.T) {
	for _, c := range []struct{ release, hook, want string }{
		{release: "0.5.1", want: "13.3 gap"},
		{release: "0.6.4", want: "gap"},
		{release: "0.5.1", hook: "const cuda_toolkits = VersionNumber[]\n", want: "gap"},
		{release: "0.9.0", hook: "const cuda_default_toolkit = v\"12.9.1\"\n", want: "12.9 gap"},
	} {
		p := newProject(t, fixture.Pin("12.7", false))
		p.develop(prefs.Compiler, c.release, entries("CUDA_Compiler", "12.9", "13.3"))
		p.hook(prefs.Compiler, c.hook)
		if got := chosen(p.survey(noVersion)); got != c.want {
			t.Errorf("%s with %q takes %q, want %q", c.release, c.hook, got, c.want)
		}
	}
}

func TestUnpinnedCompilerChoosesFromItsOwnList(t *testing.T) {
	p := newProject(t, "")
	p.develop(prefs.Compiler, "0.6.4", entries("CUDA_Compiler", "12.5", "12.9", "13.4", "13.5", "13.6"))
	p.hook(prefs.Compiler, `const cuda_prerelease_toolkits = VersionNumber[v"13.6.0"]`)
	for runtime, want := range map[cuda.Version]string{{Major: 13, Minor: 4}: "13.5", {Major: 12, Minor: 5}: "12.5", {}: ""} {
		if got := chosen(p.survey(runtime)); got != want {
			t.Errorf("with the runtime %s the compiler is %q, want %q", runtime, got, want)
		}
	}
}

func TestDriverEntryFollowsTheTegraTag(t *testing.T) {
	var text string
	for _, tag := range []string{"none", "35", "36"} {
		text += strings.Replace(entries("CUDA_Driver", "any/aarch64/"+tag), "cuda_platform", "tegra", 1)
	}
	p := newProject(t, fixture.Pin("12.6", false))
	p.develop(prefs.Driver, "13.3.4+0", text)
	for tags, want := range map[string]string{
		"":                      "any/aarch64/none",
		"-tegra+35":             "any/aarch64/35",
		"-tegra+38":             "",
		"-cuda_platform+jetson": "any/aarch64/35 any/aarch64/36",
	} {
		if got := chosen(&p.plan(Options{Platform: "aarch64-linux-gnu" + tags}).Inventory); got != want {
			t.Errorf("%q takes %q, want %q", tags, got, want)
		}
	}
	for description, want := range map[string]string{"# R32 (release), REVISION: 7.1": "32", "# R35 (release)": "35", "# R37 (": "36", "# R39": "38", "": "38"} {
		if got := tegraOf(description); got != want {
			t.Errorf("%q gives the tag %s, want %s", description, got, want)
		}
	}
}

func TestOldRuntimeReadsOnlyTheLegacyForm(t *testing.T) {
	p := newProject(t, "[CUDA_Runtime_jll]\nversion = \"local\"\nactual_version = \"11.8\"\nlocal = \"false\"\n")
	p.develop(prefs.Runtime, "0.6.0+0", entries("CUDA_Runtime", "11.8"))
	p.develop("CUDNN_jll", "8.8.1+0", entries("CUDNN", "11.0"), prefs.Runtime)
	if _, err := Select(p.config(), Options{}); !errors.Is(err, ErrLocal) {
		t.Errorf("got %v, want a refusal for local mode", err)
	}
	if got := chosen(p.survey(noVersion)); got != "starved" {
		t.Errorf("got %q, want no artifact for either", got)
	}
}

func TestChoosingReadsNoFile(t *testing.T) {
	p := newProject(t, "")
	p.develop(prefs.Runtime, "0.22.0", entries("CUDA_Runtime", "12.4", "12.6"))
	catalog, err := ReadCatalog(p.config(), Options{})
	fixture.Must(t, err)
	fixture.Must(t, os.Remove(p.root+"/dev/"+prefs.Runtime+"/Artifacts.toml"))
	inventory, err := catalog.Choose(p.config(), "", cuda.V(12, 6))
	fixture.Must(t, err)
	if got := chosen(inventory); got != "12.6" {
		t.Errorf("got %q, want 12.6", got)
	}
}
