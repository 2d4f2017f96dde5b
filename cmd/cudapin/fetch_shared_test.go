//go:build linux && amd64

package main

import (
	"os"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/testdata/fixture"
)

// sharedDepot is a pinned project whose one artifact a loopback server has. Its
// tests are not parallel, because asUser writes a binary and then runs it.
type sharedDepot struct {
	*sandbox
	// artifact is where the artifact goes in the depot "shared".
	artifact string
}

func newSharedDepot(t *testing.T) sharedDepot {
	s := newSandbox(t)
	server := fixture.NewServer()
	t.Cleanup(server.Close)
	runtime := fixture.Pack(map[string]string{"libcudart.so": "library"})
	s.write("Artifacts.toml", runtime.TOML("CUDA_Runtime", "12.4", server.Put("/a", runtime.Archive)))
	s.write("Project.toml", fixture.Listing)
	s.write("LocalPreferences.toml", fixture.Pin("12.4", false))
	s.write("Manifest.toml", "[[CUDA_Runtime_jll]]\nuuid = \"76a88914-d11a-5bdc-97e0-2f5a05c973a2\"\npath = \".\"\n")
	s.env["JULIA_DEPOT_PATH"] = s.path("shared")
	return sharedDepot{sandbox: s, artifact: "shared/artifacts/" + runtime.Tree}
}

// setMode makes a directory if nothing has that name, and sets the mode until the test ends.
func (d sharedDepot) setMode(name string, mode os.FileMode) {
	_ = os.MkdirAll(d.path(name), 0o755)
	fixture.Must(d, os.Chmod(d.path(name), mode))
	d.Cleanup(func() { _ = os.Chmod(d.path(name), 0o755) })
}

func TestUnreadableArtifactIsNotPresent(t *testing.T) {
	for _, closed := range []string{"/libcudart.so", "", "/..", "/../.."} {
		d := newSharedDepot(t)
		d.must("cudapin", "fetch")
		d.setMode(d.artifact+closed, 0)
		for _, flag := range []string{"--dry-run", "--verify", "--json"} {
			got := d.want(d.asUser("fetch", flag), 1, "unreadable", d.path(d.artifact+closed)+": permission denied")
			if strings.Contains(got.stdout, "present") {
				t.Errorf("with %q closed, fetch %s printed %s", closed, flag, got.stdout)
			}
		}
	}
}

func TestOwnCopyHidesAnUnreadableOne(t *testing.T) {
	d := newSharedDepot(t)
	d.must("cudapin", "fetch")
	d.setMode(d.artifact+"/libcudart.so", 0)
	d.setMode("own", 0o777)
	d.env["JULIA_DEPOT_PATH"] = d.path("own") + ":" + d.path("shared")
	d.want(d.asUser("fetch", "--dry-run"), 0, "missing", "permission denied")
	d.want(d.asUser("fetch"), 0, "installed")
	d.want(d.asUser("fetch", "--verify"), 0, "present")

	// Julia looks for Overrides.toml in every depot, and throws if it may not.
	d.setMode("shared", 0)
	d.want(d.asUser("fetch"), 1, "unreadable", d.path("shared")+": permission denied")
}
