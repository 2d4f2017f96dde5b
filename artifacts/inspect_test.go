//go:build linux && amd64

package artifacts

import (
	"errors"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/testdata/fixture"
)

func TestOnlyAnArtifactWithNothingToReadIsEmpty(t *testing.T) {
	for links, want := range map[string]State{
		"lib->../../../elsewhere/lib":       Present,
		"share/lib->../../../../elsewhere":  Present,
		"lib/dead->gone lib64->lib self->.": Missing,
		"a->b b->a":                         Missing,
	} {
		s := newServed(t)
		dir := s.root + "/depot/artifacts/" + runtimeArtifact.Tree
		fixture.Tree(t, s.root, "elsewhere/lib/libcudart.so")
		fixture.Tree(t, dir, links)
		before := fixture.Snapshot(t, dir)
		if got := s.plan(Options{}).Artifacts[0]; got.State != want || (got.Empty != "") != (want == Missing) {
			t.Errorf("%s: %s, and %q is empty", links, got.State, got.Empty)
		}
		fixture.Must(t, s.fetch())
		if kept := fixture.Snapshot(t, dir) == before; kept != (want == Present) {
			t.Errorf("%s: kept: %v", links, kept)
		}
	}
}

func TestAnErrorDoesNotMakeAnArtifactEmpty(t *testing.T) {
	// A path that is too long stands in for a disk that fails.
	deep := strings.Repeat(strings.Repeat("d", 200)+"/", 25)
	for name, fill := range map[string]func(*os.Root) error{
		"a directory": func(root *os.Root) error { return root.MkdirAll(deep, 0o755) },
		"a link":      func(root *os.Root) error { return root.Symlink(strings.Repeat("x", 300), "lib") },
	} {
		s := newServed(t)
		plan := s.plan(Options{})
		dir := plan.Artifacts[0].Path
		fixture.Must(t, os.MkdirAll(dir, 0o755))
		root, err := os.OpenRoot(dir)
		fixture.Must(t, err)
		fixture.Must(t, errors.Join(fill(root), root.Close()))

		config, err := prefs.Load(prefs.Options{Env: s.env, Dir: s.root, Project: plan.config.Project})
		fixture.Must(t, err)
		if _, err := inventoryOf(config, "", noVersion); !errors.Is(err, syscall.ENAMETOOLONG) {
			t.Errorf("%s: the survey gave %v", name, err)
		}
		// Nor does a fetch that was planned earlier replace it.
		err = plan.Fetch(t.Context(), FetchOptions{})
		if _, statErr := os.Stat(dir + "/libcudart.so"); err == nil || statErr == nil {
			t.Errorf("%s: the fetch gave %v, and its file %v", name, err, statErr)
		}
	}
}
