//go:build !linux || nodlopen || !(amd64 || arm64)

package probe

import (
	"errors"
	"time"

	"github.com/cudapin/cudapin/detect"
)

// CanLoad reports whether this build can load libraries.
const CanLoad = false

// Serve reports false: this build is never its own child.
func Serve([]string) bool { return false }

// askLibrary asks nvidia-smi in the library's place, which can only list the GPUs.
func askLibrary(environ []string, _ string, call detect.Call, limit time.Duration) (detect.Answer, error) {
	if call != detect.Devices {
		return detect.Answer{}, errors.New("this build cannot load libraries")
	}
	return askSMI(environ, limit)
}
