package check

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/consumer"
	"github.com/cudapin/cudapin/cmd/internal/link"
	"github.com/cudapin/cudapin/cmd/internal/shellenv"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/prefs"
)

// Fix is what would mend a finding. The zero Fix proposes nothing.
type Fix struct {
	// Pin is a change to the preferences.
	Pin *prefs.Change
	// Project is the project file that Pin is for, if that is not the judged project.
	Project string
	// Env is a change that the user makes to the shell's environment.
	Env *EnvChange
	// Remove takes away precompile caches. The plan does so only if no pin helps.
	Remove *Removal
	// Fetch downloads the artifacts.
	Fetch bool
	// Manual is any other command for sh. Its effect cannot be tried beforehand.
	Manual string

	// AnyVersion asks for a version, or for another one, and leaves the choice to the plan.
	AnyVersion bool
	// ComesFirst marks a fix that only the user can make, and that changes what
	// Julia reads. Until it is made, any pin would be a guess.
	ComesFirst bool
}

// Removal lists the paths of precompile caches to remove.
type Removal struct {
	Caches []string
}

// EnvChange is a change to the environment, with the command for sh that makes it.
type EnvChange struct {
	Set     []shellenv.Setting
	Unset   []string
	Command string
}

func (c *EnvChange) leavesAlone(variable string) bool {
	sets := slices.ContainsFunc(c.Set, func(setting shellenv.Setting) bool { return setting.Name == variable })
	return !sets && !slices.Contains(c.Unset, variable)
}

// setVersion proposes to pin a version, unless that is unknown or Julia would not see the pin.
func (f *facts) setVersion(version detect.Version) Fix {
	if version.IsZero() || !f.config.OnLoadPath() {
		return Fix{}
	}
	return Fix{Pin: &prefs.Change{Version: new(prefs.Version(version))}}
}

// setMode proposes local mode or artifacts. It names the version too where
// "cudapin set" would otherwise have to detect one.
func (f *facts) setMode(local bool) Fix {
	change := &prefs.Change{Local: &local}
	switch {
	case !local || !f.pinned.IsZero() || !f.hook.ReadsLocal:
	case !f.installed().IsZero():
		change.Version = new(prefs.Version(f.installed()))
	default:
		change.NoVersion = true
	}
	return Fix{Pin: change}
}

func unset(variable string) *EnvChange {
	return &EnvChange{Unset: []string{variable}, Command: "unset " + variable}
}

// rootsOf names a toolkit as the user did, or else by its root.
func (f *facts) rootsOf(toolkit *detect.Toolkit) []string {
	if roots := f.node.namedRoots(); len(roots) > 0 {
		return roots
	}
	return []string{toolkit.Root}
}

func toolkitFlags(roots []string) (flags []string) {
	for _, root := range roots {
		flags = append(flags, "--toolkit", root)
	}
	return flags
}

// evalEnv returns the command that leads the consumer to the toolkit which flags name.
func (f *facts) evalEnv(flags ...string) string {
	words := []string{"env"}
	if f.consumer != consumer.Julia {
		words = append(words, "--for", f.consumer.Name)
	}
	return `eval "$(` + f.project.Command(append(words, flags...)...) + `)"`
}

// envFix proposes the settings of "cudapin env" for a toolkit.
func (f *facts) envFix(toolkit *detect.Toolkit) Fix {
	return Fix{Env: &EnvChange{
		Set:     f.consumer.Settings(f.world, toolkit, true),
		Command: f.evalEnv(toolkitFlags(f.rootsOf(toolkit))...),
	}}
}

// linkFix proposes to join a toolkit and any other prefixes into a tree of links, and to use that.
func (f *facts) linkFix(toolkit *detect.Toolkit, others ...string) Fix {
	name := "cuda"
	if !toolkit.Version.IsZero() {
		name += "-" + toolkit.Version.String()
	}
	tree := filepath.Join(cmp.Or(f.node.env("HOME"), f.project.opts.Dir), ".cudapin", name)

	// Other projects may use the tree already, so it keeps the toolkits that it has.
	// If it is the toolkit in effect, they take its place.
	recorded := link.Recorded(tree)
	var roots []string
	for _, root := range slices.Concat(f.rootsOf(toolkit), others, []string{tree}) {
		parts := []string{root}
		if root == tree {
			parts = recorded
		}
		for _, part := range parts {
			if !slices.Contains(roots, part) {
				roots = append(roots, part)
			}
		}
	}
	words := append([]string{"cudapin", "link", tree}, toolkitFlags(roots)...)
	return Fix{Manual: shellenv.Command(words...) + " && " + f.evalEnv("--toolkit", tree)}
}

// withoutDirs proposes to take entries out of LD_LIBRARY_PATH.
func (f *facts) withoutDirs(entries []string) Fix {
	const variable = "LD_LIBRARY_PATH"
	if len(entries) == 0 {
		return Fix{}
	}
	rest := slices.DeleteFunc(filepath.SplitList(f.node.env(variable)), func(entry string) bool { return slices.Contains(entries, entry) })
	if len(rest) == 0 {
		return Fix{Env: unset(variable)}
	}
	value := strings.Join(rest, string(os.PathListSeparator))
	return Fix{Env: &EnvChange{
		Set:     []shellenv.Setting{{Name: variable, Op: shellenv.Set, Value: value}},
		Command: "export " + variable + "=" + shellenv.Command(value),
	}}
}
