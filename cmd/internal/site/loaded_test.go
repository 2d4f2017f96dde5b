//go:build unix

package site

import (
	"strings"
	"testing"

	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/testdata/fixture"
)

// someDirectories makes three sites, a user's project, and preferences that were written by hand.
func someDirectories(t *testing.T) string {
	root := t.TempDir()
	for name, minor := range map[string]int{"old": 4, "new": 6, "twin": 6} {
		pin := prefs.Change{Version: &cuda.Version{Major: 12, Minor: minor}}
		_, err := Apply(t.Context(), Request{Dir: root + "/" + name, Pin: pin}, nil)
		fixture.Must(t, err)
	}
	fixture.Link(t, root+"/default", "new")
	fixture.Write(t, root+"/app/Project.toml", "[deps]\nCUDA = \"052768ef-5323-5732-b1bb-66c8b64840ba\"\n"+fixture.Listing)
	fixture.Write(t, root+"/app/LocalPreferences.toml", fixture.Pin("11.8", false))
	fixture.Write(t, root+"/by-hand/Project.toml", fixture.Listing)
	fixture.Write(t, root+"/by-hand/LocalPreferences.toml", fixture.Pin("12.2", true))
	fixture.Write(t, root+"/mpi/Project.toml", "[preferences.MPIPreferences]\nbinary = \"system\"\n")
	fixture.Write(t, root+"/mpi/activate.sh", "export MPI=1\n")
	return root
}

func TestIs(t *testing.T) {
	root := someDirectories(t)
	for name, want := range map[string]bool{"new": true, "default": true, "by-hand": true, "app": false, "mpi": false, "absent": false} {
		if got := Is(root + "/" + name); got != want {
			t.Errorf("Is(%s) = %t", name, got)
		}
	}
}

func TestIgnored(t *testing.T) {
	root := someDirectories(t)
	cases := []struct{ loaded, loadPath, want string }{
		{loaded: "", loadPath: "@"},
		{loaded: "$/new", loadPath: ":$/new"},
		{loaded: "$/new", loadPath: ":$/new/"},
		{loaded: "$/new", loadPath: ":$/new/Project.toml"},
		{loaded: "$/new", loadPath: ":$/default"},
		{loaded: "$/new", loadPath: ":$/new:$/old"},
		{loaded: "$/new", loadPath: ":$/twin:$/new"},
		{loaded: "$/new", loadPath: "$/app:$/by-hand:$/new"},
		{loaded: "$/new", loadPath: "$/app:$/old:$/new"},
		{loaded: "$/new", loadPath: ":$/mpi", want: "not on JULIA_LOAD_PATH"},
		{loaded: "$/new", loadPath: "", want: "not on JULIA_LOAD_PATH"},
		{loaded: "$/new", loadPath: ":$/old:$/new", want: "/old comes before it"},
	}
	for _, c := range cases {
		env := map[string]string{
			loadedVariable:   strings.ReplaceAll(c.loaded, "$", root),
			loadPathVariable: strings.ReplaceAll(c.loadPath, "$", root),
		}
		config, err := prefs.Load(prefs.Options{Env: env, Dir: root, NoSearch: true, Julia: "1.12"})
		fixture.Must(t, err)
		why, _ := WhyIgnored(env, config)
		if !strings.Contains(why, c.want) || (why == "") != (c.want == "") {
			t.Errorf("%+v: got %q", c, why)
		}
	}
}
