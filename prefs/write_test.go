//go:build unix

package prefs_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/testdata/fixture"
)

const (
	local   = "app/LocalPreferences.toml"
	project = "app/Project.toml"
	site    = "site/Project.toml"
	sitePin = fixture.Listing + "[preferences.CUDA_Runtime_jll]\nversion = \"12.4\"\nlocal = \"true\"\n"
)

// setup makes a project, and a site beneath it on the load path.
func setup(t testing.TB, files map[string]string) (prefs.Options, string) {
	t.Helper()
	root := t.TempDir()
	for name, content := range files {
		fixture.Write(t, filepath.Join(root, name), content)
	}
	env := map[string]string{"HOME": root + "/home", "JULIA_LOAD_PATH": ":" + root + "/site"}
	return prefs.Options{Env: env, Dir: root, Project: "app", Julia: "1.12"}, root
}

func describe(c *prefs.Config) string {
	return fmt.Sprint(c.Runtime.Version.Value, c.Runtime.Local.Value, c.Compiler.Version.Value, c.Compiler.Local.Value)
}

func TestWrite(t *testing.T) {
	v126 := &cuda.Version{Major: 12, Minor: 6}
	detect := func() (cuda.Version, error) { return cuda.V(12, 8), nil }
	for _, c := range []struct {
		name   string
		files  map[string]string
		change prefs.Change
		want   string
		// content, if not empty, is the whole of the file named.
		file, content string
	}{
		{"keeps a site's local mode", map[string]string{site: sitePin}, prefs.Change{Version: v126}, "12.6 true 12.6 true",
			local, "[CUDA_Runtime_jll]\nversion = \"12.6\"\n\n[CUDA_Compiler_jll]\nversion = \"12.6\"\nlocal = \"true\"\n"},
		{"keeps legacy local mode", map[string]string{project: fixture.Listing, local: "[CUDA_Runtime_jll]\nversion = \"local\"\n"},
			prefs.Change{Version: v126}, "12.6 true 12.6 true", "", ""},
		{"local keeps the version", map[string]string{project: fixture.Listing, local: fixture.Pin("12.4", false)},
			prefs.Change{Local: new(true), Detect: detect}, "12.4 true 12.4 true", local, fixture.Pin("12.4", true)},
		{"local detects one", nil, prefs.Change{Local: new(true), Detect: detect}, "12.8 true 12.8 true", "", ""},
		{"opts out of a site", map[string]string{site: sitePin}, prefs.Change{Local: new(false)}, "12.4 false 12.4 false", "", ""},
		{"masks a site's version", map[string]string{site: sitePin}, prefs.Change{NoVersion: true}, "0.0 true 0.0 true", "", ""},
		{"no version where there is none", map[string]string{project: ""}, prefs.Change{NoVersion: true}, "0.0 false 0.0 false", "", ""},
		{"one table only", map[string]string{project: fixture.Listing, local: fixture.Pin("12.4", true)},
			prefs.Change{Version: v126, Only: prefs.Compiler}, "12.4 true 12.6 true", "", ""},
		{"the file that Julia reads", map[string]string{project: fixture.Listing, local: "# hidden\n", "app/JuliaLocalPreferences.toml": ""},
			prefs.Change{Version: v126}, "12.6 false 12.6 false", local, "# hidden\n"},
		{"the listed name", map[string]string{project: strings.Replace(fixture.Listing, "CUDA_Runtime_jll", "Rt", 1)},
			prefs.Change{Version: v126, Only: prefs.Runtime}, "12.6 false 12.6 false", local, "[Rt]\nversion = \"12.6\"\n"},
		{"every other byte", map[string]string{project: fixture.Listing,
			local: "# caf\xe9\r\n[MPI]\r\nx = 1\r\n[CUDA_Runtime_jll]\r\n\t\"version\"   = '12.4' # why\r\n[Z]"},
			prefs.Change{Version: v126, Only: prefs.Runtime}, "12.6 false 12.6 false",
			local, "# caf\xe9\r\n[MPI]\r\nx = 1\r\n[CUDA_Runtime_jll]\r\n\t\"version\"   = \"12.6\" # why\r\n[Z]"},
		{"drops a BOM", map[string]string{project: fixture.Listing, local: "\ufeff" + fixture.Pin("12.6", false)},
			prefs.Change{Version: v126}, "12.6 false 12.6 false", local, fixture.Pin("12.6", false)},
		{"legacy", nil, prefs.Change{Version: v126, Legacy: true}, "12.6 true 12.6 true", local,
			"[CUDA_Runtime_jll]\nversion = \"local\"\nactual_version = \"12.6\"\nlocal = \"true\"\n\n[CUDA_Compiler_jll]\nversion = \"12.6\"\nlocal = \"true\"\n"},
		{"export loses to the local file", map[string]string{project: fixture.Listing, local: fixture.Pin("12.4", true)},
			prefs.Change{Version: v126, Export: true}, "12.4 true 12.4 true", local, fixture.Pin("12.4", true)},
	} {
		t.Run(c.name, func(t *testing.T) {
			opts, root := setup(t, c.files)
			before, trial := fixture.Snapshot(t, root), c.change
			trial.DryRun = true
			dry, err := prefs.Write(t.Context(), opts, trial)
			fixture.Must(t, err)
			if describe(dry.Config) != c.want || fixture.Snapshot(t, root) != before {
				t.Errorf("the dry run gave %s, or wrote", describe(dry.Config))
			}
			edit, err := prefs.Write(t.Context(), opts, c.change)
			fixture.Must(t, err)
			if got := describe(edit.Config); got != c.want || len(edit.Config.Invalid) > 0 {
				t.Errorf("got %s %v, want %s", got, edit.Config.Invalid, c.want)
			}
			if c.file != "" && fixture.Read(t, root+"/"+c.file) != c.content {
				t.Errorf("got %q\nwant %q", fixture.Read(t, root+"/"+c.file), c.content)
			}
			if again, err := prefs.Write(t.Context(), opts, c.change); err != nil || len(again.Files) > 0 || strings.Contains(fixture.Snapshot(t, root), ".lock") {
				t.Errorf("the same change again wrote something, or a lock is left: %v", err)
			}
		})
	}
}

