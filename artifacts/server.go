package artifacts

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/cudapin/cudapin/artifacts/internal/transfer"
)

// pkgServer is Julia's package server. What is sent to it follows Pkg's src/PlatformEngines.jl.
type pkgServer struct {
	// url has no slash at its end. It is empty if the user wants no server.
	url     string
	headers http.Header
	// token is nil if the server has no auth.toml.
	token *token
}

func serverURL(env map[string]string) string {
	address, isSet := env["JULIA_PKG_SERVER"]
	switch {
	case !isSet:
		return "https://pkg.julialang.org"
	case address != "" && !strings.Contains(address, "://"):
		address = "https://" + address
	}
	return strings.TrimRight(address, "/")
}

// mayBeToken matches a directory whose name is as long as a token, which some servers take in their path.
var mayBeToken = regexp.MustCompile(`/[^/]{16,}`)

// HideServerToken hides such directories wherever a text has the address of a package server.
func HideServerToken(text, server string) string {
	address := strings.TrimRight(server[strings.LastIndex(server, "@")+1:], "/")
	if _, rest, hasScheme := strings.Cut(address, "://"); hasScheme {
		address = rest
	}
	return strings.ReplaceAll(text, address, mayBeToken.ReplaceAllString(address, "/***"))
}

// serverHeaders turns JULIA_PKG_SERVER_SOME_NAME=value into "Julia-Some-Name: value".
func serverHeaders(env map[string]string, server string, warn func(string)) http.Header {
	headers := http.Header{}
	headers.Set("Julia-Pkg-Protocol", "1.0")
	headers.Set("Julia-Pkg-Server", transfer.Redact(server))
	for _, variable := range slices.Sorted(maps.Keys(env)) {
		name := headerName(variable)
		value := strings.TrimSpace(env[variable])
		switch {
		case name == "" || value == "" || headers.Get(name) != "":
			continue
		case strings.ContainsFunc(value, unicode.IsControl):
			warn(fmt.Sprintf("ignoring %s: a header cannot hold a control character", variable))
		default:
			headers.Set(name, value)
		}
	}
	return headers
}

// headerName returns "" for a variable that stands for no header.
func headerName(variable string) string {
	const allowed = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
	suffix, found := strings.CutPrefix(strings.ToUpper(variable), "JULIA_PKG_SERVER_")
	words := strings.FieldsFunc(suffix, func(r rune) bool { return r == '_' })
	if !found || len(words) == 0 || strings.Trim(suffix, allowed) != "" {
		return ""
	}
	return "Julia-" + strings.Join(words, "-")
}

// owns reports whether a URL is under the server's.
func (s *pkgServer) owns(address string) bool {
	return s.url != "" && strings.HasPrefix(address, s.url+"/")
}

// secretHeaders returns the headers that are for this server alone. The user's
// own count as secret, because sites put keys in them.
func (s *pkgServer) secretHeaders(ctx context.Context) http.Header {
	headers := s.headers.Clone()
	if s.token == nil {
		return headers
	}
	if access := s.token.current(ctx); access != "" {
		headers.Set("Authorization", "Bearer "+access)
	}
	return headers
}

// downloads lists where an artifact or a package's source can be had, in the order to try.
// The server packs trees again, so its download has no checksum but the tree hash.
func (s *pkgServer) downloads(a Artifact) []download {
	switch {
	case s.url == "":
		return a.downloads
	case a.Name == "":
		return []download{{url: s.url + "/package/" + a.uuid + "/" + a.Tree}}
	}
	fromServer := download{url: s.url + "/artifact/" + a.Tree}
	return slices.Concat([]download{fromServer}, a.downloads)
}
