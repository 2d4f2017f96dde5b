//go:build linux && amd64

package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/testdata/fixture"
)

func TestAuditGoesOnWithoutPermission(t *testing.T) {
	s := newSandbox(t)
	closed := []string{"users/a", "users/b/Manifest.toml", "users/c/LocalPreferences.toml"}
	for _, name := range []string{"a", "b", "c", "d"} {
		fixture.Uses(t, s.path("users/"+name), "1.12.5", map[string]string{"CUDA": "5.9.0"})
		s.must("cudapin", "set", "12.4", "--project", "users/"+name)
	}
	for _, name := range closed {
		fixture.Must(t, os.Chmod(s.path(name), 0))
		t.Cleanup(func() { _ = os.Chmod(s.path(name), 0o755) })
	}

	// Their owners can read these files, so no project is said to fail.
	o := s.want(s.asUser("audit", "users"), 0, "0 of 1 CUDA project failed", "3 paths could not be read")
	for _, name := range closed {
		s.want(o, 0, "  "+name+": permission denied\n")
	}
}

func TestAuditOfManyProjectsFitsAScreen(t *testing.T) {
	s := newSandbox(t)
	releases := []string{"3.12.0", "4.0.1", "4.4.0", "5.0.0", "5.2.0", "5.4.3", "5.9.0"}
	pins := []string{"10.2", "11.8", "12.4", "12.7", "13.0", "new"}
	for i := range 420 {
		dir := fmt.Sprint("users/", i)
		fixture.Uses(t, s.path(dir), "1.10.4", map[string]string{"CUDA": releases[i%len(releases)]})
		s.write(dir+"/LocalPreferences.toml", fixture.Pin(pins[i%len(pins)], i%5 == 0))
		s.write(dir+"/broken/Project.toml", "[")
	}
	for _, flags := range [][]string{nil, {"--driver", "580", "--gpu", "V100"}} {
		o := s.want(s.run(append([]string{"cudapin", "audit", "users"}, flags...)...), 1, "of 420 CUDA projects", "420 paths")
		if lines := strings.Count(o.stdout, "\n"); lines > 50 || o.stderr != "" {
			t.Errorf("%d lines:\n%s%s", lines, o.stdout, o.stderr)
		}
	}
}

func TestAuditShowsProgressOnATerminal(t *testing.T) {
	s := newSandbox(t)
	fixture.Uses(t, s.path("app"), "1.12.5", map[string]string{"CUDA": "5.9.0"})
	const counterThenErased = "\rcudapin: directories read: 1, CUDA projects: 1\r\x1b[K"
	if shown := s.onTerminal("cudapin", "audit", "app"); !strings.Contains(shown, counterThenErased) {
		t.Errorf("the terminal got %q", shown)
	}
}
