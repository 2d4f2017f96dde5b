package artifacts

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/cudapin/cudapin/artifacts/internal/treehash"
)

// Verify hashes again each artifact that is there, and marks it Corrupt if it has changed.
// One that is not there stays Missing, which is no error.
func (p *Plan) Verify(ctx context.Context) error {
	var group errgroup.Group
	group.SetLimit(parallel)
	for i := range p.Artifacts {
		a := &p.Artifacts[i]
		if a.State != Present {
			continue
		}
		group.Go(func() error {
			tree, err := treehash.Dir(ctx, a.Path)
			if err != nil {
				return err
			}
			if tree.Hash() != a.Tree {
				a.State = Corrupt
			}
			return nil
		})
	}
	return group.Wait()
}
