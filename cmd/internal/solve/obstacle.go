package solve

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/cluster"
	"github.com/cudapin/cudapin/cmd/internal/site"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
)

// obstacle is a reason why a project's pin is not the plan's to change. The zero value is none.
type obstacle struct {
	reason string
	// isRefusal makes fix fail: the pin would change other projects, or a file must be corrected first.
	isRefusal bool
}

// wantsPin reports whether a change to the pin may help.
func wantsPin(c *cluster.Check) bool {
	findings := c.All()
	return findings.Any(proposesPin) || (c.Nodes.HasTypes && findings.Any(needsCompatDriver))
}

func obstacleToPin(c *cluster.Check) obstacle {
	if !wantsPin(c) {
		return obstacle{}
	}
	config := c.Project.Config
	switch dir := filepath.Dir(config.Project); {
	case c.Results[0].UsesNoCUDA():
		return obstacle{reason: "the project uses no CUDA, so it gets no pin; add CUDA.jl first"}
	case c.Results[0].Unreadable != nil:
		return obstacle{isRefusal: true, reason: "no version can be chosen until this is corrected: " + c.Results[0].Unreadable.Error()}
	case isDefaultByChance(c):
		return obstacle{isRefusal: true, reason: "there is no project here, and a pin in Julia's default environment would change every project; " +
			"run cudapin in a project's directory, or name one with --project"}
	case site.IsGenerated(dir):
		return obstacle{reason: dir + " is a site, which fix does not edit; its admin changes it with cudapin site"}
	}

	// Writing a version that no file can hold yet shows which files a pin goes to, and whether it wins.
	trial := cuda.V(1, 1)
	edit, err := config.Try(prefs.Change{Version: &trial})
	if err != nil {
		return obstacle{isRefusal: true, reason: "no pin can be written until this is corrected: " + err.Error()}
	}
	for _, file := range edit.Files {
		if target := sharedTarget(config, file.Path); target != "" {
			return obstacle{isRefusal: true, reason: file.Path + " is a link to " + target + ", which other projects may use, so fix does not edit it; " +
				"replace the link with a copy, or change it for all of them with cudapin set"}
		}
	}
	if winner := edit.Config.Runtime.Version; winner.State == prefs.Set && winner.Value != trial {
		return obstacle{reason: "no pin of this project can fix this, since " + winner.Origin.String() +
			" overrides it; change that one, or put the project first in JULIA_LOAD_PATH"}
	}
	return obstacle{}
}

// isDefaultByChance reports whether the pin would go to Julia's default environment only because no project was found.
func isDefaultByChance(c *cluster.Check) bool {
	config := c.Project.Config
	if config.ProjectFrom != prefs.FromDefault || c.Project.Options.NoSearch {
		return false
	}
	usesCUDA, _ := config.UsesCUDA()
	return !usesCUDA
}

// sharedTarget returns the file that one of the project's files is a link to,
// if that lies outside the project or in another project within it. Otherwise it is "".
func sharedTarget(config *prefs.Config, path string) string {
	own, target := prefs.RealPath(filepath.Dir(config.Project)), prefs.RealPath(path)
	if !strings.HasPrefix(target, own+string(filepath.Separator)) {
		return target
	}
	dir := filepath.Dir(target)
	hasProject := func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	}
	if dir != own && slices.ContainsFunc([]string{"Project.toml", "JuliaProject.toml"}, hasProject) {
		return target
	}
	return ""
}
