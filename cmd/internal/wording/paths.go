package wording

import (
	"os"
	"strings"

	"github.com/cudapin/cudapin/prefs"
)

// ShortPath returns path relative to dir if it is beneath dir, and otherwise unchanged.
func ShortPath(dir, path string) string {
	if rest, isBeneath := cutDir(path, dir); isBeneath {
		return rest
	}
	return path
}

// FileLine returns FILE:LINE, with the file as [ShortPath] gives it.
func FileLine(dir string, origin prefs.Origin) string {
	origin.File = ShortPath(dir, origin.File)
	return origin.String()
}

const separator = string(os.PathSeparator)

// cutDir returns what follows a directory at the start of text. An empty
// directory and the root are never cut, since that would save nothing.
func cutDir(text, dir string) (rest string, found bool) {
	dir = strings.TrimRight(dir, separator)
	if dir == "" {
		return text, false
	}
	return strings.CutPrefix(text, dir+separator)
}

// Paths shortens paths for people: relative to the working directory, or else
// with ~ for the home. The result is not for a command, since a quoted ~ is no home.
type Paths struct {
	// Dir and Home are absolute. An empty one shortens nothing.
	Dir, Home string
}

// Short shortens one path.
func (p Paths) Short(path string) string {
	if rest, isBeneath := cutDir(path, p.Dir); isBeneath && rest != "" {
		return rest
	}
	if rest, isBeneath := cutDir(path, p.Home); isBeneath {
		return "~" + separator + rest
	}
	return path
}
