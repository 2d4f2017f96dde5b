package nodes

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cudapin/cudapin/detect/cuda"
)

// UsualTimeout is how long a job of a scan may wait in the queue.
const UsualTimeout = 2 * time.Minute

// Cluster is the NVIDIA GPUs that Slurm knows of.
type Cluster struct {
	slurm slurm
	kinds []*kind
}

// A kind is the nodes that have the same GRES, features and architecture, with one of their cards.
type kind struct {
	card
	// cards has all of theirs.
	cards []card
	hosts []*host
	// driver and seen are what a job saw. Otherwise failure says why it did not, if one was tried.
	driver  string
	seen    []string
	failure string
}

// Skipped is some nodes of which a scan did not learn all, with the reason.
type Skipped struct {
	Nodes  []string `json:"nodes"`
	Reason string   `json:"reason"`
}

// Scan asks Slurm for its nodes, and starts no job. The error is [ErrNoSlurm] if there is none to ask.
// Slurm gets the timeout for each answer, but between 3 and 30 seconds.
func Scan(ctx context.Context, env map[string]string, timeout time.Duration) (*Cluster, error) {
	c := &Cluster{slurm: newSlurm(env, min(max(timeout, 3*time.Second), 30*time.Second))}
	hosts, err := c.slurm.hosts(ctx)
	if err != nil {
		return nil, err
	}
	type key struct{ gres, features, arch string }
	var keys []key
	alike := map[key][]*host{}
	for _, h := range hosts {
		k := key{gres: sockets.ReplaceAllString(h.gres, ""), features: h.features, arch: h.arch}
		if alike[k] == nil {
			keys = append(keys, k)
		}
		alike[k] = append(alike[k], h)
	}
	usesGRES := slices.ContainsFunc(keys, func(k key) bool { return gpuTypes(k.gres) != nil })
	for _, k := range keys {
		cards := cardsOf(k.gres, k.features, usesGRES)
		for _, card := range cards {
			c.kinds = append(c.kinds, &kind{card: card, cards: cards, hosts: alike[k]})
		}
	}
	return c, nil
}

// found is a type, before it has its name.
type found struct {
	model, arch string
	// isDown reports that none of its nodes can take a job.
	isDown bool
	Written
}

// Types returns the updates that give the recorded types one for each model, architecture and driver.
// skipped has the nodes that are in none, and unprobed those whose job gave no answer.
func (c *Cluster) Types(recorded []Type, offline *bool) (updates []Update, skipped, unprobed []Skipped) {
	var all []*found
	for _, k := range c.kinds {
		types, err := k.types()
		switch {
		case err != nil:
			skipped = k.addTo(skipped, err.Error())
		case k.failure != "":
			unprobed = k.addTo(unprobed, k.failure)
		}
		all = append(all, types...)
	}

	// Those that are down or have no architecture come last, and join the first of the others that they can.
	slices.SortStableFunc(all, func(a, b *found) int {
		return cmp.Or(strings.Compare(b.arch, a.arch), strings.Compare(a.Driver, b.Driver))
	})
	down := slices.DeleteFunc(slices.Clone(all), func(f *found) bool { return !f.isDown })
	all = append(slices.DeleteFunc(all, func(f *found) bool { return f.isDown }), down...)
	var types []*found
	for _, f := range all {
		i := slices.IndexFunc(types, f.fits)
		if i < 0 {
			types = append(types, f)
			continue
		}
		types[i].GPUs = joinGPUs(types[i].GPUs, f.GPUs)
		types[i].Partitions = sortedSet(slices.Concat(types[i].Partitions, f.Partitions))
	}
	for _, f := range types {
		updates = append(updates, Update{Name: f.nameAmong(types, recorded), Written: f.Written, GPUsJoin: true, SetOffline: offline})
	}
	updates = followSplits(updates, recorded, offline)
	slices.SortFunc(updates, func(a, b Update) int { return strings.Compare(a.Name, b.Name) })
	return updates, skipped, unprobed
}

