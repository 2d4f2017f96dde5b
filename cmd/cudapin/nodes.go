package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/cudapin/cudapin/artifacts"
	"github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/cmd/internal/site"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/detect/probe"
)

func (c *call) nodesCommand() *cli.Command {
	return &cli.Command{
		Name:      "nodes",
		ArgsUsage: "[scan|add|remove NAME]",
		Usage:     "list the cluster's node types, learn them from Slurm, or edit them",
		Action:    c.action(runNodes, 0, noLimit),
		Flags: []cli.Flag{
			toggle(&c.given.probe, "probe", "scan: start a short job on each kind of node, to learn its driver"),
			duration(&c.given.timeout, "timeout", "scan: give up on a job that has waited for `DURATION`; by default 2m"),
			toggle(&c.given.dryRun, "dry-run", "scan: print the types, but write nothing and start no job"),
			repeated(&c.given.drivers, "driver", "add: the nodes' driver `VERSION`, such as 550.54.14"),
			repeated(&c.given.gpus, "gpu", "add: the nodes' `GPU`, such as A100 or sm_80; repeat it or use commas"),
			option(&c.given.platform, "platform", "add: the nodes' `TRIPLET`, or just aarch64 or x86_64"),
			either(&c.given.offline, "offline", "scan, add: the nodes have no network; --offline=false unsets that"),
			c.path(&c.given.file, "file", "scan, add, remove: edit `FILE` instead of your own file"),
			c.jsonFlag(),
		},
	}
}

var actionsOfFlag = map[string][]string{
	"probe": {"scan"}, "timeout": {"scan"}, "dry-run": {"scan"},
	"driver": {"add"}, "gpu": {"add"}, "platform": {"add"}, "offline": {"scan", "add"},
}

// nodesResult has all the types, or the one that was added, or none after one was removed.
type nodesResult struct {
	Schema int          `json:"schema"`
	Nodes  []listedType `json:"nodes"`
	// Skipped is there only after a scan.
	Skipped []nodes.Skipped `json:"skipped,omitzero"`
}

type listedType struct {
	Name       string   `json:"name"`
	Driver     *string  `json:"driver"`
	GPUs       []string `json:"gpus"`
	Platform   string   `json:"platform"`
	Offline    bool     `json:"offline"`
	Partitions []string `json:"partitions"`
	File       string   `json:"file"`
}

func runNodes(c *call) error {
	action, name := cmp.Or(c.arg(0), "list"), c.arg(1)
	if err := choice("action", action, []string{"list", "scan", "add", "remove"}); err != nil {
		return err
	}
	for _, flag := range slices.Sorted(maps.Keys(actionsOfFlag)) {
		if actions := actionsOfFlag[flag]; c.flagsNamed(flag) != nil && !slices.Contains(actions, action) {
			return usagef("--%s is only for nodes %s", flag, wording.List(actions))
		}
	}
	switch {
	case action == "list" && name != "":
		return usagef("unexpected argument %q", name)
	case action == "list":
		return c.listTypes()
	case action != "scan" && name == "":
		return usagef("nodes %s needs NAME", action)
	case action != "scan" && len(c.args) > 2:
		return usagef("unexpected argument %q", c.arg(2))
	}

	file, err := c.fileToEdit()
	switch {
	case err != nil:
		return err
	case action == "scan":
		return c.runScan(file)
	case action == "add":
		return c.addType(file, name)
	}
	return c.removeType(file, name)
}

// nodeTypes loads the site's types and the user's.
func (c *call) nodeTypes() ([]nodes.Type, error) {
	types, err := nodes.LoadTypes(c.env, c.dir, c.sysRoot)
	if err != nil {
		return nil, badTypes(err)
	}
	return types, nil
}

func badTypes(err error) *failure {
	return usagef("%w", err).with("cudapin help nodes describes the file of node types")
}

func (c *call) warnIfHiding(t nodes.Type) {
	if t.Hides != "" {
		c.say(warningLabel, "your type %s in %s is not used: the site's, in %s, wins", t.Name, c.short(t.Hides), c.short(t.File))
	}
}

func (c *call) listTypes() error {
	if c.given.file != "" {
		return usagef("--file is only for nodes scan, add and remove").with("to list a file, name it in " + nodes.TypesVariable)
	}
	types, err := c.nodeTypes()
	if err != nil {
		return err
	}
	for _, t := range types {
		c.warnIfHiding(t)
	}
	c.printTypes("Found", listed(types))
	if types == nil && !c.given.json {
		c.out.command(nextLabel, "cudapin nodes scan")
		c.out.command(plain("Without Slurm, on a node of each kind"), "cudapin nodes add NAME")
	}
	return nil
}

func (c *call) fileToEdit() (string, error) {
	file := cmp.Or(c.given.file, nodes.UserFile(c.env))
	if file == "" {
		return "", usagef("there is no home directory for your file of node types").with("name a file with --file")
	}
	return c.abs(file)
}

func (c *call) addType(file, name string) error {
	if err := nodes.CheckName(name); err != nil {
		return usagef("%w", err)
	}
	update, whyNoHardware, err := c.typeToAdd(name)
	if err != nil {
		return err
	}
	merged, err := c.mergeTypes(file, update)
	if err != nil {
		return err
	}
	if whyNoHardware != "" && !merged[0].Declared.HasHardware() {
		c.say(warningLabel, "the type has no driver and no GPU, because %s", whyNoHardware)
	}
	c.printTypes("Recorded", listed(merged))
	return nil
}

