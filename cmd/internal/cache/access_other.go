//go:build !unix

package cache

// canCreateIn assumes that it can: Windows tells only those who try to write.
func canCreateIn(string) bool { return true }
