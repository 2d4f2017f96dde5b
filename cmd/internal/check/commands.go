package check

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/cmd/internal/shell"
	"github.com/cudapin/cudapin/prefs"
)

// Commands spells the commands that act on a project, for the shell in which cudapin was started.
type Commands struct{ *predict.Facts }

func (p *Pass) commands() Commands { return Commands{p.Facts} }

// Commands spells the commands that act on the check's project.
func (c *Check) Commands() Commands { return Commands{c.Facts} }

// Cudapin returns a cudapin command.
func (c Commands) Cudapin(words ...string) string { return c.cudapinIn(c.Prefs.Project, words) }

// Set returns the command that makes a change to the project, or else to another project file.
func (c Commands) Set(change prefs.Change, other string) string {
	onOff := map[bool]string{true: "--", false: "--no-"}
	words := []string{"set"}
	if change.Version != nil {
		words = append(words, change.Version.String())
	}
	if change.Local != nil {
		words = append(words, onOff[*change.Local]+"local")
	}
	if change.NoVersion {
		words = append(words, "--no-version")
	}
	if change.Compat != nil {
		words = append(words, onOff[*change.Compat]+"compat")
	}
	if change.Reactant != nil {
		words = append(words, "--reactant="+change.Reactant.String())
	}
	for _, key := range change.DropKeys {
		words = append(words, "--drop-key="+key)
	}
	if change.Tests {
		words = append(words, "--tests")
	}
	return c.cudapinIn(cmp.Or(other, c.Prefs.Project), words)
}

func (c Commands) cudapinIn(projectFile string, words []string) string {
	words = append([]string{"cudapin"}, words...)
	if projectFile != "" && !c.isFoundWithoutFlags(projectFile) {
		words = append(words, "--project", filepath.Dir(projectFile))
	}
	// Under another Julia the project may have other releases, and need another form of the pin.
	if c.Options.Julia != "" && c.hasVersionedManifest() {
		words = append(words, "--julia", c.Options.Julia)
	}
	return shell.Command(words...)
}

func (c Commands) hasVersionedManifest() bool {
	return strings.Contains(filepath.Base(cmp.Or(c.ForJulia, c.Facts).Releases.Manifest), "Manifest-v")
}

// isFoundWithoutFlags reports whether a plain cudapin, run in the same place, acts on a project file.
func (c Commands) isFoundWithoutFlags(projectFile string) bool {
	config := c.Prefs
	exists := slices.ContainsFunc(config.Layers, func(layer prefs.Layer) bool { return layer.Path == projectFile && layer.Exists })
	switch {
	case c.Options.IsElsewhere:
		return false
	case exists && filepath.Dir(projectFile) == c.Options.Dir && c.Options.Env["JULIA_PROJECT"] == "":
		return true
	case projectFile != config.Project || config.ProjectFrom == prefs.FromFlag:
		return false
	case config.ProjectFrom == prefs.FromDefault:
		// Which environment is the default one depends on --julia and --no-project.
		return !c.Options.NoSearch && c.Options.Julia == ""
	}
	return true
}

// useToolkit returns the command that points the consumer to a toolkit.
func (c Commands) useToolkit(roots []string) string {
	words := []string{"env"}
	if !c.IsForJulia() {
		words = append(words, "--for", c.Consumer.Name)
	}
	return `eval "$(` + c.Cudapin(append(words, toolkitFlags(roots)...)...) + `)"`
}

// link returns the command that joins toolkits into a tree of links, and then uses the tree.
func (c Commands) link(tree string, roots []string) string {
	return shell.Command(append([]string{"cudapin", "link", tree}, toolkitFlags(roots)...)...) + " && " + c.useToolkit([]string{tree})
}

func toolkitFlags(roots []string) (flags []string) {
	for _, root := range roots {
		flags = append(flags, "--toolkit", root)
	}
	return flags
}

func export(name, value string) string { return "export " + name + "=" + shell.Command(value) }
