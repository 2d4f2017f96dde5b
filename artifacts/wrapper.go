package artifacts

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// A JLL's src/wrappers/TRIPLET.jl names each file that it loads from its artifact.
var productCall = regexp.MustCompile(`@init_(?:library|executable|file)_product\(\s*\w+\s*,\s*"([^"\\]+)"`)

// loadedFiles returns the files that the package in dir loads from the artifact
// of an entry, relative to that. It is nil if no wrapper is for that entry.
func loadedFiles(dir string, tags platform) (files []string) {
	if dir == "" {
		return nil
	}
	wrappers := filepath.Join(dir, "src", "wrappers")
	entries, _ := os.ReadDir(wrappers)
	for _, entry := range entries {
		if !entry.Type().IsRegular() || !isTripletOf(strings.TrimSuffix(entry.Name(), ".jl"), tags) {
			continue
		}
		source, _ := os.ReadFile(filepath.Join(wrappers, entry.Name()))
		for _, match := range productCall.FindAllSubmatch(source, -1) {
			if name := string(match[1]); filepath.IsLocal(name) {
				files = append(files, name)
			}
		}
	}
	return files
}

// isTripletOf reports whether a triplet, such as x86_64-linux-gnu-cuda+12.9, has exactly an entry's tags.
func isTripletOf(triplet string, tags platform) bool {
	named := platform{}
	var rest []string
	for part := range strings.SplitSeq(triplet, "-") {
		if version, isCUDA := strings.CutPrefix(part, "cuda+"); isCUDA {
			named["cuda"] = version
		} else {
			rest = append(rest, part)
		}
	}
	return named.parse(strings.Join(rest, "-")) && maps.Equal(named, tags)
}

// lackedIn returns the first file that Julia loads from the artifact and that dir lacks, or "".
func (a Artifact) lackedIn(dir string) string {
	for _, name := range a.loads {
		if _, err := os.Stat(filepath.Join(dir, name)); isAbsent(err) {
			return name
		}
	}
	return ""
}

// isHollow reports whether a purge has left dir with no files, or without one that Julia loads.
func (a Artifact) isHollow(dir string) bool {
	found := inspect(dir, false)
	return found.denied == "" && (!found.hasFiles || a.lackedIn(dir) != "")
}

// Damage says what is wrong with the directory Empty.
func (a Artifact) Damage() string {
	if a.lacks != "" {
		return a.Empty + " lacks " + a.lacks
	}
	return a.Empty + " has no files"
}
