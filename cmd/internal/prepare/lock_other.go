//go:build !linux

package prepare

import "os"

func isTaken(*os.File) bool { return false }
