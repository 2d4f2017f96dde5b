package link

import (
	"github.com/cudapin/cudapin/cmd/internal/consumer"
	"github.com/cudapin/cudapin/detect"
)

// Shortfall is what keeps a consumer from working with a tree.
type Shortfall struct {
	Missing []detect.Component
	// Unloadable has a message for each cause that keeps libraries from loading.
	Unloadable []string
}

// shortfall checks the tree of this plan, or in a dry run the toolkit that it would
// be made from. The world should be an isolated one.
func (p *Plan) shortfall(w consumer.World, t *detect.Toolkit, c *consumer.Consumer) Shortfall {
	audit := c.Audit(w.With(c.Settings(w, t, true)), t)
	shortfall := Shortfall{Missing: audit.Missing}
	// Linking fixes some libraries that cannot load where they are.
	if !p.allLoad {
		for _, problem := range audit.Unloadable {
			shortfall.Unloadable = append(shortfall.Unloadable, problem.Message)
		}
	}
	return shortfall
}
