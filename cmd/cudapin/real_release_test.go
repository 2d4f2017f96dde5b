//go:build realworld && linux && amd64

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/testdata/fixture"
)

// checkout commits the working tree to a new repository, and lets Go use its usual caches.
func checkout(t *testing.T) *sandbox {
	t.Helper()
	s := realSandbox(t, "")
	source, err := filepath.Abs(repository)
	fixture.Must(t, err)
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		s.env[name] = value
	}
	s.env["JULIA_PKG_SERVER"] = ""
	s.must("sh", "-c", `mkdir source && cd "$0" && cp -R .goreleaser.yaml .gitignore go.* README.md artifacts cmd detect docs prefs testdata "$1" && cd "$1" &&
		git init -q -b main && git add -A && git -c user.name=test -c user.email=test@localhost commit -qm test && git tag v0.1.0 &&
		git remote add origin "$1"`, source, s.path("source"))
	return s
}

func (s *sandbox) wantMainJob(binary string) {
	s.Helper()
	s.must(binary, "set", "12.4", "--local", "--project", s.path("app"))
	s.want(s.run(binary, "check", "--strict", "--project", s.path("app"), "--toolkit", tool(s, "cudart-12.6")), 1, "[drift]")
	s.want(s.run(binary, "detect", "--call", "--toolkit", tool(s, "cudart-12.6")), 0, "12.6, from call")
}

// wantMainJobOnArm finds and fixes drift with the arm64 binary of an archive, on a real libcudart for Arm.
func (s *sandbox) wantMainJobOnArm(archive string) {
	s.Helper()
	dir := s.path(strings.TrimSuffix(archive, ".tar.gz"))
	s.must("cp", "-R", s.path("source/testdata/demo"), dir)
	s.must("tar", "-xzf", archive, "-C", dir, "cudapin")
	s.must("sh", "-c", `rm "$0"/libcudart.* && cp -P "$1"/libcudart.* "$0"`, dir+"/cuda/lib64", tool(s, "libcudart12/arm64/usr/lib/aarch64-linux-gnu"))
	cudapin := func(args ...string) outcome {
		emulator := []string{"env", "CUDA_HOME=" + dir + "/cuda", "JULIA_PROJECT=" + dir, "qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", dir + "/cudapin"}
		return s.run(append(emulator, args...)...)
	}
	s.want(cudapin("set", "12.2", "--local"), 0)
	s.want(cudapin("check", "--strict"), 1, "pinned to 12.2", "the toolkit is 12.4", "[drift]", "cudapin set 12.4")
	s.want(cudapin("fix"), 0, "CUDA 12.4 for local mode")
	s.want(cudapin("check", "--strict"), 0)
	s.want(s.run("cat", dir+"/LocalPreferences.toml"), 0, `version = "12.4"`)
	// An x86 toolkit is of no use to this build.
	s.want(cudapin("check", "--strict", "--toolkit", tool(s, "cudart-12.4")), 1, "another processor (EM_X86_64")
}

// releaseWorkflow returns the rest of the workflow's line that has start.
func releaseWorkflow(t *testing.T, start string) string {
	t.Helper()
	_, rest, found := strings.Cut(fixture.Read(t, repository+"/.github/workflows/release.yml"), start)
	if !found {
		t.Fatalf("the release workflow has no %q", start)
	}
	line, _, _ := strings.Cut(rest, "\n")
	return line
}

func TestRealRelease(t *testing.T) {
	s := checkout(t)
	s.dir = s.path("source")
	s.env["GOPROXY"] = "off"
	goreleaser := tool(t, "goreleaser/bin/goreleaser")
	s.want(s.run("cat", tool(t, "goreleaser/.done")), 0, "="+strings.Fields(releaseWorkflow(t, " version: v"))[0])
	s.must("sh", "-c", `"$0" `+releaseWorkflow(t, "args: "), goreleaser)
	s.must("sh", "-c", "mkdir "+releaseWorkflow(t, "run: mkdir "))
	s.dir = s.path("source/dist/release")
	s.want(s.run("sha256sum", "--check", "checksums.txt"), 0, "cudapin_0.1.0_linux_amd64.tar.gz", "cudapin-static_0.1.0_linux_amd64.tar.gz",
		"cudapin_0.1.0_windows_amd64.zip", "cudapin_0.1.0_linux_amd64.deb", "cudapin_0.1.0_linux_arm64.rpm")
	s.wantMainJobOnArm("cudapin_0.1.0_linux_arm64.tar.gz")
	s.wantMainJobOnArm("cudapin-static_0.1.0_linux_arm64.tar.gz")
	s.want(s.run("tar", "-tzf", "cudapin_0.1.0_linux_amd64.tar.gz"), 0, "cudapin.1", "docs/reference.md")
	s.want(s.run("sh", "-c", "rpm -qlp *_amd64.rpm"), 0, "/usr/bin/cudapin")
	s.want(s.run("sh", "-c", "tar -xzf cudapin-static_*_amd64.tar.gz cudapin && ./cudapin --version && ldd ./cudapin"), 1, "0.1.0", "not a dynamic executable")

	root := s.path("root")
	s.write("root/var/lib/dpkg/status", "")
	s.must("sh", "-c", `dpkg --root "$0" --install *_amd64.deb`, root)
	s.wantMainJob(root + "/usr/bin/cudapin")
	// Minimal images tell dpkg to leave out man pages, so this one is read from the package.
	o := s.want(s.run("sh", "-c", "dpkg-deb --fsys-tarfile *_amd64.deb | tar -xO ./usr/share/man/man1/cudapin.1 | groff -man -ww -Tascii -P-c -P-bu"), 0, "--artifacts-toml")
	if o.stderr != "" {
		t.Errorf("the man page: %s", o.stderr)
	}
}

// The module's path is a name only, so git is told where it really is. Its dependencies come from the module cache.
func TestRealGoInstall(t *testing.T) {
	s := checkout(t)
	s.write("gitconfig", "[url \"file://"+s.path("source")+"\"]\ninsteadOf = https://github.com/cudapin/cudapin\n[protocol \"file\"]\nallow = always\n")
	for name, value := range map[string]string{"GIT_CONFIG_GLOBAL": s.path("gitconfig"), "GIT_ALLOW_PROTOCOL": "file", "GOPRIVATE": "github.com/cudapin",
		"GOPROXY": "file://" + s.must("go", "env", "GOMODCACHE") + "/cache/download", "GOSUMDB": "off", "GOFLAGS": "-modcacherw -trimpath",
		"GOMODCACHE": s.path("modules"), "GOBIN": s.path("bin")} {
		s.env[name] = value
	}
	s.must("go", "install", "github.com/cudapin/cudapin/cmd/cudapin@v0.1.0")
	s.want(s.run(s.path("bin/cudapin"), "--version"), 0, "cudapin 0.1.0\n")
	s.wantMainJob(s.path("bin/cudapin"))
}

// TestRealInstall runs the README's first command as on a machine with Go and no C compiler.
func TestRealInstall(t *testing.T) {
	s := checkout(t)
	s.dir = s.path("source")
	s.env["GOMODCACHE"] = s.must("go", "env", "GOMODCACHE")
	s.env["GOPATH"], s.env["GOBIN"], s.env["CGO_ENABLED"] = s.path("go"), "", "0"
	step := consoleSteps(t, "README.md")[0]
	if output := s.must("sh", "-c", step.command); !step.shows(output) {
		t.Errorf("%s gave:\n%s", step.command, output)
	}
}
