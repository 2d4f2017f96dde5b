//go:build !linux || nodlopen || !(amd64 || arm64)

package probe

import "github.com/cudapin/cudapin/detect"

// CanLoad reports whether this build can load libraries.
const CanLoad = false

// Serve reports false: this build is never its own child.
func Serve([]string) bool { return false }

func askChild([]string, string, detect.Call) (detect.Answer, error) {
	return detect.Answer{}, errCannotLoad
}
