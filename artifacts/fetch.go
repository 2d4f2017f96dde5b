package artifacts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/cudapin/cudapin/artifacts/internal/transfer"
)

// FetchOptions tunes [Plan.Fetch].
type FetchOptions struct {
	// Stall is how long a transfer may yield nothing before it is tried again.
	// Zero means 20 seconds, as in Julia.
	Stall time.Duration
	// Progress, if not nil, is told about each download as it goes. Calls do not overlap.
	Progress func(Progress)
}

// Progress is news of one download: an amount, a wait or its end.
type Progress struct {
	Artifact Artifact
	// Bytes of Total have arrived. Total is -1 if the server does not tell.
	Bytes, Total int64
	// Ended marks the last report, whether or not the download succeeded.
	Ended bool
	// Waiting, unless it is empty, says why nothing is arriving and what happens next.
	Waiting string
}

// ErrUnreachable is in the error of a download for which no server could be connected to.
var ErrUnreachable = errors.New("the network cannot be reached")

// parallel is how many artifacts are downloaded or hashed at once.
const parallel = 4

// Fetch installs what is missing: first the sources of packages, which may add
// to the plan, then the artifacts. It tries the package server and then the
// listed URLs, and records the use so that Pkg.gc keeps what it installed.
//
// One failure does not stop the others, and the error joins them all. A failed
// download leaves nothing in the depot. Several processes may fetch at once.
func (p *Plan) Fetch(ctx context.Context, opts FetchOptions) error {
	if p.catalog == nil {
		return errors.New("the plan does not come from Select")
	}
	f, err := p.newFetcher(opts)
	if err != nil {
		return err
	}
	defer f.client.Close()

	// Dead runs may have left their staging wherever this one may install.
	removeDeadStaging(filepath.Join(p.catalog.depots[0], "artifacts"), p.clock.Now())
	for _, source := range p.Sources {
		removeDeadStaging(filepath.Dir(source.Path), p.clock.Now())
	}

	sources := p.Sources
	sourcesErr := f.installMissing(ctx, sources, "")
	var surveyErr error
	if slices.ContainsFunc(sources, isInstalled) {
		surveyErr = p.survey() // Only a package's source lists its artifacts.
		p.Sources = sources
	}
	// An Overrides.toml that cannot be read still keeps Julia from every artifact.
	artifactsErr := f.installMissing(ctx, p.Artifacts, p.catalog.overrides.denied)
	f.dirs.removeEmpty()
	p.Private = f.dirs.private(f.installed)

	err = errors.Join(sourcesErr, surveyErr, artifactsErr)
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	// A run that failed altogether leaves the depot as it was, logs included.
	if err == nil || len(f.installed) > 0 {
		if logErr := p.logUse(); logErr != nil {
			f.warn(fmt.Sprintf("cannot write the depot's usage log, so Pkg.gc may delete the artifacts: %v", logErr))
		}
	}
	p.Warnings = f.warnings
	return err
}

func isInstalled(a Artifact) bool { return a.State == Installed }

// fetcher is the state of one call of [Plan.Fetch]. It is safe for concurrent use.
type fetcher struct {
	client *transfer.Client
	server *pkgServer
	dirs   newDirs
	// installed lists the paths of the new trees.
	installed []string

	mu       sync.Mutex
	progress func(Progress)
	// ended has the paths of the downloads that are over. A timer may still report on one.
	ended    map[string]bool
	warnings []string
}

func (p *Plan) newFetcher(opts FetchOptions) (*fetcher, error) {
	env := p.opts.Env
	f := &fetcher{progress: opts.Progress, ended: map[string]bool{}}
	var err error
	f.client, err = transfer.New(transfer.Options{
		Env:   env,
		Stall: cmp.Or(opts.Stall, transfer.DefaultStall),
		Clock: p.clock,
		Warn:  f.warn,
	})
	if err != nil {
		return nil, err
	}

	address := serverURL(env)
	f.server = &pkgServer{url: address, headers: serverHeaders(env, address, f.warn)}
	// Julia keeps the login in its first depot, which Options.Depot may have replaced.
	depots := []string{p.catalog.depots[0]}
	if len(p.config.Depots) > 0 {
		depots = append(depots, p.config.Depots[0])
	}
	if path := findAuthFile(address, depots); path != "" {
		f.server.token = &token{path: path, server: address, client: f.client, clock: p.clock, warn: f.warn}
	}
	return f, nil
}

// warn records each message once.
func (f *fetcher) warn(message string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !slices.Contains(f.warnings, message) {
		f.warnings = append(f.warnings, message)
	}
}

// installMissing installs the missing ones of list, and updates their states.
// A new copy replaces or hides a bad one, so that only stillDenied can keep Julia from it.
func (f *fetcher) installMissing(ctx context.Context, list []Artifact, stillDenied string) error {
	var group errgroup.Group
	group.SetLimit(parallel)
	errs := make([]error, len(list))
	// Two artifacts may be the same tree, which is then installed once.
	firstWithPath := map[string]int{}
	for i, a := range list {
		if _, again := firstWithPath[a.Path]; again || a.State != Missing {
			continue
		}
		firstWithPath[a.Path] = i
		group.Go(func() error {
			if err := f.install(ctx, a); err != nil {
				errs[i] = fmt.Errorf("cannot install %s: %w", a.Title(), err)
			}
			f.report(Progress{Artifact: a, Ended: true})
			return nil
		})
	}
	_ = group.Wait()

	for i, a := range list {
		if a.State == Missing && errs[firstWithPath[a.Path]] == nil {
			list[i].State, list[i].Empty, list[i].Denied = Installed, "", stillDenied
			f.installed = append(f.installed, a.Path)
		}
	}
	return errors.Join(errs...)
}

func (f *fetcher) report(progress Progress) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if path := progress.Artifact.Path; f.progress != nil && !f.ended[path] {
		f.ended[path] = progress.Ended
		f.progress(progress)
	}
}
