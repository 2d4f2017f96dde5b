package detect

import (
	"strconv"
	"strings"

	"github.com/cudapin/cudapin/detect/cuda"
)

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
