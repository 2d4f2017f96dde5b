package detect

import (
	"slices"
	"strings"

	"github.com/cudapin/cudapin/detect/cuda"
)

// Identify returns the component that a file of this name is, without Path and Size.
func Identify(filename string) (Component, bool) {
	if s := identify(filename); s != nil {
		return s.Component, true
	}
	return Component{}, false
}

// identify returns nil for a file that is no component.
func identify(filename string) *spec {
	if rest, isUnixLibrary := strings.CutPrefix(filename, "lib"); isUnixLibrary {
		name, suffix, _ := strings.Cut(rest, ".")
		switch {
		case name == "device" && strings.HasSuffix(filename, ".bc"):
			return specOf("libdevice", bitcode)
		case suffix == "a":
			return specOf(name, archive)
		case strings.TrimRight(suffix, ".0123456789") == "so":
			return specOf(name, shared)
		}
		return nil
	}
	if name, isDLL := strings.CutSuffix(filename, ".dll"); isDLL {
		return specOf(strings.TrimRight(name, "._0123456789"), shared)
	}
	if name, isArchive := strings.CutSuffix(filename, ".lib"); isArchive {
		return specOf(name, archive)
	}
	return specOf(strings.TrimSuffix(filename, ".exe"), program, support, header)
}

// specOf returns nil unless there is a component of this name, and of one of these kinds.
func specOf(name string, kinds ...kind) *spec {
	s := specs[name]
	if s == nil || !slices.Contains(kinds, s.kind) {
		return nil
	}
	return s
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
