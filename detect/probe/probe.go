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

// How long a library or nvidia-smi may take.
const (
	// Usual is enough for a healthy machine. What takes longer is not checked.
	Usual = 5 * time.Second
	// Patient is for where the GPUs must be known. It is enough for a large node whose driver has to start cold, so one that takes longer is at fault.
	Patient = 60 * time.Second
)

// New returns a probe whose children have the given environment, and whose driver has a time limit.
// It is safe for concurrent use, and asks each question once, since starting the driver is slow.
func New(environ []string, driverLimit time.Duration) func(string, detect.Call) (detect.Answer, error) {
	ask := func(library string, call detect.Call) (detect.Answer, error) {
		if call != detect.Devices {
			return askLibrary(environ, library, call, Usual)
		}
		answer, err := askLibrary(environ, library, call, driverLimit)
		if errors.Is(err, errCrashed) || (errors.Is(err, os.ErrDeadlineExceeded) && driverLimit > Usual) {
			return detect.Answer{Status: int(detect.NoAnswer), Message: err.Error()}, nil
		}
		return answer, err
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
			answers[q] = sync.OnceValues(func() (detect.Answer, error) { return ask(library, call) })
		}
		return answers[q]()
	}
}

var errCrashed = errors.New("the library crashed")

// tooSlowError names what did not answer in time.
type tooSlowError struct {
	what  string
	limit time.Duration
}

func (e tooSlowError) Error() string {
	return fmt.Sprintf("%s gave no answer within the limit of %.0f seconds", e.what, e.limit.Seconds())
}

func (tooSlowError) Unwrap() error { return os.ErrDeadlineExceeded }
