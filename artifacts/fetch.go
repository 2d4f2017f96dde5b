package artifacts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/cudapin/cudapin/artifacts/internal/transfer"
	"github.com/cudapin/cudapin/artifacts/internal/treehash"
	"github.com/cudapin/cudapin/prefs"
)

// FetchOptions tunes [Plan.Fetch].
type FetchOptions struct {
	// Stall is how long a transfer may yield nothing before it is tried once more. Zero means 15 seconds.
	Stall time.Duration
	// Progress, if not nil, is told of each download as it goes. Calls do not overlap.
	Progress func(Progress)
}

// Progress is the state of one download.
type Progress struct {
	Artifact Artifact
	// Bytes of Total have arrived. Total is -1 if the server does not tell.
	Bytes, Total int64
	// Ended marks the last report. The artifact is then Installed, or still Missing.
	Ended bool
}

// ErrUnreachable is in the error of a download for which no server could be connected to.
var ErrUnreachable = errors.New("the network cannot be reached")

const parallel = 4

// Fetch installs what is missing: first the sources of packages, which may add
// to the plan, then the artifacts. It tries the package server and then the
// listed URLs, and records the use so that Pkg.gc spares what it installed.
//
// One failure does not stop the others, and the error joins them all. A failed
// download leaves nothing in the depot. Several processes may fetch at once.
func (p *Plan) Fetch(ctx context.Context, opts FetchOptions) error {
	s := p.survey
	if s == nil {
		return errors.New("the plan does not come from Select")
	}
	f := &fetcher{server: server(s.opts.Env), progress: opts.Progress}
	var err error
	f.client, err = transfer.New(transfer.Options{Env: s.opts.Env, Server: f.server, Token: s.token(f.server), Stall: cmp.Or(opts.Stall, 15*time.Second)})
	if err != nil {
		return err
	}
	defer f.client.Close()
	defer f.removeEmptyDirs()

	err = f.all(ctx, p.Sources)
	if sources := p.Sources; slices.ContainsFunc(sources, isInstalled) {
		inventory, readErr := s.run()
		if err = errors.Join(err, readErr); readErr == nil {
			p.Inventory, p.Sources = *inventory, sources
		}
	}
	if s.overrides != nil {
		f.deniedToAll = s.overrides.denied
	}
	err = errors.Join(err, f.all(ctx, p.Artifacts))
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if slices.ContainsFunc(slices.Concat(p.Sources, p.Artifacts), isInstalled) {
		return errors.Join(err, p.logUse())
	}
	if err == nil {
		_ = p.logUse() // a complete depot may well be read-only
	}
	return err
}

func isInstalled(a Artifact) bool { return a.State == Installed }

// Verify hashes again each artifact that is there, and marks it Corrupt if it has changed.
func (p *Plan) Verify(ctx context.Context) error {
	var group errgroup.Group
	group.SetLimit(parallel)
	for i, a := range p.Artifacts {
		if a.State != Present {
			continue
		}
		group.Go(func() error {
			tree, err := treehash.Dir(ctx, a.Path)
			if err == nil && tree.Hash() != a.Tree {
				p.Artifacts[i].State = Corrupt
			}
			return err
		})
	}
	return group.Wait()
}

// server returns the package server's URL, or "" for none.
func server(env map[string]string) string {
	address, set := env["JULIA_PKG_SERVER"]
	switch {
	case !set:
		return "https://pkg.julialang.org"
	case address != "" && !strings.Contains(address, "://"):
		address = "https://" + address
	}
	return strings.TrimRight(address, "/")
}

// token reads the access token that Julia keeps for the server in its first depot.
func (s *survey) token(server string) string {
	u, err := url.Parse(server)
	if err != nil || u.Host == "" {
		return ""
	}
	for _, depot := range slices.Concat(s.depots[:1], s.config.Depots[:min(1, len(s.config.Depots))]) {
		auth, _ := prefs.ReadTOML(filepath.Join(depot, "servers", strings.ReplaceAll(u.Host, ":", "_"), "auth.toml"))
		if token := auth.Get("access_token").Text(); token != "" {
			return token
		}
	}
	return ""
}

type fetcher struct {
	client *transfer.Client
	server string
	// deniedToAll is a path whose mode keeps Julia from every artifact, even a new one.
	deniedToAll string

	mu       sync.Mutex
	progress func(Progress)
	made     []string // directories, parents first
}

func (f *fetcher) report(p Progress) {
	if f.progress != nil {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.progress(p)
	}
}

// all installs the missing ones of list, each tree once, and updates their states.
func (f *fetcher) all(ctx context.Context, list []Artifact) error {
	var group errgroup.Group
	group.SetLimit(parallel)
	errs := make([]error, len(list))
	first := map[string]int{}
	for i, a := range list {
		if _, again := first[a.Path]; again || a.State != Missing {
			continue
		}
		first[a.Path] = i
		group.Go(func() error {
			if errs[i] = f.install(ctx, a); errs[i] == nil {
				a.State = Installed
			} else {
				errs[i] = fmt.Errorf("cannot install %s: %w", cmp.Or(a.Name, "the source of "+a.Package), errs[i])
			}
			f.report(Progress{Artifact: a, Ended: true})
			return nil
		})
	}
	_ = group.Wait()
	for i, a := range list {
		if a.State == Missing && errs[first[a.Path]] == nil {
			list[i].State = Installed
			list[i].Empty = ""
			list[i].Denied = f.deniedToAll
		}
	}
	return errors.Join(errs...)
}

// mkdirAll remembers what it makes, so that a failure can leave the depot as it was.
func (f *fetcher) mkdirAll(dir string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	at := len(f.made)
	for d := dir; d != filepath.Dir(d); d = filepath.Dir(d) {
		if _, err := os.Lstat(d); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		f.made = slices.Insert(f.made, at, d)
	}
	return os.MkdirAll(dir, 0o777)
}

func (f *fetcher) removeEmptyDirs() {
	for _, dir := range slices.Backward(f.made) {
		_ = os.Remove(dir) // which fails if anything was installed there
	}
}
