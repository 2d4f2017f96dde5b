//go:build linux && amd64

package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/cudapin/cudapin/testdata/fixture"
)

// otherUser is the user and the group of asUser.
const otherUser = 54321

func needRoot(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can give files away")
	}
}

func TestRootLeavesNothingOfItsOwnInAUsersHome(t *testing.T) {
	needRoot(t)
	d := newSharedDepot(t)
	server := fixture.NewServer()
	defer server.Close()
	runtime := fixture.Pack(map[string]string{"libcuda.so": "library"})
	d.write("Artifacts.toml", runtime.TOML("CUDA_Runtime", "12.4", server.Put("/a", runtime.Archive)))
	fixture.Toolkit(t, d.path("cuda"), "12.4")
	d.setMode("home", 0o755)
	fixture.Must(t, os.Chown(d.path("home"), otherUser, otherUser))
	delete(d.env, "JULIA_DEPOT_PATH")

	d.must("cudapin", "fetch")
	d.must("cudapin", "set", "12.4", "--no-project")
	d.must("cudapin", "site", "home/sites/12.4", "12.4")
	d.must("cudapin", "link", "home/trees/cuda", "--toolkit", "cuda")
	fixture.Must(t, filepath.WalkDir(d.path("home"), func(path string, entry fs.DirEntry, err error) error {
		fixture.Must(t, err)
		info, err := entry.Info()
		fixture.Must(t, err)
		if owner := info.Sys().(*syscall.Stat_t); owner.Uid != otherUser || owner.Gid != otherUser {
			t.Errorf("%s belongs to %d:%d", path, owner.Uid, owner.Gid)
		}
		return nil
	}))
	d.want(d.asUser("set", "12.6", "--no-project"), 0, "Pinned")

	// A link is given away itself, and never the file that it points to.
	info, err := os.Stat(d.path("home/trees/cuda/bin/ptxas"))
	if err != nil || info.Sys().(*syscall.Stat_t).Uid != 0 {
		t.Errorf("the toolkit's own file was given away, or: %v", err)
	}
}

// Not parallel, because asUser writes a binary and then runs it.
func TestAGroupThatCannotBeKept(t *testing.T) {
	needRoot(t)
	for mode, matters := range map[os.FileMode]bool{0o644: false, 0o600: false, 0o666: false, 0o664: true, 0o640: true, 0o604: true} {
		s := newSandbox(t)
		s.must("cudapin", "set", "12.4", "--project", "app")
		pin := s.path("app/LocalPreferences.toml")
		s.must("sh", "-c", "/bin/chown -R 54321 app")
		fixture.Must(t, os.Chmod(pin, mode))
		before := fixture.Snapshot(t, s.path("app"))

		got := s.asUser("set", "12.6", "--project", "app")
		if matters {
			s.want(got, 3, "group 0", "chgrp")
		} else {
			s.want(got, 0, "Pinned")
		}
		info, err := os.Stat(pin)
		fixture.Must(t, err)
		if kept := fixture.Snapshot(t, s.path("app")) == before; kept != matters || info.Mode() != mode {
			t.Errorf("a file of mode %v has %v; unchanged: %v", mode, info.Mode(), kept)
		}
	}
}

func TestAnArtifactBehindAClosedLinkIsNotEmpty(t *testing.T) {
	d := newSharedDepot(t)
	d.write("closed/lib/libcudart.so", "")
	fixture.Link(t, d.path(d.artifact+"/lib"), d.path("closed/lib"))
	d.setMode("closed", 0)
	d.want(d.asUser("fetch"), 1, "unreadable", d.artifact+"/lib: permission denied")
}
