//go:build linux && amd64

package main

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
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
			got := d.want(d.asUser("fetch", flag), 1, "unreadable", "/"+filepath.Clean(d.artifact+closed)+": permission denied")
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
	d.want(d.asUser("fetch"), 1, "unreadable", "/shared: permission denied")
}

func TestUnreadableSourceIsNamed(t *testing.T) {
	d := newSharedDepot(t)
	d.write("Manifest.toml", strings.Replace(fixture.Read(t, d.path("Manifest.toml")), `path = "."`, `git-tree-sha1 = "`+strings.Repeat("ab", 20)+`"`, 1))
	d.setMode("shared/packages/CUDA_Runtime_jll", 0)
	d.want(d.asUser("fetch", "--dry-run"), 0, "the source of CUDA_Runtime_jll", "packages/CUDA_Runtime_jll: permission denied")
}

func TestClosedUmaskWarnsTheWriter(t *testing.T) {
	for _, depotExists := range []bool{false, true} {
		d := newSharedDepot(t)
		if depotExists {
			d.setMode("shared/artifacts", 0o755)
		}
		got := d.want(d.run("sh", "-c", "umask 077; cudapin fetch"), 0, "other users cannot read")
		_, command, _ := strings.Cut(got.stderr, "if the depot is shared: ")
		d.must("sh", "-c", command)
		d.want(d.asUser("fetch", "--verify"), 0, "present")
	}
	for _, umask := range []string{"022", "027"} {
		got := newSharedDepot(t).run("sh", "-c", "umask "+umask+"; cudapin fetch")
		if got.status != 0 || strings.Contains(got.stderr, "warning") {
			t.Errorf("umask %s: %v", umask, got)
		}
	}
}

func TestSecondUserLogsTheUse(t *testing.T) {
	const earlier = "[[\"/first/Artifacts.toml\"]]\ntime = 2020-01-01T00:00:00.000Z\n"
	const log = "shared/logs/artifact_usage.toml"
	d := newSharedDepot(t)
	d.write(log, earlier)
	d.setMode(log, 0o444)
	d.setMode("shared/artifacts", 0o777)

	// While the log cannot be written, each run says so.
	d.setMode("shared/logs", 0o555)
	d.want(d.asUser("fetch"), 0, "installed", "warning: cannot write the depot's usage log", "permission denied")
	d.want(d.asUser("fetch"), 0, "present", "warning: cannot write the depot's usage log")

	// The right to write the directory is enough.
	d.setMode("shared/logs", 0o777)
	got := d.want(d.asUser("fetch"), 0)
	text := fixture.Read(t, d.path(log))
	if got.stderr != "" || !strings.HasPrefix(text, earlier) || !strings.Contains(text, d.path("Artifacts.toml")) {
		t.Errorf("said %q and logged\n%s", got.stderr, text)
	}

	// Once it is logged, nothing needs writing.
	d.setMode("shared/logs", 0o555)
	if got := d.want(d.asUser("fetch"), 0); got.stderr != "" {
		t.Errorf("said %q", got.stderr)
	}
}

func TestNewLogsAreAsSharedAsTheArtifacts(t *testing.T) {
	d := newSharedDepot(t)
	d.setMode("shared/artifacts", os.ModeSticky|0o777)
	d.must("sh", "-c", "umask 022; cudapin fetch")
	d.write("second/Artifacts.toml", fixture.Read(t, d.path("Artifacts.toml")))
	got := d.want(d.asUser("fetch", "--artifacts-toml", "second/Artifacts.toml"), 0)
	if text := fixture.Read(t, d.path("shared/logs/artifact_usage.toml")); got.stderr != "" || strings.Count(text, "[[") != 2 {
		t.Errorf("said %q and logged\n%s", got.stderr, text)
	}
}

func TestFetchCleansUpAfterAKilledOne(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	victim := make(chan *os.Process, 1)
	var killed atomic.Bool
	fetch := s.fetchable(func(archive []byte) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if killed.CompareAndSwap(false, true) {
				_ = (<-victim).Kill()
				return
			}
			fixture.Content(archive)(w, r)
		}
	})
	first := s.command(fetch...)
	fixture.Must(t, first.Start())
	victim <- first.Process
	_ = first.Wait()

	pattern := s.path("home/.julia/artifacts/.cudapin-*")
	before, _ := filepath.Glob(pattern)
	s.must(fetch...)
	after, _ := filepath.Glob(pattern)
	if len(before) != 1 || len(after) != 0 {
		t.Errorf("staging directories before: %v; after: %v", before, after)
	}
}

func TestFetchSaysThatItWaits(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	var refused atomic.Bool
	fetch := s.fetchable(func(archive []byte) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if refused.CompareAndSwap(false, true) {
				w.WriteHeader(http.StatusServiceUnavailable)
				return
			}
			fixture.Content(archive)(w, r)
		}
	})
	s.want(s.run(fetch...), 0, "waiting for CUDA_Runtime: HTTP 503 Service Unavailable; trying again for up to 60s", "installed")
}
