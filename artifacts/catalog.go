package artifacts

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/prefs"
)

// Catalog is what the CUDA packages of a Manifest offer. It is read once, and serves any pin and platform.
type Catalog struct {
	// thorough asks to open every file of an artifact.
	thorough bool
	releases prefs.Releases
	// depots hold artifacts, and the first is written. Packages may also lie in Julia's own.
	depots, sourceDepots []string

	jlls      []*jll
	overrides overrides
}

// ReadCatalog reads the JLLs that have CUDA artifacts.
// It touches no network. An unreadable file gives a [*prefs.FileError].
func ReadCatalog(config *prefs.Config, opts Options) (c *Catalog, err error) {
	c = &Catalog{depots: config.Depots, sourceDepots: config.Depots}
	if opts.Depot != "" {
		c.depots = []string{opts.Depot}
		c.sourceDepots = slices.Concat(c.depots, config.Depots)
	}
	if opts.NoDepots {
		c.depots, c.sourceDepots = nil, nil
	}
	if opts.File != "" {
		err = c.addFile(opts.File)
	} else {
		c.releases, err = config.Releases()
	}
	if err != nil {
		return nil, err
	}
	for _, p := range c.releases.Packages {
		if err := c.add(p); err != nil {
			return nil, err
		}
	}
	if slices.ContainsFunc(c.jlls, func(p *jll) bool { return p.dir != "" }) {
		c.overrides, err = readOverrides(c.depots)
	}
	return c, err
}

// addFile takes in an Artifacts.toml, and the package that it is in as far as a project file beside it tells.
func (c *Catalog) addFile(path string) (err error) {
	p := &jll{dir: filepath.Dir(path), named: true}
	project, _ := prefs.ReadTOML(filepath.Join(p.dir, "Project.toml"))
	if name := project.Get("name").Str(); strings.HasSuffix(name, "_jll") {
		p.Package = prefs.Package{Name: name, UUID: project.Get("uuid").Str(), Version: project.Get("version").Str()}
		for _, dep := range project.Get("deps").Members() {
			p.Deps = append(p.Deps, dep.Key)
		}
	}
	p.readHook()
	p.listings, err = readFile(path)
	c.jlls = append(c.jlls, p)
	return err
}

// add takes in a package of the Manifest, if it has CUDA artifacts or its source is needed to tell.
func (c *Catalog) add(entry prefs.Package) (err error) {
	if entry.IsStandardLibrary() || !strings.HasSuffix(entry.Name, "_jll") {
		return nil
	}
	p := &jll{Package: entry}
	likelyUsesCUDA := p.isCore() || p.dependsOnCUDA()
	if err := c.findSource(p); err != nil {
		return err
	}
	if p.dir != "" {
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
