package consumer

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/detect/fspath"
)

// Audit is the result of comparing a consumer's search with a toolkit.
type Audit struct {
	// Toolkit is the toolkit that was checked, or nil. It is the one given,
	// unless the consumer's Python environment brings its own.
	Toolkit *detect.Toolkit
	// Runtime is the toolkit whose libcudart the consumer really loads, or nil if it loads none.
	Runtime *detect.Toolkit

	// Unreachable reports whether the consumer takes nothing from the toolkit.
	Unreachable bool
	// Instead is the toolkit of another version that it then uses, if any.
	Instead *detect.Toolkit
	// SettingsReach reports whether [Consumer.Settings] would point it to an unreachable toolkit.
	SettingsReach bool

	// Missing lists what it needs and neither it nor the toolkit has.
	Missing []detect.Component
	// Unseen lists what the toolkit has and the settings would reveal, unless it is Unreachable.
	Unseen []detect.Component
	// Misplaced lists what the toolkit has where no setting makes it look.
	Misplaced []detect.Component
	// Misnamed lists the libraries that the toolkit has only under names which it never tries.
	Misnamed []detect.Component
	// Unloadable reports the libraries that it finds and cannot load.
	Unloadable []Problem
	// Objection says why it rejects what it finds, or is "".
	Objection string

	// Conflicts reports libraries that it loads from another toolkit, or that are of another major version.
	Conflicts []Problem
	// UsesWheels reports whether it takes its libraries from NVIDIA's wheels, whatever the variables say.
	UsesWheels bool
	// Shadows lists the entries of LD_LIBRARY_PATH, as written, that hide the libraries of those wheels.
	Shadows []string
	// PTXCompiler, if not empty, is the library whose PTX the driver must compile.
	// The driver's CUDA must not be older than its PTXVersion, which is zero if it is not known.
	PTXCompiler string
	PTXVersion  cuda.Version
	// LacksPython reports whether it is a Python package, and no Python that has it was found.
	LacksPython bool
}

// Problem is one thing that is wrong, in words for the user.
type Problem struct {
	Message string
	// Components names the components that Message lists, if there may be many.
	Components []string
	// MayWork reports that the library is found, and is only of another version.
	MayWork bool
	Fix     Fix
	// Install is the command for FixByInstall.
	Install string
	// Prefix, for FixByLink, is a prefix that the tree needs besides the toolkit, or "".
	Prefix string
}

// Fix is the kind of fix that a problem needs.
type Fix int

// The kinds of fix.
const (
	NoFix         Fix = iota // no command fixes it
	FixBySettings            // cudapin env
	FixByLink                // cudapin link, and then cudapin env
	FixByInstall             // a package manager
)

// Audit follows the consumer's search and compares what it finds with a toolkit, which may be nil.
func (c *Consumer) Audit(w World, t *detect.Toolkit) *Audit {
	a := &auditor{World: w, consumer: c, toolkit: t, now: c.search(w)}
	a.toolkit = a.toolkitToCheck()
	result := &Audit{
		Toolkit:    a.toolkit,
		Runtime:    a.toolkitOf(a.now.found["cudart"]),
		UsesWheels: a.now.wheels != "",
		Shadows:    a.wheelShadows(a.now.wheels),
		Objection:  a.now.objection,
	}
	result.LacksPython = a.now.python != nil && !a.now.python.hasPackage
	if a.now.compilesPTXWith != "" {
		result.PTXCompiler = a.now.compilesPTXWith
		result.PTXVersion = a.nvvmVersion(result.PTXCompiler, result.Runtime)
	}

	if len(a.now.lacking()) > 0 {
		a.sortLacking(result, a.afterSettings())
	}
	a.checkReach(result)
	result.Conflicts = a.conflicts()
	return result
}

// auditor makes one audit.
type auditor struct {
	World
	consumer *Consumer
	toolkit  *detect.Toolkit
	// now is the search in the world as it is.
	now *search
}

// afterSettings returns the search as it would be after "cudapin env".
func (a *auditor) afterSettings() *search {
	if a.toolkit == nil {
		return a.now
	}
	return a.consumer.search(a.consumer.After(a.World, a.toolkit))
}

// nvvmVersion asks the library itself first, since a toolkit may mix minor versions. runtime may be nil.
func (a *auditor) nvvmVersion(path string, runtime *detect.Toolkit) cuda.Version {
	if own := readPtxasVersion(path); !own.IsZero() {
		return own.Version
	}
	if t := cmp.Or(a.toolkitOf(path), runtime); t != nil {
		return t.Version
	}
	return cuda.Version{}
}

// toolkitToCheck prefers the toolkit of the consumer's Python environment where
// the user has asked for no other.
func (a *auditor) toolkitToCheck() *detect.Toolkit {
	named := len(a.Options.Roots) > 0
	if named || a.consumer == Julia {
		return a.toolkit
	}

	own := a.Machine.At(a.now.wheels)
	if own == nil && a.toolkit == nil {
		own = a.toolkitOf(a.now.found[a.now.needs[0]])
	}
	if own == nil {
		return a.toolkit
	}
	own.FoundVia = a.consumer.Title
	if a.toolkit == nil {
		return own
	}

	pin := a.Options.Prefer
	isWanted := pin.IsZero() || pin == own.Version
	if isWanted && own.Root != a.toolkit.Root {
		return own
	}
	return a.toolkit
}

