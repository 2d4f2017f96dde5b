package detect

import (
	"cmp"
	"path/filepath"
	"slices"
)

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
	component := identify(filename)
	version := sonameNumbers(filename)
	// CUPTI's files are named after a year.
	if component == nil || len(version) == 0 || version[0] >= 2000 {
		return true
	}
	fitting, known := sonameMajors[component.Name][major]
	return !known || slices.Contains(fitting, version[0])
}
