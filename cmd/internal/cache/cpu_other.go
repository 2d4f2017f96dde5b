//go:build !amd64

package cache

// hostFeatures has none, since only the targets of x86-64 are read.
func hostFeatures() features { return features{} }
