// Package transfer reads URLs over networks that drop, stall and redirect.
package transfer

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"
)

// Options configures a [Client].
type Options struct {
	// Env supplies the proxy variables and JULIA_SSL_CA_ROOTS_PATH.
	Env map[string]string
	// Token is sent to URLs under Server and nowhere else, and only over TLS or loopback.
	Server, Token string
	// Stall is how long a transfer may yield nothing.
	Stall time.Duration
}

// Client is safe for concurrent use.
type Client struct {
	opts Options
	http *http.Client
	// unreachable maps a host to its error, so that only the first download waits for it.
	unreachable sync.Map
}

const connectTimeout = 5 * time.Second

// New returns a client. It fails only if the certificates cannot be read.
func New(opts Options) (*Client, error) {
	roots, err := certificates(opts.Env["JULIA_SSL_CA_ROOTS_PATH"])
	if err != nil {
		return nil, fmt.Errorf("JULIA_SSL_CA_ROOTS_PATH: %w", err)
	}
	// As in curl, which Julia downloads with.
	first := func(names ...string) string {
		for _, name := range names {
			if value := opts.Env[name]; value != "" {
				return value
			}
		}
		return ""
	}
	proxy := (&httpproxy.Config{
		HTTPProxy:  first("http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"),
		HTTPSProxy: first("https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"),
		NoProxy:    first("no_proxy", "NO_PROXY"),
	}).ProxyFunc()
	transport := &http.Transport{
		Proxy:           func(r *http.Request) (*url.URL, error) { return proxy(r.URL) },
		DialContext:     (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSClientConfig: &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12},
		// Otherwise a reply labelled Content-Encoding: gzip is unzipped, and its sha256 is wrong.
		DisableCompression: true,
	}
	transport.RegisterProtocol("file", http.NewFileTransport(http.Dir("/")))
	c := &Client{opts: opts}
	c.http = &http.Client{Transport: transport, CheckRedirect: func(r *http.Request, via []*http.Request) error {
		if len(via) >= 10 || r.URL.Scheme == "file" {
			return errRedirect
		}
		c.authorize(r)
		return nil
	}}
	return c, nil
}

var errRedirect = errors.New("refusing to follow the redirect")

// Close releases idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// authorize is stricter than net/http, which would pass the token on to another port or a subdomain.
func (c *Client) authorize(r *http.Request) {
	r.Header.Del("Authorization")
	host := r.URL.Hostname()
	private := r.URL.Scheme == "https" || host == "localhost" || net.ParseIP(host).IsLoopback()
	if c.opts.Token != "" && private && strings.HasPrefix(r.URL.String(), c.opts.Server+"/") {
		r.Header.Set("Authorization", "Bearer "+c.opts.Token)
	}
}

// certificates reads a file or a directory of them. For "" it returns nil, the system's.
func certificates(path string) (*x509.CertPool, error) {
	if path == "" {
		return nil, nil
	}
	files := []string{path}
	entries, _ := os.ReadDir(path)
	for _, e := range entries {
		files = append(files, filepath.Join(path, e.Name()))
	}
	pool, found := x509.NewCertPool(), false
	for _, file := range files {
		data, _ := os.ReadFile(file)
		found = pool.AppendCertsFromPEM(data) || found
	}
	if !found {
		return nil, fmt.Errorf("no certificate can be read from %s", path)
	}
	return pool, nil
}

// Open starts a download. progress hears of every read; total is -1 while unknown.
func (c *Client) Open(ctx context.Context, address string, progress func(done, total int64)) (*Body, error) {
	b := &Body{client: c, ctx: ctx, address: address, total: -1, progress: progress}
	if err := b.connect(nil); err != nil {
		return nil, err
	}
	return b, nil
}
