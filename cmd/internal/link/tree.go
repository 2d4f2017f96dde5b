package link

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/consumer"
	"github.com/cudapin/cudapin/detect"
)

// ErrForeign means that something which cudapin did not make is in the way.
var ErrForeign = errors.New("cudapin link did not make it")

// Tree is a directory that is empty, absent, or made by [Tree.Update].
type Tree struct {
	dir     string
	waiting func(message string)
}

// Open refuses any other directory with [ErrForeign]. If an update has to wait
// for another run it tells waiting, which may be nil.
func Open(dir string, waiting func(message string)) (*Tree, error) {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is not a directory, and %w", dir, ErrForeign)
	}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	t := &Tree{dir: dir, waiting: waiting}
	_, recorded, err := t.readRecord()
	if err != nil {
		return nil, err
	}
	// A first run may be under way, or have been cut short.
	isForeign := func(entry fs.DirEntry) bool {
		return !isTemporary(entry) && !strings.HasPrefix(entry.Name(), recordName+".lock")
	}
	if recorded == nil && slices.ContainsFunc(entries, isForeign) {
		return nil, fmt.Errorf("%s is not empty, and %w", dir, ErrForeign)
	}
	return t, nil
}

// Changes is the difference between a tree and a plan.
type Changes struct {
	// Total counts the links of the plan.
	Total int
	// Write lists the links that are absent or point elsewhere, by name.
	Write []Link
	// Remove lists the files of earlier runs that the plan does not have.
	Remove []string
	// Lost lists the components that go with them.
	Lost []detect.Component
	// ClosedDir is a directory of the updated tree that other users cannot enter, or "".
	ClosedDir string
}

// Link is a slash-separated path in a tree, and its target.
type Link struct {
	Name   string `json:"name"`
	Target string `json:"target"`
}

// names returns the sorted names of all the plan's files.
func (p *Plan) names() []string {
	names := slices.Collect(maps.Keys(p.links))
	if p.needsProfile() {
		names = append(names, profilePath)
	}
	slices.Sort(names)
	return names
}

// Compare returns what [Tree.Update] would do, and writes nothing. A file that
// someone else put in the way gives [ErrForeign].
func (t *Tree) Compare(plan *Plan) (*Changes, error) {
	changes := &Changes{Total: len(plan.links), Write: []Link{}, Remove: []string{}}
	names := plan.names()
	var present []string
	for _, name := range names {
		info, err := os.Lstat(t.path(name))
		if err == nil && !isOfOurKind(name, info) {
			return nil, t.inTheWay(name)
		}
		if err == nil {
			present = append(present, name)
		}
		target, isLink := plan.links[name]
		current, _ := os.Readlink(t.path(name))
		if isLink && current != target {
			changes.Write = append(changes.Write, Link{Name: name, Target: target})
		}
	}

	// The record is read last, so that it covers the links that another run has just made.
	r, _, err := t.readRecord()
	if err != nil {
		return nil, err
	}
	recorded := union(r.Files)
	for _, name := range present {
		if !contains(recorded, name) {
			return nil, t.inTheWay(name)
		}
	}
	for _, name := range recorded {
		if !contains(names, name) && t.holds(name) {
			changes.Remove = append(changes.Remove, name)
		}
	}
	changes.Lost = lostComponents(changes.Remove, names)
	return changes, nil
}

func (t *Tree) path(name string) string { return filepath.Join(t.dir, name) }

func (t *Tree) inTheWay(name string) error {
	return fmt.Errorf("%s is in the way, and %w", t.path(name), ErrForeign)
}

// holds reports whether a recorded name is still there, and nobody has put a file of their own in its place.
func (t *Tree) holds(name string) bool {
	info, err := os.Lstat(t.path(name))
	return err == nil && filepath.IsLocal(name) && isOfOurKind(name, info)
}

func isOfOurKind(name string, info fs.FileInfo) bool {
	return name == profilePath || info.Mode()&fs.ModeSymlink != 0
}

// lostComponents returns the components that only the removed names stand for, in the order of the catalog.
func lostComponents(removed, kept []string) []detect.Component {
	isLost := map[string]bool{}
	for _, name := range removed {
		component, _ := detect.Identify(path.Base(name))
		isLost[component.Name] = true
	}
	for _, name := range kept {
		component, _ := detect.Identify(path.Base(name))
		isLost[component.Name] = false
	}
	return slices.DeleteFunc(detect.Catalog(), func(c detect.Component) bool { return !isLost[c.Name] })
}

// closedToOthers returns the first of the tree's directories that only its owner
// can enter, or "". A mode that leaves the group its access counts as deliberate.
func (t *Tree) closedToOthers(plan *Plan) string {
	const groupOrOthersEnter = 0o011
	dirs := []string{"."}
	for name := range plan.links {
		dirs = append(dirs, path.Dir(name))
	}
	for _, dir := range union(dirs) {
		if info, err := os.Stat(t.path(dir)); err == nil && info.Mode()&groupOrOthersEnter == 0 {
			return t.path(dir)
		}
	}
	return ""
}

// Outcome is a tree as a machine with no other toolkit sees it.
type Outcome struct {
	// Toolkit is the tree, or in a dry run the toolkit that it would be made from.
	Toolkit *detect.Toolkit
	// Missing is what the consumer, if one was named, cannot find in it.
	Missing []detect.Component
	// Unloadable has a message for each cause that keeps the consumer's libraries from loading.
	Unloadable []string
}

// Inspect looks at the tree, or in a dry run at the plan's toolkits. The consumer may be nil.
func (t *Tree) Inspect(plan *Plan, w consumer.World, c *consumer.Consumer, dryRun bool) Outcome {
	w.Options = t.isolate(w.Options)
	w.Options.Roots = []string{t.dir}
	if dryRun {
		w.Options.Roots = plan.source.Toolkits
	}
	w.Machine = detect.New(w.Options)

	outcome := Outcome{Toolkit: w.Machine.Toolkit()}
	if c == nil || outcome.Toolkit == nil {
		return outcome
	}
	audit := c.Audit(c.After(w, outcome.Toolkit), outcome.Toolkit)
	outcome.Missing = audit.Missing
	// Linking fixes some libraries that cannot load where they are.
	if !plan.allLoad {
		for _, problem := range audit.Unloadable {
			outcome.Unloadable = append(outcome.Unloadable, problem.Message)
		}
	}
	return outcome
}

// union returns the names of all the lists, sorted and without repeats.
func union(lists ...[]string) []string {
	names := append([]string{}, slices.Concat(lists...)...)
	slices.Sort(names)
	return slices.Compact(names)
}

func contains(sorted []string, name string) bool {
	_, found := slices.BinarySearch(sorted, name)
	return found
}
