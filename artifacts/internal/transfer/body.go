package transfer

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// ErrUnreachable marks a host that could not be connected to at all.
var ErrUnreachable = errors.New("cannot connect")

var errStalled = errors.New("the transfer stalled")

const (
	attempts     = 4 // in a row that bring no new byte
	firstBackOff = 200 * time.Millisecond
)

// Body is one download. When the connection breaks it goes on from where it
// was, so the reader never has to start again. Cancel its context to end it.
type Body struct {
	client   *Client
	ctx      context.Context
	address  string
	progress func(done, total int64)

	offset, total int64
	failures      int
	stalled       bool // one of those failures was a stall

	// The request under way.
	reply    io.Reader
	skip     int64 // what a server without ranges sends again
	request  context.Context
	cancel   context.CancelCauseFunc
	watchdog *time.Timer
}

// final is an error that trying again would not mend.
type final struct{ error }

func (f final) Unwrap() error { return f.error }

func (b *Body) Read(p []byte) (int, error) {
	for {
		if b.skip > 0 {
			p = p[:min(int64(len(p)), b.skip)]
		}
		// The watchdog runs only here, so that a slow disk does not count as a stall.
		b.watchdog.Reset(b.client.opts.Stall)
		n, err := b.reply.Read(p)
		b.watchdog.Stop()
		if b.skip > 0 {
			b.skip, n = b.skip-int64(n), 0
		}
		if n > 0 {
			b.offset, b.failures, b.stalled = b.offset+int64(n), 0, false
			b.progress(b.offset, b.total)
			return n, nil // an error comes again with the next read
		}
		if errors.Is(err, io.EOF) && b.skip == 0 && b.offset >= b.total {
			return 0, io.EOF
		}
		if err != nil {
			if err := b.connect(fmt.Errorf("the connection broke after %d bytes: %s", b.offset, err.Error())); err != nil {
				return 0, err
			}
		}
	}
}

// connect tries until it has a reply. failure is what ended the last one, or nil.
func (b *Body) connect(failure error) error {
	for {
		if failure != nil {
			if err := b.backOff(failure); err != nil {
				return err
			}
		}
		if failure = b.send(); failure == nil {
			return nil
		}
	}
}

// backOff waits before the next attempt, or returns why there will be none.
func (b *Body) backOff(failure error) error {
	b.watchdog.Stop()
	stalled := errors.Is(context.Cause(b.request), errStalled)
	b.cancel(nil)
	if stalled {
		failure = fmt.Errorf("%w: nothing came for %s", errStalled, b.client.opts.Stall)
	}
	if err := context.Cause(b.ctx); err != nil {
		return err
	}
	_, hopeless := errors.AsType[final](failure)
	if b.failures++; hopeless || b.failures == attempts || stalled && b.stalled {
		if u, err := url.Parse(b.address); err == nil && errors.Is(failure, ErrUnreachable) {
			b.client.unreachable.Store(u.Host, failure)
		}
		return failure
	}
	b.stalled = b.stalled || stalled
	select {
	case <-b.ctx.Done():
		return context.Cause(b.ctx)
	case <-time.After(firstBackOff << (b.failures - 1)):
		return nil
	}
}

func (b *Body) send() error {
	ctx, cancel := context.WithCancelCause(b.ctx)
	b.request, b.cancel = ctx, cancel
	b.watchdog = time.AfterFunc(b.client.opts.Stall, func() { cancel(errStalled) })
	defer b.watchdog.Stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, b.address, nil)
	if err != nil {
		return final{errors.New("not a URL")}
	}
	if known, _ := b.client.unreachable.Load(request.URL.Host); known != nil {
		return final{known.(error)}
	}
	request.Header.Set("User-Agent", "cudapin")
	if b.offset > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", b.offset))
	}
	b.client.authorize(request)
	reply, err := b.client.http.Do(request)
	if err != nil {
		return classify(errors.Unwrap(err))
	}
	context.AfterFunc(ctx, func() { _ = reply.Body.Close() })
	switch code := reply.StatusCode; {
	case code == http.StatusOK:
		b.reply, b.skip, b.total = reply.Body, b.offset, reply.ContentLength
	case code == http.StatusPartialContent && strings.HasPrefix(reply.Header.Get("Content-Range"), fmt.Sprintf("bytes %d-", b.offset)):
		b.reply, b.skip = reply.Body, 0
	case code >= 500 || code == http.StatusTooManyRequests || code == http.StatusRequestTimeout:
		return fmt.Errorf("HTTP %d %s", code, http.StatusText(code))
	default:
		return final{fmt.Errorf("HTTP %d %s", code, http.StatusText(code))}
	}
	return nil
}

func classify(err error) error {
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return final{fmt.Errorf("%w; JULIA_SSL_CA_ROOTS_PATH can name your site's certificates", err)}
	}
	op, ok := errors.AsType[*net.OpError](err)
	switch {
	case errors.Is(err, errRedirect):
		return final{err}
	case !ok || op.Op != "dial" && op.Op != "proxyconnect":
		return err
	case op.Timeout():
		return final{fmt.Errorf("%w: %w", ErrUnreachable, err)}
	default:
		return fmt.Errorf("%w: %w", ErrUnreachable, err)
	}
}
