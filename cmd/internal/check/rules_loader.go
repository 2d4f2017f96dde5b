package check

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/cmd/internal/shell"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/detect/fspath"
)

// The rule about what LD_LIBRARY_PATH puts in the loader's way.

func libraryShadowed(p *Pass) {
	if p.Audit != nil && len(p.Audit.Shadows) > 0 {
		p.Report(Finding{Effect: Risk, Fix: p.unshadow(p.Audit.Shadows)},
			"%s uses NVIDIA's wheels, but LD_LIBRARY_PATH puts the libraries in %s before theirs", p.Consumer.Title, wording.List(p.Audit.Shadows))
		return
	}

	var shadows []string
	var toolkit cuda.Version
	for _, entry := range p.Machine.Loader {
		isArtifact := slices.ContainsFunc(p.Config.Depots, func(depot string) bool {
			return fspath.IsWithin(entry.Dir, filepath.Join(depot, "artifacts"))
		})
		if entry.HasLibraries && !p.UsesSystem && !isArtifact && filepath.Base(entry.Dir) != "stubs" {
			shadows = append(shadows, entry.Text)
			toolkit = cmp.Or(toolkit, entry.Toolkit)
		}
	}
	if shadows == nil {
		return
	}
	fix := p.unshadow(shadows)
	if !toolkit.IsZero() {
		fix.Advice += ", or use that toolkit with " + p.commands().Cudapin("set", toolkit.String(), "--local")
	}
	p.Report(Finding{Effect: Risk, Fix: fix},
		"Julia uses its own CUDA artifacts, but LD_LIBRARY_PATH puts the libraries in %s before theirs", wording.List(shadows))
}

// unshadow says how to get entries off LD_LIBRARY_PATH. It never
// offers to unset the variable, which a module system would not expect.
func (p *Pass) unshadow(entries []string) Fix {
	if modules := modulesBehind(entries, p.env("LOADEDMODULES")); len(modules) > 0 {
		return Fix{Run: shell.Command(append([]string{"module", "unload"}, modules...)...), Advice: "unload " + wording.List(modules)}
	}
	fix := Fix{Advice: "take them off it"}
	shadows := func(entry predict.LoaderEntry) bool { return slices.Contains(entries, entry.Text) }
	if slices.ContainsFunc(p.Machine.Loader, func(entry predict.LoaderEntry) bool { return entry.Text != "" && !shadows(entry) }) {
		fix.Env = p.withoutEntries(shadows)
	}
	return fix
}

// modulesBehind returns the loaded modules that put the entries on a path. No
// module system records that, so it is told from the names: the toolkit modules
// whose version an entry has, or else the only toolkit module.
func modulesBehind(entries []string, loadedModules string) []string {
	var toolkits, matching []string
	for module := range strings.SplitSeq(loadedModules, ":") {
		if !isToolkitModule(module) {
			continue
		}
		toolkits = append(toolkits, module)
		version := module[strings.LastIndex(module, "/")+1:]
		if slices.ContainsFunc(entries, func(entry string) bool { return strings.Contains(entry, version) }) {
			matching = append(matching, module)
		}
	}
	if len(matching) == 0 && len(toolkits) == 1 {
		return toolkits
	}
	return matching
}

// isToolkitModule accepts names such as cuda/12.4, system/CUDA/12.1.1,
// cudatoolkit/23.9_12.2 and nvhpc/24.5, but not OpenMPI/4.1.5-CUDA-12.1.1.
func isToolkitModule(module string) bool {
	for part := range strings.SplitSeq(strings.ToLower(module), "/") {
		name := strings.TrimRight(part, "0123456789.-_")
		if slices.Contains([]string{"cuda", "cudatoolkit", "cuda-toolkit", "cudacore", "nvhpc"}, name) {
			return true
		}
	}
	return false
}
