//go:build linux && amd64

package main

import (
	"bufio"
	"fmt"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/testdata/fixture"
)

func TestLockOfAKilledRunIsTakenOver(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("Project.toml", "")
	// This lock stops a run while it holds the one of LocalPreferences.toml.
	s.write("Project.toml.lock", `{"host":"login2","pid":77}`)
	cmd := s.command("cudapin", "set", "12.4")
	stderr, err := cmd.StderrPipe()
	fixture.Must(t, err)
	fixture.Must(t, cmd.Start())
	said, _ := bufio.NewReader(stderr).ReadString('\n')
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
	if want := "/Project.toml.lock, held by process 77 on login2"; !strings.Contains(said, want) {
		t.Fatalf("it said %q, want %q", said, want)
	}
	if left := fixture.Read(t, s.path("LocalPreferences.toml.lock")); !strings.Contains(left, fmt.Sprint(cmd.Process.Pid)) {
		t.Fatalf("the lock does not name its holder: %s", left)
	}

	s.write("Project.toml", fixture.Listing)
	s.want(s.run("cudapin", "set", "12.6"), 0, "Pinned CUDA 12.6")
	after := fixture.Snapshot(t, s.root)
	if strings.Contains(after, "LocalPreferences.toml.lock") || !strings.Contains(after, "Project.toml.lock") {
		t.Errorf("the dead run's lock must go, and the other host's must stay:\n%s", after)
	}
}
