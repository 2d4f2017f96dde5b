package check

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/prefs"
)

// The rules about Julia's environment variables.

func loadPathDefaults(f *facts) []Finding {
	list, isSet := f.project.opts.Env["JULIA_LOAD_PATH"]
	if !isSet {
		return nil
	}
	if list == "" {
		fix := Fix{Manual: "unset JULIA_LOAD_PATH", ComesFirst: true}
		return one(nowhere, fix, "JULIA_LOAD_PATH is empty, which leaves out the project and the standard library")
	}

	entries := filepath.SplitList(list)
	has := func(entry string) bool { return slices.Contains(entries, entry) || slices.Contains(entries, "") }
	listsProjectByPath := f.config.ProjectFrom != prefs.FromDefault && f.config.OnLoadPath()
	lacksProject := !has("@") && !has("@.") && !listsProjectByPath
	var lacks []string
	if lacksProject {
		lacks = append(lacks, "the project")
	}
	if !has("@stdlib") {
		lacks = append(lacks, "the standard library")
	}
	if len(lacks) == 0 {
		return nil
	}
	fix := Fix{Manual: prependToLoadPath(""), ComesFirst: lacksProject}
	return one(nowhere, fix, "JULIA_LOAD_PATH=%s leaves out %s; an empty entry brings Julia's defaults", list, wording.List(lacks))
}

func prependToLoadPath(entry string) string {
	return `export JULIA_LOAD_PATH="` + entry + string(os.PathListSeparator) + `$JULIA_LOAD_PATH"`
}

func envRetired(f *facts) (findings []Finding) {
	if !f.cudaJL.ReadsPin {
		return nil // These releases still read the variables.
	}
	const versionVariable, modeVariable = "JULIA_CUDA_VERSION", "JULIA_CUDA_USE_BINARYBUILDER"

	if text := f.node.env(versionVariable); text != "" {
		fix := Fix{Env: unset(versionVariable)}
		if f.pinned.IsZero() && !f.localMode {
			fix.Pin = f.setVersion(guessVersion(text)).Pin
		}
		findings = one(nowhere, fix, "%s=%s has had no effect since CUDA.jl 4; the version is a preference now", versionVariable, text)
	}

	text := f.node.env(modeVariable)
	if text == "" || f.localMode {
		return findings
	}
	const retired = "%s=%s has had no effect since CUDA.jl 4"
	if guessBool(text) {
		return append(findings, one(nowhere, Fix{Env: unset(modeVariable)}, retired, modeVariable, text)...)
	}
	// Only the user can say whether the wish still holds. Unsetting the variable would merely hide it.
	return append(findings, one(nowhere, Fix{},
		retired+", so Julia downloads its toolkit; to use the system's, run %s, and otherwise unset the variable",
		modeVariable, text, f.project.Command("set", "--local"))...)
}
