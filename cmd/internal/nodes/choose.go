package nodes

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/detect"
)

// Request is what the flags and variables say about the nodes to check.
type Request struct {
	// Flags replaces this machine's driver and GPUs. Its platform and Offline hold for every node.
	Flags Declared
	// Variables holds CUDAPIN_DRIVER and CUDAPIN_GPU. Jobs inherit those, so they never hide a real GPU.
	Variables Declared
	// On names node types, or is "all". OnIsInherited says that it comes from a variable.
	On            []string
	OnIsInherited bool
	// Types reads the node types. It is nil for a command that looks at this node alone.
	Types func() ([]Type, error)
	// StartsJob says that a job starts here. NeedsGPU does too, and that it must have a GPU.
	StartsJob, NeedsGPU bool
}

// Set is the nodes that a command takes.
type Set struct {
	// Taken is sorted by name, and never empty.
	Taken []*Node
	// Here is this machine, or the node that was declared in its place. It need not be taken.
	Here *Node
	// HasTypes reports whether node types are taken, and Named lists them if the user named them.
	HasTypes bool
	Named    []string
	// Others holds the recorded types that were not named.
	Others []*Node
	// IsJob reports that the types were not read, since a job is about its own node.
	IsJob bool
}

// ErrUnknownType is in the error for a name that is no node type.
var ErrUnknownType = errors.New("unknown node type")

// Alone returns one node by itself.
func Alone(n *Node) Set { return Set{Taken: []*Node{n}, Here: n} }

// Choose returns the nodes that a request is about. own is this machine's driver, or nil.
func Choose(r Request, own *detect.Driver) (Set, error) {
	set, err := r.choose(own)
	set.IsJob = !set.HasTypes && set.Here != nil && set.Here.IsHere && (r.Types == nil || r.NeedsGPU)
	for _, n := range slices.Concat(set.Taken, set.Others) {
		n.StartsJob, n.NeedsGPU, n.NeedsToolkit = r.StartsJob || r.NeedsGPU, r.NeedsGPU, r.NeedsGPU
	}
	return set, err
}

func (r Request) choose(own *detect.Driver) (Set, error) {
	here := r.everywhere().over(HereName, own)

	inherited := r.Variables
	isAboutHere := r.Types == nil || r.NeedsGPU
	if r.NeedsGPU {
		inherited.Driver = nil // It must not pass for a driver.
	}
	if isAboutHere && own.ListsGPU() {
		inherited = Declared{}
	}
	declared := r.Flags.Or(inherited).over(DeclaredName, own)

	switch {
	case r.Flags.HasHardware():
		return Alone(declared), nil
	case r.On != nil && r.Types != nil:
		return r.withTypes(here)
	case inherited.HasHardware() && own.MayHaveGPU():
		return Set{Taken: []*Node{declared, here}, Here: here}, nil
	case inherited.HasHardware():
		return Alone(declared), nil
	case isAboutHere:
		return Alone(here), nil
	}
	return r.withTypes(here)
}

func (r Request) everywhere() Declared {
	return Declared{Platform: r.Flags.Platform, Offline: r.Flags.Offline}
}

func (r Request) withTypes(here *Node) (Set, error) {
	types, err := r.Types()
	if err != nil {
		return Set{}, err
	}
	if err := checkNames(types, r.On); err != nil {
		return Set{}, err
	}
	if len(types) == 0 {
		return Alone(here), nil
	}

	set := Set{Here: here, HasTypes: true, Named: r.On}
	for _, t := range types {
		n := t.Declared.Or(r.everywhere()).AsType(t.Name)
		n.Partitions = t.Written.Partitions
		if r.On == nil || slices.Contains(r.On, "all") || slices.Contains(r.On, t.Name) {
			set.Taken = append(set.Taken, n)
		} else {
			set.Others = append(set.Others, n)
		}
	}
	isLeftOutByFlag := r.On != nil && !r.OnIsInherited
	if r.NeedsGPU || (!isLeftOutByFlag && here.Driver.MayHaveGPU()) {
		set.Taken = append(set.Taken, here)
	}
	slices.SortFunc(set.Taken, func(a, b *Node) int { return cmp.Compare(a.Name, b.Name) })
	return set, nil
}

// checkNames fails for a name that is no type.
func checkNames(types []Type, names []string) error {
	var known []string
	for _, t := range types {
		known = append(known, t.Name)
	}
	for _, name := range names {
		switch {
		case len(known) == 0:
			return fmt.Errorf("%w %q: none is recorded; cudapin nodes add records one", ErrUnknownType, name)
		case name != "all" && !slices.Contains(known, name):
			return fmt.Errorf("%w %q: the types are %s", ErrUnknownType, name, wording.List(known))
		}
	}
	return nil
}

// AllMustPass is false where the project need not work on every type.
func (s Set) AllMustPass() bool { return !s.HasTypes || s.Named != nil }

// TakesHere reports whether Here is among the nodes that are taken.
func (s Set) TakesHere() bool { return slices.Contains(s.Taken, s.Here) }

// Names names the nodes that are taken.
func (s Set) Names() (names []string) {
	for _, n := range s.Taken {
		names = append(names, n.Name)
	}
	return names
}

// Platforms lists the triplets for which artifacts are needed, each once. This machine's
// is "". Unless types were named it is among them, since Julia may precompile here.
func (s Set) Platforms() []string {
	list := s.Taken
	if s.Named == nil {
		list = slices.Concat([]*Node{s.Here}, list)
	}
	var platforms []string
	for _, n := range list {
		if !slices.Contains(platforms, n.OtherPlatform()) {
			platforms = append(platforms, n.OtherPlatform())
		}
	}
	return platforms
}
