package predict

import (
	"cmp"

	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/prefs/release"
)

// The package that holds Reactant's own CUDA.
const (
	ReactantJLL  = "Reactant_jll"
	ReactantUUID = "0192cb87-2b54-54ad-80e0-3be72ad8a3c0"
)

// Reactant is what Reactant_jll makes of its own keys and variables.
type Reactant struct {
	release.Reactant
	Origin prefs.Origin
	// GPU and Version are the settings as written, or "".
	GPU, Version string
	// Build is the CUDA that it loads. It is zero if it loads none, or if that cannot be told.
	Build cuda.Version
}

// Reactant returns what the project's Reactant_jll chooses, or nil if there is none.
func (p *Prediction) Reactant() *Reactant {
	entry := p.Package(ReactantJLL)
	if entry == nil {
		return nil
	}
	r := &Reactant{Reactant: release.ReactantOf(release.Parse(entry.Version)), Origin: entry.Origin}
	r.GPU = cmp.Or(p.Node.Env()["REACTANT_GPU"], p.Preference(ReactantUUID, "gpu"))
	r.Version = cmp.Or(p.Node.Env()[r.Variable], p.Preference(ReactantUUID, r.Key))
	if r.Version == "none" {
		r.Version = ""
	}

	named, _ := prefs.ParseVersion(r.Version)
	switch {
	case r.ChoosesByDriver():
		r.Build = r.BuildFor(p.DriverCUDA())
	case r.GPU == "cuda", r.GPU == "" && p.HasDriver:
		r.Build = named
	}
	return r
}

// ChoosesByDriver reports whether nothing is set, so that the driver's version decides.
func (r *Reactant) ChoosesByDriver() bool { return r.GPU == "" && r.Version == "" }

// HasOnlyReactant reports whether the project has Reactant and none of CUDA.jl's packages, so that nothing reads the runtime's pin.
func (p Packages) HasOnlyReactant() bool {
	return len(p.Releases.Own) == 0 && p.Package(ReactantJLL) != nil
}
