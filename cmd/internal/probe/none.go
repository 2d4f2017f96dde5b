//go:build !linux || nodlopen || !(amd64 || arm64)

package probe

import "github.com/cudapin/cudapin/detect"

// New returns nil: this build loads no libraries.
func New([]string) func(string, detect.Call) (detect.Answer, error) { return nil }

// Serve reports false: this build starts no children.
func Serve([]string) bool { return false }
