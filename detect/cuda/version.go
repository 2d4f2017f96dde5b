// Package cuda holds the number of a CUDA release, and the tables of what
// NVIDIA's drivers, GPUs and toolkits demand of each other. It reads no file.
package cuda

import (
	"cmp"
	"fmt"
)

// Version is a CUDA release or a GPU's compute capability. The zero value means unknown.
type Version struct{ Major, Minor int }

// V returns the version MAJOR.MINOR.
func V(major, minor int) Version { return Version{Major: major, Minor: minor} }

// Decode turns 12040 into 12.4, and anything that no release could be into zero.
func Decode(n int) Version {
	v := V(n/1000, n%1000/10)
	if n%10 != 0 || !v.IsPlausible() {
		return Version{}
	}
	return v
}

// String returns MAJOR.MINOR.
func (v Version) String() string { return fmt.Sprintf("%d.%d", v.Major, v.Minor) }

// SM spells a compute capability as NVIDIA's compilers do.
func (v Version) SM() string { return fmt.Sprintf("sm_%d%d", v.Major, v.Minor) }

// IsZero reports whether the version is unknown.
func (v Version) IsZero() bool { return v == Version{} }

// IsPlausible reports whether a CUDA release, past or to come, could have this number.
func (v Version) IsPlausible() bool { return v.Major >= 1 && v.Major <= 29 && v.Minor <= 20 }

// Compare returns -1, 0 or +1 as v is older than, equal to or newer than w.
func (v Version) Compare(w Version) int {
	return cmp.Or(cmp.Compare(v.Major, w.Major), cmp.Compare(v.Minor, w.Minor))
}

// Before reports whether v is older than w.
func (v Version) Before(w Version) bool { return v.Compare(w) < 0 }

// Exceeds reports whether v lies beyond a bound. Nothing exceeds the zero bound.
func (v Version) Exceeds(bound Version) bool { return !bound.IsZero() && bound.Before(v) }
