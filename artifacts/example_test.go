package artifacts_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/cudapin/cudapin/artifacts"
	"github.com/cudapin/cudapin/prefs"
)

func Example() {
	dir, _ := os.MkdirTemp("", "project")
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, "Artifacts.toml")
	_ = os.WriteFile(file, []byte(`
[[CUDA_Runtime]]
arch = "x86_64"
os = "linux"
cuda = "12.6"
git-tree-sha1 = "c49897f29f9819a0ab6850d7e22443508a1a29d5"`), 0o644)

	env := map[string]string{"HOME": dir, "JULIA_PKG_SERVER": ""}
	for _, local := range []bool{false, true} {
		edit, err := prefs.Write(context.Background(), prefs.Options{Env: env, Project: dir},
			prefs.Change{Version: &prefs.Version{Major: 12, Minor: 6}, Local: &local})
		if err != nil {
			log.Panic(err)
		}
		plan, err := artifacts.Select(edit.Config, artifacts.Options{Env: env, File: file, Platform: "x86_64-linux-gnu"})
		if errors.Is(err, artifacts.ErrLocal) {
			fmt.Println("local mode: there is no plan")
			continue
		}
		// plan.Fetch would now download it.
		fmt.Println(plan.Artifacts[0].Name, plan.Artifacts[0].State)
	}
	// Output:
	// CUDA_Runtime missing
	// local mode: there is no plan
}
