//go:build linux && amd64

package artifacts

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/cudapin/cudapin/testdata/fixture"
)

// served is a project whose artifact a package server has.
type served struct {
	*project
	server *fixture.Server
	// auth is the server's auth.toml, relative to the root.
	auth string
}

func newServed(t *testing.T, urls ...string) served {
	server := newServer(t)
	server.Put("/artifact/"+runtimeArtifact.Tree, runtimeArtifact.Archive)
	p := projectWith(t, urls...)
	p.env["JULIA_PKG_SERVER"] = server.URL
	host := strings.ReplaceAll(server.Listener.Addr().String(), ":", "_")
	return served{project: p, server: server, auth: "depot/servers/" + host + "/auth.toml"}
}

// fetchWarnings installs the artifact and returns the warnings, one a line.
func (p *project) fetchWarnings() string {
	p.Helper()
	plan := p.plan(Options{})
	p.wantInstalled(plan.Fetch(p.Context(), FetchOptions{}))
	return strings.Join(plan.Warnings, "\n")
}

func (s served) lastRequest() *http.Request {
	requests := s.server.Requests()
	return requests[len(requests)-1]
}

func TestOnlyTheServerIsAskedForZstdAndGetsTheHeaders(t *testing.T) {
	mirror := newServer(t)
	s := newServed(t, mirror.Put("/a", runtimeArtifact.Archive))
	s.env["JULIA_PKG_SERVER_SITE"] = " x "
	s.env["julia_pkg_server_api__key"] = "key"
	s.env["JULIA_PKG_SERVER_PKG_PROTOCOL"] = "9"
	s.env["JULIA_PKG_SERVER_BLANK"] = " "
	s.env["JULIA_PKG_SERVER_LINES"] = "hunter2\nx"
	s.server.Handle("/artifact/"+runtimeArtifact.Tree, http.NotFound)
	if warnings := s.fetchWarnings(); !strings.Contains(warnings, "JULIA_PKG_SERVER_LINES") || strings.Contains(warnings, "hunter2") {
		t.Errorf("warned %q", warnings)
	}
	want := http.Header{
		"Accept-Encoding":    {"zstd, gzip"},
		"Julia-Api-Key":      {"key"},
		"Julia-Pkg-Protocol": {"1.0"},
		"Julia-Pkg-Server":   {s.server.URL},
		"Julia-Site":         {"x"},
		"User-Agent":         {"cudapin"},
	}
	if got := s.lastRequest().Header; fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("the server got %v", got)
	}
	if got := mirror.Requests()[0].Header; len(got) != 1 {
		t.Errorf("the mirror got %v", got)
	}
}

func TestZstdFromTheServer(t *testing.T) {
	inflated, err := gzip.NewReader(bytes.NewReader(runtimeArtifact.Archive))
	fixture.Must(t, err)
	archive, err := io.ReadAll(inflated)
	fixture.Must(t, err)
	asZstd := fixture.Zstd(archive)
	whole := fixture.Content(asZstd)
	cutWithNoLength := func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Transfer-Encoding", "identity")
		_, _ = w.Write(asZstd[:len(asZstd)*3/4])
	}
	for name, handler := range map[string]http.HandlerFunc{
		"at once":            whole,
		"after a cut":        inTurn(cutWithNoLength, whole),
		"after half of gzip": inTurn(half(drop), whole),
	} {
		t.Run(name, func(t *testing.T) {
			s := newServed(t)
			s.server.Handle("/artifact/"+runtimeArtifact.Tree, handler)
			s.wantInstalled(s.fetch())
		})
	}
}

