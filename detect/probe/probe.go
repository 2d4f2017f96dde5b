// Package probe asks the CUDA libraries what files do not tell. It does so in a
// child process, so that a library which crashes or hangs costs only that one answer.
//
// The child is this program again, whose main must call [Serve] first. A build
// that cannot load libraries asks nvidia-smi for the GPUs instead.
package probe

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/cudapin/cudapin/detect"
)

// New returns a probe whose children have the given environment. It is safe for
// concurrent use, and asks each question once, since starting the driver is slow.
func New(environ []string) func(string, detect.Call) (detect.Answer, error) {
	if !CanLoad {
		listGPUs := sync.OnceValues(func() (detect.Answer, error) { return askSMI(environ) })
		return func(_ string, call detect.Call) (detect.Answer, error) {
			if call != detect.Devices {
				return detect.Answer{}, errCannotLoad
			}
			return listGPUs()
		}
	}

	type question struct {
		library string
		call    detect.Call
	}
	var lock sync.Mutex
	answers := map[question]func() (detect.Answer, error){}
	return func(library string, call detect.Call) (detect.Answer, error) {
		q := question{library: library, call: call}
		lock.Lock()
		defer lock.Unlock()
		if answers[q] == nil {
			answers[q] = sync.OnceValues(func() (detect.Answer, error) { return askChild(environ, library, call) })
		}
		return answers[q]()
	}
}

const timeLimit = 5 * time.Second

var errCannotLoad = errors.New("this build cannot load libraries")

// tooSlowError names what did not answer in time.
type tooSlowError string

func (e tooSlowError) Error() string {
	return fmt.Sprintf("%s gave no answer within the limit of %.0f seconds", string(e), timeLimit.Seconds())
}

func (tooSlowError) Unwrap() error { return os.ErrDeadlineExceeded }
