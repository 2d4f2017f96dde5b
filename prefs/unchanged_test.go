//go:build unix

package prefs_test

import (
	"errors"
	"maps"
	"os"
	"testing"

	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/testdata/fixture"
)

func TestWriteOnlyIfUnchanged(t *testing.T) {
	pinned := map[string]string{project: fixture.Listing, local: fixture.Pin("12.2", false)}
	starts := []map[string]string{nil, {project: ""}, {local: "# alone\n"}, {project: "", local: "# unlisted\n"}, pinned}
	for _, start := range starts {
		for _, loadPath := range []string{":", "@stdlib"} {
			for _, name := range []string{project, local, "app/JuliaProject.toml", "app/JuliaLocalPreferences.toml", "app/other.toml"} {
				opts, root := setup(t, maps.Clone(start))
				opts.Env["JULIA_LOAD_PATH"] = loadPath
				config, err := prefs.Load(opts)
				fixture.Must(t, err)
				fixture.Write(t, root+"/"+name, start[name]+"# theirs\n")
				before := fixture.Snapshot(t, root)

				_, err = prefs.Write(t.Context(), opts, prefs.Change{Version: &cuda.Version{Major: 13}, Unchanged: config})
				matters := name != "app/other.toml"
				wrote := fixture.Snapshot(t, root) != before
				if errors.Is(err, prefs.ErrChanged) != matters || wrote == matters {
					t.Errorf("from %v on %q, a new %s gave %v; wrote: %v", start, loadPath, name, err, wrote)
				}
			}
		}
	}
}

func TestAChangeWhileWaitingForTheLockCounts(t *testing.T) {
	opts, root := setup(t, map[string]string{project: fixture.Listing, local: fixture.Pin("12.2", false), local + ".lock": ""})
	config, err := prefs.Load(opts)
	fixture.Must(t, err)
	opts.Waiting = func(string) {
		fixture.Write(t, root+"/"+local, fixture.Pin("12.4", false))
		fixture.Must(t, os.Remove(root+"/"+local+".lock"))
	}
	_, err = prefs.Write(t.Context(), opts, prefs.Change{Version: &cuda.Version{Major: 13}, Unchanged: config})
	if got := fixture.Read(t, root+"/"+local); !errors.Is(err, prefs.ErrChanged) || got != fixture.Pin("12.4", false) {
		t.Errorf("got %v, and\n%s", err, got)
	}
}
