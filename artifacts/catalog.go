package artifacts

import (
	"slices"
	"strings"

	"github.com/cudapin/cudapin/prefs"
)

// Catalog is what the CUDA packages of a Manifest offer. It is read once, and serves any pin and platform.
type Catalog struct {
	opts Options
	// thorough asks to open every file of an artifact.
	thorough bool
	releases prefs.Releases
	// depots hold artifacts, and the first is written. Packages may also lie in Julia's own.
	depots, sourceDepots []string

	jlls      []*jll
	overrides *overrides
}

// ReadCatalog reads the JLLs that have CUDA artifacts.
// It touches no network. An unreadable file gives a [*prefs.FileError].
func ReadCatalog(config *prefs.Config, opts Options) (*Catalog, error) {
	c, err := newCatalog(config, opts)
	if err != nil {
		return nil, err
	}
	return c, c.read()
}

func newCatalog(config *prefs.Config, opts Options) (c *Catalog, err error) {
	c = &Catalog{opts: opts, depots: config.Depots, sourceDepots: config.Depots}
	if opts.Depot != "" {
		c.depots = []string{opts.Depot}
		c.sourceDepots = slices.Concat(c.depots, config.Depots)
	}
	if opts.NoDepots {
		c.depots, c.sourceDepots = nil, nil
	}
	if opts.File == "" {
		c.releases, err = config.Releases()
	}
	return c, err
}

// read starts afresh, and so sees the packages that were installed since the last call.
func (c *Catalog) read() (err error) {
	c.jlls = nil
	if c.opts.File != "" {
		p := fromFile(c.opts.File)
		p.readHook()
		if p.listings, err = readFile(c.opts.File); err != nil {
			return err
		}
		c.jlls = []*jll{p}
	}
	for _, p := range c.releases.Packages {
		if err := c.add(p); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(c.jlls, func(p *jll) bool { return p.dir != "" }) {
		c.overrides, err = readOverrides(c.depots)
	}
	return err
}

// add takes in a package of the Manifest, if it has CUDA artifacts or its source is needed to tell.
func (c *Catalog) add(entry prefs.Package) (err error) {
	isStandardLibrary := entry.Tree == "" && entry.Path == ""
	if isStandardLibrary || !strings.HasSuffix(entry.Name, "_jll") {
		return nil
	}
	p := &jll{Package: entry}
	likelyUsesCUDA := p.isCore() || p.dependsOnCUDA()
	if err := c.findSource(p); err != nil {
		return err
	}
	if p.dir != "" && (likelyUsesCUDA || mentionsCUDA(p.dir)) {
		p.listings, err = readListings(p.dir)
	}
	mayBePurged := likelyUsesCUDA && p.dir != "" && p.Path == "" && len(p.listings) == 0
	switch {
	case err != nil && likelyUsesCUDA:
		return err
	case mayBePurged && !inspect(p.dir, false).hasFiles:
		p.empty, p.dir = p.dir, ""
	case p.dir == "" && likelyUsesCUDA:
	case p.isCore():
		p.readHook()
	case !slices.ContainsFunc(p.listings, listing.tagged):
		return nil // It has no CUDA artifacts, or a fault that does not concern CUDA.
	}
	c.jlls = append(c.jlls, p)
	return nil
}
