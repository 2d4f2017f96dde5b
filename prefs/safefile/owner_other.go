//go:build !unix

package safefile

import (
	"io/fs"
	"os"
)

func copyOwner(*os.File, fs.FileInfo) error { return nil }

// GiveToDirOwner does nothing where files have no Unix owner.
func GiveToDirOwner(string) {}
