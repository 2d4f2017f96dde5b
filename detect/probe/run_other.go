//go:build !linux

package probe

import (
	"errors"
	"io"
)

func run([]string, []string, int, func(io.Reader) error) error { return errors.ErrUnsupported }
