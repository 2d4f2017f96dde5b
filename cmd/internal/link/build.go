package link

import (
	"context"
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/consumer"
	"github.com/cudapin/cudapin/detect"
)

// Build is one run of "cudapin link": the plan for a choice of toolkits, and what came of it.
type Build struct {
	Choice   *Choice
	Warnings []string

	// The fields below are set by [Build.Try] and [Build.Apply].
	Changes *Changes
	// Toolkit is the tree, or after Try the toolkit that it would be made from.
	Toolkit *detect.Toolkit
	// Shortfall is what the consumer, if one was named, cannot find in it.
	Shortfall Shortfall
	// ClosedDir is a directory of the tree that other users cannot enter, or "".
	ClosedDir string

	tree     *Tree
	plan     *Plan
	world    consumer.World
	consumer *consumer.Consumer
}

// NewBuild plans the links, and writes nothing. The consumer may be nil.
func (t *Tree) NewBuild(world consumer.World, choice *Choice, target *consumer.Consumer) *Build {
	plan := newPlan(detect.New(isolatedOptions(world.Options, t.dir)), choice.Toolkit)
	return &Build{
		Choice:   choice,
		Warnings: slices.Concat(choice.Warnings, plan.Warnings),
		tree:     t,
		plan:     plan,
		world:    world,
		consumer: target,
	}
}

// Try finds out what Apply would change.
func (b *Build) Try() (err error) {
	b.Changes, err = b.tree.Compare(b.plan)
	if err != nil {
		return err
	}
	b.inspect(b.Choice.Source.Toolkits)
	return nil
}

// Apply updates the tree.
func (b *Build) Apply(ctx context.Context) (err error) {
	b.Changes, err = b.tree.Update(ctx, b.plan, b.Choice.Source)
	if err != nil {
		return err
	}
	if len(b.Changes.Write) > 0 {
		b.ClosedDir = b.tree.closedToOthers(b.plan)
	}
	b.inspect([]string{b.tree.dir})
	return nil
}

// inspect looks at the toolkit under some roots, as if the machine had no other.
func (b *Build) inspect(roots []string) {
	opts := isolatedOptions(b.world.Options, b.tree.dir)
	opts.Roots = roots
	isolated := consumer.NewWorld(opts)
	isolated.Discovery = b.world.Discovery

	b.Toolkit = isolated.Machine.Toolkit()
	if b.consumer != nil && b.Toolkit != nil {
		b.Shortfall = b.plan.shortfall(isolated, b.Toolkit, b.consumer)
	}
}
