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

// writeReactant pins Reactant's build, with the key that the Manifest's release reads.
func (e *editor) writeReactant(build Version) {
	var version release.Version
	_, packages, _ := e.manifestOf(e.project.path)
	for _, p := range packages {
		if p.Name == Reactant {
			version = release.Parse(p.Version)
		}
	}
	if !e.project.isFile() || e.resolver().nameOfUUID(e.project, ReactantUUID, Reactant) == "" {
		e.editOrCreate(e.project, func(doc *toml.Doc) error { return doc.Set([]string{"extras", Reactant}, ReactantUUID, "") })
		e.listed = append(e.listed, Reactant)
	}
	e.set(Reactant, "gpu", "cuda")
	e.set(Reactant, release.ReactantOf(version).Key, build.String())
}
