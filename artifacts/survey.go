package artifacts

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/prefs/release"
)

// survey goes from a Manifest to the artifacts that the pin selects.
type survey struct {
	config *prefs.Config
	opts   Options
	// thorough asks to open every JLL, and not only those that are likely to have CUDA artifacts.
	thorough bool
	host     platform
	manifest string
	releases prefs.Releases
	// runtime is the mode and version that the runtime's JLL takes.
	runtime prefs.Effective
	// depots hold artifacts, and the first is written. Packages may also lie in Julia's own.
	depots, sourceDepots []string

	// These start afresh with each run.
	inventory *Inventory
	memo      *Memo
	overrides *overrides
}

func newSurvey(config *prefs.Config, opts Options, thorough bool) (*survey, error) {
	s := &survey{config: config, opts: opts, thorough: thorough, depots: config.Depots, sourceDepots: config.Depots}
	if opts.Depot != "" {
		s.depots = []string{opts.Depot}
		s.sourceDepots = slices.Concat(s.depots, config.Depots)
	}
	if opts.NoDepots {
		s.depots, s.sourceDepots = nil, nil
	}
	var err error
	if s.host, err = hostPlatform(opts.Platform, config.Julia.Version); err != nil {
		return nil, err
	}
	if opts.File == "" {
		s.releases, err = config.Releases()
		s.manifest = s.releases.Manifest
	}
	s.runtime = config.Runtime.Effective(s.releases.Versions.Runtime)
	s.runtime.Version = cmp.Or(opts.Version, s.runtime.Version)
	return s, err
}

func (s *survey) run() (*Inventory, error) {
	s.inventory = &Inventory{Platform: s.host.short(), Artifacts: []Artifact{}, Sources: []Artifact{}}
	s.memo = cmp.Or(s.opts.Memo, &Memo{})
	s.memo.init()
	s.overrides = nil
	if s.opts.File != "" {
		listings, err := readFile(s.opts.File)
		if err != nil {
			return nil, err
		}
		return s.inventory, s.selectAll(fromFile(s.opts.File), listings)
	}
	for _, p := range s.releases.Packages {
		if err := s.visit(&jll{Package: p}); err != nil {
			return nil, err
		}
	}
	return s.inventory, nil
}

// visit adds what one package of the Manifest needs to the inventory.
func (s *survey) visit(p *jll) error {
	isStandardLibrary := p.Tree == "" && p.Path == ""
	if isStandardLibrary || !strings.HasSuffix(p.Name, "_jll") {
		return nil
	}
	likelyUsesCUDA := p.isCore() || p.dependsOnCUDA()
	// A registered JLL always lists dependencies. Any other may use CUDA without saying so.
	isRegistered := p.Path == "" && len(p.Deps) > 0
	if isRegistered && !likelyUsesCUDA && !s.thorough {
		return nil
	}

	if err := s.locate(p); err != nil {
		return err
	}
	if p.dir == "" {
		if likelyUsesCUDA {
			s.addMissingSource(p)
		}
		return nil
	}
	listings, err := s.memo.listingsOf(p.dir)
	mayBePurged := likelyUsesCUDA && p.Path == "" && err == nil && len(listings) == 0
	switch {
	case mayBePurged && !inspect(p.dir, false).hasFiles:
		p.empty = p.dir
		p.dir = ""
		s.addMissingSource(p)
		return nil
	case err != nil && likelyUsesCUDA:
		return err
	case p.isCore(), err == nil && slices.ContainsFunc(listings, listing.tagged):
		return s.selectAll(p, listings)
	}
	// It has no CUDA artifacts, or a fault that does not concern CUDA.
	return nil
}