// types returns one type, but for a card of which a job saw that it is several.
func (k *kind) types() (types []*found, err error) {
	var partitions []string
	for _, h := range k.hosts {
		partitions = append(partitions, h.partitions...)
	}
	arch, platform := k.hosts[0].arch, ""
	if arch != "" {
		if platform, err = ParsePlatform(arch); err != nil {
			return nil, fmt.Errorf("the architecture %w", err)
		}
	}
	add := func(gpu cuda.GPU, name string) {
		f := &found{model: strings.ToLower(gpu.Model), arch: arch, isDown: !slices.ContainsFunc(k.hosts, (*host).isInService)}
		f.Written = Written{Driver: k.driver, GPUs: []string{name}, Platform: platform, Partitions: sortedSet(partitions)}
		if strings.HasPrefix(gpu.Platform, arch) {
			f.Platform = gpu.Platform // It tells a Jetson from a server.
		}
		types = append(types, f)
	}

	if k.gpu.Model != "" {
		add(k.gpu, k.gpu.Model)
	}
	for _, name := range k.seen {
		gpu, err := cuda.ProductOf(name)
		switch {
		case err != nil:
			// What Slurm calls it cannot be trusted then.
			return nil, fmt.Errorf("a job saw %q, which cudapin does not know; run cudapin nodes add NAME in a job there", name)
		case gpu.Model != k.gpu.Model && hasModel(k.cards, gpu.Model):
			// Without cgroups a job sees the node's other cards too.
		default:
			add(cmp.Or(k.gpu, gpu), name)
		}
	}
	switch {
	case types != nil:
		return types, nil
	case k.seen != nil:
		return nil, fmt.Errorf("%s; a job saw only the nodes' other GPUs", k.why)
	}
	return nil, fmt.Errorf("%s; %s", k.why, cmp.Or(k.failure, "--probe asks a node"))
}

func sortedSet(list []string) []string {
	set := slices.Compact(slices.Sorted(slices.Values(list)))
	return slices.DeleteFunc(set, func(text string) bool { return text == "" })
}

// addTo lists the kind's nodes under a reason.
func (k *kind) addTo(list []Skipped, reason string) []Skipped {
	i := slices.IndexFunc(list, func(s Skipped) bool { return s.Reason == reason })
	if i < 0 {
		i, list = len(list), append(list, Skipped{Reason: reason})
	}
	if slices.Contains(list[i].Nodes, k.hosts[0].name) {
		return list // for another of their cards
	}
	for _, h := range k.hosts {
		list[i].Nodes = append(list[i].Nodes, h.name)
	}
	return list
}

// fits never lends a driver to nodes that take jobs and that no job saw: they may have an older one.
func (f *found) fits(other *found) bool {
	return f.model == other.model && f.sharesArch(other) && (f.Driver == other.Driver || f.isDown)
}

// sharesArch takes an architecture that Slurm does not tell, as for a node that is off, to be any.
func (f *found) sharesArch(other *found) bool {
	return f.arch == other.arch || f.arch == "" || other.arch == ""
}

// nameAmong adds to the model only what tells the type from others. The plain name
// goes to the oldest driver, so that a probe fills in the type of a scan. It stays with the
// architecture that it is recorded for, and otherwise goes to x86-64.
func (f *found) nameAmong(types []*found, recorded []Type) string {
	arch, driver := "", ""
	branch, _, _ := strings.Cut(f.Driver, ".")
	for _, other := range types {
		switch {
		case other == f || other.model != f.model:
		case !f.sharesArch(other) && f.arch != "x86_64":
			arch = "-" + f.arch
		case !f.sharesArch(other) || other.Driver > f.Driver:
		case strings.HasPrefix(other.Driver, branch+"."):
			driver = "-" + f.Driver
		default:
			driver = cmp.Or(driver, "-"+branch)
		}
	}
	if owner, _, _ := strings.Cut(typeNamed(recorded, f.model).Declared.Platform, "-"); owner != "" && f.arch != "" {
		arch = "-" + f.arch
		if strings.HasPrefix(f.Platform, owner) {
			arch = ""
		}
	}
	return f.model + arch + driver
}
