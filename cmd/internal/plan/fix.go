package plan

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/prefs"
)

// Fixed is what [Fix] did, or in a dry run would do.
type Fixed struct {
	// Done is the plan whose automatic steps were taken, and Left the one for what remains.
	Done, Left *Plan
	Edit       *prefs.Edit
	// Removed lists the precompile caches that are gone. NotRemoved says why others are not.
	Removed    []string
	NotRemoved error
}

// Fix makes a plan and takes its automatic steps. If someone changes the project's
// files in between, it plans again from what they wrote.
func Fix(ctx context.Context, c *check.Check, dryRun bool) (*Fixed, error) {
	const mostTries = 20
	for try := 1; ; try++ {
		fixed, err := Make(c).carryOut(ctx, dryRun)
		if !errors.Is(err, prefs.ErrChanged) || try == mostTries {
			return fixed, err
		}
		config, err := prefs.Load(c.Facts.Options.Options)
		if err != nil {
			return nil, err
		}
		c = c.Of(config, c.Facts.Options)
	}
}

func (p *Plan) carryOut(ctx context.Context, dryRun bool) (fixed *Fixed, err error) {
	c := p.Check
	fixed = &Fixed{Done: p, Left: p, Edit: &prefs.Edit{Config: c.Config}}
	if p.Edit == nil && p.Remove == nil {
		return fixed, nil
	}

	if p.Edit != nil {
		change := *p.Edit
		change.DryRun, change.Unchanged = dryRun, c.Config
		if fixed.Edit, err = prefs.Write(ctx, c.Facts.Options.Options, change); err != nil {
			return nil, err
		}
	}
	for _, path := range p.Remove {
		if err := removeCache(path, dryRun); err != nil {
			fixed.NotRemoved = errors.Join(fixed.NotRemoved, err)
		} else {
			fixed.Removed = append(fixed.Removed, path)
		}
	}
	facts := predict.Gather(fixed.Edit.Config, c.Facts.Machine, c.Facts.Options).WithoutCaches(fixed.Removed)
	fixed.Left = Make(check.Run(facts, c.Nodes, c.Require))
	return fixed, nil
}

// removeCache leaves the file's native image, which Julia ignores and later overwrites.
func removeCache(path string, dryRun bool) error {
	if dryRun {
		return nil
	}
	// Jobs that share a depot may all run fix at once.
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
