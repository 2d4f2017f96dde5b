//go:build linux && amd64

package main

import (
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/cudapin/cudapin/testdata/fixture"
)

// fetchable gives the sandbox a pin, and an Artifacts.toml whose download the handler answers.
func (s *sandbox) fetchable(handler func(archive []byte) http.HandlerFunc) []string {
	noise := make([]byte, 2<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	a, server := fixture.Pack(map[string]string{"lib": string(noise)}), fixture.NewServer()
	s.Cleanup(server.Close)
	s.write("Artifacts.toml", a.TOML("CUDA_Runtime", "12.4", server.Handle("/a", handler(a.Archive))))
	s.must("cudapin", "set", "12.4", "--project", ".")
	return []string{"cudapin", "fetch", "--artifacts-toml", "Artifacts.toml"}
}

func TestInterruptedFetchLeavesNothing(t *testing.T) {
	t.Parallel()
	s, started := newSandbox(t), make(chan *exec.Cmd, 1)
	cmd := s.command(s.fetchable(func(archive []byte) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			_, _ = w.Write(archive[:len(archive)-100])
			_ = (<-started).Process.Signal(syscall.SIGTERM)
			<-r.Context().Done()
		}
	})...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	before := fixture.Snapshot(t, s.root)
	fixture.Must(t, cmd.Start())
	started <- cmd
	_ = cmd.Wait()
	s.want(outcome{"", stderr.String(), cmd.ProcessState.ExitCode()}, 130, "interrupted")
	if after := fixture.Snapshot(t, s.root); after != before {
		t.Errorf("left\n%s", after)
	}
}

func TestTerminal(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	if shown := s.onTerminal("cudapin"); !strings.Contains(shown, "\x1b[1;33mwarning\x1b[0m") {
		t.Errorf("no colour in %q", shown)
	}
	s.env["NO_COLOR"] = "1"
	if shown := s.onTerminal("cudapin"); strings.Contains(shown, "\x1b") {
		t.Errorf("colour in %q", shown)
	}
	if shown := s.onTerminal(s.fetchable(fixture.Content)...); !strings.Contains(shown, " of 2.1 MB\r\n\x1b[1A") || strings.Contains(shown, "downloading") {
		t.Errorf("no bar in %q", shown)
	}
}

// asUser runs cudapin as someone whom modes can keep out.
func (s *sandbox) asUser(args ...string) outcome {
	s.Helper()
	cmd := s.command(append([]string{"cudapin"}, args...)...)
	if os.Geteuid() == 0 {
		s.write("bin/cudapin", fixture.Read(s, cmd.Path))
		fixture.Must(s, os.Chmod(filepath.Dir(s.root), 0o755))
		cmd.Path, cmd.SysProcAttr = s.path("bin/cudapin"), &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 54321, Gid: 54321}}
	}
	return s.finish(cmd)
}

// Not parallel: a binary that is being written cannot be run while another test forks.
func TestWithoutPermission(t *testing.T) {
	s := newSandbox(t)
	for _, dir := range []string{"app", "site", "secret"} {
		s.write(dir+"/Project.toml", fixture.Listing)
		s.write(dir+"/LocalPreferences.toml", fixture.Pin("12.4", true))
	}
	fixture.Toolkit(t, s.path("closed"), "12.6")
	fixture.Toolkit(t, s.path("unlisted"), "12.4")
	for name, mode := range map[string]os.FileMode{"app": 0o555, "site": 0, "secret/LocalPreferences.toml": 0, "closed": 0, "unlisted": 0o111} {
		fixture.Must(t, os.Chmod(s.path(name), mode))
		t.Cleanup(func() { _ = os.Chmod(s.path(name), 0o755) })
	}
	s.env["CUDA_PATH"], s.env["CUDA_HOME"] = s.path("closed"), s.path("unlisted")
	s.want(s.asUser("detect", "--verbose"), 0, "closed: permission denied", "12.4, from library")
	s.want(s.asUser("check", "--strict", "--project", "app"), 0)
	s.want(s.asUser("set", "12.4", "--project", "app"), 0, "nothing to change")
	s.want(s.asUser("set", "12.6", "--project", "app"), 3, "cannot write", "permission denied")
	s.want(s.asUser("check", "--project", "secret"), 1, "permission denied [file-invalid]")
	s.want(s.asUser("needs", "closed"), 3, "permission denied")
	s.env["JULIA_LOAD_PATH"] = ":" + s.path("site")
	s.want(s.asUser("check", "--project", "app"), 1, "permission denied [prefs-ignored]")
}

func TestWorkingDirectoryIsGone(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.must("cudapin", "set", "12.4", "--project", "app")
	rmdir, err := exec.LookPath("rmdir")
	fixture.Must(t, err)
	gone := func(command string) outcome {
		return s.run("sh", "-c", "mkdir d; cd d; "+rmdir+" ../d; cudapin "+command)
	}
	s.want(gone("get version --project "+s.path("app")), 0, "12.4")
	s.want(gone("status"), 0, "default environment")
	for _, command := range []string{"set 12.6 --project .", "site x 12.4", "link x", "needs x"} {
		s.want(gone(command), 2, "working directory is gone")
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	clean := fixture.Pin("12.4", true)
	for name, content := range map[string]string{
		"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
		"no final newline": strings.TrimSpace(clean),
		"indented":         "\n\n" + strings.ReplaceAll(clean, "\n", " \t\n\t "),
		"single quotes":    strings.ReplaceAll(clean, `"`, "'"),
		"Latin-1 comment":  "# r\xe9glages\n" + clean,
	} {
		s := newSandbox(t)
		s.write("Project.toml", fixture.Listing)
		s.write("LocalPreferences.toml", content)
		s.must("cudapin", "check", "--strict", "--ignore", "toolkit-missing")
		s.must("cudapin", "set", "12.6")
		want := strings.NewReplacer(`"12.4"`, `"12.6"`, `'12.4'`, `"12.6"`).Replace(content)
		if got := fixture.Read(t, s.path("LocalPreferences.toml")); got != want {
			t.Errorf("%s became %q", name, got)
		}
	}
}
