//go:build linux && amd64

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/testdata/fixture"
)

var update = flag.Bool("update", false, "rewrite the generated docs and snapshots")

const repository = "../.."

// TestMain puts this binary on PATH as cudapin. Its system directories lie under
// $SYSROOT, so that no test sees the toolkit or driver of the machine it runs on.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"cudapin": func() { os.Exit(run(os.Args, os.Getenv("SYSROOT"))) }})
}

// sandbox is an empty machine.
type sandbox struct {
	testing.TB
	root, dir string
	env       map[string]string
}

func newSandbox(t testing.TB) *sandbox {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	fixture.Must(t, err)
	return &sandbox{t, root, root, bareMachine(t, root)}
}

// bareMachine makes a system under root with only the programs that tests and fixes call, and returns its environment.
func bareMachine(t fixture.T, root string) map[string]string {
	bin := root + "/sys/usr/bin"
	for name := range strings.FieldsSeq("cudapin sh sed cat env head mkdir chmod cp") {
		path, err := exec.LookPath(name)
		fixture.Must(t, err)
		fixture.Link(t, bin+"/"+name, path)
	}
	fixture.Write(t, bin+"/gcc", "")
	env := map[string]string{"SYSROOT": root + "/sys", "HOME": root + "/home", "PATH": bin, "JULIA_PKG_SERVER": ""}
	for _, name := range []string{"GOCOVERDIR", "GORACE"} {
		if value := os.Getenv(name); value != "" {
			env[name] = value
		}
	}
	return env
}

func (s *sandbox) path(name string) string { return filepath.Join(s.root, name) }

func (s *sandbox) write(name, content string) { fixture.Write(s, s.path(name), content) }

type outcome struct {
	stdout, stderr string
	status         int
}

// command finds the program on the sandbox's PATH first.
func (s *sandbox) command(words ...string) *exec.Cmd {
	for _, dir := range filepath.SplitList(s.env["PATH"]) {
		if path, err := exec.LookPath(dir + "/" + words[0]); err == nil && !filepath.IsAbs(words[0]) {
			words = slices.Concat([]string{path}, words[1:])
			break
		}
	}
	cmd := exec.CommandContext(s.Context(), words[0], words[1:]...)
	cmd.Dir, cmd.Env = s.dir, fixture.Environ(s.env)
	return cmd
}

func (s *sandbox) finish(cmd *exec.Cmd) outcome {
	s.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
		fixture.Must(s, err)
	}
	return outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

func (s *sandbox) run(words ...string) outcome {
	s.Helper()
	return s.finish(s.command(words...))
}

// want fails unless a command exits with a status and prints each of texts on one stream or the other.
func (s *sandbox) want(o outcome, status int, texts ...string) outcome {
	s.Helper()
	lacks := slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(o.stdout+o.stderr, text) })
	if o.status != status || lacks {
		s.Fatalf("want status %d and %q, got %d:\n%s%s", status, texts, o.status, o.stdout, o.stderr)
	}
	return o
}

// must returns the trimmed output of a command that has to succeed.
func (s *sandbox) must(words ...string) string {
	s.Helper()
	return strings.TrimSpace(s.want(s.run(words...), 0).stdout)
}

func (s *sandbox) report(o outcome) *report.Report {
	s.Helper()
	var r report.Report
	if err := json.Unmarshal([]byte(o.stdout), &r); err != nil || strings.Count(o.stdout, "\n") != 1 {
		s.Fatalf("not one line of JSON (%v):\n%s%s", err, o.stdout, o.stderr)
	}
	return &r
}

func codes(r *report.Report) (list []string) {
	for _, f := range r.Findings {
		list = append(list, f.Code)
	}
	return list
}

// golden compares a file of the repository with what it should hold.
func golden(t *testing.T, name, want string) {
	t.Helper()
	path := filepath.Join(repository, name)
	if *update {
		fixture.Write(t, path, want)
	} else if fixture.Read(t, path) != want {
		t.Errorf("%s is out of date; if the change is meant, run: go test ./cmd/cudapin -update", name)
	}
}
