//go:build linux && amd64

package main

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/cudapin/cudapin/testdata/fixture"
)

// linkAtOnce starts eight runs of link together, as a job array does.
func (s *sandbox) linkAtOnce(args ...string) {
	s.Helper()
	var runs sync.WaitGroup
	for range 8 {
		cmd := s.command(append([]string{"cudapin", "link"}, args...)...)
		runs.Go(func() {
			if output, err := cmd.CombinedOutput(); err != nil {
				s.Errorf("%v:\n%s", err, output)
			}
		})
	}
	runs.Wait()
}

func TestLinkRunsAtOnce(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	for name, version := range map[string]string{"old": "12.4", "new": "13.0"} {
		fixture.Toolkit(t, s.path(name), version)
		for i := range 60 {
			s.write(fmt.Sprintf("%s/include/shared%d/%s.h", name, i%10, name+fmt.Sprint(i)), "")
		}
	}
	for round := range 3 {
		tree := fmt.Sprint("tree", round)
		// The first runs make the tree, and the second ones replace or remove every link.
		for _, toolkit := range []string{"old", "new"} {
			s.linkAtOnce(tree, "--toolkit", toolkit)
			s.must("cudapin", "link", "alone", "--toolkit", toolkit)
			if got := fixture.Snapshot(t, s.path(tree)); got != fixture.Snapshot(t, s.path("alone")) {
				t.Fatalf("the tree of %s differs from that of a lone run:\n%s", toolkit, got)
			}
		}
	}
}

func TestLinkWarnsOfAClosedUmask(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	fixture.Toolkit(t, s.path("cuda"), "12.4")
	for umask, wantWarning := range map[string]bool{"077": true, "027": false, "022": false} {
		o := s.want(s.run("sh", "-c", "umask "+umask+"; cudapin link tree"+umask+" --toolkit cuda"), 0)
		if strings.Contains(o.stderr, "other users cannot read") != wantWarning {
			t.Errorf("under umask %s: %q", umask, o.stderr)
		}
	}
}

// Not parallel: a binary that is being written cannot be run while another test forks.
func TestToolkitThatCannotBeRead(t *testing.T) {
	// The last hides the targets of the links.
	for _, closed := range []string{"tree", "tree/lib64", "tree/bin", "cuda"} {
		t.Run(closed, func(t *testing.T) {
			s := newSandbox(t)
			fixture.Toolkit(t, s.path("cuda"), "12.4")
			s.must("cudapin", "link", "tree", "--toolkit", "cuda")
			s.must("cudapin", "set", "12.4", "--local", "--project", "app")
			fixture.Must(t, os.Chmod(s.path(closed), 0))
			t.Cleanup(func() { _ = os.Chmod(s.path(closed), 0o755) })

			// A private directory on PATH is no toolkit.
			s.env["PATH"] += ":" + s.path(closed)
			if o := s.want(s.asUser("check", "--project", "app"), 0); strings.Contains(o.stderr, "denied") {
				t.Errorf("with no toolkit named: %s", o.stderr)
			}

			s.env["CUDA_HOME"] = s.path("tree")
			s.want(s.asUser("check", "--project", "app"), 1, "permission denied")
			if closed != "tree/bin" {
				s.want(s.asUser("detect"), 1, "permission denied")
			}
			s.want(s.asUser("link", "other", "--toolkit", "tree", "--dry-run"), 3, "cannot read", "permission denied")
		})
	}
}
