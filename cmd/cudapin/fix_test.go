//go:build linux && amd64

package main

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/testdata/fixture"
)

func TestFixPlansAgainIfThePinChangesMeanwhile(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	fixture.Uses(t, s.root, "1.10.4", map[string]string{"CUDA": "5.4.3"})
	// This lock holds fix up after it has made its plan.
	s.write("LocalPreferences.toml.lock", `{"host":"login2","pid":77}`)
	cmd := s.command("cudapin", "fix")
	pipe, err := cmd.StderrPipe()
	fixture.Must(t, err)
	fixture.Must(t, cmd.Start())
	stderr := bufio.NewReader(pipe)
	if said, _ := stderr.ReadString('\n'); !strings.Contains(said, "waiting for") {
		t.Fatalf("it said %q", said)
	}

	s.write("LocalPreferences.toml", fixture.Pin("12.4", false))
	fixture.Must(t, os.Remove(s.path("LocalPreferences.toml.lock")))
	_, _ = io.Copy(io.Discard, stderr)
	fixture.Must(t, cmd.Wait())
	if got := fixture.Read(t, s.path("LocalPreferences.toml")); got != fixture.Pin("12.4", false) {
		t.Errorf("the other writer's pin became:\n%s", got)
	}
}

// Not parallel, because asUser writes a binary and then runs it.
func TestFixReportsItsWriteWhenACacheCannotBeRemoved(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("it takes root to make a file of another user")
	}
	s := newSandbox(t)
	s.env["JULIA_DEPOT_PATH"], s.env["CUDAPIN_JULIA"] = s.path("depot"), "1.12.5"
	fixture.Standin(t, s.path("app"), s.path("depot"))
	damaged := fixture.Cache(t, s.path("depot"), "1.12/pinned-12.4")[0]
	fixture.Write(t, damaged, fixture.Read(t, damaged)[:400])
	// In a sticky directory anyone may write, and only the owner remove.
	fixture.Must(t, os.Chmod(filepath.Dir(damaged), 0o777|os.ModeSticky))
	s.must("/bin/chown", "-R", "54321:54321", "app")

	s.want(s.asUser("fix", "--json", "--project", "app"), exitIO, `LocalPreferences.toml","state":"written"`, `"cache-damaged"`, "not permitted")
	fixture.Must(t, os.Remove(s.path("app/LocalPreferences.toml")))
	s.want(s.asUser("fix", "--project", "app"), exitIO, "in app/LocalPreferences.toml", "must remove it")
}
