package transfer

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/testdata/fixture"
)

func (r *rig) writeNetrc(text string) { fixture.Write(r, filepath.Join(r.env["HOME"], ".netrc"), text) }

// login returns "user:password", or else the Authorization header as it is.
func login(r *http.Request) string {
	if user, password, ok := r.BasicAuth(); ok {
		return user + ":" + password
	}
	return r.Header.Get("Authorization")
}

func redirect(url string) http.HandlerFunc {
	return http.RedirectHandler(url, http.StatusFound).ServeHTTP
}

func TestNetrc(t *testing.T) {
	for _, c := range []struct{ netrc, userinfo, want string }{
		{netrc: "machine 127.0.0.1 login ann password pw", want: "ann:pw"},
		{netrc: "\ufeff# mirror\r\nmachine 127.0.0.1\r\n\tlogin ann # me\r\n\tpassword p#w\r\n", want: "ann:p#w"},
		{netrc: `machine 127.0.0.1 login "ann" password "two \"words\""`, want: `ann:two "words"`},
		{netrc: "macdef init\ncd pub\n\nmachine 127.0.0.1 login ann password default\n", want: "ann:default"},
		{netrc: "machine elsewhere login ann password pw\n", want: ""},
		{netrc: "machine elsewhere login ann password pw\ndefault login guest password any\n", want: "guest:any"},
		{netrc: "machine 127.0.0.1 login ann password pw\n", userinfo: "bob:own@", want: "bob:own"},
		{netrc: "machine 127.0.0.1 login ann password pw\nmachine 127.0.0.1 login bob password his\n", userinfo: "bob@", want: "bob:his"},
	} {
		r := newRig(t)
		r.writeNetrc(c.netrc)
		request := r.serve(fixture.Content(content))
		request.URL = strings.Replace(request.URL, "//", "//"+c.userinfo, 1)
		fixture.Must(t, r.get(request))
		if got := login(r.server.Requests()[0]); got != c.want || r.heard() != "" {
			t.Errorf("%q sent %q, want %q; said %q", c.netrc, got, c.want, r.heard())
		}
	}
}

func TestABadNetrcIsNamedAndIgnored(t *testing.T) {
	r := newRig(t)
	r.writeNetrc("machine 127.0.0.1 password hunter2\npassword hunter2\n")
	fixture.Must(t, r.get(r.serve(fixture.Content(content))))
	if !strings.Contains(r.heard(), ".netrc: line 2") || strings.Contains(r.heard(), "hunter2") {
		t.Errorf("said %q", r.heard())
	}
}

func TestCredentialsStayWithTheirHost(t *testing.T) {
	secret := func(context.Context) http.Header {
		return http.Header{"Authorization": {"Bearer token"}, "Julia-Key": {"key"}}
	}
	for name, c := range map[string]struct {
		netrc, userinfo string
		secret          func(context.Context) http.Header
		// The mirror is another port of 127.0.0.1, reached by the name mirrorHost.
		mirrorHost, wantHome, wantMirror string
	}{
		"token":         {secret: secret, mirrorHost: "127.0.0.1", wantHome: "Bearer token"},
		"in the URL":    {userinfo: "ann:pw@", mirrorHost: "127.0.0.1", wantHome: "ann:pw"},
		"netrc":         {netrc: "machine 127.0.0.1 login ann password pw", mirrorHost: "localhost", wantHome: "ann:pw"},
		"netrc default": {netrc: "default login ann password pw", mirrorHost: "localhost", wantHome: "ann:pw"},
		"each its own": {
			netrc:  "machine 127.0.0.1 login ann password pw machine localhost login bob password his",
			secret: secret, mirrorHost: "localhost", wantHome: "Bearer token", wantMirror: "bob:his",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.writeNetrc(c.netrc)
			mirror := fixture.NewServer()
			defer mirror.Close()
			target := strings.Replace(mirror.Put("/a", content), "127.0.0.1", c.mirrorHost, 1)
			request := r.serve(redirect(r.server.Handle("/moved", redirect(target)) + "?signature=1"))
			request.URL = strings.Replace(request.URL, "//", "//"+c.userinfo, 1)
			request.Secret = c.secret
			request.Header = http.Header{"Accept-Encoding": {"zstd"}}
			fixture.Must(t, r.get(request))

			for _, home := range r.server.Requests() {
				if login(home) != c.wantHome {
					t.Errorf("%s got %q", home.URL, login(home))
				}
			}
			got := mirror.Requests()[0]
			leaked := got.Header.Get("Julia-Key") + got.Header.Get("Referer")
			if login(got) != c.wantMirror || leaked != "" || got.Header.Get("Accept-Encoding") != "zstd" {
				t.Errorf("the mirror got %v", got.Header)
			}
		})
	}
}

func tlsServer(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	return server.URL
}

func TestNoPasswordFollowsARedirectOutOfTLS(t *testing.T) {
	r := newRig(t)
	r.env["JULIA_SSL_NO_VERIFY_HOSTS"] = "127.0.0.1"
	r.writeNetrc("machine 127.0.0.1 login ann password pw")
	fixture.Must(t, r.get(Request{URL: tlsServer(t, redirect(r.server.Put("/a", content)))}))
	if got := login(r.server.Requests()[0]); got != "" {
		t.Errorf("sent %q in the clear", got)
	}
}

func TestErrorsHoldNoCredentials(t *testing.T) {
	r := newRig(t)
	for _, address := range []string{
		strings.Replace(r.server.URL, "//", "//hunter2@", 1) + "/absent",
		strings.Replace(r.server.URL, "//", "//ann:hunter2@", 1) + "/absent?token=hunter2#hunter2",
		r.server.Handle("/bad", status(302, "Location", "http://ann:hunter2@127.0.0.1:port/")),
		"http://ann:hunter2@127.0.0.1:port/",
		"ann:hunter2@127.0.0.1/a",
	} {
		err := r.get(Request{URL: address})
		if said := fmt.Sprint(Redact(address), err, r.heard()); err == nil || strings.Contains(said, "hunter2") {
			t.Errorf("%s: said %s", address, said)
		}
	}
}

func TestOnlyExemptHostsGoUnverified(t *testing.T) {
	address := tlsServer(t, fixture.Content(content))
	for _, variable := range []string{"JULIA_SSL_NO_VERIFY_HOSTS", "JULIA_NO_VERIFY_HOSTS"} {
		r := newRig(t)
		r.wantError(r.get(Request{URL: address}), "certificate")
		r.env[variable] = "127.0.0.*"
		fixture.Must(t, r.get(Request{URL: address}))
		elsewhere := strings.Replace(address, "127.0.0.1", "localhost", 1)
		r.wantError(r.get(Request{URL: tlsServer(t, redirect(elsewhere))}), "certificate")
		r.env["JULIA_ALWAYS_VERIFY_HOSTS"] = "**.1"
		r.wantError(r.get(Request{URL: address}), "certificate")
	}
}

func TestHostPatterns(t *testing.T) {
	hosts := []string{"example.com", "api.example.com", "v1.API.example.com", "example.org"}
	for patterns, want := range map[string]string{
		"":                          "....",
		"**":                        "xxxx",
		"*":                         "....",
		"Example.com":               "x...",
		"*.example.com":             ".x..",
		"**.example.com":            "xxx.",
		"example.**":                "x..x",
		"example.com.**":            "....",
		"**.org , v1.**.com,,ex*.*": "..xx",
	} {
		for i, host := range hosts {
			if got := listsHost(patterns, host); got != (want[i] == 'x') {
				t.Errorf("%q on %s: %v", patterns, host, got)
			}
		}
	}
}
