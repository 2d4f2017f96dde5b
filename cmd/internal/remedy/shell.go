package remedy

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/shell"
	"github.com/cudapin/cudapin/prefs"
)

// Shell spells steps for the shell in which cudapin was started.
type Shell struct {
	// Config is the project that the commands act on, and Options what loaded it.
	Config  *prefs.Config
	Options prefs.Options
}

// Spell returns the command for a step, or "" if it has none.
func (sh Shell) Spell(step Step) string { return step.spell(sh) }

func (s Set) spell(sh Shell) string {
	return sh.cudapinIn(cmp.Or(s.Project, sh.Config.Project), setWords(s.Change))
}

func (ChooseVersion) spell(Shell) string { return "" }

func (e Env) spell(sh Shell) string {
	if e.toolkit != nil {
		return sh.evalEnv(*e.toolkit)
	}
	setting := e.Settings[0]
	export := "export " + setting.Name + "=" + shell.Command(setting.Value)
	switch setting.Op {
	case shell.Unset:
		return "unset " + setting.Name
	case shell.Prepend:
		return export + `"${` + setting.Name + `:+:$` + setting.Name + `}"`
	default:
		return export
	}
}

func (l Link) spell(sh Shell) string {
	link := shell.Command(append([]string{"cudapin", "link", l.Tree}, toolkitFlags(l.Toolkit.Roots)...)...)
	return link + " && " + sh.evalEnv(Toolkit{Roots: []string{l.Tree}, Consumer: l.Toolkit.Consumer})
}

func (paths RemoveCaches) spell(Shell) string {
	return shell.Command(append([]string{"rm", "-f"}, paths...)...)
}

func (f Fetch) spell(sh Shell) string {
	switch {
	case f.On != "":
		return sh.Cudapin("fetch", "--on", f.On)
	case f.Platform != "":
		return sh.Cudapin("fetch", "--platform", f.Platform)
	}
	return sh.Cudapin("fetch")
}

func (r Reset) spell(sh Shell) string {
	if r.NoInherit {
		return sh.Cudapin("reset", "--no-inherit")
	}
	return sh.Cudapin("reset")
}

func (r Run) spell(Shell) string { return string(r) }

func (sh Shell) evalEnv(toolkit Toolkit) string {
	words := []string{"env"}
	if toolkit.Consumer != "" {
		words = append(words, "--for", toolkit.Consumer)
	}
	return `eval "$(` + sh.Cudapin(append(words, toolkitFlags(toolkit.Roots)...)...) + `)"`
}

func toolkitFlags(roots []string) (flags []string) {
	for _, root := range roots {
		flags = append(flags, "--toolkit", root)
	}
	return flags
}

// setWords spells a change as the arguments of cudapin.
func setWords(change prefs.Change) []string {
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

// Cudapin returns a cudapin command that acts on the project.
func (sh Shell) Cudapin(words ...string) string { return sh.cudapinIn(sh.Config.Project, words) }

func (sh Shell) cudapinIn(projectFile string, words []string) string {
	words = append([]string{"cudapin"}, words...)
	if projectFile != "" && !sh.isFoundWithoutFlags(projectFile) {
		words = append(words, "--project", filepath.Dir(projectFile))
	}
	// Under another Julia the project may have other releases, and need another form of the pin.
	if sh.Options.Julia != "" && sh.hasVersionedManifest() {
		words = append(words, "--julia", sh.Options.Julia)
	}
	return shell.Command(words...)
}

func (sh Shell) hasVersionedManifest() bool {
	releases, _ := sh.Config.Releases()
	return strings.Contains(filepath.Base(releases.Manifest), "Manifest-v")
}

// isFoundWithoutFlags reports whether a plain cudapin, run in the same place, acts on a project file.
func (sh Shell) isFoundWithoutFlags(projectFile string) bool {
	config := sh.Config
	exists := slices.ContainsFunc(config.Layers, func(layer prefs.Layer) bool { return layer.Path == projectFile && layer.Exists })
	if exists && filepath.Dir(projectFile) == sh.Options.Dir && sh.Options.Env["JULIA_PROJECT"] == "" {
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
		return !sh.Options.NoSearch && sh.Options.Julia == ""
	}
	return true
}
