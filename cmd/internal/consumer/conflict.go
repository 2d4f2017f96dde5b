package consumer

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/detect/cuda"
)

// strays are the libraries that a consumer loads from one other toolkit.
type strays struct {
	toolkit   *detect.Toolkit
	libraries []string
	// firstName is the file name of the first of them.
	firstName string
}

// conflicts reports the libraries that are loaded and do not belong with the toolkit.
func (a *auditor) conflicts() []Problem {
	if a.toolkit == nil || a.toolkit.Version.IsZero() {
		return nil
	}

	var problems []Problem
	var told []string
	for _, group := range a.straysOf(a.now) {
		problems = append(problems, a.strayProblem(group))
		told = append(told, group.libraries...)
	}

	if !slices.Contains(told, "nvJitLink") {
		problems = append(problems, a.oldJitLink()...)
	}

	misfits := a.otherMajors(a.now, told)
	if len(misfits) == 0 {
		return append(problems, a.lateMismatches()...)
	}
	problem := Problem{Message: fmt.Sprintf("major versions are mixed: the toolkit at %s is CUDA %s, but %s will load %s, made for another major version",
		a.toolkit.Root, a.toolkit.Version, a.consumer.Title, wording.List(misfits))}
	problem.Components = misfits
	if after := a.afterSettings(); len(after.lacking()) == 0 && len(a.otherMajors(after, nil)) == 0 {
		problem.Fix = FixBySettings
	}
	return append(problems, problem)
}

// oldJitLink reports an nvJitLink that is older than the toolkit. Its functions
// are named after the minor version, so a newer cusparse does not find them in it.
func (a *auditor) oldJitLink() []Problem {
	i := slices.IndexFunc(a.now.loaded, func(f file) bool { return f.component == "nvJitLink" })
	if i < 0 {
		return nil
	}
	path := a.now.loaded[i].path

	// The link that is loaded names only the major, and the file beside it the whole version.
	var newest cuda.Version
	for _, name := range a.Machine.Names("nvJitLink", filepath.Dir(path)) {
		var v cuda.Version
		_, err := fmt.Sscanf(name, "libnvJitLink.so.%d.%d", &v.Major, &v.Minor)
		if err == nil && v.Major == a.toolkit.Version.Major && v.Compare(newest) > 0 {
			newest = v
		}
	}
	if newest.IsZero() || newest.Compare(a.toolkit.Version) >= 0 {
		return nil
	}
	return []Problem{{Message: fmt.Sprintf("%s will load %s, which is CUDA %s's, but the math libraries of CUDA %s need an nvJitLink at least as new",
		a.consumer.Title, path, newest, a.toolkit.Version)}}
}

// lateMismatches reports libraries of another major version that CUDA.jl does not load by
// itself. The math libraries load nvrtc and nvJitLink when they first need them.
func (a *auditor) lateMismatches() []Problem {
	if a.consumer != Julia {
		return nil
	}
	var paths []string
	for _, library := range []string{"nvrtc", "nvJitLink"} {
		path := a.toolkit.Find(library)
		isLoaded := slices.ContainsFunc(a.now.loaded, func(f file) bool { return f.component == library })
		if path != "" && !isLoaded && !a.Machine.FitsMajor(path, a.toolkit.Version.Major) {
			paths = append(paths, path)
		}
	}
	if len(paths) == 0 {
		return nil
	}
	return []Problem{{Message: fmt.Sprintf("major versions are mixed: the toolkit at %s is CUDA %s, but has %s, made for another major version",
		a.toolkit.Root, a.toolkit.Version, wording.List(paths))}}
}

// straysOf groups the libraries that a search takes from toolkits of other versions.
func (a *auditor) straysOf(s *search) []strays {
	var groups []strays
	for _, library := range s.loaded {
		other := a.otherToolkit(library)
		if other == nil {
			continue
		}
		i := slices.IndexFunc(groups, func(group strays) bool { return group.toolkit.Libcudart == other.Libcudart })
		if i < 0 {
			i = len(groups)
			groups = append(groups, strays{toolkit: other, firstName: filepath.Base(library.path)})
		}
		groups[i].libraries = appendNew(groups[i].libraries, library.component)
	}
	return groups
}

func (a *auditor) strayProblem(group strays) Problem {
	problem := Problem{Message: fmt.Sprintf("%s will load %s from the CUDA %s at %s, and not from the %s at %s",
		a.consumer.Title, wording.List(group.libraries), group.toolkit.Version, group.toolkit.Root, a.toolkit.Version, a.toolkit.Root)}
	problem.Components = group.libraries

	lacked := slices.DeleteFunc(slices.Clone(group.libraries), func(library string) bool { return a.toolkit.Find(library) != "" })
	switch {
	case len(lacked) > 1 && len(lacked) == len(group.libraries):
		problem.Message += ", which lacks them"
	case len(lacked) > 0:
		problem.Message += ", which lacks " + wording.List(lacked)
	case len(a.straysOf(a.afterSettings())) == 0:
		problem.Fix = FixBySettings
	case a.consumer == Julia:
		// A link tree has the names that are tried first.
		problem.Fix = FixByLink
		problem.Message += fmt.Sprintf(": it looks everywhere for %s before it tries the name that this toolkit has", group.firstName)
	default:
		problem.Message += ": it prefers its own Python environment, so install that version there, or use another environment"
	}
	return problem
}

// otherMajors returns the paths of the loaded libraries, but those to skip, that are not made for the toolkit's major.
func (a *auditor) otherMajors(s *search, skip []string) []string {
	var paths []string
	checked := slices.Clone(skip)
	for _, library := range s.loaded {
		if !slices.Contains(checked, library.component) && !a.Machine.FitsMajor(library.path, a.toolkit.Version.Major) {
			paths = append(paths, library.path)
			checked = append(checked, library.component)
		}
	}
	return paths
}
