//go:build linux && amd64

package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/cudapin/cudapin/testdata/fixture"
)

func TestSiteUpdateKeepsGroupAndMode(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.must("cudapin", "site", "site", "12.4")
	names := []string{"Project.toml", "modulefile.lua", "modulefile.tcl", "activate.sh", ".cudapin-site.json"}
	group := os.Getgid()
	for _, name := range names {
		if os.Chown(s.path("site/"+name), -1, 4242) == nil { // only root may
			group = 4242
		}
		fixture.Must(t, os.Chmod(s.path("site/"+name), 0o640))
	}
	wrote := s.must("cudapin", "site", "site", "12.6", "--env", "A=1", "--json")
	for _, name := range names {
		info, err := os.Stat(s.path("site/" + name))
		fixture.Must(t, err)
		gid := int(info.Sys().(*syscall.Stat_t).Gid)
		if info.Mode() != 0o640 || gid != group || !strings.Contains(wrote, "site/"+name+`","state":"written"`) {
			t.Errorf("%s has mode %v and group %d after:\n%s", name, info.Mode(), gid, wrote)
		}
	}
}

func TestParallelSiteRunsLoseNothing(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	var runs []*exec.Cmd
	for i := range 6 {
		cmd := s.command("cudapin", "site", "site", "12.4", "--env", fmt.Sprintf("VARIABLE_%d=1", i))
		fixture.Must(t, cmd.Start())
		runs = append(runs, cmd)
	}
	for _, cmd := range runs {
		fixture.Must(t, cmd.Wait())
	}
	if script := fixture.Read(t, s.path("site/modulefile.lua")); strings.Count(script, "VARIABLE_") != len(runs) {
		t.Errorf("a variable is lost:\n%s", script)
	}
}