// addMissingSource records a package whose source is not installed.
func (s *survey) addMissingSource(p *jll) {
	switch {
	case p.Path != "":
		s.inventory.Gaps = append(s.inventory.Gaps, Gap{
			Package: p.Name,
			Origin:  p.Origin,
			Reason:  fmt.Sprintf("%s is in development at %s, which does not exist", p.Name, p.Path),
		})
	case !p.isCore() && s.hookOf(p, listing{}).noLibraryIfLocal:
		s.addLocalModeGap(p.Name, p.Origin)
	case len(s.depots) > 0:
		s.inventory.Sources = append(s.inventory.Sources, Artifact{
			Package: p.Name,
			Tree:    p.Tree,
			State:   Missing,
			Origin:  p.Origin,
			Denied:  p.denied,
			Empty:   p.empty,
			Path:    filepath.Join(s.depots[0], "packages", p.Name, p.Slug()),
			uuid:    strings.ToLower(p.UUID),
		})
	}
}

// addLocalModeGap records a package that local mode leaves without its library.
func (s *survey) addLocalModeGap(pkg string, origin prefs.Origin) {
	s.inventory.Gaps = append(s.inventory.Gaps, Gap{
		Package: pkg,
		Local:   true,
		Origin:  origin,
		Reason:  pkg + " gets no artifact in local mode, and does not look for the system's library",
	})
}

func (s *survey) selectAll(p *jll, listings []listing) error {
	for _, l := range listings {
		pkg := cmp.Or(p.Name, l.name+"_jll")
		var selected []*entry
		if p.is(prefs.Driver, l) && !l.tagged() {
			selected = s.host.driverEntries(l.entries)
		} else if e := s.selectOne(p, pkg, l); e != nil {
			selected = []*entry{e}
		}
		for _, e := range selected {
			a, err := e.artifact(pkg, l.name)
			if err == nil {
				err = s.findInDepots(&a, strings.ToLower(p.UUID))
			}
			if err != nil {
				return err
			}
			s.inventory.Artifacts = append(s.inventory.Artifacts, a)
		}
	}
	return nil
}

// selectOne returns the entry that Julia would take, if any, and records a gap if that is not the pinned one.
func (s *survey) selectOne(p *jll, pkg string, l listing) *entry {
	h := s.hookOf(p, l)
	offered := l.offers(s.host)
	if p.is(prefs.Runtime, l) {
		s.inventory.Offered = offered
		s.inventory.Previews = s.previewsOf(p, release.RuntimeOf(release.Parse(p.Version)).Preview)
	}
	gap := func(format string, args ...any) {
		reason := pkg + fmt.Sprintf(format, args...)
		s.inventory.Gaps = append(s.inventory.Gaps, Gap{Package: pkg, Offered: offered, Origin: l.origin, Reason: reason})
	}
	choose := func(v cuda.Version) *entry {
		return h.platformOn(s.host).choose(l.entries, func(tag string) bool { return h.fits(tag, v) })
	}
	switch {
	case !l.tagged():
		e := choose(h.version)
		if e == nil && p.named {
			gap(" has no artifact for %s", s.inventory.Platform)
		}
		return e
	case h.isLocal:
		e := s.host.choose(l.entries, func(tag string) bool { return tag == "none" })
		if e == nil && h.noLibraryIfLocal && len(offered) > 0 {
			s.addLocalModeGap(pkg, cmp.Or(p.Origin, l.origin))
		}
		return e
	case h.version == noVersion:
		if s.runtime.Version != noVersion {
			gap(" has no version in its own table, so the driver decides which version it uses")
		}
		return nil
	}
	if e := choose(h.version); e != nil {
		return e
	}
	known := slices.ContainsFunc(l.entries, func(e entry) bool { return h.fits(e.tags["cuda"], h.version) })
	if h.fallback != noVersion && !known {
		if e := choose(h.fallback); e != nil {
			gap(" has no artifact for CUDA %s, and falls back to %s", h.version, h.fallback)
			return e
		}
	}
	gap(" has no artifact for CUDA %s on %s; %s", h.version, s.inventory.Platform, describeOffer(offered))
	return nil
}

func describeOffer(offered []cuda.Version) string {
	if len(offered) == 0 {
		return "it has none for that platform at all"
	}
	names := make([]string, len(offered))
	for i, v := range offered {
		names[i] = v.String()
	}
	return "it has " + strings.Join(names, ", ")
}
