package check

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/shellenv"
	"github.com/cudapin/cudapin/prefs"
)

// Commands returns the commands for sh that carry out a fix, in order.
func (p *Project) Commands(fix Fix) []string {
	var commands []string
	if fix.Pin != nil {
		commands = append(commands, p.commandIn(cmp.Or(fix.Project, p.Config.Project), setWords(fix.Pin)))
	}
	if fix.Remove != nil {
		commands = append(commands, removeCommand(fix.Remove.Caches))
	}
	if fix.Env != nil {
		commands = append(commands, fix.Env.Command)
	}
	if fix.Manual != "" {
		commands = append(commands, fix.Manual)
	}
	if fix.Fetch {
		commands = append(commands, p.Command("fetch"))
	}
	return commands
}

// setWords spells a change as the arguments of cudapin.
func setWords(change *prefs.Change) []string {
	words := []string{"set"}
	if change.Version != nil {
		words = append(words, change.Version.String())
	}
	if change.Local != nil {
		words = append(words, onOff("local", *change.Local))
	}
	if change.NoVersion {
		words = append(words, "--no-version")
	}
	if change.Compat != nil {
		words = append(words, onOff("compat", *change.Compat))
	}
	for _, key := range change.DropKeys {
		words = append(words, "--drop-key="+key)
	}
	if change.Tests {
		words = append(words, "--tests")
	}
	return words
}

func onOff(flag string, on bool) string {
	if on {
		return "--" + flag
	}
	return "--no-" + flag
}

// Command returns a cudapin command that acts on this project.
func (p *Project) Command(words ...string) string { return p.commandIn(p.Config.Project, words) }

func (p *Project) commandIn(projectFile string, words []string) string {
	words = append([]string{"cudapin"}, words...)
	if projectFile != "" && !p.isFoundWithoutFlags(projectFile) {
		words = append(words, "--project", filepath.Dir(projectFile))
	}
	// Under another Julia the project may have other releases, and need another form of the pin.
	if p.opts.Julia != "" && p.hasVersionedManifest() {
		words = append(words, "--julia", p.opts.Julia)
	}
	return shellenv.Command(words...)
}

func (p *Project) hasVersionedManifest() bool {
	releases, _ := p.Config.Releases()
	return strings.Contains(filepath.Base(releases.Manifest), "Manifest-v")
}

// isFoundWithoutFlags reports whether a plain cudapin, run in the same place, acts on a project file.
func (p *Project) isFoundWithoutFlags(projectFile string) bool {
	config := p.Config
	exists := slices.ContainsFunc(config.Layers, func(layer prefs.Layer) bool { return layer.Path == projectFile && layer.Exists })
	if exists && filepath.Dir(projectFile) == p.opts.Dir && p.opts.Env["JULIA_PROJECT"] == "" {
		return true
	}
	if projectFile != config.Project {
		return false
	}
	switch config.ProjectFrom {
	case prefs.FromFlag:
		return false
	case prefs.FromDefault:
		// Which environment is the default one depends on --julia and --no-project.
		return !p.opts.NoSearch && p.opts.Julia == ""
	}
	return true
}