func TestTokenRenewal(t *testing.T) {
	const refreshKeys = "refresh_token = \"hunter2\"\nrefresh_url = \"$SERVER/renew?key=hunter2\"\n"
	expiresAt := func(d time.Duration) string { return fmt.Sprintf("expires_at = %d.0\n", time.Now().Add(d).Unix()) }
	renewal := fixture.Content([]byte("access_token = \"new\"\nexpires_in = 86400\nuser_name = \"ann\"\n"))
	for name, c := range map[string]struct {
		keys        string
		renew       http.HandlerFunc
		sent, warns string
	}{
		"still good":       {keys: refreshKeys + expiresAt(time.Hour), renew: renewal, sent: "Bearer old"},
		"never expires":    {keys: refreshKeys + "expires_at = inf\n", renew: renewal, sent: "Bearer old"},
		"expired":          {keys: refreshKeys + expiresAt(-time.Hour), renew: renewal, sent: "Bearer new"},
		"about to expire":  {keys: refreshKeys + expiresAt(time.Hour) + "expires_in = 300\n", renew: renewal, sent: "Bearer new"},
		"no refresh keys":  {keys: expiresAt(-time.Hour), sent: "Bearer old", warns: "has expired"},
		"refused":          {keys: refreshKeys + expiresAt(-time.Hour), renew: status(403), warns: "HTTP 403"},
		"refused in time":  {keys: refreshKeys + expiresAt(5*time.Minute), renew: status(403), sent: "Bearer old", warns: "HTTP 403"},
		"reply is no TOML": {keys: refreshKeys + expiresAt(-time.Hour), renew: fixture.Content([]byte("hunter2")), warns: "not a valid auth.toml"},
		"file is no TOML":  {keys: "refresh_token = hunter2\n", warns: "auth.toml: line 2"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newServed(t)
			s.server.Handle("/renew", func(w http.ResponseWriter, r *http.Request) {
				if got := r.Header.Get("Authorization"); got != "Bearer hunter2" {
					t.Errorf("renewed with %q", got)
				}
				c.renew(w, r)
			})
			before := "\ufeffaccess_token = \"old\"\n" + strings.ReplaceAll(c.keys, "$SERVER", s.server.URL)
			path := s.root + "/" + s.auth
			s.write(s.auth, before)
			fixture.Must(t, os.Chmod(path, 0o600))

			warnings := s.fetchWarnings()
			if !strings.Contains(warnings, c.warns) || (c.warns == "") != (warnings == "") || strings.Contains(warnings, "hunter2") {
				t.Errorf("warned %q", warnings)
			}
			if got := s.lastRequest().Header.Get("Authorization"); got != c.sent {
				t.Errorf("sent %q", got)
			}
			want := before
			if c.sent == "Bearer new" {
				want = fmt.Sprintf("access_token = 'new'\nexpires_at = %d\nexpires_in = 86400\nuser_name = 'ann'\n", s.clock.Now().Unix()+86400)
			}
			info, err := os.Stat(path)
			fixture.Must(t, err)
			if got := fixture.Read(t, path); got != want || info.Mode() != 0o600 {
				t.Errorf("auth.toml has the mode %s and holds\n%s", info.Mode(), got)
			}
		})
	}
}

func TestTokensAreNotSentInTheClear(t *testing.T) {
	// The loopback server is also the proxy, so it stands in for any host.
	s := newServed(t)
	s.env["http_proxy"] = s.server.URL
	s.write(s.auth, "access_token = \"old\"\nexpires_at = 1\nrefresh_token = \"r\"\nrefresh_url = \"http://login.invalid/renew\"\n")
	if warnings := s.fetchWarnings(); len(s.server.Requests()) != 1 || !strings.Contains(warnings, "https refresh_url") {
		t.Errorf("%d requests, and warned %q", len(s.server.Requests()), warnings)
	}

	s = newServed(t)
	s.env["http_proxy"] = s.server.URL
	s.env["JULIA_PKG_SERVER"] = "http://pkg.invalid"
	s.write("depot/servers/pkg.invalid/auth.toml", "access_token = \"old\"\n")
	if warnings := s.fetchWarnings(); s.lastRequest().Header.Get("Authorization") != "" || !strings.Contains(warnings, "does not use https") {
		t.Errorf("sent %v, and warned %q", s.lastRequest().Header, warnings)
	}
}
