package audit

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// depotStores names the directories of a depot that hold Julia's copies, and no project of the user's.
var depotStores = []string{"packages", "artifacts", "compiled", "registries"}

// depotSigns tells, for each usual directory of a depot, whether an entry is what Julia puts there.
var depotSigns = map[string]func(path string) bool{
	"environments": isNamedAfterJulia,
	"compiled":     isNamedAfterJulia,
	"registries":   func(path string) bool { return strings.HasPrefix(filepath.Base(path), "General") },
	"artifacts":    isNamedAfterTree,
	"packages":     holdsInstalledPackage,
}

// isDepot tells a depot from a user's directory that happens to have one named
// "packages" or "artifacts". A depot has no file of its own that says what it is.
func isDepot(dir string, subdirs []string) bool {
	var usual []string
	for _, name := range subdirs {
		if depotSigns[name] != nil {
			usual = append(usual, name)
		}
	}
	// Other programs use two or three of these names, but hardly four.
	if filepath.Base(dir) == ".julia" || len(usual) >= 4 {
		return true
	}
	return slices.ContainsFunc(usual, func(name string) bool {
		return anyOfFirstEntries(filepath.Join(dir, name), depotSigns[name])
	})
}

// anyOfFirstEntries reports whether holds is true for one of a directory's first few entries.
func anyOfFirstEntries(dir string, holds func(path string) bool) bool {
	const few = 16
	found, looked := false, 0
	// What cannot be read is no sign. The walk reports it.
	_ = eachEntry(dir, func(entry fs.DirEntry) (goOn bool) {
		found = holds(filepath.Join(dir, entry.Name()))
		looked++
		return !found && looked < few
	})
	return found
}

// isNamedAfterJulia holds for a name such as v1.10.
func isNamedAfterJulia(path string) bool {
	minor, hasPrefix := strings.CutPrefix(filepath.Base(path), "v1.")
	return hasPrefix && minor != "" && strings.Trim(minor, "0123456789") == ""
}

func isNamedAfterTree(path string) bool {
	name := filepath.Base(path)
	return len(name) == 40 && strings.Trim(name, "0123456789abcdef") == ""
}

// holdsInstalledPackage holds for packages/NAME if it has SLUG/src/NAME.jl, where a slug has five characters.
func holdsInstalledPackage(path string) bool {
	return anyOfFirstEntries(path, func(release string) bool {
		if len(filepath.Base(release)) != 5 {
			return false
		}
		_, err := os.Lstat(filepath.Join(release, "src", filepath.Base(path)+".jl"))
		return err == nil
	})
}
