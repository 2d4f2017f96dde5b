//go:build !linux && !darwin && !freebsd

package artifacts

import "errors"

func tryLockDir(string) (unlock func(), err error) { return nil, errors.ErrUnsupported }
