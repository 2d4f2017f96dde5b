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

// lackedIn returns the first file that Julia loads from the artifact and that dir lacks, or "".
// The wrapper that tells is the one whose triplet, such as x86_64-linux-gnu-cuda+12.9, has exactly the entry's tags.
func (a Artifact) lackedIn(dir string) string {
	if a.source == "" {
		return ""
	}
	wrappers := filepath.Join(a.source, "src", "wrappers")
	entries, _ := os.ReadDir(wrappers)
	for _, entry := range entries {
		tags := parseTriplet(strings.TrimSuffix(entry.Name(), ".jl"))
		if !entry.Type().IsRegular() || tags == nil || !maps.Equal(tags, a.tags) {
			continue
		}
		source, _ := os.ReadFile(filepath.Join(wrappers, entry.Name()))
		for _, match := range productCall.FindAllStringSubmatch(string(source), -1) {
			if name := match[1]; filepath.IsLocal(name) && !exists(filepath.Join(dir, name)) {
				return name
			}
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
