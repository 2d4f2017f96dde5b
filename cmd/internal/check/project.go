package check

import (
	"github.com/cudapin/cudapin/cmd/internal/cache"
	"github.com/cudapin/cudapin/prefs"
)

// Project is a Julia project's preferences, as loaded or as a change would leave them.
type Project struct {
	Config *prefs.Config
	// Expected, if not nil, is the project that the user may think Julia has.
	Expected *prefs.Config

	// opts loaded the project. Commands that act on it are spelt from them.
	opts prefs.Options
	// caches is shared with the projects that derive from this one, so that each file is read once.
	caches *cache.Set
}

// LoadProject reads the project that the options lead to.
func LoadProject(opts prefs.Options) (*Project, error) {
	config, err := prefs.Load(opts)
	if err != nil {
		return nil, err
	}
	return &Project{Config: config, opts: opts, caches: cache.Open(config)}, nil
}

// InEnv returns the project as a Julia with another environment sees it.
func (p *Project) InEnv(env map[string]string) (*Project, error) {
	opts := p.opts
	opts.Env = env
	config, err := p.Config.Reload(opts)
	if err != nil {
		return nil, err
	}
	return &Project{Config: config, opts: opts, caches: cache.Open(config)}, nil
}

// With returns the project with the preferences that a write has left, or would leave.
func (p *Project) With(config *prefs.Config) *Project {
	changed := *p
	changed.Config = config
	return &changed
}

// WithoutCaches returns the project as it is once these precompile caches are removed.
func (p *Project) WithoutCaches(paths []string) *Project {
	changed := *p
	changed.caches = p.caches.Without(paths...)
	return &changed
}
