package check

import "github.com/cudapin/cudapin/prefs"

// Project is a Julia project's preferences, as loaded or as a change would leave them.
type Project struct {
	Config *prefs.Config
	// Expected, if not nil, is the project that the user may think Julia has.
	Expected *prefs.Config

	// opts loaded the project. Commands that act on it are spelt from them.
	opts prefs.Options
}

// LoadProject reads the project that the options lead to.
func LoadProject(opts prefs.Options) (*Project, error) {
	config, err := prefs.Load(opts)
	if err != nil {
		return nil, err
	}
	return &Project{Config: config, opts: opts}, nil
}

// With returns the project with the preferences that a write has left, or would leave.
func (p *Project) With(config *prefs.Config) *Project {
	changed := *p
	changed.Config = config
	return &changed
}
