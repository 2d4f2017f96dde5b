package site

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/shell"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/prefs"
)

// Trial is a site whose pin is changed in memory, to see what that does to projects.
type Trial struct {
	Dir string

	// isNew marks a site that exists only in memory.
	isNew, isHandMade bool
}

// TrialOf returns the trial of the site at dir.
func TrialOf(dir string) Trial { return Trial{Dir: dir, isHandMade: !IsGenerated(dir)} }

// TrialOfArtifacts returns the first site on the load path, or a new one if there is none. It
// also returns the search of a shell that has loaded only that site, once it is in artifact mode.
func TrialOfArtifacts(search detect.Options) (Trial, detect.Options, error) {
	entries := filepath.SplitList(search.Env[loadPathVariable])
	first := slices.IndexFunc(entries, IsEntry)
	if first < 0 {
		dir := filepath.Join(filepath.VolumeName(search.Dir)+string(os.PathSeparator), "cudapin-new-site")
		search.Env = maps.Clone(search.Env)
		search.Env[loadPathVariable], _ = replaceOnLoadPath(search.Env[loadPathVariable], dir)
		return Trial{Dir: dir, isNew: true}, search, nil
	}

	trial := TrialOf(dirOfEntry(entries[first]))
	search, err := switchTo(search, trial.Dir, true)
	return trial, search, err
}

// Under returns a project's preferences, loaded with opts, after a change to the site. Whatever the project has read is not read again.
func (t Trial) Under(project *prefs.Config, opts prefs.Options, change prefs.Change) (*prefs.Config, error) {
	config, err := project.Reload(options(t.Dir))
	if err != nil {
		return nil, err
	}
	change.Export = !t.isHandMade
	edit, err := config.Try(change)
	if err != nil {
		return nil, err
	}
	return edit.Config.Reload(opts)
}

// Command returns the command that changes the pin for real, given the pin's arguments.
func (t Trial) Command(arguments ...string) string {
	switch {
	case t.isNew:
		return shell.Command(slices.Concat([]string{"cudapin", "site", "DIR"}, arguments)...)
	case t.isHandMade:
		return shell.Command(slices.Concat([]string{"cudapin", "set"}, arguments, []string{"--project", t.Dir})...)
	}
	return shell.Command(slices.Concat([]string{"cudapin", "site", t.Dir}, arguments)...)
}
