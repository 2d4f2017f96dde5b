package artifacts

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/cudapin/cudapin/artifacts/internal/transfer"
	"github.com/cudapin/cudapin/prefs/safefile"
)

const (
	// renewAhead is how long before its expiry Pkg renews a token.
	renewAhead = 10 * time.Minute
	// renewInterval keeps a short-lived token, or a failed renewal, from costing a request each time.
	renewInterval = time.Minute
	// otherRenewalWait is how long another process gets to save a token that it has just renewed.
	otherRenewalWait = 5 * time.Second
	authFileLimit    = 1 << 20
)

// token is the login that Julia keeps for a package server. It is safe for concurrent use.
// It follows get_auth_header in Pkg's src/PlatformEngines.jl.
type token struct {
	path   string
	server string
	client *transfer.Client
	clock  transfer.Clock
	warn   func(string)

	mu sync.Mutex
	// unsaved is a renewed login that could not be written to path.
	unsaved     *authFile
	lastRenewal time.Time
}

// findAuthFile returns the server's auth.toml in the first of the depots that has one, or "".
func findAuthFile(server string, depots []string) string {
	u, err := url.Parse(server)
	if err != nil || u.Host == "" {
		return ""
	}
	for _, depot := range depots {
		path := filepath.Join(depot, "servers", strings.ReplaceAll(u.Host, ":", "_"), "auth.toml")
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			return path
		}
	}
	return ""
}

