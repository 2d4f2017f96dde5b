//go:build !linux

package safefile

import "os"

func copyAttributes(*os.File, string) error { return nil }