// mergeTypes writes updates, and says what they replace and what keeps them from being used.
func (c *call) mergeTypes(file string, updates ...nodes.Update) ([]nodes.Type, error) {
	ctx, stop := interruptible()
	defer stop()
	merged, err := nodes.Merge(ctx, file, updates, c.given.dryRun, c.noteWaiting)
	if isInvalidFile(err) {
		return nil, badTypes(err)
	}
	if err != nil {
		return nil, err
	}
	for _, sentence := range merged.Replaced {
		c.say(noteLabel, "%s", sentence)
	}
	if c.given.file != "" && file != nodes.UserFile(c.env) && updates != nil {
		c.warnClosedTypes(file)
	}
	// The other file may be bad, which is no reason to fail here.
	all, _ := c.nodeTypes()
	for _, t := range all {
		isUpdated := slices.ContainsFunc(updates, func(update nodes.Update) bool { return update.Name == t.Name })
		if isUpdated && (file == t.File || file == t.Hides) {
			c.warnIfHiding(t)
		}
	}
	return merged.Types, nil
}

func (c *call) warnClosedTypes(file string) {
	if closed := site.ClosedFiles(filepath.Split(file)); len(closed) > 0 {
		c.say(warningLabel, "other users cannot read the node types, so their checks would fail: check the modes of %s", c.shortList(closed))
	}
}

// typeToAdd reads the flags and not their variables, since a job inherits those from the login node.
func (c *call) typeToAdd(name string) (update nodes.Update, whyNoHardware string, err error) {
	declared, err := c.declaredByFlags()
	if err != nil {
		return update, "", err
	}
	written := nodes.FromFlags(strings.Join(c.given.drivers, ","), strings.Join(c.given.gpus, ","), c.given.platform)
	update = nodes.Update{Name: name, Written: written, SetOffline: c.given.offline}
	if declared.HasHardware() || declared.AsType(name).IsForeign {
		return update, "", nil
	}

	search := c.detectOptions(cuda.Version{})
	search.Probe = probe.New(c.environ, probe.Patient)
	driver := detect.New(search).Driver()
	if driver == nil || len(driver.GPUs) == 0 {
		if c.given.offline != nil || update.Platform != "" {
			return update, whyNoGPUs(driver), nil
		}
		return update, "", refusef("cannot record this node: %s", whyNoGPUs(driver)).
			with("run this in a job that has a GPU, or describe the node with --driver and --gpu")
	}
	for _, text := range driver.Unchecked {
		c.say(warningLabel, "not checked: %s", text)
	}
	update.Written, update.GPUsJoin = nodes.FromDriver(driver, artifacts.HostPlatform()), true
	return update, "", nil
}

// whyNoGPUs explains a driver that lists no GPU. It may be nil.
func whyNoGPUs(driver *detect.Driver) string {
	switch {
	case driver == nil || driver.Stub:
		return "there is no NVIDIA driver here"
	case driver.Fault > 0:
		return fmt.Sprintf("cuInit fails with error %d (%s)", driver.Fault, driver.Reason)
	case driver.Reason != "":
		return driver.Reason
	}
	return "cudapin cannot list " + cmp.Or(strings.Join(driver.Unchecked, "; "), "the GPUs")
}

func (c *call) removeType(file, name string) error {
	ctx, stop := interruptible()
	defer stop()
	err := nodes.RemoveType(ctx, file, name, c.noteWaiting)
	switch {
	case errors.Is(err, nodes.ErrNoType):
		return usagef("%w", err).with(c.whereTypeIs(name))
	case isInvalidFile(err):
		return badTypes(err)
	case err != nil:
		return err
	case c.given.json:
		c.out.json(listed(nil))
	default:
		c.out.printf("Removed %s from %s.\n", name, c.short(file))
	}
	return nil
}

// whereTypeIs is the hint for a type that the file to edit does not have.
func (c *call) whereTypeIs(name string) string {
	types, _ := c.nodeTypes()
	if i := slices.IndexFunc(types, func(t nodes.Type) bool { return t.Name == name }); i >= 0 {
		return "it is in " + c.short(types[i].File) + "; name that file with --file"
	}
	return "cudapin nodes lists the types"
}

func listed(types []nodes.Type) nodesResult {
	result := nodesResult{Schema: report.Schema, Nodes: []listedType{}}
	for _, t := range types {
		result.Nodes = append(result.Nodes, listedType{
			Name:       t.Name,
			Driver:     report.Known(t.Written.Driver),
			GPUs:       append([]string{}, t.Written.GPUs...),
			Platform:   t.Declared.AsType(t.Name).Platform,
			Offline:    t.Written.Offline,
			Partitions: append([]string{}, t.Written.Partitions...),
			File:       t.File,
		})
	}
	return result
}

// printTypes takes the word that says what was done with the types.
func (c *call) printTypes(done string, result nodesResult) {
	if c.given.json {
		c.out.json(result)
		return
	}
	if len(result.Nodes) == 0 {
		c.out.printf("No node types are known.\n")
		return
	}
	var names []styled
	var rows [][]string
	for _, t := range result.Nodes {
		platform, offline := "", ""
		if t.Platform != artifacts.HostPlatform() {
			platform = t.Platform
		}
		if t.Offline {
			offline = "offline"
		}
		gpus := cmp.Or(strings.Join(t.GPUs, ", "), "GPU unknown")
		partitions := labelled("partition", strings.Join(t.Partitions, ","))
		names = append(names, plain(t.Name))
		rows = append(rows, []string{gpus, "driver " + or(t.Driver, "unknown"), partitions, platform, offline, "in " + c.short(t.File)})
	}
	c.out.printf("%s %s:\n", done, count(len(rows), "node type"))
	c.out.facts(names, rows)
}
