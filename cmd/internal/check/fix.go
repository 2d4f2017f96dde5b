package check

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
)

// The fixes that several rules propose.

// setVersion returns the edit that pins a version. It is nil if that is unknown, or Julia would not see the pin.
func (p *Pass) setVersion(version cuda.Version) *prefs.Change {
	if version.IsZero() || !p.Config.OnLoadPath() {
		return nil
	}
	return &prefs.Change{Version: &version}
}

// setMode returns the edit for local mode or artifacts. It names the version too where "cudapin set" would otherwise have to detect one.
func (p *Pass) setMode(local bool) *prefs.Change {
	change := &prefs.Change{Local: &local}
	switch {
	case !local || !p.Pin.Written.IsZero() || !p.RuntimeJLL.ReadsLocal:
	case !p.Installed().IsZero():
		change.Version = new(p.Installed())
	default:
		change.NoVersion = true
	}
	return change
}

// rootsOf names a toolkit as the user did, or else by its root.
func (p *Pass) rootsOf(toolkit *detect.Toolkit) []string {
	if len(p.Machine.Roots) > 0 {
		return p.Machine.Roots
	}
	return []string{toolkit.Root}
}

// useToolkit returns the command that points the consumer to the toolkit in effect. Where no setting reaches all its parts, a tree of links does.
func (p *Pass) useToolkit() string {
	if len(p.Audit.Misplaced) > 0 || len(p.Audit.Misnamed) > 0 {
		return p.linkToolkit("")
	}
	return p.commands().useToolkit(p.rootsOf(p.Toolkit))
}

// useWanted returns the command that points it to the pinned toolkit. It is "" if that would work less well than the one in effect.
func (p *Pass) useWanted() string {
	if !p.WantedServes || (p.Wanted != p.Toolkit && p.isUnfit(p.Wanted.Version)) {
		return ""
	}
	return p.commands().useToolkit(p.rootsOf(p.Wanted))
}

// linkToolkit returns the command that joins the toolkit, and another prefix unless that is "", into a tree
// of links. Other projects may use the tree already, so it keeps the toolkits that it has.
func (p *Pass) linkToolkit(prefix string) string {
	var roots []string
	for _, root := range slices.Concat(p.rootsOf(p.Toolkit), []string{prefix, p.Tree}) {
		parts := []string{root}
		if root == p.Tree {
			parts = p.TreeRoots
		}
		for _, part := range parts {
			if part != "" && !slices.Contains(roots, part) {
				roots = append(roots, part)
			}
		}
	}
	return p.commands().link(p.Tree, roots)
}

// withoutEntries returns the command that takes entries off the loader's path. It is "" if there are none, or if the driver would go too.
func (p *Pass) withoutEntries(drops func(predict.LoaderEntry) bool) string {
	var rest []string
	for _, entry := range p.Machine.Loader {
		if !drops(entry) {
			rest = append(rest, entry.Text)
		} else if entry.HasOnlyDriver {
			return ""
		}
	}
	switch len(rest) {
	case len(p.Machine.Loader):
		return ""
	case 0:
		return "unset " + predict.LoaderVariable
	}
	return export(predict.LoaderVariable, strings.Join(rest, string(filepath.ListSeparator)))
}
