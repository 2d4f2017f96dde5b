package site

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/shell"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/prefs"
)

// ErrNoSite means that a directory is not a site.
var ErrNoSite = errors.New("is not a site")

// IsEntry reports whether an entry of the load path points to a site by its absolute path.
func IsEntry(entry string) bool { return filepath.IsAbs(entry) && Is(dirOfEntry(entry)) }

// dirOfEntry returns the directory of a load path entry, which may name the project file in it.
func dirOfEntry(entry string) string {
	if slices.Contains(prefs.ProjectNames, filepath.Base(entry)) {
		return filepath.Dir(entry)
	}
	return filepath.Clean(entry)
}

// Switch returns the search of a shell that has unloaded every site, and then
// loaded the one at dir. That site takes the first one's place on the load path.
func Switch(search detect.Options, dir string) (detect.Options, error) {
	if !Is(dir) {
		return search, fmt.Errorf("%s %w", dir, ErrNoSite)
	}
	return switchTo(search, dir, false)
}

// switchTo can take the site as if it were in artifact mode, which keeps its toolkit's libraries off the loader's path.
func switchTo(search detect.Options, dir string, asArtifacts bool) (detect.Options, error) {
	settings, hasToolkit, err := settingsOf(dir, search, asArtifacts)
	if err != nil {
		return search, err
	}

	env := maps.Clone(search.Env)
	loadPath, oldSites := replaceOnLoadPath(env[loadPathVariable], dir)
	env[loadPathVariable] = loadPath
	if loaded := env[loadedVariable]; loaded != "" {
		oldSites = append(oldSites, loaded)
	}
	for _, old := range oldSites {
		// If an old site cannot be read, or its toolkit is gone, the new settings still come first.
		oldSettings, _, _ := settingsOf(old, search, false)
		undo(env, oldSettings)
	}

	search.Env = shell.Apply(env, settings)
	if hasToolkit {
		search.Roots = nil
	}
	return search, nil
}

// settingsOf returns what the scripts of the site at dir set besides the load path.
func settingsOf(dir string, search detect.Options, asArtifacts bool) (settings []shell.Setting, hasToolkit bool, err error) {
	s, err := Read(dir)
	if err != nil {
		return nil, false, err
	}
	config, err := Config(dir)
	if err != nil {
		return nil, false, err
	}
	settings, toolkit, err := s.settings(config, search, asArtifacts)
	if errors.Is(err, ErrNoToolkit) {
		return s.variables(), false, fmt.Errorf("%w at %s, which the site %s names", err, strings.Join(s.Toolkits, " and "), dir)
	}
	return settings, toolkit != nil, err
}

// replaceOnLoadPath returns a load path with dir as its only site, and the sites that it had.
func replaceOnLoadPath(list, dir string) (changed string, oldSites []string) {
	if list == "" {
		list = strings.Join([]string{"@", "@v#.#", "@stdlib"}, string(os.PathListSeparator))
	}
	var entries []string
	for _, entry := range filepath.SplitList(list) {
		if !IsEntry(entry) {
			entries = append(entries, entry)
			continue
		}
		if len(oldSites) == 0 {
			entries = append(entries, dir)
		}
		oldSites = append(oldSites, dirOfEntry(entry))
	}
	if len(oldSites) == 0 {
		entries = append(entries, dir)
	}
	return strings.Join(entries, string(os.PathListSeparator)), oldSites
}

// undo takes back those settings that are still in effect. What a site has unset cannot be known.
func undo(env map[string]string, settings []shell.Setting) {
	for _, setting := range settings {
		switch setting.Op {
		case shell.Set:
			if env[setting.Name] == setting.Value {
				delete(env, setting.Name)
			}
		case shell.Prepend:
			rest := slices.DeleteFunc(filepath.SplitList(env[setting.Name]), func(entry string) bool { return entry == setting.Value })
			env[setting.Name] = strings.Join(rest, string(os.PathListSeparator))
		}
	}
}
