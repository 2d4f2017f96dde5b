package cuda

import (
	"slices"
)

// Support says which toolkits and drivers serve some compute capabilities. A zero bound is open.
type Support struct {
	// gpus holds capabilities as in their names: 80 for sm_80.
	gpus []int
	// First and Last bound the toolkits that compile for them.
	First, Last Version
	// lastWithLibraries ends the range early, where the libraries lost their code first.
	lastWithLibraries Version
	// LastDriver is the CUDA version of the last driver branch that runs them, and LastBranch its number.
	LastDriver Version
	LastBranch int
	// Embedded marks the chips of Jetson and its kin, which no data centre has.
	Embedded bool
}

// supports follows the CUDA_Runtime hook of JuliaPackaging/Yggdrasil. Jetson's
// cuBLAS has no code for sm_72 from 12.6 on (Yggdrasil#14662).
var supports = []Support{
	{gpus: []int{30}, Last: V(10, 2), LastDriver: V(11, 4), LastBranch: 470},
	{gpus: []int{32}, Last: V(10, 2), Embedded: true},
	{gpus: []int{35, 37}, Last: V(11, 8), LastDriver: V(11, 4), LastBranch: 470},
	{gpus: []int{50, 52, 60, 61, 70}, Last: V(12, 9), LastDriver: V(13, 0), LastBranch: 580},
	{gpus: []int{53, 62}, Last: V(12, 9), LastDriver: V(13, 0), LastBranch: 580, Embedded: true},
	{gpus: []int{72}, Last: V(12, 9), lastWithLibraries: V(12, 5), LastDriver: V(13, 0), LastBranch: 580, Embedded: true},
	{gpus: []int{75}, First: V(10, 0)},
	{gpus: []int{80}, First: V(11, 0)},
	{gpus: []int{86}, First: V(11, 1)},
	{gpus: []int{87}, First: V(11, 4), Embedded: true},
	{gpus: []int{89, 90}, First: V(11, 8)},
	{gpus: []int{100, 120}, First: V(12, 8)},
	{gpus: []int{101}, First: V(12, 8), Last: V(12, 9), Embedded: true},
	{gpus: []int{103}, First: V(12, 9)},
	{gpus: []int{121}, First: V(12, 9), Embedded: true},
	{gpus: []int{88, 110}, First: V(13, 0), Embedded: true},
	{gpus: []int{107}, First: V(13, 4)},
}

// SupportOf returns a GPU's row. For one that is not listed it is the zero row, which allows everything.
func SupportOf(gpu Version) Support {
	for _, row := range supports {
		if slices.Contains(row.gpus, 10*gpu.Major+gpu.Minor) {
			return row
		}
	}
	return Support{}
}

// IsKnown reports whether the table lists the GPU.
func (s Support) IsKnown() bool { return s.gpus != nil }

// Compiles reports whether a toolkit's compiler has code for the GPU.
func (s Support) Compiles(toolkit Version) bool {
	return toolkit.Compare(s.First) >= 0 && !toolkit.Exceeds(s.Last)
}

// ToolkitProblem says what the GPU needs if a toolkit is not that, and is otherwise "".
func (s Support) ToolkitProblem(toolkit Version) string {
	switch {
	case toolkit.Compare(s.First) < 0:
		return "is supported from CUDA " + s.First.String()
	case toolkit.Exceeds(s.lastWithLibraries):
		return "has libraries up to CUDA " + s.lastWithLibraries.String()
	case toolkit.Exceeds(s.Last):
		return "is supported up to CUDA " + s.Last.String()
	}
	return ""
}
