package check

import (
	"fmt"
	"slices"

	"github.com/cudapin/cudapin/detect"
)

// What NVIDIA's toolkits, drivers and GPUs demand of each other.

func cuda(major, minor int) detect.Version { return detect.Version{Major: major, Minor: minor} }

// support says which toolkits and drivers serve some compute capabilities. A zero bound is open.
type support struct {
	// gpus holds capabilities as in their names: 80 for sm_80.
	gpus []int
	// first and last bound the toolkits that compile for them.
	first, last detect.Version
	// lastWithLibraries ends the range early, where the libraries lost their code first.
	lastWithLibraries detect.Version
	// lastDriver is the CUDA version of the last driver branch that runs them, and lastBranch its number.
	lastDriver detect.Version
	lastBranch int
	// embedded marks the chips of Jetson and its kin, which no data centre has.
	embedded bool
}

// supports follows the CUDA_Runtime hook of JuliaPackaging/Yggdrasil. Jetson's
// cuBLAS has no code for sm_72 from 12.6 on (Yggdrasil#14662).
var supports = []support{
	{gpus: []int{30}, last: cuda(10, 2), lastDriver: cuda(11, 4), lastBranch: 470},
	{gpus: []int{32}, last: cuda(10, 2), embedded: true},
	{gpus: []int{35, 37}, last: cuda(11, 8), lastDriver: cuda(11, 4), lastBranch: 470},
	{gpus: []int{50, 52, 60, 61, 70}, last: cuda(12, 9), lastDriver: cuda(13, 0), lastBranch: 580},
	{gpus: []int{53, 62}, last: cuda(12, 9), lastDriver: cuda(13, 0), lastBranch: 580, embedded: true},
	{gpus: []int{72}, last: cuda(12, 9), lastWithLibraries: cuda(12, 5), lastDriver: cuda(13, 0), lastBranch: 580, embedded: true},
	{gpus: []int{75}, first: cuda(10, 0)},
	{gpus: []int{80}, first: cuda(11, 0)},
	{gpus: []int{86}, first: cuda(11, 1)},
	{gpus: []int{87}, first: cuda(11, 4), embedded: true},
	{gpus: []int{89, 90}, first: cuda(11, 8)},
	{gpus: []int{100, 120}, first: cuda(12, 8)},
	{gpus: []int{101}, first: cuda(12, 8), last: cuda(12, 9), embedded: true},
	{gpus: []int{103}, first: cuda(12, 9)},
	{gpus: []int{121}, first: cuda(12, 9), embedded: true},
	{gpus: []int{88, 110}, first: cuda(13, 0), embedded: true},
	{gpus: []int{107}, first: cuda(13, 4)},
}

// supportOf returns a GPU's row. For one that is not listed it is the zero row, which allows everything.
func supportOf(gpu detect.Version) support {
	for _, row := range supports {
		if slices.Contains(row.gpus, 10*gpu.Major+gpu.Minor) {
			return row
		}
	}
	return support{}
}

func (s support) isKnown() bool { return s.gpus != nil }

func (s support) compiles(toolkit detect.Version) bool {
	return toolkit.Compare(s.first) >= 0 && !exceeds(toolkit, s.last)
}

// toolkitProblem says what the GPU needs if a toolkit is not that, and is otherwise "".
func (s support) toolkitProblem(toolkit detect.Version) string {
	switch {
	case toolkit.Compare(s.first) < 0:
		return "is supported from CUDA " + s.first.String()
	case exceeds(toolkit, s.lastWithLibraries):
		return "has libraries up to CUDA " + s.lastWithLibraries.String()
	case exceeds(toolkit, s.last):
		return "is supported up to CUDA " + s.last.String()
	}
	return ""
}

// exceeds reports whether a version lies beyond a bound. Nothing exceeds the zero bound.
func exceeds(version, bound detect.Version) bool {
	return !bound.IsZero() && version.Compare(bound) > 0
}

// runsOnDriver follows NVIDIA's compatibility guide: from CUDA 11 on, a whole
// major runs on its first driver.
func runsOnDriver(toolkit, driver detect.Version) bool {
	if toolkit.Major >= 11 {
		return toolkit.Major <= driver.Major
	}
	return toolkit.Compare(driver) <= 0
}

// firstDrivers names the oldest driver that runs a whole major.
var firstDrivers = map[int]string{11: "driver 450.80.02", 12: "driver 525", 13: "driver 580"}

// driverNeeded names the driver that a toolkit needs if this one is too old, and is otherwise "".
func driverNeeded(driver *detect.Driver, toolkit detect.Version) string {
	if driver == nil || driver.CUDA.IsZero() || toolkit.Compare(driver.CUDA) <= 0 {
		return ""
	}
	// The first builds of branch 450 run CUDA 11.0 and no later minor.
	var branch, build int
	_, _ = fmt.Sscanf(driver.Version, "%d.%d", &branch, &build)
	isEarly450 := branch == 450 && build > 0 && build < 80
	if runsOnDriver(toolkit, driver.CUDA) && !isEarly450 {
		return ""
	}
	if name, known := firstDrivers[toolkit.Major]; known {
		return name
	}
	return "a driver for CUDA " + toolkit.String()
}

// smName spells a compute capability as NVIDIA's compilers do.
func smName(gpu detect.Version) string { return fmt.Sprintf("sm_%d%d", gpu.Major, gpu.Minor) }

// describeDriver completes the sentence "the driver is".
func describeDriver(driver *detect.Driver) string {
	if driver.Version == "" {
		return "for CUDA " + driver.CUDA.String()
	}
	return fmt.Sprintf("%s, for CUDA %s", driver.Version, driver.CUDA)
}
