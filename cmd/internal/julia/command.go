package julia

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/prefs"
)

// Command is the words that start Julia, perhaps through a wrapper such as "apptainer exec IMAGE".
type Command []string

// julia returns Julia's own words. If none is named like Julia, the first is taken for it.
func (c Command) julia() []string {
	start := slices.IndexFunc(c, func(word string) bool { return IsJulia(word) && !strings.HasPrefix(word, "-") })
	return c[max(start, 0):]
}

// Launch is [Behind] for this command. A launcher's directory matters only to Julia's own --project, since [Command.In] gives a whole path.
func (c Command) Launch(env map[string]string, dir string) Launch {
	launch := Behind(c, env, dir)
	if !parse(c.julia()[1:]).hasProject {
		launch.Dir = dir
	}
	return launch
}

// View returns the options that load the project which this Julia is to run in:
// the one that its own --project names, else the one that cudapin was asked about.
func (c Command) View(asked prefs.Options) (prefs.Options, error) {
	line := parse(c.julia()[1:])
	if line.script != "" && IsJulia(c.julia()[0]) {
		return asked, fmt.Errorf("cudapin runs a script of its own, so Julia cannot be given %s", line.script)
	}
	view, _ := View(asked, c.julia())
	if !line.hasProject {
		view.Project, view.NoSearch = asked.Project, asked.NoSearch
	}
	return view, nil
}

// In returns the command with the project that was loaded from its [Command.View].
func (c Command) In(config *prefs.Config) Command {
	hasProject := parse(c.julia()[1:]).hasProject
	if hasProject || config.Project == "" || config.ProjectFrom == prefs.FromDefault {
		return c
	}
	return append(slices.Clone(c), "--project="+config.Project)
}

// CPU returns the value of Julia's own -C, or "".
func (c Command) CPU() string { return parse(c.julia()[1:]).options['C'] }
