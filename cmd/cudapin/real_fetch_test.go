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

// BenchmarkInstall installs real cuBLAS and cuRAND as one artifact, so that none gains by fetching several at once.
func BenchmarkInstall(b *testing.B) {
	s := realSandbox(b, "1.12")
	s.must("sh", "-c", `mkdir -p tree/lib && cp -d "$0"/libcublas* "$0"/libcurand* tree/lib`, tool(b, "math-12.4/targets/x86_64-linux/lib"))
	s.must("tar", "-C", "tree", "--gzip", "-cf", "a.tar.gz", "lib")
	s.must("tar", "-C", "tree", "--zstd", "-cf", "a.tar.zst", "lib")
	b.Log(s.must("du", "-sb", "tree", "a.tar.gz", "a.tar.zst"))
	tree := s.must("julia", "-e", `using Pkg; print(bytes2hex(Pkg.GitTools.tree_hash("tree")))`)
	sha256 := strings.Fields(s.must("sha256sum", "a.tar.gz"))[0]

	// Like a package server, it sends zstd to whoever asks for that.
	server := fixture.NewServer()
	defer server.Close()
	url := server.Handle("/artifact/"+tree, func(w http.ResponseWriter, r *http.Request) {
		archive := "a.tar.gz"
		if strings.Contains(r.Header.Get("Accept-Encoding"), "zstd") {
			archive = "a.tar.zst"
		}
		http.ServeFile(w, r, s.path(archive))
	})
	s.write("Artifacts.toml", fmt.Sprintf("[A]\ngit-tree-sha1 = %q\n[[A.download]]\nurl = %q\nsha256 = %q\n", tree, url, sha256))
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
