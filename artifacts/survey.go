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

// survey goes from a catalog to the artifacts that a pin selects.
type survey struct {
	*Catalog
	config *prefs.Config
	host   platform
	// runtime is the mode and version that the runtime's JLL takes.
	runtime   prefs.Effective
	inventory *Inventory
}

// Choose returns what Julia would select under config's pin, in local mode too. It reads no
// file, so the artifacts have no state until [Catalog.Locate] is called. The platform is as in [Options].
//
// A version that is not zero is the one that the runtime's JLL takes whatever the pin says: its own
// choice, or that of a precompile cache. With no version at all, whatever depends on one is left out.
func (c *Catalog) Choose(config *prefs.Config, platform string, version cuda.Version) (*Inventory, error) {
	host, err := hostPlatform(platform, config.Julia.Version)
	if err != nil {
		return nil, err
	}
	s := &survey{Catalog: c, config: config, host: host}
	s.runtime = config.Runtime.Effective(c.releases.Versions.Runtime)
	s.runtime.Version = cmp.Or(version, s.runtime.Version)
	s.inventory = &Inventory{Platform: host.short(), Artifacts: []Artifact{}, Sources: []Artifact{}}
	for _, p := range c.jlls {
		if p.dir == "" {
			s.addMissingSource(p)
		} else if err := s.selectAll(p); err != nil {
			return nil, err
		}
	}
	return s.inventory, nil
}

// addMissingSource records a package whose source is not installed.
func (s *survey) addMissingSource(p *jll) {
	switch {
	case p.Path != "":
		s.addGap(p.Name, p.Origin, "is in development at %s, which does not exist", p.Path)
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

// addGap records what a package will lack, in words that follow its name.
func (s *survey) addGap(pkg string, origin prefs.Origin, format string, args ...any) {
	s.inventory.Gaps = append(s.inventory.Gaps, Gap{Package: pkg, Origin: origin, Reason: pkg + " " + fmt.Sprintf(format, args...)})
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

func (s *survey) selectAll(p *jll) error {
	for _, l := range p.listings {
		var selected []*entry
		if p.is(prefs.Driver, l) && !l.tagged() {
			selected = s.host.driverEntries(l.entries)
		} else if e := s.selectOne(p, l); e != nil {
			selected = []*entry{e}
		}
		for _, e := range selected {
			a, err := e.artifact(p, l.name)
			if err != nil {
				return err
			}
			a.source, a.tags = p.dir, e.tags
			s.inventory.Artifacts = append(s.inventory.Artifacts, a)
		}
	}
	return nil
}

// selectOne returns the entry that Julia would take, if any, and records a gap if that is not the pinned one.
func (s *survey) selectOne(p *jll, l listing) *entry {
	pkg := p.nameFor(l.name)
	h := s.hookOf(p, l)
	offered := l.offers(s.host)
	if p.is(prefs.Runtime, l) {
		s.inventory.Offered = offered
		s.inventory.Previews = p.previews(release.RuntimeOf(release.Parse(p.Version)).Preview)
	}
	choose := func(v cuda.Version) *entry {
		return h.platformOn(s.host).choose(l.entries, func(tag string) bool { return h.fits(tag, v) })
	}
	switch {
	case !l.tagged():
		e := choose(h.version)
		if e == nil && p.named {
			s.addGap(pkg, l.origin, "has no artifact for %s", s.inventory.Platform)
		}
		return e
	case h.takesCPUBuild:
		return s.host.choose(l.entries, func(tag string) bool { return tag == "none" })
	case h.isLocal:
		// Its hook then matches no entry, not even a build for the CPU.
		if h.noLibraryIfLocal && len(offered) > 0 {
			s.addLocalModeGap(pkg, cmp.Or(p.Origin, l.origin))
		}
		return nil
	case h.version == noVersion:
		if s.runtime.Version != noVersion {
			s.addGap(pkg, l.origin, "has no version in its own table, so the driver decides which version it uses")
		}
		return nil
	}
	if e := choose(h.version); e != nil {
		return e
	}
	known := slices.ContainsFunc(l.entries, func(e entry) bool { return h.fits(e.tags["cuda"], h.version) })
	if h.fallback != noVersion && !known {
		if e := choose(h.fallback); e != nil {
			s.addGap(pkg, l.origin, "has no artifact for CUDA %s, and falls back to %s", h.version, h.fallback)
			return e
		}
	}
	s.addGap(pkg, l.origin, "has no artifact for CUDA %s on %s; %s", h.version, s.inventory.Platform, describeOffer(offered))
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
