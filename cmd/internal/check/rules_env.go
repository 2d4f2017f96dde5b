package check

import (
	"path/filepath"
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/prefs"
)

// The rules about Julia's environment variables.

// TheProject is the subject of a finding by which the load path leaves out the project.
const TheProject = "the project"

func loadPathDefaults(p *Pass) {
	list, isSet := p.Options.Env["JULIA_LOAD_PATH"]
	if !isSet {
		return
	}
	// Julia cannot load the CUDA.jl of a project that it does not see.
	effect := failsIf(slices.Contains(p.Deps, "CUDA") && !p.Config.OnLoadPath() && !p.HasCUDAJL)
	if list == "" {
		finding := Finding{Effect: effect, Subject: TheProject, Fix: Fix{Run: "unset JULIA_LOAD_PATH"}}
		p.Report(finding, "JULIA_LOAD_PATH is empty, which leaves out the project and the standard library")
		return
	}

	entries := filepath.SplitList(list)
	has := func(entry string) bool { return slices.Contains(entries, entry) || slices.Contains(entries, "") }
	listsProjectByPath := p.Config.ProjectFrom != prefs.FromDefault && p.Config.OnLoadPath()
	var lacks []string
	if !has("@") && !has("@.") && !listsProjectByPath {
		lacks = append(lacks, TheProject)
	}
	if !has("@stdlib") {
		lacks = append(lacks, "the standard library")
	}
	if lacks != nil {
		fix := Fix{Run: prependToLoadPath(""), Advice: "an empty entry brings Julia's defaults"}
		p.Report(Finding{Effect: effect, Subject: lacks[0], Fix: fix}, "JULIA_LOAD_PATH=%s leaves out %s", list, wording.List(lacks))
	}
}

func prependToLoadPath(entry string) string {
	return `export JULIA_LOAD_PATH="` + entry + string(filepath.ListSeparator) + `$JULIA_LOAD_PATH"`
}

func envRetired(p *Pass) {
	if !p.CUDAJL.ReadsPin {
		return // These releases still read the variables.
	}
	const versionVariable, modeVariable = "JULIA_CUDA_VERSION", "JULIA_CUDA_USE_BINARYBUILDER"
	const retired = "%s=%s has had no effect since CUDA.jl 4"

	if text := p.env(versionVariable); text != "" {
		fix := Fix{Run: "unset " + versionVariable, Advice: "the version is a preference now"}
		if p.Pin.Written.IsZero() && !p.Pin.Local {
			fix.Edit = p.setVersion(guessVersion(text))
		}
		p.Report(Finding{Effect: riskIf(p.Pin.Written.IsZero() || guessVersion(text) != p.Pin.Written), Subject: versionVariable, Fix: fix}, retired, versionVariable, text)
	}

	switch text := p.env(modeVariable); {
	case text == "" || p.Pin.Local:
	case guessBool(text):
		p.Report(Finding{Effect: Note, Fix: Fix{Run: "unset " + modeVariable}}, retired, modeVariable, text)
	default:
		// Only the user can say whether the wish still holds. Unsetting the variable would merely hide it.
		advice := "to use the system's, run " + p.commands().Cudapin("set", "--local") + ", and otherwise unset the variable"
		p.Report(Finding{Effect: Risk, Fix: Fix{Advice: advice}}, retired+", so Julia downloads its toolkit", modeVariable, text)
	}
}