// current returns the access token to send, or "". It renews one that is about to expire.
func (t *token) current(ctx context.Context) string {
	if !transfer.IsSecure(t.server) {
		t.warn(fmt.Sprintf("not sending the token in %s, because the server does not use https", t.path))
		return ""
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	auth, err := t.load()
	if err != nil {
		t.warn(fmt.Sprintf("ignoring %s: %v", t.path, err))
		return ""
	}
	now := t.clock.Now()
	if !auth.expiresBefore(now.Add(renewAhead)) {
		return auth.accessToken
	}
	if auth.refreshToken == "" || !transfer.IsSecure(auth.refreshURL) {
		if auth.expiresBefore(now) {
			t.warn(fmt.Sprintf("the token in %s has expired, and has no refresh_token with an https refresh_url", t.path))
		}
		return auth.accessToken // Pkg tries it all the same
	}
	if now.Sub(t.lastRenewal) >= renewInterval {
		renewed, err := t.renew(ctx, auth)
		if err != nil && !errors.Is(err, transfer.ErrUnreachable) {
			renewed = t.awaitOtherRenewal(ctx, auth)
		}
		t.lastRenewal = t.clock.Now()
		if renewed != nil {
			return renewed.accessToken
		}
		if ctx.Err() == nil {
			t.warn(fmt.Sprintf("cannot renew the token in %s: %s: %v", t.path, HideServerToken(transfer.Redact(auth.refreshURL), t.server), err))
		}
	}
	if auth.expiresBefore(now) {
		return "" // the server may have the artifact for anyone
	}
	return auth.accessToken
}

// awaitOtherRenewal returns the login that another process saves in place of old, or nil. A refresh token
// may be good only once, so a refusal can mean that the other was quicker. A lock would prevent
// that, but Julia takes none, and it would be held across the network.
func (t *token) awaitOtherRenewal(ctx context.Context, old *authFile) *authFile {
	const pause = 50 * time.Millisecond
	for range otherRenewalWait / pause {
		if auth, err := t.load(); err == nil && auth.accessToken != old.accessToken {
			return auth
		}
		if t.clock.Sleep(ctx, pause) != nil {
			break
		}
	}
	return nil
}

// load reads the file each time, because Julia or another fetch may have renewed it.
func (t *token) load() (*authFile, error) {
	if t.unsaved != nil {
		return t.unsaved, nil
	}
	info, err := os.Stat(t.path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	data, err := os.ReadFile(t.path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	return parseAuthFile(data, info.ModTime())
}

// renew asks for a new auth.toml and saves it: the old refresh token may be invalid from now on.
func (t *token) renew(ctx context.Context, old *authFile) (*authFile, error) {
	request := transfer.Request{
		URL: old.refreshURL,
		Secret: func(context.Context) http.Header {
			return http.Header{"Authorization": {"Bearer " + old.refreshToken}}
		},
	}
	var reply []byte
	err := t.client.Get(ctx, request, func(r io.Reader) (err error) {
		reply, err = io.ReadAll(io.LimitReader(r, authFileLimit))
		return err
	})
	if err != nil {
		return nil, err
	}
	now := t.clock.Now()
	text, err := withLocalExpiry(reply, now)
	if err != nil {
		return nil, fmt.Errorf("the reply is not a valid auth.toml: %w", err)
	}
	renewed, err := parseAuthFile(text, now)
	if err != nil {
		return nil, fmt.Errorf("the reply is not a valid auth.toml: %w", err)
	}
	t.unsaved = nil
	if err := t.save(context.WithoutCancel(ctx), text); err != nil {
		t.unsaved = renewed
		t.warn(fmt.Sprintf("the renewed token is not saved: %v", err))
	}
	return renewed, nil
}

func (t *token) save(ctx context.Context, text []byte) error {
	plan := func() ([]safefile.Rewrite, error) {
		old, err := os.ReadFile(t.path)
		return []safefile.Rewrite{{Path: t.path, Old: old, New: text}}, err
	}
	return safefile.Update(ctx, plan, nil)
}

// authFile is the content of an auth.toml.
type authFile struct {
	accessToken  string
	refreshToken string
	refreshURL   string
	// expiry is zero if the token never expires.
	expiry time.Time
}

func (a *authFile) expiresBefore(moment time.Time) bool {
	return !a.expiry.IsZero() && a.expiry.Before(moment)
}

// parseAuthFile reads an auth.toml that was written at the given time.
func parseAuthFile(data []byte, written time.Time) (*authFile, error) {
	table, err := decodeSecretTOML(data)
	if err != nil {
		return nil, err
	}
	auth := &authFile{}
	auth.accessToken, _ = table["access_token"].(string)
	auth.refreshToken, _ = table["refresh_token"].(string)
	auth.refreshURL, _ = table["refresh_url"].(string)
	if auth.accessToken == "" {
		return nil, errors.New("it has no access_token")
	}
	if at, ok := seconds(table["expires_at"]); ok {
		auth.expiry = time.Unix(at, 0)
	}
	if lifetime, ok := seconds(table["expires_in"]); ok {
		end := time.Unix(written.Unix()+lifetime, 0)
		if !auth.expiresBefore(end) {
			auth.expiry = end
		}
	}
	return auth, nil
}

// withLocalExpiry sets expires_at by this machine's clock, as Pkg does, and keeps all other keys.
func withLocalExpiry(data []byte, now time.Time) ([]byte, error) {
	table, err := decodeSecretTOML(data)
	if err != nil {
		return nil, err
	}
	if lifetime, ok := seconds(table["expires_in"]); ok {
		table["expires_at"] = now.Unix() + lifetime
	}
	return toml.Marshal(table)
}

// decodeSecretTOML gives only the line of an error, since the parser's message may quote a token.
func decodeSecretTOML(data []byte) (map[string]any, error) {
	data = bytes.TrimPrefix(data, []byte("\ufeff")) // Some editors put a byte order mark first.
	table := map[string]any{}
	err := toml.Unmarshal(data, &table)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return nil, fmt.Errorf("line %d is not valid TOML", line)
	}
	if err != nil {
		return nil, errors.New("it is not valid TOML")
	}
	return table, nil
}

// seconds reads a TOML number. Pkg writes expires_at as a float, which may be inf.
func seconds(value any) (int64, bool) {
	const never = 1 << 40
	switch number := value.(type) {
	case int64:
		return min(number, never), true
	case float64:
		return int64(min(number, never)), true
	}
	return 0, false
}
