package prefs

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs/release"
	"github.com/cudapin/cudapin/testdata/fixture"
)

func loadIn(t *testing.T, root string) *Config {
	t.Helper()
	config, err := Load(Options{Env: map[string]string{"HOME": root}, Dir: root, Project: "app", Julia: "1.12"})
	fixture.Must(t, err)
	return config
}

func TestReleasesFollowTheLoadPath(t *testing.T) {
	const dependsOnCUDA = "[deps]\nCUDA = \"" + uuidCUDA + "\"\n"
	root := t.TempDir()
	shared := filepath.Join(root, ".julia", "environments", "v1.12")
	fixture.Write(t, filepath.Join(shared, "Project.toml"), dependsOnCUDA)
	fixture.Write(t, filepath.Join(shared, "Manifest.toml"), fixture.Manifest(map[string]string{"CUDA": "5.4.3"}))
	cudaJL := func() release.Version {
		releases, err := loadIn(t, root).Releases()
		fixture.Must(t, err)
		return releases.Versions.CUDA
	}

	fixture.Project(t, filepath.Join(root, "app"), "", nil)
	if got := cudaJL(); got != release.Parse("5.4.3") {
		t.Errorf("a project without CUDA.jl gets %s, not the default environment's", got)
	}
	fixture.Project(t, filepath.Join(root, "app"), "", map[string]string{Driver: "0.9.2"})
	if got := cudaJL(); got != release.Parse("5.4.3") {
		t.Errorf("a project with one JLL of its own gets %s, not the default environment's CUDA.jl", got)
	}
	fixture.Write(t, filepath.Join(root, "app", "Project.toml"), dependsOnCUDA)
	if got := cudaJL(); !got.IsZero() {
		t.Errorf("a project that is yet to resolve its own CUDA.jl gets %s", got)
	}
	fixture.Project(t, filepath.Join(root, "app"), "", map[string]string{"CUDA": "6.1.0", "CUDACore": "6.2.0"})
	if got := cudaJL(); got != release.Parse("6.2.0") {
		t.Errorf("got %s, not CUDACore's version", got)
	}
}

func TestLocalModeIsWrittenInTheFormThatIsRead(t *testing.T) {
	for cudaJL, want := range map[string]string{"4.4.0": `version = "local"`, "5.0.0": `version = "11.8"`} {
		root := t.TempDir()
		fixture.Project(t, filepath.Join(root, "app"), fixture.Pin("11.8", false), map[string]string{"CUDA": cudaJL})
		edit, err := loadIn(t, root).Try(Change{Local: new(true)})
		fixture.Must(t, err)
		runtimeTable, _, _ := strings.Cut(string(edit.Files[0].New), "[CUDA_Compiler_jll]")
		if !strings.Contains(runtimeTable, "\n"+want) || edit.Config.Runtime.Version.Value != cuda.V(11, 8) {
			t.Errorf("CUDA.jl %s gets:\n%s", cudaJL, edit.Files[0].New)
		}
	}
}

func TestTryChangesNothing(t *testing.T) {
	root := t.TempDir()
	fixture.Project(t, filepath.Join(root, "app"), fixture.Pin("12.4", false), nil)
	files := fixture.Snapshot(t, root)
	config := loadIn(t, root)

	_, err := config.Try(Change{Local: new(true), Compat: new(false)})
	fixture.Must(t, err)
	second, err := config.Try(Change{Version: new(cuda.V(12, 6))})
	fixture.Must(t, err)
	if second.Config.Runtime.Local.Value || second.Config.Compat.State != Unset || len(second.Files) != 1 {
		t.Errorf("the first trial shows in the second: %+v", second.Files)
	}
	if fixture.Snapshot(t, root) != files {
		t.Error("a trial changed a file")
	}
}
