package detect

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/cudapin/cudapin/detect/cuda"
)

// Identify returns the component that a file of this name is, without Path and Size.
func Identify(filename string) (Component, bool) {
	if rest, isUnixLibrary := strings.CutPrefix(filename, "lib"); isUnixLibrary {
		name, suffix, _ := strings.Cut(rest, ".")
		switch {
		case name == "device" && strings.HasSuffix(filename, ".bc"):
			return componentNamed("libdevice", bitcode)
		case suffix == "a":
			return componentNamed(name, archive)
		case strings.TrimRight(suffix, ".0123456789") == "so":
			return componentNamed(name, shared)
		}
		return Component{}, false
	}
	if name, isDLL := strings.CutSuffix(filename, ".dll"); isDLL {
		return componentNamed(strings.TrimRight(name, "._0123456789"), shared)
	}
	if name, isArchive := strings.CutSuffix(filename, ".lib"); isArchive {
		return componentNamed(name, archive)
	}
	return componentNamed(strings.TrimSuffix(filename, ".exe"), program, support, header)
}

// componentNamed returns the component of a name, if it is of one of these kinds.
func componentNamed(name string, kinds ...kind) (Component, bool) {
	if c, known := componentsByName[name]; known && slices.Contains(kinds, c.kind) {
		return c, true
	}
	return Component{}, false
}

// byPreference orders the files of one library as a consumer would try them: the
// unversioned name, then the newest SONAME, then its longer names.
func byPreference(a, b string) int {
	x, y := sonameNumbers(a), sonameNumbers(b)
	if len(x) > 0 && len(y) > 0 && x[0] != y[0] {
		return y[0] - x[0]
	}
	return len(x) - len(y)
}

// sonameNumbers returns the numbers in libcudart.so.12.4.127 or cudart64_12.dll.
func sonameNumbers(name string) []int {
	if _, rest, ok := strings.Cut(name, ".so."); ok {
		return numbers(rest)
	}
	_, rest, _ := strings.Cut(name, "64_")
	n := numbers(rest)
	if len(n) == 1 && n[0] > 80 { // up to CUDA 11 a DLL's name runs major and minor together
		n[0] /= 10
	}
	return n
}

// sonameMajor returns the first of those numbers, or 0.
func sonameMajor(name string) int {
	if n := sonameNumbers(name); len(n) > 0 {
		return n[0]
	}
	return 0
}

// versionInFilename returns zero for a bare SONAME. From CUDA 11 on, one SONAME
// serves a whole major, and that of 11 ends in ".11.0".
func versionInFilename(filename string) cuda.Version {
	n := sonameNumbers(filename)
	if len(n) < 2 || slices.Equal(n, []int{11, 0}) {
		return cuda.Version{}
	}
	return cuda.V(n[0], n[1])
}

// numbers returns the dotted numbers that text starts with: 12 and 4 for "12.4-rc".
func numbers(text string) []int {
	var list []int
	for field := range strings.SplitSeq(text, ".") {
		rest := strings.TrimLeft(field, "0123456789")
		n, err := strconv.Atoi(strings.TrimSuffix(field, rest))
		if err != nil {
			break
		}
		list = append(list, n)
		if rest != "" {
			break
		}
	}
	return list
}

// versionIn returns the MAJOR.MINOR that text starts with, or zero.
func versionIn(text string) cuda.Version {
	if n := numbers(text); len(n) >= 2 {
		return cuda.V(n[0], n[1])
	}
	return cuda.Version{}
}

// sonameMajors gives, for each major of CUDA, the major of a library's SONAME.
// They were read from conda-forge's packages. curand and nvvm are left out,
// since their number stays the same.
var sonameMajors = map[string]map[int][]int{
	"cudart":     {10: {10}, 11: {11}, 12: {12}, 13: {13}},
	"cublas":     {10: {10}, 11: {11}, 12: {12}, 13: {13}},
	"cublasLt":   {10: {10}, 11: {11}, 12: {12}, 13: {13}},
	"cufft":      {10: {10}, 11: {10}, 12: {11}, 13: {12}},
	"cusolver":   {10: {10}, 11: {10, 11}, 12: {11}, 13: {12}},
	"cusolverMg": {10: {10}, 11: {10, 11}, 12: {11}, 13: {12}},
	"cusparse":   {10: {10}, 11: {11}, 12: {12}, 13: {12}},
	"nvrtc":      {10: {10}, 11: {11}, 12: {12}, 13: {13}},
	"nvJitLink":  {10: {}, 11: {}, 12: {12}, 13: {13}},
	"cupti":      {10: {10}, 11: {11}, 12: {12}, 13: {13}},
}

// FitsMajor reports whether the library at path was made for this major version of
// CUDA. Its SONAME shows that, or the SONAMEs that it needs: those of cusparse and of
// the add-on libraries do not change with CUDA's. If unknown, it is true.
func (m *Machine) FitsMajor(path string, major int) bool {
	library := m.disk.inspect(path).dynamic
	for _, dependency := range library.Needed {
		if !nameFitsMajor(dependency, major) {
			return false
		}
	}
	return nameFitsMajor(cmp.Or(library.Soname, filepath.Base(path)), major)
}

func nameFitsMajor(filename string, major int) bool {
	component, _ := Identify(filename)
	version := sonameNumbers(filename)
	// CUPTI's files are named after a year.
	if len(version) == 0 || version[0] >= 2000 {
		return true
	}
	fitting, known := sonameMajors[component.Name][major]
	return !known || slices.Contains(fitting, version[0])
}
