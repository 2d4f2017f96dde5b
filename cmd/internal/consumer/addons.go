package consumer

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/detect/fspath"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/prefs/release"
)

// AddonProblem tells why a package that looks for its library by itself in
// local mode, such as cuDNN.jl, will not get it. It returns nil if the package
// will, or is not of that kind. The toolkit may be nil.
func AddonProblem(w World, t *detect.Toolkit, p prefs.Package, manifest []prefs.Package) *Problem {
	addon, searches := addonOf(p)
	if !searches {
		return nil
	}
	search := addonSearch{World: w, toolkit: t, title: p.Name + ".jl", addon: addon, wanted: wantedNumbers(addon, manifest)}
	return search.problem()
}

// AddonVersion returns the version of the system's library that such a package will load, as far as its name tells.
func AddonVersion(w World, p prefs.Package) release.Version {
	addon, searches := addonOf(p)
	if !searches {
		return release.Version{}
	}
	search := addonSearch{World: w, addon: addon}
	path := search.follow().found[addon.Library]
	if path == "" {
		return release.Version{}
	}
	return release.Parse(strings.Join(search.numbersOf(path), "."))
}

// WhyNoLibrary says which packages have no library when a JLL gets no artifact in
// local mode. It returns "" if every package that uses the JLL looks for the
// system's library by itself.
func WhyNoLibrary(jll string, manifest []prefs.Package) string {
	dependents := dependentsOf(jll, manifest)
	if len(dependents) == 0 {
		return jll + " gets no artifact in local mode, and does not look for the system's library"
	}

	var withoutLibrary []string
	for _, dependent := range dependents {
		if _, searches := addonOf(dependent); !searches {
			withoutLibrary = append(withoutLibrary, strings.TrimSpace(dependent.Name+".jl "+dependent.Version))
		}
	}
	if len(withoutLibrary) == 0 {
		return ""
	}
	return fmt.Sprintf("%s gets no artifact in local mode, and %s will not look for the system's library", jll, wording.List(withoutLibrary))
}

func addonOf(p prefs.Package) (release.Addon, bool) {
	return release.AddonOf(p.Name, release.Parse(p.Version))
}

// dependentsOf returns the packages that depend on a JLL, directly or through other JLLs.
func dependentsOf(jll string, manifest []prefs.Package) []prefs.Package {
	var dependents []prefs.Package
	jlls := []string{jll}
	for i := 0; i < len(jlls); i++ {
		for _, p := range manifest {
			addon, _ := addonOf(p)
			if !slices.Contains(p.Deps, jlls[i]) && addon.JLL != jlls[i] {
				continue
			}
			if strings.HasSuffix(p.Name, "_jll") {
				jlls = appendNew(jlls, p.Name)
			} else if !slices.ContainsFunc(dependents, func(dependent prefs.Package) bool { return dependent.Name == p.Name }) {
				dependents = append(dependents, p)
			}
		}
	}
	return dependents
}

// wantedNumbers returns how the library's version must begin, or nil if any will do.
// The package is written for the library that its JLL holds, and the JLL has that version.
func wantedNumbers(addon release.Addon, manifest []prefs.Package) []string {
	for _, p := range manifest {
		if p.Name != addon.JLL {
			continue
		}
		if numbers := strings.Split(p.Version, "."); len(numbers) > addon.Digits {
			return numbers[:addon.Digits]
		}
	}
	return nil
}

// addonSearch follows one package's search for its library.
type addonSearch struct {
	World
	toolkit *detect.Toolkit
	title   string
	addon   release.Addon
	wanted  []string
}

// problem returns nil if the package finds a library that it can use.
func (a addonSearch) problem() *Problem {
	library := a.addon.Library
	s := a.follow()

	if path := s.found[library]; path != "" {
		return a.mismatch(path)
	}

	if failure, failed := s.unloadable[library]; failed {
		problem := describeFailure(failure, a.toolkit)
		problem.Message = fmt.Sprintf("%s cannot load the system's lib%s: %s", a.title, library, problem.Message)
		return &problem
	}

	path := a.overlooked()
	if path == "" {
		return a.absent()
	}
	if !a.fits(path) {
		return &Problem{Message: fmt.Sprintf("in local mode %s needs the system's %s, and there is only %s; %s",
			a.title, a.wantedName(), path, loadAnother)}
	}
	return a.unseen(path)
}

// mismatch returns nil if the library that the package loads is of the right version, and for the toolkit's major.
func (a addonSearch) mismatch(path string) *Problem {
	if !a.fits(path) {
		have := strings.Join(a.numbersOf(path), ".")
		return &Problem{MayWork: true, Message: fmt.Sprintf("%s is written for %s, but in local mode it will load %s, which is version %s; %s",
			a.title, a.wantedName(), path, have, loadAnother)}
	}
	if t := a.toolkit; t != nil && !t.Version.IsZero() && !a.Machine.FitsMajor(path, t.Version.Major) {
		return &Problem{Message: fmt.Sprintf("in local mode %s will load %s, which is not made for CUDA %d; %s",
			a.title, path, t.Version.Major, loadAnother)}
	}
	return nil
}

