package artifacts

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/prefs"
)

// Lacking names those of some packages that Pkg has yet to install on this machine: their source, or an
// artifact that is not lazy and that no pin chooses. isPurged reports that Julia takes one for installed all the same.
func Lacking(config *prefs.Config, packages []prefs.Package) (names []string, isPurged bool) {
	overrides, overridesErr := readOverrides(config.Depots) // ReadCatalog reports a file that cannot be read.
	c := &Catalog{depots: config.Depots, sourceDepots: config.Depots, overrides: overrides}
	host, _ := hostPlatform("", config.Julia.Version)
	for _, entry := range packages {
		p := &jll{Package: entry}
		if p.IsStandardLibrary() || c.findSource(p) != nil || p.denied != "" {
			continue
		}
		lacks, isHollow := p.dir == "", false
		switch {
		case lacks:
		case p.Path == "" && p.hasLostItsCode():
			lacks, isHollow = true, true
		case strings.HasSuffix(p.Name, "_jll") && !p.isCore() && overridesErr == nil:
			lacks, isHollow = c.lacksPlainArtifact(p, host)
		}
		if lacks {
			names, isPurged = append(names, p.Name), isPurged || isHollow
		}
	}
	return names, isPurged
}

// hasLostItsCode reports what a purge leaves of a package's source: directories, and perhaps the files that were read of late.
func (p *jll) hasLostItsCode() bool {
	sources, hooks := filepath.Join(p.dir, "src"), filepath.Join(p.dir, ".pkg")
	if p.isCore() && isDir(hooks) && (!inspect(hooks, false).hasFiles || !exists(filepath.Join(p.dir, "Artifacts.toml"))) {
		return true
	}
	return !exists(filepath.Join(sources, p.Name+".jl")) && (isDir(sources) || !inspect(p.dir, false).hasFiles)
}

// lacksPlainArtifact takes any build for the host to be enough, since a hook may choose by tags that only Julia knows.
func (c *Catalog) lacksPlainArtifact(p *jll, host platform) (lacks, isHollow bool) {
	listings, _ := readListings(p.dir)
	for _, l := range listings {
		var builds []Artifact
		for _, e := range l.entries {
			a, err := e.artifact(p, l.name)
			if err == nil && !a.IsLazy && !l.tagged() && host.accepts(e.tags) && c.locate(&a) == nil {
				builds = append(builds, a)
			}
		}
		if builds != nil && !slices.ContainsFunc(builds, func(a Artifact) bool { return a.State != Missing || a.Denied != "" }) {
			return true, slices.ContainsFunc(builds, func(a Artifact) bool { return a.Empty != "" })
		}
	}
	return false, false
}
