package transfer

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/git-lfs/go-netrc/netrc"
)

// addCredentials gives one request of a redirect chain what is meant for its
// host. first is the URL at which the chain began. Leaving this to net/http
// would pass a token on to another port or a subdomain.
//
// The order is curl's: the caller's header, the URL's password, then ~/.netrc.
func (c *Client) addCredentials(r *http.Request, first *url.URL, secret http.Header) {
	// The previous URL's query may be a signature.
	r.Header.Del("Referer")
	if sameOrigin(r.URL, first) {
		maps.Copy(r.Header, secret)
		if r.URL.User == nil {
			r.URL.User = first.User
		}
	}
	if strings.HasPrefix(r.Header.Get("Authorization"), "Bearer ") {
		return
	}
	user := r.URL.User.Username()
	password, hasPassword := r.URL.User.Password()
	lostTLS := first.Scheme == "https" && r.URL.Scheme != "https"
	if !hasPassword && !lostTLS {
		// The default entry names no host, so it is not for one that a redirect chose.
		if entry := c.netrc().find(r.URL.Hostname(), user, sameOrigin(r.URL, first)); entry != nil {
			user = unquote(entry.Login)
			password = unquote(entry.Password)
		}
	}
	if user != "" || password != "" {
		r.SetBasicAuth(user, password)
	}
}

func sameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && port(a) == port(b)
}

func port(u *url.URL) string {
	if u.Scheme == "https" {
		return cmp.Or(u.Port(), "443")
	}
	return cmp.Or(u.Port(), "80")
}

// IsSecure reports whether a token may be sent to a URL: over TLS, or within this machine.
func IsSecure(address string) bool {
	u, err := url.Parse(address)
	if err != nil {
		return false
	}
	host := u.Hostname()
	return u.Scheme == "https" || strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

// Redact returns a URL that may be printed. It drops the user's name as well as
// the password, and the query, because tokens are put in all three.
func Redact(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Opaque != "" {
		return "(an invalid URL)"
	}
	u.User = nil
	u.Fragment = ""
	if u.RawQuery != "" {
		u.RawQuery = "..."
	}
	return u.String()
}

// logins is the content of ~/.netrc. The zero value has none.
type logins struct{ file *netrc.Netrc }

// find returns the entry for a host, or nil. If user is not empty, the entry must be that user's.
func (l logins) find(host, user string, allowDefault bool) *netrc.Machine {
	if l.file == nil || host == "" {
		return nil
	}
	entry := l.file.FindMachine(strings.ToLower(host), user)
	switch {
	case entry == nil:
		return nil
	case entry.IsDefault() && !allowDefault:
		return nil
	case user != "" && unquote(entry.Login) != user:
		return nil
	}
	return entry
}

// readNetrc treats a file that cannot be used as curl does, as if there were none, but it warns.
func readNetrc(env map[string]string, warn func(string)) logins {
	home := cmp.Or(env["HOME"], env["USERPROFILE"])
	if home == "" {
		return logins{}
	}
	path := filepath.Join(home, ".netrc")
	data, err := os.ReadFile(path)
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			warn(fmt.Sprintf("ignoring %s: %v", path, errors.Unwrap(err)))
		}
		return logins{}
	}
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	file, err := netrc.Parse(bytes.NewReader(escapeQuotedBlanks(data)))
	if syntax, ok := errors.AsType[*netrc.Error](err); ok {
		warn(fmt.Sprintf("ignoring %s: line %d: %s", path, syntax.LineNum, strings.TrimSpace(syntax.Msg)))
	}
	return logins{file: file}
}

var quotedValue = regexp.MustCompile(`\s"(\\.|[^"\\\n])*"`)

// escapeQuotedBlanks makes one word of each quoted value. curl reads such
// values, and the parser splits at every blank. unquote restores them.
func escapeQuotedBlanks(data []byte) []byte {
	return quotedValue.ReplaceAllFunc(data, func(match []byte) []byte {
		separator, value := string(match[:1]), string(match[1:])
		return []byte(separator + strings.ReplaceAll(value, " ", `\x20`))
	})
}

func unquote(word string) string {
	if text, err := strconv.Unquote(word); err == nil && word[0] == '"' {
		return text
	}
	return word
}
