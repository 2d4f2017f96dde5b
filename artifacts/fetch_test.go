//go:build linux && amd64

package artifacts

import (
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/testdata/fixture"
)

// runtimeArtifact does not compress, so that half its archive is half its content.
var runtimeArtifact = func() fixture.Artifact {
	noise := make([]byte, 200_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	return fixture.Pack(map[string]string{"libcudart.so": string(noise)})
}()

func newServer(t *testing.T) *fixture.Server {
	s := fixture.NewServer()
	t.Cleanup(s.Close)
	return s
}

func projectWith(t *testing.T, urls ...string) *project {
	p := newProject(t, fixture.Pin("12.4", false))
	p.develop(prefs.Runtime, "0.22.0", runtimeArtifact.TOML("CUDA_Runtime", "12.4", urls...))
	return p
}

func (p *project) fetch() error {
	return p.plan(Options{}).Fetch(p.Context(), FetchOptions{})
}

func (p *project) wantInstalled(err error) {
	p.Helper()
	fixture.Must(p, err)
	plan := p.plan(Options{})
	fixture.Must(p, plan.Verify(p.Context()))
	if names, _ := os.ReadDir(p.root + "/depot/artifacts"); plan.Artifacts[0].State != Present || len(names) != 1 {
		p.Errorf("%s among %v", plan.Artifacts[0].State, names)
	}
}

// half sends the first half of the archive, and then does what it is told.
func half(then func(*http.Request)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", fmt.Sprint(len(runtimeArtifact.Archive)))
		_, _ = w.Write(runtimeArtifact.Archive[:len(runtimeArtifact.Archive)/2])
		w.(http.Flusher).Flush()
		then(r)
	}
}

func hang(r *http.Request) { <-r.Context().Done() }

func drop(*http.Request) { panic(http.ErrAbortHandler) }

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

// inTurn answers each request with the next handler, and then with the last.
func inTurn(handlers ...http.HandlerFunc) http.HandlerFunc {
	var n atomic.Int32
	return func(w http.ResponseWriter, r *http.Request) { handlers[min(int(n.Add(1)), len(handlers))-1](w, r) }
}

func TestFetchRecovers(t *testing.T) {
	good := fixture.Content(runtimeArtifact.Archive)
	for name, c := range map[string]struct {
		handler   http.HandlerFunc
		lastRange string
	}{
		"at once":             {good, ""},
		"after server errors": {inTurn(status(503), status(429), good), ""},
		"resumed":             {inTurn(half(drop), good), fmt.Sprintf("bytes=%d-", len(runtimeArtifact.Archive)/2)},
		"without ranges": {inTurn(half(drop), func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(runtimeArtifact.Archive) }),
			fmt.Sprintf("bytes=%d-", len(runtimeArtifact.Archive)/2)},
		"labelled as gzip": {func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			_, _ = w.Write(runtimeArtifact.Archive)
		}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newServer(t)
			p := projectWith(t, s.URL+"/gone", s.Handle("/a", c.handler))
			p.env["JULIA_PKG_OFFLINE"] = "true"
			p.wantInstalled(p.fetch())
			requests := s.Requests()
			if got := requests[len(requests)-1].Header.Get("Range"); got != c.lastRange {
				t.Errorf("asked for %q", got)
			}
			before := fixture.Snapshot(t, p.root)
			if err := p.fetch(); err != nil || len(s.Requests()) != len(requests) || fixture.Snapshot(t, p.root) != before {
				t.Errorf("a second fetch made a request or a change: %v", err)
			}
		})
	}
}

func TestFailuresLeaveTheDepotUnchanged(t *testing.T) {
	for want, handler := range map[string]http.HandlerFunc{
		"HTTP 404":         http.NotFound,
		"HTTP 500":         status(500),
		"HTML page":        fixture.Content([]byte("\n<!DOCTYPE html><title>Sign in</title>")),
		"sha256 checksum":  fixture.Content(fixture.Pack(map[string]string{"a": "b"}).Archive),
		"tree hash is":     fixture.Content(fixture.Pack(map[string]string{"a": "b"}).Archive),
		"points outside":   fixture.Content(fixture.Gzip(fixture.Tar(fixture.File("../x", "")))),
		"connection broke": half(drop),
		"refusing to foll": func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "file:///x", http.StatusFound) },
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			s := newServer(t)
			p := projectWith(t, s.Handle("/a", handler))
			if want == "tree hash is" {
				p.env["JULIA_PKG_SERVER"] = s.URL
				s.Handle("/artifact/"+runtimeArtifact.Tree, handler)
			}
			before, plan := fixture.Snapshot(t, p.root), p.plan(Options{})
			err := plan.Fetch(t.Context(), FetchOptions{})
			if err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, ErrUnreachable) || plan.Artifacts[0].State != Missing {
				t.Errorf("got %v", err)
			}
			if after := fixture.Snapshot(t, p.root); after != before {
				t.Errorf("left\n%s", after)
			}
		})
	}
}

func TestNoNetworkAndInterrupt(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	ctx, cancel := context.WithCancel(t.Context())
	p := projectWith(t, s.Handle("/a", half(func(r *http.Request) { cancel(); hang(r) })))
	before := fixture.Snapshot(t, p.root)
	if err := p.plan(Options{}).Fetch(ctx, FetchOptions{}); !errors.Is(err, context.Canceled) || fixture.Snapshot(t, p.root) != before {
		t.Errorf("interrupted: %v", err)
	}
	s.Close()
	if err := p.fetch(); !errors.Is(err, ErrUnreachable) || fixture.Snapshot(t, p.root) != before {
		t.Errorf("with the server gone: %v", err)
	}
}

