//go:build linux && !nodlopen && (amd64 || arm64)

package probe

import (
	"encoding/json"
	"errors"
	"io"
	"os"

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

// askChild has a child load the library and make the call.
func askChild(environ []string, library string, call detect.Call) (detect.Answer, error) {
	self, err := os.Executable()
	if err != nil {
		return detect.Answer{}, err
	}
	var r reply
	args := []string{self, childArgument, string(call), library}
	err = run(args, environ, replyDescriptor, func(output io.Reader) error {
		err := json.NewDecoder(output).Decode(&r)
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return tooSlowError("the library")
		}
		if err != nil {
			return errors.New("the library crashed")
		}
		return nil
	})
	if err == nil && r.Error != "" {
		err = errors.New(r.Error)
	}
	return r.Answer, err
}
