package main

import (
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/consumer"
	"github.com/cudapin/cudapin/cmd/internal/link"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/cmd/internal/shellenv"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/prefs"
)

func linkCommand() command {
	return command{name: "link", args: "DIR", least: 1, most: 1, flags: withCommon(forFlag()), run: runLink,
		summary: "assemble a conventional toolkit out of symbolic links",
		about: `The first --toolkit that has a component supplies it. Run it again to update the
tree: with no --toolkit it uses those named before, else the pinned one. With --for
it exits 1 if the tree lacks something that the consumer needs.

Examples:
  cudapin link ~/cuda --toolkit "$CONDA_PREFIX"
  cudapin link ~/cuda --for xla --toolkit envs/cudatoolkit --toolkit envs/nvcc`}
}

func runLink(c *call) error {
	dir, err := c.abs(c.Args().First())
	if err != nil {
		return err
	}
	user, err := c.consumer()
	if err != nil {
		return err
	}
	w, config, err := c.world()
	if err != nil {
		return err
	}
	tree, err := link.Open(dir)
	if err != nil {
		return err
	}
	t, source, err := c.linkSource(dir, w, config, tree.Source())
	if err != nil {
		return err
	}
	changes, err := tree.Update(link.NewPlan(w.Machine, t), source)
	if err != nil {
		return err
	}
	return c.reportTree(dir, w.Options, changes, user)
}

// linkSource chooses as the last run did: the toolkits that were named, or a
// new search. Where that search finds only the tree itself, or nothing, its last result stands.
func (c *call) linkSource(dir string, w consumer.World, config *prefs.Config, last link.Source) (*detect.Toolkit, link.Source, error) {
	source := link.Source{Toolkits: w.Options.Roots}
	if len(source.Toolkits) == 0 {
		source = last
	}
	if len(source.Toolkits) == 0 || source.Searched && w.Machine.Toolkit() != nil {
		t, err := c.pinnedToolkit(w, config)
		if err != nil {
			return nil, source, err
		}
		if t.Layout == "nix-split" { // whose parts only the environment joins
			return t, link.Source{Toolkits: t.Prefixes, Searched: true}, nil
		}
		if t.Root != dir {
			return t, link.Source{Toolkits: []string{t.Root}, Searched: true}, nil
		}
	}
	w.Options.Roots = source.Toolkits
	if err := c.compareRoots(dir, w.Options); err != nil {
		return nil, source, err
	}
	t, err := c.pinnedToolkit(consumer.NewWorld(w.Options), config)
	return t, source, err
}

// compareRoots refuses a root that holds nothing, and warns of mixed majors.
func (c *call) compareRoots(dir string, opts detect.Options) error {
	var majors []int
	var described []string
	for _, root := range opts.Roots {
		if root == dir {
			return usagef("%s cannot be made out of itself", dir)
		}
		alone := opts
		alone.Roots = []string{root}
		m := detect.New(alone)
		// A package of headers alone, or of programs that are no components, is fine.
		if t := m.Toolkit(); t == nil && len(m.Glob(root, "include", "targets", "bin")) == 0 {
			return noToolkit(alone)
		} else if t != nil && !t.Version.IsZero() {
			majors, described = append(majors, t.Version.Major), append(described, t.Version.String()+" at "+root)
		}
	}
	if len(slices.Compact(majors)) > 1 {
		c.say(warningLabel, "the tree mixes major versions, which may not work together: %s", wording.List(described))
	}
	return nil
}

func (c *call) reportTree(dir string, opts detect.Options, changes link.Changes, user *consumer.Consumer) error {
	// The tree is judged alone, without what the environment or the system would add.
	opts.Roots, opts.Env, opts.SysRoot = []string{dir}, nil, dir
	w := consumer.NewWorld(opts)
	t := w.Machine.Toolkit()
	lacking, use := []detect.Component{}, []string{"cudapin", "env", "--toolkit", dir}
	if user != nil && t != nil {
		lacking = append(lacking, user.Audit(w.With(user.Settings(w, t, true)), t).Missing...)
		use = append(use, "--for", user.Name)
	}
	if c.Bool("json") {
		names := []string{}
		for _, component := range lacking {
			names = append(names, component.Name)
		}
		if err := c.out.json(struct {
			Schema  int             `json:"schema"`
			Toolkit *report.Toolkit `json:"toolkit"`
			link.Changes
			Missing []string `json:"missing"`
		}{report.Schema, report.ToolkitOf(t), changes, names}); err != nil {
			return err
		}
	} else {
		c.out.printf("%s has %s: %d written, %d removed\n", c.short(dir), count(changes.Total, "link"), changes.Written, changes.Removed)
		c.out.printf("to use it: eval \"$(%s)\"\n", shellenv.Command(use...))
	}
	if len(lacking) > 0 {
		advice, _ := consumer.Supply(nil, lacking)
		return refusef("%s also needs %s, which no toolkit given has", user.Title, wording.Components(lacking)).with(advice)
	}
	return nil
}
