//go:build !linux || !(amd64 || arm64)

package slow

func blockedPaths() []string { return nil }
