//go:build unix

package prefs_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/testdata/fixture"
)

func TestJuliaVersion(t *testing.T) {
	const juliaup = `{"Default":"release","Overrides":[{"Path":"$R/elsewhere","Channel":"lts"}],"InstalledChannels":{
		"release":{"Version":"1.11.2+0.x64.linux.gnu"},"lts":{"Version":"1.10.9+0.x64.linux.gnu"},"mine":{"Target":"lts"}}}`
	launcher := map[string]string{"bin/julia": "", "bin/juliaup": "", "home/.julia/juliaup/juliaup.json": juliaup}
	for _, c := range []struct {
		files         map[string]string
		channel, want string
	}{
		{nil, "", "1.12 assumed"},
		{map[string]string{"bin/julia": "", "include/julia/julia_version.h": "#define JULIA_VERSION_STRING \"1.10.4\"\n"}, "", "1.10.4 /include/julia/julia_version.h"},
		{map[string]string{"bin/julia": "", "share/julia/stdlib/v1.11/x": ""}, "", "1.11 /share/julia/stdlib/v1.11"},
		{launcher, "", "1.11.2 /home/.julia/juliaup/juliaup.json"},
		{launcher, "mine", "1.10.9 /home/.julia/juliaup/juliaup.json"},
		{map[string]string{"home/.julia/juliaup/juliaup.json": juliaup}, "", "1.12 assumed"},
		{map[string]string{project: "", "app/Manifest.toml": "julia_version = \"1.11.5\"\n"}, "", "1.11.5 /app/Manifest.toml"},
		{map[string]string{"home/.julia/environments/v1.9/x": "", "home/.julia/environments/v1.10/x": ""}, "", "1.10 /home/.julia/environments/v1.10"},
	} {
		opts, root := setup(t, c.files)
		opts.Julia, opts.Env["PATH"], opts.Env["JULIAUP_CHANNEL"] = "", root+"/bin", c.channel
		config, err := prefs.Load(opts)
		fixture.Must(t, err)
		if got := config.Julia.Version + " " + strings.TrimPrefix(config.Julia.From, root); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
	for _, text := range []string{"1.6", "12", "new"} {
		if _, err := prefs.Load(prefs.Options{Julia: text}); !errors.Is(err, prefs.ErrOptions) {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func TestManifest(t *testing.T) {
	entry := func(name string) string {
		return fmt.Sprintf("manifest_format = \"2.0\"\n[[deps.%s]]\nuuid = %q\npath = \"dev\"\n", name, prefs.UUID(prefs.Runtime))
	}
	versioned := map[string]string{project: "", "app/Manifest.toml": entry("Plain"), "app/Manifest-v1.10.toml": entry("Versioned")}
	workspace := map[string]string{project: "", "app/Manifest.toml": entry("Own"), "Project.toml": "[workspace]\nprojects = [\"app\"]\n", "Manifest.toml": entry("Root")}
	for _, c := range []struct {
		files       map[string]string
		julia, want string
	}{
		{map[string]string{project: ""}, "1.12", ""},
		{map[string]string{project: "", "app/Manifest.toml": "[[Old]]\nuuid = \"" + prefs.UUID(prefs.Runtime) + "\"\npath = \"../dev\"\n"}, "1.12", "Old /dev"},
		{versioned, "1.10.8", "Versioned /app/dev"},
		{versioned, "1.10.7", "Plain /app/dev"},
		{workspace, "1.12", "Root /dev"},
		{workspace, "1.10", "Own /app/dev"},
		{map[string]string{project: "manifest = \"../m/M.toml\"\n", "m/M.toml": entry("Named"), "app/Manifest.toml": entry("Plain")}, "1.12", "Named /m/dev"},
		{map[string]string{project: "", "app/Manifest.toml": strings.Repeat("#", 16<<20+1)}, "1.12", "/app/Manifest.toml: larger than the limit of 16 MiB"},
	} {
		opts, root := setup(t, c.files)
		opts.Julia = c.julia
		config, err := prefs.Load(opts)
		fixture.Must(t, err)
		got := ""
		if _, list, err := config.Manifest(); err != nil {
			got = err.Error()
		} else if len(list) > 0 {
			got = list[0].Name + " " + list[0].Path
		}
		if got = strings.ReplaceAll(got, root, ""); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
