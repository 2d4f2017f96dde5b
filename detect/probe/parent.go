//go:build linux && !nodlopen && (amd64 || arm64)

package probe

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"time"

	"github.com/cudapin/cudapin/detect"
)

// CanLoad reports whether this build can load libraries.
const CanLoad = true

const (
	childArgument = "__probe"
	// replyDescriptor is not standard output, since some libraries print to that.
	replyDescriptor = 3
)

type reply struct {
	Answer detect.Answer
	Error  string
}

// askLibrary has a child load the library and make the call.
func askLibrary(environ []string, library string, call detect.Call, limit time.Duration) (detect.Answer, error) {
	self, err := os.Executable()
	if err != nil {
		return detect.Answer{}, err
	}
	var r reply
	args := []string{self, childArgument, string(call), library}
	err = run(args, environ, replyDescriptor, limit, func(output io.Reader) error {
		err := json.NewDecoder(output).Decode(&r)
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return tooSlowError{what: "the library", limit: limit}
		}
		if err != nil {
			return errCrashed
		}
		return nil
	})
	if err == nil && r.Error != "" {
		err = errors.New(r.Error)
	}
	return r.Answer, err
}
