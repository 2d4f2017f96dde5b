package consumer

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/prefs/release"
)

// Package is an entry of a Manifest.
type Package struct {
	Name    string
	Version release.Version
	Deps    []string
}

// Starved tells what goes wrong when a JLL, such as CUDNN_jll, gets no artifact
// in local mode. It returns nothing if every package of the Manifest that uses
// the JLL finds the system's library by itself. The toolkit may be nil.
func Starved(w World, t *detect.Toolkit, jll string, manifest []Package) []Problem {
	users := usersOf(jll, manifest)
	if len(users) == 0 {
		return []Problem{{Message: jll + " gets no artifact in local mode, and does not look for the system's library; " + onlyArtifactsHelp}}
	}

	var problems []Problem
	var helpless []string
	for _, user := range users {
		addon, searches := release.AddonOf(user.Name, user.Version)
		if !searches {
			helpless = append(helpless, user.Name+".jl "+user.Version.String())
			continue
		}
		// cuStateVec, say, reaches CUTENSOR_jll through its own JLL, and is judged with that one.
		if addon.JLL != jll {
			continue
		}
		search := addonSearch{World: w, toolkit: t, title: user.Name + ".jl", addon: addon, wanted: wantedNumbers(addon, manifest)}
		if problem := search.problem(); problem != nil {
			problems = append(problems, *problem)
		}
	}

	if len(helpless) > 0 {
		message := fmt.Sprintf("%s gets no artifact in local mode, and %s will not look for the system's library; %s",
			jll, wording.List(helpless), onlyArtifactsHelp)
		problems = append(problems, Problem{Message: message})
	}
	return problems
}

const onlyArtifactsHelp = "no module, link or variable can help, only leaving local mode"

// usersOf returns the packages that depend on a JLL, directly or through other JLLs.
func usersOf(jll string, manifest []Package) []Package {
	var users []Package
	jlls := []string{jll}
	for i := 0; i < len(jlls); i++ {
		for _, p := range manifest {
			addon, _ := release.AddonOf(p.Name, p.Version)
			if !slices.Contains(p.Deps, jlls[i]) && addon.JLL != jlls[i] {
				continue
			}
			if strings.HasSuffix(p.Name, "_jll") {
				jlls = appendNew(jlls, p.Name)
			} else if !slices.ContainsFunc(users, func(user Package) bool { return user.Name == p.Name }) {
				users = append(users, p)
			}
		}
	}
	return users
}

// wantedNumbers returns how the library's version must begin, or nil if any will do.
// The package is written for the library that its JLL holds, and the JLL has that version.
func wantedNumbers(addon release.Addon, manifest []Package) []string {
	for _, p := range manifest {
		if p.Name == addon.JLL && !p.Version.IsZero() {
			numbers := []string{strconv.Itoa(p.Version.Major), strconv.Itoa(p.Version.Minor)}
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
		return a.misfit(path)
	}

	if failure, failed := s.unloadable[library]; failed {
		problem := explainFailure(failure, a.toolkit)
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

// misfit returns nil if the library that the package loads is of the right version, and for the toolkit's major.
func (a addonSearch) misfit(path string) *Problem {
	if !a.fits(path) {
		have := strings.Join(a.numbersOf(path), ".")
		return &Problem{Message: fmt.Sprintf("%s is written for %s, but in local mode it will load %s, which is version %s; %s",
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
	for _, loaded := range Julia.follow(a.World).loaded {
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
	candidates = slices.DeleteFunc(candidates, func(path string) bool { return path == "" })

	if i := slices.IndexFunc(candidates, a.fits); i >= 0 {
		return candidates[i]
	}
	if len(candidates) > 0 {
		return candidates[0]
	}
	return ""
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

// unseen tells of a fit library that lies where, or has a name that, the package does not try.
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
		problem.Cure = CureLink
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
	if numbers := nameNumbers(resolve(path)); numbers != nil {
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
