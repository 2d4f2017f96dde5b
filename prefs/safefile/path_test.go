//go:build unix

package safefile_test

import (
	"path/filepath"
	"testing"

	"github.com/cudapin/cudapin/prefs/safefile"
	"github.com/cudapin/cudapin/testdata/fixture"
)

func TestTargetFollowsEveryLink(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	fixture.Must(t, err)
	fixture.Tree(t, root, "far/away/file dir->far/away live->dir/file dead->dir/new chain->dead up->dir/../new deep->gone/new loop->loop")
	for path, want := range map[string]string{
		"live": "far/away/file", "dead": "far/away/new", "chain": "far/away/new", "up": "far/new",
		"deep": "gone/new", "dir/not/yet": "far/away/not/yet", "plain": "plain", "loop": "loop",
	} {
		if got := safefile.Target(root + "/" + path); got != root+"/"+want {
			t.Errorf("%s is %s, want %s", path, got, want)
		}
	}
}
