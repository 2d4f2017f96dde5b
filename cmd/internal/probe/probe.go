// Package probe asks the CUDA libraries what files do not tell. It does so in a
// child process, so that a library which crashes or hangs costs only that one answer.
//
// The child is this program again, whose main must call [Serve] first. A build
// that cannot load libraries asks nvidia-smi for the GPUs instead.
package probe

import (
	"errors"
	"time"

	"github.com/cudapin/cudapin/detect"
)

// New returns a probe whose children have the given environment.
func New(environ []string) func(string, detect.Call) (detect.Answer, error) {
	return func(library string, call detect.Call) (detect.Answer, error) {
		switch {
		case CanLoad:
			return askChild(environ, library, call)
		case call == detect.Devices:
			return askSMI(environ)
		}
		return detect.Answer{}, errCannotLoad
	}
}

const timeLimit = 5 * time.Second

var (
	errCannotLoad = errors.New("this build cannot load libraries")
	errTooSlow    = errors.New("gave no answer within the limit of 5 seconds")
)
