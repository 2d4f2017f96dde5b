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

// Progress is the state of one download.
type Progress struct {
	Artifact Artifact
	// Bytes of Total have arrived. Total is -1 if the server does not tell.
	Bytes, Total int64
	// Ended marks the last report. The artifact is then Installed, or still Missing.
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
	p.sweepStaging()

	sourcesErr := f.installMissing(ctx, p.Sources)
	surveyErr := p.addArtifactsOfNewSources()
	artifactsErr := f.installMissing(ctx, p.Artifacts)
	f.dirs.removeEmpty()
	p.clearFixedFaults()
	p.Private = f.dirs.private(p.installedPaths())

	err = errors.Join(sourcesErr, surveyErr, artifactsErr)
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	// A run that failed altogether leaves the depot as it was, logs included.
	if err == nil || len(p.installedPaths()) > 0 {
		if logErr := p.logUse(); logErr != nil {
			f.warn(fmt.Sprintf("cannot write the depot's usage log, so Pkg.gc may delete the artifacts: %v", logErr))
		}
	}
	p.Warnings = f.warnings
	return err
}

// sweepStaging removes what dead runs left wherever this one may install.
func (p *Plan) sweepStaging() {
	now := p.clock.Now()
	removeDeadStaging(filepath.Join(p.catalog.depots[0], "artifacts"), now)
	for _, source := range p.Sources {
		removeDeadStaging(filepath.Dir(source.Path), now)
	}
}

// addArtifactsOfNewSources surveys again, because only a package's source lists its artifacts.
func (p *Plan) addArtifactsOfNewSources() error {
	sources := p.Sources
	if !slices.ContainsFunc(sources, isInstalled) {
		return nil
	}
	inventory, err := p.survey()
	if err != nil {
		return err
	}
	p.Inventory = *inventory
	p.Sources = sources
	return nil
}

// clearFixedFaults forgets the bad copies that new ones have replaced or hidden.
// An Overrides.toml that cannot be read still keeps Julia from every artifact.
func (p *Plan) clearFixedFaults() {
	var deniedOverrides string
	if overrides := p.catalog.overrides; overrides != nil {
		deniedOverrides = overrides.denied
	}
	for i, source := range p.Sources {
		if isInstalled(source) {
			p.Sources[i].Empty = ""
			p.Sources[i].Denied = ""
		}
	}
	for i, a := range p.Artifacts {
		if isInstalled(a) {
			p.Artifacts[i].Empty = ""
			p.Artifacts[i].Denied = deniedOverrides
		}
	}
}

func (p *Plan) installedPaths() []string {
	var paths []string
	for _, a := range slices.Concat(p.Sources, p.Artifacts) {
		if isInstalled(a) {
			paths = append(paths, a.Path)
		}
	}
	return paths
}

func isInstalled(a Artifact) bool { return a.State == Installed }

// fetcher is the state of one call of [Plan.Fetch]. It is safe for concurrent use.
type fetcher struct {
	client *transfer.Client
	server *pkgServer
	dirs   newDirs

	mu       sync.Mutex
	progress func(Progress)
	warnings []string
}

func (p *Plan) newFetcher(opts FetchOptions) (*fetcher, error) {
	env := p.catalog.opts.Env
	f := &fetcher{progress: opts.Progress}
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
	if juliaDepots := p.config.Depots; len(juliaDepots) > 0 {
		depots = append(depots, juliaDepots[0])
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
func (f *fetcher) installMissing(ctx context.Context, list []Artifact) error {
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
			errs[i] = f.installAndReport(ctx, a)
			return nil
		})
	}
	_ = group.Wait()

	for i, a := range list {
		if a.State == Missing && errs[firstWithPath[a.Path]] == nil {
			list[i].State = Installed
		}
	}
	return errors.Join(errs...)
}

func (f *fetcher) installAndReport(ctx context.Context, a Artifact) error {
	r := &reporter{fetcher: f, latest: Progress{Artifact: a, Total: -1}}
	err := f.install(ctx, a, r)
	if err != nil {
		r.ended(Missing)
		return fmt.Errorf("cannot install %s: %w", cmp.Or(a.Name, "the source of "+a.Package), err)
	}
	r.ended(Installed)
	return nil
}

// reporter passes on the progress of one artifact.
type reporter struct {
	fetcher *fetcher
	// latest is guarded by the fetcher's lock.
	latest Progress
}

func (r *reporter) arrived(bytes, total int64) {
	r.report(func(p *Progress) {
		p.Bytes = bytes
		p.Total = total
	})
}

func (r *reporter) waiting(reason string) {
	r.report(func(p *Progress) { p.Waiting = reason })
}

func (r *reporter) ended(state State) {
	r.report(func(p *Progress) {
		p.Artifact.State = state
		p.Ended = true
	})
}

func (r *reporter) report(change func(*Progress)) {
	r.fetcher.mu.Lock()
	defer r.fetcher.mu.Unlock()
	if r.fetcher.progress == nil || r.latest.Ended {
		return
	}
	r.latest.Waiting = ""
	change(&r.latest)
	r.fetcher.progress(r.latest)
}