func TestManifestAloneIsEnough(t *testing.T) {
	s, mirror := newServer(t), newServer(t)
	source := fixture.Pack(map[string]string{"Artifacts.toml": runtimeArtifact.TOML("CUDA_Runtime", "12.4", mirror.URL+"/unused")})
	s.Put("/package/"+prefs.UUID(prefs.Runtime)+"/"+source.Tree, source.Archive)
	redirect := http.RedirectHandler(mirror.Put("/a", runtimeArtifact.Archive), http.StatusFound)
	s.Handle("/artifact/"+runtimeArtifact.Tree, redirect.ServeHTTP)
	p := newProject(t, fixture.Pin("12.4", false))
	p.list(prefs.Runtime, "0.22.0", fmt.Sprintf("git-tree-sha1 = %q", source.Tree))
	if err := p.fetch(); err == nil || !strings.Contains(err.Error(), "JULIA_PKG_SERVER is empty") {
		t.Errorf("with no server: %v", err)
	}
	p.env["JULIA_PKG_SERVER"] = s.URL + "/"
	p.write("depot/servers/"+strings.ReplaceAll(s.Listener.Addr().String(), ":", "_")+"/auth.toml", "access_token = \"secret\"\n")
	p.write("depot/logs/manifest_usage.toml", "[[\"/other\"]]\ntime = 2020-01-01T00:00:00.000Z")
	p.wantInstalled(p.fetch())

	for _, r := range s.Requests() {
		if r.Header.Get("Authorization") != "Bearer secret" {
			t.Errorf("%s came without the token", r.URL)
		}
	}
	if got := mirror.Requests(); len(got) != 1 || got[0].URL.Path != "/a" || got[0].Header.Get("Authorization") != "" {
		t.Errorf("the mirror got %v", got)
	}
	for log, files := range map[string][]string{
		"artifact_usage.toml": {p.root + "/depot/packages/CUDA_Runtime_jll/" + prefs.Package{UUID: prefs.UUID(prefs.Runtime), Tree: source.Tree}.Slug() + "/Artifacts.toml"},
		"manifest_usage.toml": {"/other", p.root + "/app/Manifest.toml"},
	} {
		entries, err := prefs.ReadTOML(p.root + "/depot/logs/" + log)
		fixture.Must(t, err)
		for _, file := range files {
			if len(entries.Get(file).Elements()) != 1 {
				t.Errorf("%s lacks %s", log, file)
			}
		}
	}
}

func TestProxyAndCertificates(t *testing.T) {
	proxy := newServer(t)
	proxy.Put("/a", runtimeArtifact.Archive)
	p := projectWith(t, "http://artifacts.invalid/a")
	p.env["http_proxy"] = proxy.URL
	p.wantInstalled(p.fetch())

	secure := httptest.NewUnstartedServer(fixture.Content(runtimeArtifact.Archive))
	secure.StartTLS()
	defer secure.Close()
	p = projectWith(t, secure.URL)
	if err := p.fetch(); err == nil || !strings.Contains(err.Error(), "JULIA_SSL_CA_ROOTS_PATH") {
		t.Errorf("an unknown certificate gave %v", err)
	}
	p.write("certs/site.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw})))
	p.env["JULIA_SSL_CA_ROOTS_PATH"] = p.root + "/certs"
	p.wantInstalled(p.fetch())
}

func TestTwoFetchesAtOnce(t *testing.T) {
	var both sync.WaitGroup
	both.Add(2)
	p := projectWith(t, newServer(t).Handle("/a", func(w http.ResponseWriter, r *http.Request) {
		both.Done()
		both.Wait()
		fixture.Content(runtimeArtifact.Archive)(w, r)
	}))
	plans, errs := []*Plan{p.plan(Options{}), p.plan(Options{})}, make(chan error)
	for _, plan := range plans {
		go func() { errs <- plan.Fetch(t.Context(), FetchOptions{}) }()
	}
	p.wantInstalled(errors.Join(<-errs, <-errs))
	if log := fixture.Read(t, p.root+"/depot/logs/artifact_usage.toml"); strings.Count(log, "[[") != 1 {
		t.Errorf("logged %q", log)
	}
}

func TestFetchRestoresAPurgedSource(t *testing.T) {
	s := newServer(t)
	source := fixture.Pack(map[string]string{"Artifacts.toml": runtimeArtifact.TOML("CUDA_Runtime", "12.4", s.Put("/a", runtimeArtifact.Archive))})
	s.Put("/package/"+prefs.UUID(prefs.Runtime)+"/"+source.Tree, source.Archive)
	p := newProject(t, fixture.Pin("12.4", false))
	p.list(prefs.Runtime, "0.22.0", fmt.Sprintf("git-tree-sha1 = %q", source.Tree))
	p.env["JULIA_PKG_SERVER"] = s.URL
	slug := prefs.Package{UUID: prefs.UUID(prefs.Runtime), Tree: source.Tree}.Slug()
	fixture.Must(t, os.MkdirAll(p.root+"/depot/packages/CUDA_Runtime_jll/"+slug+"/src", 0o755))
	p.wantInstalled(p.fetch())
}
