package consumer

import (
	"bytes"
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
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

// ptxasVersion is the version that ptxas prints. The zero value means unknown.
type ptxasVersion struct {
	cuda.Version
	build int
}

func (v ptxasVersion) String() string { return fmt.Sprintf("%s.%d", v.Version, v.build) }

// suitsXLA follows XLA's FindPtxAsExecutable. A version that cannot be read is taken to suit.
func (v ptxasVersion) suitsXLA() bool {
	tooOld := !v.IsZero() && v.Compare(cuda.V(11, 8)) < 0
	faulty := v == ptxasVersion{Version: cuda.V(12, 3), build: 103}
	return !tooOld && !faulty
}

// readPtxasVersion reads the version out of the program, without running it. libnvvm has the same text.
func readPtxasVersion(path string) ptxasVersion {
	// The text reads "12.9, V12.9.86".
	var v ptxasVersion
	if _, err := fmt.Sscanf(readBanner(path), "%d.%d, V%d.%d.%d", &v.Major, &v.Minor, &v.Major, &v.Minor, &v.build); err != nil {
		return ptxasVersion{}
	}
	return v
}

// CompilerConflict reports when the ptxas that CUDA.jl or nvcc runs is of another major version than the
// toolkit. That ptxas may be in the toolkit itself, or come first on PATH with no libcudart.
func (c *Consumer) CompilerConflict(w World, t *detect.Toolkit) []Problem {
	path, version := c.mismatchedPtxas(w, t)
	if path == "" {
		return nil
	}
	problem := Problem{Message: fmt.Sprintf("major versions are mixed: the toolkit at %s is CUDA %s, but %s will run %s, which is CUDA %s's",
		t.Root, t.Version, c.Title, path, version.Version)}
	if after, _ := c.mismatchedPtxas(c.After(w, t), t); after == "" {
		problem.Fix = FixBySettings
	}
	return []Problem{problem}
}

// mismatchedPtxas returns an empty path if the consumer's ptxas fits the toolkit, or its version is not known.
func (c *Consumer) mismatchedPtxas(w World, t *detect.Toolkit) (path string, version ptxasVersion) {
	path = c.search(w).found["ptxas"]
	if c == Julia {
		path = cmp.Or(w.Machine.Program("ptxas"), path)
	}
	if path == "" || t.Version.IsZero() {
		return "", version
	}
	version = readPtxasVersion(path)
	if version.IsZero() || version.Major == t.Version.Major {
		return "", version
	}
	return path, version
}

// readBanner returns what follows "release " in the text that a tool prints for --version, or "".
func readBanner(path string) string {
	const (
		label      = "Cuda compilation tools, release "
		length     = 24
		windowSize = 32 << 10
		fileLimit  = 1 << 30
		// Windows overlap, so that one of them holds the whole text.
		step = windowSize - int64(len(label)) - length
	)
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()

	// The text lies a few kilobytes into the constants, which follow tens of megabytes of code.
	var start int64
	if object, err := elf.NewFile(file); err == nil && object.Section(".rodata") != nil {
		start = int64(object.Section(".rodata").Offset)
	}
	window := make([]byte, windowSize)
	for offset := start; offset < fileLimit; offset += step {
		n, err := file.ReadAt(window, offset)
		_, rest, found := bytes.Cut(window[:n], []byte(label))
		if found && (len(rest) >= length || errors.Is(err, io.EOF)) {
			return string(rest[:min(len(rest), length)])
		}
		if err != nil {
			break
		}
	}
	return ""
}
