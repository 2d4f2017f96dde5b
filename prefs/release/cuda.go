package release

import (
	"slices"

	"github.com/cudapin/cudapin/detect/cuda"
)

// toolkits lists the releases of CUDA, oldest first, after NVIDIA's archive and then [history].
// There is no 12.7: that number was only a driver's.
var toolkits = withGainedToolkits([]cuda.Version{
	cuda.V(8, 0),
	cuda.V(9, 0), cuda.V(9, 1), cuda.V(9, 2),
	cuda.V(10, 0), cuda.V(10, 1), cuda.V(10, 2),
	cuda.V(11, 0), cuda.V(11, 1), cuda.V(11, 2), cuda.V(11, 3), cuda.V(11, 4), cuda.V(11, 5), cuda.V(11, 6), cuda.V(11, 7), cuda.V(11, 8),
	cuda.V(12, 0), cuda.V(12, 1), cuda.V(12, 2), cuda.V(12, 3), cuda.V(12, 4), cuda.V(12, 5), cuda.V(12, 6), cuda.V(12, 8), cuda.V(12, 9),
	cuda.V(13, 0),
})

func withGainedToolkits(list []cuda.Version) []cuda.Version {
	for _, change := range history {
		if list[len(list)-1].Before(change.toolkit) {
			list = append(list, change.toolkit)
		}
	}
	return list
}

// Toolkits lists the releases of CUDA that the table knows, oldest first.
func Toolkits() []cuda.Version { return slices.Clone(toolkits) }

// ToolkitExists reports whether the table knows a toolkit with this number.
func ToolkitExists(c cuda.Version) bool { return slices.Contains(toolkits, c) }

// ToolkitMayBeNew reports whether a toolkit with this number may have been released
// since the table was written: a later minor, or an early one of the next major.
func ToolkitMayBeNew(c cuda.Version) bool {
	last := toolkits[len(toolkits)-1]
	if c.Major == last.Major {
		return last.Minor < c.Minor && c.Minor <= 9
	}
	return c.Major == last.Major+1 && c.Minor <= 2
}