const loadAnother = "load a module of the right version"

// follow loads the library as the package does, after CUDA.jl has loaded the toolkit's.
func (a addonSearch) follow() *search {
	library := a.addon.Library
	s := newSearch(a.World, library)
	for _, loaded := range Julia.search(a.World).loaded {
		s.load(loaded.component, loaded.path)
	}

	d := newDiscovery(a.World)
	named := a.dirs(a.addon.Variable)
	switch {
	case len(named) > 0:
		d.loadFromDirs(s, library, "lib"+library+".so", named)
	case a.addon.UsesDiscovery:
		d.loadLibrary(s, library)
	}
	return s
}

// overlooked returns a file of the library that the package does not find, or "".
func (a addonSearch) overlooked() string {
	library := a.addon.Library
	candidates := []string{
		a.Machine.Find(library, a.dirs(a.addon.Variable)...),
		a.Machine.Find(library, newDiscovery(a.World).libraryDirs(library)...),
		a.Machine.Loadable(library),
	}
	if a.toolkit != nil {
		candidates = append(candidates, a.toolkit.Find(library))
	}
	for _, path := range candidates {
		if path != "" && a.fits(path) {
			return path
		}
	}
	return cmp.Or(candidates...)
}

func (a addonSearch) absent() *Problem {
	problem := &Problem{Message: fmt.Sprintf("in local mode %s needs the system's %s, and there is none; load its module or install it",
		a.title, a.wantedName())}
	if a.toolkit != nil {
		advice, _ := Supply(a.toolkit, components(a.addon.Library))
		problem.Message += " (" + advice + ")"
	}
	if !a.addon.UsesDiscovery {
		problem.Message += "; then " + a.variableAdvice()
	}
	return problem
}

// unseen reports a suitable library in a directory, or under a name, that the package does not try.
func (a addonSearch) unseen(path string) *Problem {
	library := a.addon.Library
	dir := filepath.Dir(path)
	problem := &Problem{Message: fmt.Sprintf("in local mode %s will not find %s: ", a.title, path)}

	usesVariable := !a.addon.UsesDiscovery || len(a.dirs(a.addon.Variable)) > 0
	switch {
	case usesVariable:
		problem.Message += a.variableAdvice()
		return problem
	case triesNameIn(a.World, library, dir):
		problem.Message += "it does not look in that directory"
	default:
		problem.Message += fmt.Sprintf("it does not try that name, and needs a link named lib%s.so", library)
	}

	if a.toolkit != nil {
		problem.Fix = FixByLink
		if a.toolkit.Find(library) != path {
			problem.Prefix = libraryPrefix(dir)
		}
	}
	return problem
}

func (a addonSearch) variableAdvice() string {
	advice := fmt.Sprintf("set %s to a directory that has lib%s.so, such as the lib64 that cudapin link makes", a.addon.Variable, a.addon.Library)
	if a.addon.VariableIsCached {
		advice += ", before " + a.title + " is precompiled"
	}
	return advice
}

// wantedName returns a phrase such as "libcudnn 9".
func (a addonSearch) wantedName() string {
	return strings.TrimSpace("lib" + a.addon.Library + " " + strings.Join(a.wanted, "."))
}

// fits reports whether nothing says that the file is of another version than the wanted one.
func (a addonSearch) fits(path string) bool {
	numbers := a.numbersOf(path)
	known := min(len(numbers), len(a.wanted))
	return slices.Equal(numbers[:known], a.wanted[:known])
}

// numbersOf returns the version of a library as its file name gives it. For a
// copy with no version in its name, the names beside it tell, if they agree.
func (a addonSearch) numbersOf(path string) []string {
	if numbers := nameNumbers(fspath.Real(path)); numbers != nil {
		return numbers
	}
	if numbers := nameNumbers(path); numbers != nil {
		return numbers
	}

	var longest []string
	for _, name := range a.Machine.Names(a.addon.Library, filepath.Dir(path)) {
		numbers := nameNumbers(name)
		if numbers != nil && longest != nil && numbers[0] != longest[0] {
			return nil
		}
		if len(numbers) > len(longest) {
			longest = numbers
		}
	}
	return longest
}

// nameNumbers returns the numbers in a name such as libcudnn.so.9.1.0, or nil.
func nameNumbers(path string) []string {
	_, version, found := strings.Cut(filepath.Base(path), ".so.")
	if !found {
		return nil
	}
	return strings.Split(version, ".")
}

// libraryPrefix returns the prefix to which a directory of libraries belongs.
func libraryPrefix(dir string) string {
	if name := filepath.Base(dir); name == "lib" || name == "lib64" {
		return filepath.Dir(dir)
	}
	return dir
}
