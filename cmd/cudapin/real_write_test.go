//go:build realworld && linux && amd64

package main

import (
	"strings"
	"testing"

	"github.com/cudapin/cudapin/testdata/fixture"
)

func TestRealBindMountedProjectFile(t *testing.T) {
	mounted := func(options string) (*sandbox, outcome) {
		s := realSandbox(t, "")
		s.write("host.toml", "# on the host\n")
		s.write("app/Project.toml", "")
		return s, s.run("unshare", "--mount", "sh", "-c", "mount -o "+options+" host.toml app/Project.toml && "+
			"cudapin set 12.4 --project app && cudapin get version --project app")
	}

	s, o := mounted("bind")
	s.want(o, 0, "[extras] in app/Project.toml", "\n12.4\n")
	if host := fixture.Read(t, s.path("host.toml")); !strings.HasPrefix(host, "# on the host\n") || !strings.Contains(host, "CUDA_Runtime_jll") {
		t.Errorf("the host's file holds %q", host)
	}

	s, o = mounted("bind,ro")
	s.want(o, 3, "Project.toml: read-only file system")
	if left := fixture.Snapshot(t, s.path("app")); strings.Contains(left, "LocalPreferences") || strings.Contains(left, ".lock") {
		t.Errorf("a failed run left\n%s", left)
	}
}
