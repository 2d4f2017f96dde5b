//go:build realworld && linux && amd64

package main

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/testdata/fixture"
)

// packMathLibraries makes one artifact of real cuBLAS and cuRAND. Like a package server, send gives zstd to whoever asks for that.
func (s *sandbox) packMathLibraries() (artifact fixture.Artifact, send http.HandlerFunc) {
	s.must("sh", "-c", `mkdir -p tree/lib && cp -d "$0"/libcublas* "$0"/libcurand* tree/lib && echo large >tree/label`, tool(s, "math-12.4/targets/x86_64-linux/lib"))
	s.must("tar", "-C", "tree", "--gzip", "-cf", "a.tar.gz", "lib", "label")
	s.must("tar", "-C", "tree", "--zstd", "-cf", "a.tar.zst", "lib", "label")
	s.Log(s.must("du", "-sb", "tree", "a.tar.gz", "a.tar.zst"))
	artifact.Tree = s.must("julia", "-e", `using Pkg; print(bytes2hex(Pkg.GitTools.tree_hash("tree")))`)
	artifact.SHA256 = strings.Fields(s.must("sha256sum", "a.tar.gz"))[0]
	return artifact, func(w http.ResponseWriter, r *http.Request) {
		archive := "a.tar.gz"
		if strings.Contains(r.Header.Get("Accept-Encoding"), "zstd") {
			archive = "a.tar.zst"
		}
		http.ServeFile(w, r, s.path(archive))
	}
}

// BenchmarkInstall installs one large artifact, so that none gains by fetching several at once.
func BenchmarkInstall(b *testing.B) {
	s := realSandbox(b, "1.12")
	large, send := s.packMathLibraries()
	server := fixture.NewServer()
	defer server.Close()
	url := server.Handle("/artifact/"+large.Tree, send)
	s.write("Artifacts.toml", fmt.Sprintf("[A]\ngit-tree-sha1 = %q\n[[A.download]]\nurl = %q\nsha256 = %q\n", large.Tree, url, large.SHA256))
	s.must("cudapin", "set", "12.4")
	release := build(b, s.path("bin/release"), "")

	const artifacts = "home/.julia/artifacts"
	compare := func(b *testing.B, curl, tar string) {
		ms := race(b, s, map[string][]string{
			"fetch": {release, "fetch", "--artifacts-toml", "Artifacts.toml"},
			"julia": {"julia", "--startup-file=no", "-e", `using Pkg.Artifacts; ensure_artifact_installed("A", abspath("Artifacts.toml"))`},
			"tar":   {"sh", "-c", fmt.Sprintf("mkdir -p %s && %s %s | %s -C %[1]s", artifacts, curl, url, tar)},
		}, func() { fixture.Must(b, os.RemoveAll(s.path(artifacts))) })
		b.ReportMetric(ms["julia"]/ms["fetch"], "julia/fetch")
		b.ReportMetric(ms["tar"]/ms["fetch"], "tar/fetch")
	}
	b.Run("gzip", func(b *testing.B) {
		s.env["JULIA_PKG_SERVER"] = ""
		compare(b, "curl -s", "tar -x --gzip")
	})
	b.Run("zstd", func(b *testing.B) {
		s.env["JULIA_PKG_SERVER"] = server.URL
		compare(b, "curl -s -H 'Accept-Encoding: zstd'", "tar -x --zstd")
	})
}

// installScript installs the artifact A as Pkg does, and prints what is in it.
const installScript = `using Pkg.Artifacts
print("[", join(readdir(ensure_artifact_installed("A", abspath("Artifacts.toml")))), "]")`

func TestRealJuliaKeepsAnEmptyArtifactUntilFetchFillsIt(t *testing.T) {
	for _, julia := range julias {
		s := realSandbox(t, julia)
		server := fixture.NewServer()
		defer server.Close()
		a := fixture.Pack(map[string]string{"content": "hi\n"})
		s.write("Artifacts.toml", a.TOML("A", "", server.Put("/a", a.Archive)))
		fixture.Must(t, os.MkdirAll(s.path("home/.julia/artifacts/"+a.Tree), 0o755))
		before := s.must("julia", "-e", installScript)
		s.must("cudapin", "set", "12.4")
		s.must("cudapin", "fetch", "--artifacts-toml", "Artifacts.toml")
		after := s.must("julia", "-e", installScript)
		if before != "[]" || after != "[content]" || len(server.Requests()) != 1 {
			t.Errorf("Julia %s saw %s, then %s, with %d requests", julia, before, after, len(server.Requests()))
		}
	}
}

// Julia and cudapin each download twice from one server: with ~/.netrc, and then
// with an expired token. Last, Julia uses the token that cudapin renewed.
func TestRealJuliaSendsTheSameCredentials(t *testing.T) {
	s := realSandbox(t, "1.12")
	server := fixture.NewServer()
	defer server.Close()
	a := fixture.Pack(map[string]string{"content": "hi\n"})
	server.Put("/artifact/"+a.Tree, a.Archive)
	server.Put("/renew", []byte("access_token = \"new\"\nexpires_in = 86400\n"))
	s.write("Artifacts.toml", a.TOML("A", "", server.URL+"/unused"))
	s.write("home/.netrc", "machine 127.0.0.1\n\tlogin ann\n\tpassword \"two words\"\n")
	s.env["JULIA_PKG_SERVER"] = server.URL
	s.env["JULIA_PKG_SERVER_API_KEY"] = " key "
	s.must("cudapin", "set", "12.4")

	// sent runs an installer, and returns the credentials of each of its requests.
	sent := func(installer ...string) string {
		fixture.Must(t, os.RemoveAll(s.path("home/.julia/artifacts")))
		earlier := len(server.Requests())
		s.must(installer...)
		var lines []string
		for _, r := range server.Requests()[earlier:] {
			line := r.URL.Path + " " + r.Header.Get("Authorization")
			if r.URL.Path != "/renew" {
				line += " " + r.Header.Get("Julia-Api-Key")
			}
			lines = append(lines, line)
		}
		return strings.Join(lines, "\n")
	}
	julia := []string{"julia", "-e", installScript}
	fetch := []string{"cudapin", "fetch", "--artifacts-toml", "Artifacts.toml"}
	if theirs, ours := sent(julia...), sent(fetch...); ours != theirs || !strings.Contains(ours, "Basic ") {
		t.Errorf("with ~/.netrc Julia sent\n%s\nand we\n%s", theirs, ours)
	}

	auth := "home/.julia/servers/" + strings.ReplaceAll(server.Listener.Addr().String(), ":", "_") + "/auth.toml"
	expired := fmt.Sprintf("access_token = \"old\"\nexpires_at = 1\nrefresh_token = \"r\"\nrefresh_url = %q\n", server.URL+"/renew")
	s.write(auth, expired)
	theirs := sent(julia...)
	s.write(auth, expired)
	if ours := sent(fetch...); ours != theirs {
		t.Errorf("with an expired token Julia sent\n%s\nand we\n%s", theirs, ours)
	}
	if got := sent(julia...); got != "/artifact/"+a.Tree+" Bearer new key" {
		t.Errorf("after our renewal Julia sent\n%s", got)
	}
}