// sortLacking says for each component that the search lacks why it does.
func (a *auditor) sortLacking(result *Audit, after *search) {
	var unloadable []string
	for _, component := range components(a.now.lacking()...) {
		name := component.Name
		if a.toolkit != nil {
			component.Path = a.toolkit.Find(name)
		}
		switch {
		case a.now.unloadable[name].err == nil && after.found[name] != "":
			result.Unseen = append(result.Unseen, component)
		case a.failureOf(name, after).err != nil:
			unloadable = append(unloadable, name)
		case component.Path == "":
			result.Missing = append(result.Missing, component)
		case a.isMisnamed(component):
			result.Misnamed = append(result.Misnamed, component)
		default:
			result.Misplaced = append(result.Misplaced, component)
		}
	}
	result.Unloadable = a.loadProblems(unloadable, result.Missing, after)
}

// isMisnamed reports whether a library has no name which CUDA.jl's search tries.
func (a *auditor) isMisnamed(component detect.Component) bool {
	isLibrary := strings.Contains(filepath.Base(component.Path), ".so")
	return a.consumer == Julia && isLibrary && !triesNameIn(a.World, component.Name, filepath.Dir(component.Path))
}

// checkReach decides whether the consumer takes anything from the toolkit.
func (a *auditor) checkReach(result *Audit) {
	if a.toolkit == nil {
		return
	}
	findsNothing := len(a.now.lacking()) == len(a.now.needs)
	if findsNothing && len(result.Unseen) > 0 {
		result.Unreachable = true
		result.SettingsReach = true
		result.Unseen = nil
		return
	}

	other := a.usedInstead(a.now)
	if other == nil || a.takesLibraryFromToolkit() {
		return
	}
	// XLA takes ptxas from PATH, but the wheels' libraries in any case.
	if a.now.wheels != "" && fspath.IsWithin(a.toolkit.Root, a.now.wheels) {
		return
	}
	result.Unreachable = true
	result.Instead = other
	result.SettingsReach = a.usedInstead(a.afterSettings()) == nil
	result.Unseen = nil
}

func (a *auditor) takesLibraryFromToolkit() bool {
	return slices.ContainsFunc(a.now.loaded, func(library file) bool {
		owner := a.toolkitOf(library.path)
		return owner != nil && owner.Root == a.toolkit.Root
	})
}

// usedInstead returns the toolkit of another version from which a search takes
// the component that decides, although the checked toolkit has a suitable one.
func (a *auditor) usedInstead(s *search) *detect.Toolkit {
	deciding := s.needs[0]
	own := a.toolkit.Find(deciding)
	if own == "" || slices.Contains(s.rejected, own) {
		return nil
	}
	return a.otherToolkit(file{component: deciding, path: s.found[deciding]})
}

// otherToolkit returns the toolkit that a file belongs to, if that is of
// another version than the one being checked.
func (a *auditor) otherToolkit(f file) *detect.Toolkit {
	own := a.toolkit.Find(f.component)
	if f.path == "" || a.toolkit.Version.IsZero() || filepath.Dir(own) == filepath.Dir(f.path) {
		return nil
	}

	other := a.toolkitOf(f.path)
	if other == nil || other.Version.IsZero() || other.Version == a.toolkit.Version {
		return nil
	}
	// A link tree may hold that very file.
	if own != "" && fspath.Real(own) == fspath.Real(f.path) {
		return nil
	}
	return other
}

// loadProblems explains why libraries cannot be loaded, once for each cause. A
// cause that is among the missing components has been reported already.
func (a *auditor) loadProblems(libraries []string, missing []detect.Component, after *search) []Problem {
	var causes []string
	byCause := map[string][]string{}
	for _, library := range libraries {
		failure := a.failureOf(library, after)
		cause := failure.path
		if unresolved, ok := errors.AsType[*detect.UnresolvedError](failure.err); ok {
			cause = unresolved.Name
			dependency, _ := detect.Identify(cause)
			if slices.ContainsFunc(missing, func(c detect.Component) bool { return c.Name == dependency.Name }) {
				continue
			}
		}
		causes = appendNew(causes, cause)
		byCause[cause] = append(byCause[cause], library)
	}

	var problems []Problem
	for _, cause := range causes {
		affected := byCause[cause]
		problem := describeFailure(a.failureOf(affected[0], after), a.toolkit)
		if after.found[affected[0]] != "" {
			problem.Fix = FixBySettings
		}
		problem.Components = affected
		problem.Message = fmt.Sprintf("%s cannot load %s: %s", a.consumer.Title, wording.List(affected), problem.Message)
		problems = append(problems, problem)
	}
	return problems
}

// failureOf returns why a library fails now, or else why it would after the settings.
func (a *auditor) failureOf(library string, after *search) loadFailure {
	return cmp.Or(a.now.unloadable[library], after.unloadable[library])
}

// describeFailure says why a file does not load, and names the package that the toolkit lacks for it.
func describeFailure(failure loadFailure, t *detect.Toolkit) Problem {
	unresolved, ok := errors.AsType[*detect.UnresolvedError](failure.err)
	if !ok {
		return Problem{Message: fmt.Sprintf("%s: %v", failure.path, failure.err)}
	}

	problem := Problem{Message: fmt.Sprintf("%s needs %s, which the loader does not find", unresolved.NeededBy, unresolved.Name)}
	dependency, isComponent := detect.Identify(unresolved.Name)
	if !isComponent || t == nil {
		return problem
	}
	if path := t.Find(dependency.Name); path != "" {
		problem.Message += "; the toolkit has " + path
		return problem
	}

	advice, command := Supply(t, []detect.Component{dependency})
	problem.Message += "; " + advice
	if command != "" {
		problem.Fix = FixByInstall
		problem.Install = command
	}
	return problem
}
