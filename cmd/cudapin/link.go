package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/cudapin/cudapin/cmd/internal/consumer"
	"github.com/cudapin/cudapin/cmd/internal/link"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/cmd/internal/shell"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/detect"
)

func (c *call) linkCommand() *cli.Command {
	return &cli.Command{
		Name:      "link",
		ArgsUsage: "DIR",
		Usage:     "build a toolkit directory in the usual layout from symbolic links",
		Action:    c.action(runLink, 1, 1),
		Flags:     c.withCommon(c.forFlag(), toggle(&c.given.dryRun, "dry-run", "print what would be linked and removed, and write nothing")),
	}
}

// linkResult is link's JSON. In a dry run the toolkit is the one that the tree would be made from.
type linkResult struct {
	Schema  int             `json:"schema"`
	Toolkit *report.Toolkit `json:"toolkit"`
	Links   int             `json:"links"`
	Written int             `json:"written"`
	Removed int             `json:"removed"`
	// Missing names the components that the consumer needs and the tree lacks.
	Missing []string `json:"missing"`
	// Lost names the components that this run takes away.
	Lost     []string `json:"lost"`
	Warnings []string `json:"warnings"`

	WouldWrite  []link.Link `json:"would_write,omitzero"`
	WouldRemove []string    `json:"would_remove,omitzero"`
}

// linkRun is all that one run of link found and did.
type linkRun struct {
	dir      string
	dryRun   bool
	consumer *consumer.Consumer // nil without --for

	*link.Plan
	*link.Changes
	link.Outcome
}

func runLink(c *call) error {
	dir, err := c.abs(c.arg(0))
	if err != nil {
		return err
	}
	named, err := c.consumer()
	if err != nil {
		return err
	}
	r := &linkRun{dir: dir, dryRun: c.given.dryRun, consumer: named}
	err = c.makeTree(r)
	if errors.Is(err, link.ErrItself) {
		return usagef("%w", err)
	}
	if err != nil {
		return err
	}

	switch {
	case c.given.json:
		c.out.json(r.result())
	case r.dryRun:
		c.printLinkPlan(r)
	default:
		c.printTree(r)
	}
	c.warnOfTree(r)
	return r.refusal()
}

func (c *call) makeTree(r *linkRun) error {
	world, config, err := c.world()
	if err != nil {
		return err
	}
	tree, err := link.Open(r.dir, c.noteWaiting)
	if err != nil {
		return err
	}
	r.Plan, err = tree.Plan(world.Options, func(opts detect.Options) (*detect.Toolkit, error) {
		return c.pinnedToolkit(consumer.NewWorld(opts), config)
	})
	if err != nil {
		return err
	}
	if r.dryRun {
		r.Changes, err = tree.Compare(r.Plan)
	} else {
		ctx, stop := interruptible()
		defer stop()
		r.Changes, err = tree.Update(ctx, r.Plan)
	}
	if err == nil {
		r.Outcome = tree.Inspect(r.Plan, world, r.consumer, r.dryRun)
	}
	return err
}

func (r *linkRun) result() linkResult {
	result := linkResult{
		Schema:   report.Schema,
		Toolkit:  report.ToolkitOf(r.Toolkit),
		Links:    r.Total,
		Written:  len(r.Write),
		Removed:  len(r.Remove),
		Missing:  wording.Names(r.Missing),
		Lost:     wording.Names(r.Lost),
		Warnings: append([]string{}, r.Warnings...),
	}
	if r.dryRun {
		result.WouldWrite = r.Write
		result.WouldRemove = r.Remove
	}
	return result
}

func (c *call) printTree(r *linkRun) {
	c.out.printf("%s has %s: %d written, %d removed\n",
		c.short(r.dir), count(r.Total, "link"), len(r.Write), len(r.Remove))
	use := []string{"cudapin", "env", "--toolkit", r.dir}
	if r.consumer != nil {
		use = append(use, "--for", r.consumer.Name)
	}
	c.out.printf("to use it: eval \"$(%s)\"\n", shell.Command(use...))
}

// printLinkPlan only counts the headers, of which a toolkit has thousands.
func (c *call) printLinkPlan(r *linkRun) {
	printLines := func(verb string, lines []string) {
		headers := 0
		for _, line := range lines {
			if strings.HasPrefix(line, "include/") {
				headers++
			} else {
				c.out.printf("%s %s\n", verb, line)
			}
		}
		if headers > 0 {
			c.out.printf("%s %s under include\n", verb, count(headers, "header"))
		}
	}
	var links []string
	for _, l := range r.Write {
		links = append(links, l.Name+" -> "+c.short(l.Target))
	}
	printLines("would link", links)
	printLines("would remove", r.Remove)
	c.out.printf("%s would have %s: %d to write, %d to remove\n",
		c.short(r.dir), count(r.Total, "link"), len(r.Write), len(r.Remove))
}

func (c *call) warnOfTree(r *linkRun) {
	for _, warning := range r.Warnings {
		c.say(warningLabel, "%s", warning)
	}
	if len(r.Lost) > 0 {
		verb := "no longer has"
		if r.dryRun {
			verb = "would no longer have"
		}
		c.say(warningLabel, "%s %s %s", c.short(r.dir), verb, someComponents(r.Lost))
		if both := r.WithPrevious(); both != nil {
			words := []string{"cudapin", "link", wording.ShortPath(c.dir, r.dir)}
			for _, root := range both {
				words = append(words, "--toolkit", root)
			}
			c.err.command(hintLabel, "to keep them, name the earlier toolkits too: "+shell.Command(words...))
		}
	}
	if r.ClosedDir != "" {
		c.say(warningLabel, "other users cannot read %s; a umask of 077 causes this", c.short(r.ClosedDir))
		c.err.command(hintLabel, "to share the tree: "+shell.Command("chmod", "-R", "go+rX", r.dir))
	}
}

// someComponents sums up a long list.
func someComponents(components []detect.Component) string {
	return wording.SumUp(wording.Components(components), wording.Names(components), "link")
}

// refusal returns nil if the consumer can work with the tree.
func (r *linkRun) refusal() error {
	reasons := slices.Clone(r.Unloadable)
	advice := ""
	if missing := r.Missing; len(missing) > 0 {
		reasons = append(reasons, fmt.Sprintf("%s also needs %s, which none of the given toolkits has", r.consumer.Title, someComponents(missing)))
		advice, _ = consumer.Supply(nil, missing)
	}
	if len(reasons) == 0 {
		return nil
	}
	return refusef("%s", strings.Join(reasons, "\n")).with(advice)
}
