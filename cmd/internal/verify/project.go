package verify

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/julia"
	"github.com/cudapin/cudapin/prefs"
)

// Command is the words that start Julia, perhaps through a wrapper such as "apptainer exec IMAGE".
type Command []string

// julia returns Julia's own words. If none is named like Julia, the first is taken for it.
func (c Command) julia() []string {
	start := slices.IndexFunc(c, func(word string) bool { return julia.IsJulia(word) && !strings.HasPrefix(word, "-") })
	return c[max(start, 0):]
}

// View returns the options that load the project which this Julia is to run in:
// the one that its own --project names, else the one that cudapin was asked about.
func (c Command) View(asked prefs.Options) (prefs.Options, error) {
	hasProject, script := julia.Given(c.julia())
	if script != "" && julia.IsJulia(c.julia()[0]) {
		return asked, fmt.Errorf("verify runs a script of its own, so Julia cannot be given %s", script)
	}
	view, _ := julia.View(asked, c.julia())
	if !hasProject {
		view.Project, view.NoSearch = asked.Project, asked.NoSearch
	}
	return view, nil
}

// In returns the command with the project that was loaded from its [Command.View].
func (c Command) In(config *prefs.Config) Command {
	hasProject, _ := julia.Given(c.julia())
	if hasProject || config.Project == "" || config.ProjectFrom == prefs.FromDefault {
		return c
	}
	return append(slices.Clone(c), "--project="+config.Project)
}

// Provider returns the entry of the load path that lets Julia say "using CUDA", or "" if none does.
// A file that cannot be read counts, since Julia will say better what is wrong with it.
func Provider(config *prefs.Config) string {
	for _, layer := range config.Layers {
		if layer.Entry == "workspace" || layer.Path == "" {
			continue // a workspace lends its members no dependency
		}
		if layer.Exists {
			project, err := prefs.ReadTOML(layer.Path)
			if err != nil || project.Get("deps", "CUDA") != nil || project.Get("name").Str() == "CUDA" {
				return layer.Path
			}
		}
		// An entry may also be a directory of packages.
		for _, name := range []string{"CUDA", "CUDA.jl"} {
			if _, err := os.Stat(filepath.Join(layer.Path, name)); err == nil {
				return layer.Path
			}
		}
	}
	return ""
}
