package artifacts

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/cudapin/cudapin/artifacts/internal/transfer"
	"github.com/cudapin/cudapin/artifacts/internal/unpack"
)

var limits = unpack.Limits{Bytes: 64 << 30, Entries: 1_000_000}

// install tries each place that has the artifact until one gives the right tree.
func (f *fetcher) install(ctx context.Context, a Artifact) error {
	downloads := a.downloads
	switch {
	case f.server == "" && len(downloads) == 0:
		return errors.New("only a package server has it, and JULIA_PKG_SERVER is empty")
	case f.server != "" && a.Name == "":
		downloads = []download{{url: f.server + "/package/" + a.uuid + "/" + a.Tree}}
	case f.server != "":
		// The server packs trees anew, so only the tree hash applies.
		downloads = slices.Concat([]download{{url: f.server + "/artifact/" + a.Tree}}, downloads)
	}
	var causes strings.Builder
	offline := true
	for _, d := range downloads {
		err := f.try(ctx, a, d)
		if err == nil || ctx.Err() != nil || errors.Is(err, unpack.ErrWrite) {
			return err
		}
		offline = offline && errors.Is(err, transfer.ErrUnreachable)
		if u, parseErr := url.Parse(d.url); parseErr == nil {
			d.url = u.Redacted()
		}
		fmt.Fprintf(&causes, "\n  %s: %v", d.url, err)
	}
	if offline {
		return fmt.Errorf("%w%s", ErrUnreachable, &causes)
	}
	return fmt.Errorf("no download succeeded%s", &causes)
}

// try unpacks beside the destination and renames last: Julia takes any directory there for installed.
func (f *fetcher) try(ctx context.Context, a Artifact, d download) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	parent := filepath.Dir(a.Path)
	staging, err := f.stage(parent)
	if err != nil {
		return fmt.Errorf("%w in %s: %w", unpack.ErrWrite, parent, errors.Unwrap(err))
	}
	defer os.RemoveAll(staging)

	body, err := f.client.Open(ctx, d.url, func(done, total int64) {
		if ctx.Err() == nil {
			f.report(Progress{Artifact: a, Bytes: done, Total: total})
		}
	})
	if err != nil {
		return err
	}
	// A goroutine of its own keeps the network and the checksum off the core that inflates.
	stream, sink := io.Pipe()
	defer stream.Close()
	digest := sha256.New()
	go func() {
		var w io.Writer = sink
		if d.sha256 != "" {
			w = io.MultiWriter(digest, sink)
		}
		_, err := io.CopyBuffer(w, body, make([]byte, 512<<10))
		sink.CloseWithError(err)
	}()
	tree, err := unpack.Into(staging, stream, limits)
	if err != nil {
		return err
	}
	if sum := hex.EncodeToString(digest.Sum(nil)); d.sha256 != "" && sum != d.sha256 {
		return fmt.Errorf("the sha256 checksum is %s, but should be %s", sum, d.sha256)
	}
	if tree != a.Tree {
		return fmt.Errorf("the tree hash is %s, but should be %s", tree, a.Tree)
	}
	// If the rename fails because another fetch was quicker, that one's copy is as good.
	if err := publish(staging, a.Path); err != nil && !inspect(a.Path, false).hasFiles {
		return fmt.Errorf("%w %s: %w", unpack.ErrWrite, a.Path, errors.Unwrap(err))
	}
	return nil
}

func (f *fetcher) stage(parent string) (dir string, err error) {
	// Another fetch that fails may remove the empty parent in between.
	for range 5 {
		if err = f.mkdirAll(parent); err == nil {
			dir, err = os.MkdirTemp(parent, ".cudapin-")
		}
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return dir, err
}

// publish gives the directory its parent's mode, as Pkg does, so a shared depot stays shared.
func publish(staging, dest string) error {
	info, err := os.Stat(filepath.Dir(dest))
	if err == nil {
		err = os.Chmod(staging, info.Mode())
	}
	if err == nil {
		removeIfNoFiles(dest)
		err = os.Rename(staging, dest)
	}
	return err
}

// removeIfNoFiles removes a tree that has only directories. It uses rmdir, which
// cannot harm the files of a copy that another fetch puts there meanwhile.
func removeIfNoFiles(dir string) {
	if inspect(dir, false).hasFiles {
		return
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		removeIfNoFiles(filepath.Join(dir, entry.Name()))
	}
	_ = syscall.Rmdir(dir)
}
