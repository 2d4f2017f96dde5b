package dynamic

import (
	"path/filepath"
	"strings"
)

// Loaded is an object in a process.
type Loaded struct {
	*Object
	// Path is the one that the loader opened. Links stay unresolved, since $ORIGIN is the link's directory.
	Path string
	// Parent is the object that needed this one, or nil.
	Parent *Loaded
}

// Candidates returns the paths at which the loader tries a library that l needs,
// in the order of ld.so(8), before it turns to its cache. The directories of
// LD_LIBRARY_PATH are the caller's to give.
func (l *Loaded) Candidates(name string, libraryPath []string) []string {
	if strings.Contains(name, "/") {
		return l.Expand([]string{name})
	}
	var dirs []string
	// An RPATH serves everything loaded beneath it, but a RUNPATH turns that off.
	if len(l.Runpath) == 0 {
		for above := l; above != nil; above = above.Parent {
			if len(above.Runpath) == 0 {
				dirs = append(dirs, above.Expand(above.Rpath)...)
			}
		}
	}
	dirs = append(dirs, libraryPath...)
	dirs = append(dirs, l.Expand(l.Runpath)...)

	paths := make([]string, len(dirs))
	for i, dir := range dirs {
		paths[i] = filepath.Join(dir, name)
	}
	return paths
}

// Expand replaces $ORIGIN and $LIB in l's run paths.
func (l *Loaded) Expand(dirs []string) []string {
	origin := filepath.Dir(l.Path)
	expanded := make([]string, len(dirs))
	for i, dir := range dirs {
		dir = replaceToken(dir, "LIB", "lib64")
		expanded[i] = replaceToken(dir, "ORIGIN", origin)
	}
	return expanded
}

func replaceToken(dir, token, value string) string {
	dir = strings.ReplaceAll(dir, "${"+token+"}", "$"+token)
	return strings.ReplaceAll(dir, "$"+token, value)
}
