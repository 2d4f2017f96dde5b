package check

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/consumer"
	"github.com/cudapin/cudapin/cmd/internal/shellenv"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/prefs"
)

func (f *Facts) place(o prefs.Origin) string { return wording.FileLine(f.Prefs.Dir, o) }

// cudapin returns a command that acts on the project which was checked.
func (f *Facts) cudapin(words ...string) string { return f.cudapinIn(f.Config.Project, words...) }

func (f *Facts) cudapinIn(project string, words ...string) string {
	c, dir := f.Config, filepath.Dir(project)
	found := slices.ContainsFunc(c.Layers, func(l prefs.Layer) bool { return l.Path == project && l.Exists }) &&
		dir == f.Prefs.Dir && f.env("JULIA_PROJECT") == ""
	chosen := c.ProjectFrom == "--project" || c.ProjectFrom == "default" && (f.Prefs.NoSearch || f.Prefs.Julia != "")
	if project != "" && !found && (project != c.Project || chosen) {
		words = append(slices.Clone(words), "--project", dir)
	}
	return shellenv.Command(append([]string{"cudapin"}, words...)...)
}

// setVersion returns the command that pins v, or "" if v is unknown or Julia would not see the pin.
func (f *Facts) setVersion(v detect.Version, flags ...string) string {
	if v.IsZero() || !f.Config.OnLoadPath() {
		return ""
	}
	return f.cudapin(append([]string{"set", v.String()}, flags...)...)
}

// localFlags returns the arguments of set for a mode, such that they work even where there is nothing to detect.
func (f *Facts) localFlags(local bool) []string {
	switch {
	case !local:
		return []string{"--no-local"}
	case !f.pinned.IsZero():
		return []string{"--local"}
	case !f.installed().IsZero():
		return []string{f.installed().String(), "--local"}
	default:
		return []string{"--local", "--no-version"}
	}
}

func (f *Facts) setLocal(local bool) string {
	return f.cudapin(append([]string{"set"}, f.localFlags(local)...)...)
}

// toolkitFlags names t as the user did, or else by its root.
func (f *Facts) toolkitFlags(t *detect.Toolkit) (flags []string) {
	roots := f.Detect.Roots
	if len(roots) == 0 {
		roots = []string{t.Root}
	}
	for _, root := range roots {
		flags = append(flags, "--toolkit", root)
	}
	return flags
}

// evalEnv returns the command that leads the consumer to the toolkit which flags name.
func (f *Facts) evalEnv(flags ...string) string {
	words := []string{"env"}
	if f.consumer != consumer.Julia {
		words = append(words, "--for", f.consumer.Name)
	}
	return `eval "$(` + f.cudapin(append(words, flags...)...) + `)"`
}

func (f *Facts) envFix(t *detect.Toolkit) string { return f.evalEnv(f.toolkitFlags(t)...) }

func (f *Facts) linkFix(t *detect.Toolkit) string {
	name := "cuda"
	if !t.Version.IsZero() {
		name += "-" + t.Version.String()
	}
	tree := filepath.Join(cmp.Or(f.env("HOME"), f.Prefs.Dir), ".cudapin", name)
	link := shellenv.Command(append([]string{"cudapin", "link", tree}, f.toolkitFlags(t)...)...)
	return link + " && " + f.evalEnv("--toolkit", tree)
}

// withoutDirs returns the command that takes entries out of LD_LIBRARY_PATH, or "" if there are none.
func (f *Facts) withoutDirs(entries []string) string {
	if len(entries) == 0 {
		return ""
	}
	rest := slices.DeleteFunc(filepath.SplitList(f.env("LD_LIBRARY_PATH")), func(entry string) bool { return slices.Contains(entries, entry) })
	if len(rest) == 0 {
		return "unset LD_LIBRARY_PATH"
	}
	return "export LD_LIBRARY_PATH=" + shellenv.Command(strings.Join(rest, string(os.PathListSeparator)))
}
