package main

import (
	"cmp"
	"slices"

	"github.com/cudapin/cudapin/artifacts"
	"github.com/cudapin/cudapin/cmd/internal/shell"
	"github.com/cudapin/cudapin/cmd/internal/wording"
)

// What fetch prints.

func (c *call) printInventory(inventory *artifacts.Inventory, platforms []string) {
	var rows [][]styled
	for _, a := range slices.Concat(inventory.Sources, inventory.Artifacts) {
		rows = append(rows, []styled{
			{text: string(a.State), colour: stateColours[a.State]},
			plain(a.Package),
			plain(cmp.Or(a.Name, "(source)")),
			{text: a.Path, colour: faint},
		})
	}
	if len(rows) == 0 && len(inventory.Gaps) == 0 {
		c.out.printf("the project has no CUDA artifacts for %s\n", wording.List(platforms))
	}
	c.out.table("", rows)
}

var stateColours = map[artifacts.State]string{
	artifacts.Installed: green, artifacts.Missing: yellow, artifacts.Corrupt: red, artifacts.Unreadable: red,
}

func (c *call) sayFetchWarnings(plan *artifacts.Plan) {
	for _, warning := range plan.Warnings {
		c.say(warningLabel, "%s", warning)
	}
	if len(plan.Private) > 0 {
		share := slices.Concat([]string{"chmod", "-R", "go+rX"}, plan.Private)
		c.say(warningLabel, "because of your umask, other users cannot read what was installed")
		c.err.command(hintLabel, "if the depot is shared: "+shell.Command(share...))
	}
}

// sayInventoryFaults prints what is wrong, and reports whether it printed an error.
// Only --verify takes it for an error that something has yet to be fetched.
func (c *call) sayInventoryFaults(inventory *artifacts.Inventory) (faulty bool) {
	say := func(isError bool, format string, args ...any) {
		label := warningLabel
		if isError {
			label = errorLabel
			faulty = true
		}
		c.say(label, format, args...)
	}
	verifying := c.given.verify

	var missing, denied []string
	for _, a := range slices.Concat(inventory.Sources, inventory.Artifacts) {
		name := a.Title()
		if a.State == artifacts.Missing {
			missing = append(missing, name)
		}
		if a.Denied != "" && !slices.Contains(denied, a.Denied) {
			denied = append(denied, a.Denied)
			say(a.State != artifacts.Missing, "Julia cannot load %s: %s: permission denied", name, a.Denied)
		}
		switch {
		case a.Dangling:
			say(verifying, "%s overrides %s with %s, which does not exist", c.fileLine(a.Origin), a.Name, a.Path)
		case a.Empty != "":
			say(false, "%s, but Julia takes it for %s and will not download that", a.Damage(), name)
		case a.State == artifacts.Corrupt:
			say(true, "%s is corrupt: its files no longer give the tree hash %s", a.Name, a.Tree)
			c.err.command(hintLabel, "remove it and fetch again: "+shell.Command("rm", "-rf", a.Path))
		}
	}
	if len(denied) > 0 {
		c.say(hintLabel, "ask the owner for access (chmod -R go+rX on the artifact), or take that depot out of JULIA_DEPOT_PATH")
	}
	for _, gap := range inventory.Gaps {
		say(true, "%s", gap.Reason)
	}
	if verifying && len(missing) > 0 {
		say(true, "not installed: %s", wording.List(missing))
		c.say(hintLabel, "run fetch without --verify")
	}
	if slices.ContainsFunc(inventory.Sources, func(a artifacts.Artifact) bool { return a.State == artifacts.Missing }) {
		c.say(noteLabel, "a package's artifacts can be listed only once its source is downloaded")
	}
	return faulty
}
