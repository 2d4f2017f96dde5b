//go:build !linux

package probe

import (
	"errors"
	"io"
	"time"
)

func run([]string, []string, int, time.Duration, func(io.Reader) error) error {
	return errors.ErrUnsupported
}