func TestReset(t *testing.T) {
	files := map[string]string{site: sitePin, project: fixture.Listing + "[preferences.CUDA_Runtime_jll]\nversion = \"11.8\"\n",
		local: "# mine\n[MPI]\nx = 1\n" + fixture.Pin("12.6", false)}
	opts, root := setup(t, files)
	for _, step := range []struct {
		removal prefs.Removal
		want    string
	}{{prefs.Removal{NoInherit: true}, "0.0 false 0.0 false"}, {prefs.Removal{}, "12.4 true 12.4 true"}} {
		edit, err := prefs.Reset(t.Context(), opts, step.removal)
		fixture.Must(t, err)
		if got := describe(edit.Config); got != step.want {
			t.Errorf("%+v gave %s", step.removal, got)
		}
	}
	if got := fixture.Read(t, root+"/"+local); strings.TrimSpace(got) != "# mine\n[MPI]\nx = 1" {
		t.Errorf("left %q", got)
	}
	opts, root = setup(t, nil)
	before := fixture.Snapshot(t, root)
	if _, err := prefs.Reset(t.Context(), opts, prefs.Removal{}); err != nil || fixture.Snapshot(t, root) != before {
		t.Errorf("a reset of nothing made files, or failed: %v", err)
	}
}

func TestWriteRefuses(t *testing.T) {
	content := func(name, text string) func(string) error {
		return func(root string) error { return os.WriteFile(root+"/"+name, []byte(text), 0o644) }
	}
	for want, spoil := range map[string]func(root string) error{
		"LocalPreferences.toml:2":  content(local, "[a]\nx = \n"),
		"LocalPreferences.toml:1":  content(local, "CUDA_Runtime_jll = 1\n"),
		"limit of 1 MiB":           content(local, strings.Repeat("#", 1<<20+1)),
		"over the limit":           content(local, strings.Repeat("#", 1<<20-1)),
		"Project.toml:2":           content(project, "[deps]\nCUDA_Runtime_jll = \"052768ef-5323-5732-b1bb-66c8b64840ba\"\n"),
		"not a regular file":       func(root string) error { return syscall.Mkfifo(root+"/"+local, 0o644) },
		"too many levels":          func(root string) error { return os.Symlink("LocalPreferences.toml", root+"/"+local) },
		"read-only":                func(root string) error { return os.Chmod(root+"/"+project, 0o444) },
		"if no other cudapin is r": func(root string) error { return staleLock(root + "/" + project + ".lock") },
	} {
		t.Run(want, func(t *testing.T) {
			opts, root := setup(t, map[string]string{project: ""})
			fixture.Must(t, spoil(root))
			before := fixture.Snapshot(t, root)
			_, err := prefs.Write(t.Context(), opts, prefs.Change{Version: &cuda.Version{Major: 12}})
			if err == nil || !strings.Contains(strings.ReplaceAll(err.Error(), root, ""), want) || fixture.Snapshot(t, root) != before {
				t.Errorf("got %v, and\n%s", err, fixture.Snapshot(t, root))
			}
		})
	}
}

func staleLock(path string) error {
	return errors.Join(os.WriteFile(path, nil, 0o644), os.Chtimes(path, time.Time{}, time.Unix(1e9, 0)))
}

func TestCancelledWriteLeavesNothing(t *testing.T) {
	opts, root := setup(t, map[string]string{project: ""})
	before := fixture.Snapshot(t, root)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := prefs.Write(ctx, opts, prefs.Change{Compat: new(true)}); !errors.Is(err, context.Canceled) || fixture.Snapshot(t, root) != before {
		t.Errorf("got %v, and\n%s", err, fixture.Snapshot(t, root))
	}
}

func TestWriteKeepsModeGroupAndLinks(t *testing.T) {
	opts, root := setup(t, map[string]string{project: fixture.Listing, "common/prefs.toml": ""})
	target, group := root+"/common/prefs.toml", os.Getgid()
	fixture.Link(t, root+"/"+local, "../common/prefs.toml")
	if os.Chown(target, -1, 4242) == nil {
		group = 4242
	}
	fixture.Must(t, os.Chmod(target, 0o660))
	_, err := prefs.Write(t.Context(), opts, prefs.Change{Version: &cuda.Version{Major: 12}})
	fixture.Must(t, err)
	info, err := os.Stat(target)
	fixture.Must(t, err)
	if link, _ := os.Readlink(root + "/" + local); link == "" || info.Size() == 0 || info.Mode() != 0o660 || int(info.Sys().(*syscall.Stat_t).Gid) != group {
		t.Errorf("link %q to %d bytes with mode %v", link, info.Size(), info.Mode())
	}
}
