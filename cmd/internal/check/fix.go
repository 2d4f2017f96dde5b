package check

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/remedy"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
)

// The fixes that several rules propose.

// anyVersion leaves the choice of a version to the plan.
var anyVersion = Fix{remedy.ChooseVersion{}}

// or returns another fix if this one proposes nothing.
func (fix Fix) or(other Fix) Fix {
	if len(fix) == 0 {
		return other
	}
	return fix
}

// set proposes a change to the preferences, unless that is nil.
func set(change *prefs.Change) Fix {
	if change == nil {
		return nil
	}
	return Fix{remedy.Set{Change: *change}}
}

// setVersion proposes to pin a version, unless that is unknown or Julia would not see the pin.
func (in input) setVersion(version cuda.Version) Fix {
	if version.IsZero() || !in.Config.OnLoadPath() {
		return nil
	}
	return set(&prefs.Change{Version: new(version)})
}

// setMode proposes local mode or artifacts.
func (in input) setMode(local bool) Fix { return set(in.modeChange(local)) }

// modeChange names the version too where "cudapin set" would otherwise have to detect one.
func (in input) modeChange(local bool) *prefs.Change {
	change := &prefs.Change{Local: &local}
	switch {
	case !local || !in.Pin.Written.IsZero() || !in.RuntimeJLL.ReadsLocal:
	case !in.Installed().IsZero():
		change.Version = new(in.Installed())
	default:
		change.NoVersion = true
	}
	return change
}

// cudapin spells a command for a message.
func (in input) cudapin(words ...string) string { return in.Project.Shell().Cudapin(words...) }

// named names a toolkit as the user did, or else by its root.
func (in input) named(toolkit *detect.Toolkit) remedy.Toolkit {
	named := remedy.Toolkit{Roots: in.Node.NamedRoots()}
	if len(named.Roots) == 0 {
		named.Roots = []string{toolkit.Root}
	}
	if !in.IsForJulia() {
		named.Consumer = in.Consumer.Name
	}
	return named
}

// envFix proposes the settings of "cudapin env" for a toolkit.
func (in input) envFix(toolkit *detect.Toolkit) Fix {
	return Fix{remedy.UseToolkit(in.named(toolkit), in.SettingsFor(toolkit))}
}

// linkFix proposes to join a toolkit and any other prefixes into a tree of links, and to use that.
func (in input) linkFix(toolkit *detect.Toolkit, others ...string) Fix {
	name := "cuda"
	if !toolkit.Version.IsZero() {
		name += "-" + toolkit.Version.String()
	}
	joined := in.named(toolkit)
	joined.Roots = slices.Concat(joined.Roots, others)
	tree := filepath.Join(cmp.Or(in.env("HOME"), in.Project.Options.Dir), ".cudapin", name)
	return Fix{remedy.Link{Tree: tree, Toolkit: joined}}
}

// withoutDirs proposes to take entries out of LD_LIBRARY_PATH.
func (in input) withoutDirs(entries []string) Fix {
	const variable = "LD_LIBRARY_PATH"
	if len(entries) == 0 {
		return nil
	}
	rest := slices.DeleteFunc(filepath.SplitList(in.env(variable)), func(entry string) bool { return slices.Contains(entries, entry) })
	if len(rest) == 0 {
		return Fix{remedy.Unset(variable)}
	}
	return Fix{remedy.Export(variable, strings.Join(rest, string(filepath.ListSeparator)))}
}

// run proposes a command for sh, unless that is empty.
func run(command string) Fix {
	if command == "" {
		return nil
	}
	return Fix{remedy.Run(command)}
}
