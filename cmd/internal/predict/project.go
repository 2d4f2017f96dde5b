package predict

import (
	"slices"
	"sync"

	"github.com/cudapin/cudapin/artifacts"
	"github.com/cudapin/cudapin/cmd/internal/cache"
	node "github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/cmd/internal/remedy"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/prefs/release"
)

// Project is a Julia project's preferences, as loaded or as a change would leave them.
type Project struct {
	Config *prefs.Config
	// Options loaded the project.
	Options prefs.Options
	// Expected, if not nil, is the project that the user may think Julia has.
	Expected *prefs.Config
	// Doubt, if not empty, says why Julia may have another project than this one.
	Doubt string
	// DepotsUnknown leaves out artifacts and caches, for a project of another user.
	DepotsUnknown bool

	// assumed, if not zero, is the CUDA.jl to assume.
	assumed release.Version
	caches  *cache.Set
	shared  *shared
	// surveys is shared by all nodes of one platform.
	surveys map[surveyKey]Depots
}

// shared holds what no change of the pin affects, for a project and all that derive from it.
type shared struct {
	packages map[packagesKey]Packages
	allowed  func() []release.Version
}

type packagesKey struct {
	platform string
	assumed  release.Version
}

// loaded returns the project with preferences that come from other files than its own did.
func (p *Project) loaded(config *prefs.Config) *Project {
	changed := p.With(config)
	changed.caches = cache.Open(config)
	changed.shared = &shared{packages: map[packagesKey]Packages{}, allowed: sync.OnceValue(func() []release.Version {
		project, _ := prefs.ReadTOML(config.Project)
		allowed, _ := release.Allowed(project.Get("compat").Get("CUDA").Text())
		return allowed
	})}
	return changed
}

// LoadProject reads the project that the options name.
func LoadProject(opts prefs.Options) (*Project, error) {
	config, err := prefs.Load(opts)
	if err != nil {
		return nil, err
	}
	return (&Project{Options: opts}).loaded(config), nil
}

// InEnv returns the project as a Julia with another environment sees it.
func (p *Project) InEnv(env map[string]string) (*Project, error) {
	changed := *p
	changed.Options.Env = env
	config, err := p.Config.Reload(changed.Options)
	if err != nil {
		return nil, err
	}
	return changed.loaded(config), nil
}

// With returns the project with the preferences that a write has left, or would leave.
func (p *Project) With(config *prefs.Config) *Project {
	changed := *p
	changed.Config = config
	changed.surveys = map[surveyKey]Depots{}
	return &changed
}

// Try returns the project as if a change had been written. It writes nothing.
func (p *Project) Try(change prefs.Change) (*Project, error) {
	edit, err := p.Config.Try(change)
	if err != nil {
		return nil, err
	}
	return p.With(edit.Config), nil
}

// WithoutCaches returns the project as it is once these precompile caches are removed.
func (p *Project) WithoutCaches(paths []string) *Project {
	changed := *p
	changed.caches = p.caches.Without(paths...)
	return &changed
}

// Assuming returns the project as it would be with a release of CUDA.jl, for one that has no Manifest.
func (p *Project) Assuming(cudaJL release.Version) *Project {
	changed := *p
	changed.assumed = cudaJL
	return &changed
}

// packagesOn returns the releases by which the project is checked on a node. The error is about the Manifest.
func (p *Project) packagesOn(n *node.Node) (Packages, error) {
	key := packagesKey{platform: n.Platform(), assumed: p.assumed}
	if packages, isKnown := p.shared.packages[key]; isKnown {
		return packages, nil
	}
	releases, err := p.Config.Releases()
	if !p.assumed.IsZero() {
		releases.Versions = release.Packages{CUDA: p.assumed}.Inferred()
	}
	packages := packagesOf(releases, n)
	// A write may create the project file, and so bring a Manifest beside it into use.
	if err == nil && releases.Manifest != "" {
		p.shared.packages[key] = packages
	}
	return packages, err
}

// AllowedReleases returns the releases of CUDA.jl that the project's [compat] allows, or nil if it says nothing.
func (p *Project) AllowedReleases() []release.Version { return p.shared.allowed() }

// Shell spells the commands that act on the project.
func (p *Project) Shell() remedy.Shell { return remedy.Shell{Config: p.Config, Options: p.Options} }

// Depots is what the depots hold of the artifacts that Julia will want.
type Depots struct {
	// Inventory is never nil. It is empty where no depot was looked at.
	Inventory *artifacts.Inventory
	// Unreadable is the error for a Manifest or an Artifacts.toml that cannot be read.
	Unreadable error
}

type surveyKey struct {
	platform string
	version  cuda.Version
}

// survey finds the artifacts of a version, which is zero if it is not known.
func (p *Project) survey(platform string, version cuda.Version) Depots {
	key := surveyKey{platform: platform, version: version}
	if depots, done := p.surveys[key]; done {
		return depots
	}
	var inventory *artifacts.Inventory
	catalog, err := artifacts.ReadCatalog(p.Config, artifacts.Options{NoDepots: p.DepotsUnknown})
	if err == nil {
		inventory, err = catalog.Choose(p.Config, platform, version)
	}
	if err == nil {
		err = catalog.Locate(inventory)
	}
	depots := Depots{Inventory: &artifacts.Inventory{}}
	switch {
	case err == nil && p.DepotsUnknown:
		// All that needs no depot is which JLLs local mode leaves without an artifact.
		depots.Inventory.Gaps = slices.DeleteFunc(inventory.Gaps, func(gap artifacts.Gap) bool { return !gap.Local })
	case err == nil:
		depots.Inventory = inventory
	case !p.DepotsUnknown:
		// Otherwise it is a package in development, which like a depot is the owner's concern.
		depots.Unreadable = err
	}
	p.surveys[key] = depots
	return depots
}
