package prefs

import (
	"github.com/cudapin/cudapin/prefs/release"
	"github.com/cudapin/cudapin/prefs/toml"
)

// The package that holds Reactant's own CUDA.
const (
	Reactant     = "Reactant_jll"
	ReactantUUID = "0192cb87-2b54-54ad-80e0-3be72ad8a3c0"
)

// reactantKey returns the key from which the Manifest's release reads its build.
func (e *editor) reactantKey() string {
	var version release.Version
	_, packages, _ := e.manifestOf(e.project.path)
	for _, p := range packages {
		if p.Name == Reactant {
			version = release.Parse(p.Version)
		}
	}
	return release.ReactantOf(version).Key
}

func (e *editor) writeReactant(build Version) {
	if !e.project.isFile() || e.resolver().nameOfUUID(e.project, ReactantUUID, Reactant) == "" {
		e.editOrCreate(e.project, func(doc *toml.Doc) error { return doc.Set([]string{"extras", Reactant}, ReactantUUID, "") })
		e.listed = append(e.listed, Reactant)
	}
	e.set(Reactant, "gpu", "cuda")
	e.set(Reactant, e.reactantKey(), build.String())
}

// resetReactant undoes writeReactant. A choice of another kind of GPU stays.
func (e *editor) resetReactant() {
	for _, f := range []*file{e.preferences, e.project} {
		if e.textIn(f, Reactant, "gpu") == "cuda" {
			e.remove(f, Reactant, "gpu")
			e.remove(f, Reactant, e.reactantKey())
		}
	}
}
