package artifacts

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"

	"github.com/cudapin/cudapin/artifacts/internal/transfer"
	"github.com/cudapin/cudapin/artifacts/internal/unpack"
)

var limits = unpack.Limits{Bytes: 64 << 30, Entries: 1_000_000}

// install tries each place that has the artifact until one gives the right tree.
func (f *fetcher) install(ctx context.Context, a Artifact) error {
	downloads := f.server.downloads(a)
	if len(downloads) == 0 {
		return errors.New("only a package server has it, and JULIA_PKG_SERVER is empty")
	}
	var causes strings.Builder
	offline := true
	for _, d := range downloads {
		err := f.installFrom(ctx, a, d)
		if err == nil || ctx.Err() != nil || errors.Is(err, unpack.ErrWrite) {
			return err
		}
		if !errors.Is(err, transfer.ErrUnreachable) {
			offline = false
		}
		fmt.Fprintf(&causes, "\n  %s: %v", HideServerToken(transfer.Redact(d.url), f.server.url), err)
	}
	if offline {
		return fmt.Errorf("%w%s", ErrUnreachable, &causes)
	}
	return fmt.Errorf("no download succeeded%s", &causes)
}

// installFrom unpacks beside the destination and renames last, because Julia
// treats any directory at the destination as installed.
func (f *fetcher) installFrom(ctx context.Context, a Artifact, d download) error {
	// This comes first, so that a depot that cannot be written costs no download.
	stage, err := newStaging(&f.dirs, filepath.Dir(a.Path))
	if err != nil {
		return cannotWrite("in "+filepath.Dir(a.Path), err)
	}
	defer stage.remove()

	request := transfer.Request{
		URL:      d.url,
		Progress: func(bytes, total int64) { f.report(Progress{Artifact: a, Bytes: bytes, Total: total}) },
		Waiting:  func(reason string) { f.report(Progress{Artifact: a, Waiting: reason}) },
	}
	if f.server.owns(d.url) {
		request.Secret = f.server.secretHeaders
	}
	if d.sha256 == "" {
		// A checksum would fit only one encoding, so zstd is asked for only where there is none.
		request.Header = http.Header{"Accept-Encoding": {"zstd, gzip"}}
	} else {
		request.Digest = sha256.New()
	}

	err = f.client.Get(ctx, request, func(archive io.Reader) error {
		tree, err := stage.unpack(archive)
		if errors.Is(err, unpack.ErrWrite) {
			return transfer.Final(err)
		}
		if err != nil {
			return err
		}
		if request.Digest != nil {
			if sum := hex.EncodeToString(request.Digest.Sum(nil)); sum != d.sha256 {
				return fmt.Errorf("the sha256 checksum is %s, but should be %s", sum, d.sha256)
			}
		}
		if tree != a.Tree {
			return fmt.Errorf("the tree hash is %s, but should be %s", tree, a.Tree)
		}
		return nil
	})
	if err != nil {
		return err
	}

	err = stage.publish(a)
	if err == nil {
		return nil
	}
	// If the rename failed because another fetch was quicker, that one's copy is as good.
	if found := inspect(a.Path, false); !found.hasFiles || found.err != nil || a.lackedIn(a.Path) != "" {
		return cannotWrite(a.Path, err)
	}
	return nil
}

// cannotWrite names the place that the user knows, and not the staging directory.
func cannotWrite(where string, err error) error {
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return fmt.Errorf("%w %s: %w", unpack.ErrWrite, where, err)
}
