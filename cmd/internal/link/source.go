package link

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/detect"
)

// ErrItself means that a tree was named as its own toolkit.
var ErrItself = errors.New("cannot be built from itself")

// Source is what a tree is made from.
type Source struct {
	Toolkits []string `json:"toolkits"`
	// Searched reports whether cudapin found them, and the user did not name them.
	Searched bool `json:"searched"`
}

// WithPrevious returns the toolkits of this run, followed by those of the last
// run that it leaves out. It returns nil if it leaves out none.
func (p *Plan) WithPrevious() []string {
	both := slices.Clone(p.source.Toolkits)
	for _, root := range p.previous.Toolkits {
		if !slices.Contains(both, root) {
			both = append(both, root)
		}
	}
	if len(both) == len(p.source.Toolkits) {
		return nil
	}
	return both
}

// Picker returns the toolkit that the options point to, or an error for the user.
type Picker func(detect.Options) (*detect.Toolkit, error)

// choose returns the toolkit of opts.Roots, and gives p its source. With no roots it chooses
// as the last run did: the toolkits that were named then, or a new search. Where that search
// finds only the tree itself, or nothing, its last result stands.
func (t *Tree) choose(p *Plan, opts detect.Options, pick Picker) (*detect.Toolkit, error) {
	// The search comes first: if it finds a tree that another run is making, the record is there by now.
	anyToolkit := detect.New(opts).Toolkit() != nil
	last, _, err := t.readRecord()
	if err != nil {
		return nil, err
	}
	p.source, p.previous = Source{Toolkits: opts.Roots}, last.Source
	if len(opts.Roots) == 0 {
		p.source = last.Source
	}

	if len(p.source.Toolkits) == 0 || (p.source.Searched && anyToolkit) {
		found, err := pick(opts)
		if err != nil {
			return nil, err
		}
		if !t.isAt(found.Root) {
			p.source = searchedSource(found)
			return found, nil
		}
	}

	opts.Roots = p.source.Toolkits
	p.Warnings, err = t.examineRoots(opts, pick)
	if err != nil {
		return nil, err
	}
	return pick(opts)
}

func searchedSource(found *detect.Toolkit) Source {
	if found.Layout == "nix-split" { // only the environment joins its parts
		return Source{Toolkits: found.Prefixes, Searched: true}
	}
	return Source{Toolkits: []string{found.Root}, Searched: true}
}

// isAt reports whether path is the tree's directory, under any name.
func (t *Tree) isAt(path string) bool {
	own, _ := os.Stat(t.dir)
	other, _ := os.Stat(path)
	return path == t.dir || os.SameFile(own, other)
}

// examineRoots refuses a root that holds nothing or cannot be read, and warns of mixed majors.
func (t *Tree) examineRoots(opts detect.Options, pick Picker) (warnings []string, err error) {
	var majors []int
	var described []string
	for _, root := range opts.Roots {
		if t.isAt(root) {
			return nil, fmt.Errorf("%s %w", t.dir, ErrItself)
		}
		alone := opts
		alone.Roots = []string{root}
		m := detect.New(alone)
		toolkit := m.Toolkit()
		if toolkit != nil {
			toolkit.Components() // so that every directory has been tried
		}
		// To go on would remove the links to all that cannot be seen.
		if denied := m.Denied(); denied != "" {
			return nil, &fs.PathError{Op: "cannot read", Path: denied, Err: fs.ErrPermission}
		}
		if toolkit == nil {
			// A package of headers alone, or of programs that are no components, is fine.
			if len(m.Glob(root, "include", "targets", "bin")) > 0 {
				continue
			}
			_, err := pick(alone) // which words the error
			return nil, err
		}
		if !toolkit.Version.IsZero() {
			majors = append(majors, toolkit.Version.Major)
			described = append(described, toolkit.Version.String()+" at "+root)
		}
	}
	if len(slices.Compact(majors)) > 1 {
		warnings = append(warnings, "the tree mixes major versions, which may not work together: "+wording.List(described))
	}
	return warnings, nil
}
