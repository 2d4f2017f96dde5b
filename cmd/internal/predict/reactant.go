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

// Reactant is a release of Reactant_jll, with its own keys and variables.
type Reactant struct {
	release.Reactant
	Origin prefs.Origin
	// GPU and Version are the settings as written, or "".
	GPU, Version string
}

func (f *Facts) readReactant() *Reactant {
	entry := f.Package(ReactantJLL)
	if entry == nil {
		return nil
	}
	r := &Reactant{Reactant: release.ReactantOf(release.Parse(entry.Version)), Origin: entry.Origin}
	r.GPU = cmp.Or(f.Machine.Env["REACTANT_GPU"], f.Prefs.Preference(ReactantUUID, "gpu").Value)
	r.Version = cmp.Or(f.Machine.Env[r.Variable], f.Prefs.Preference(ReactantUUID, r.Key).Value)
	if r.Version == "none" {
		r.Version = ""
	}
	return r
}

// ChoosesByDriver reports whether nothing is set, so that the driver's version decides.
func (r *Reactant) ChoosesByDriver() bool { return r.GPU == "" && r.Version == "" }

// ReactantBuild returns the CUDA that Reactant loads. It is zero if there is none, or if that cannot be told.
func (p *Prediction) ReactantBuild() (build cuda.Version) {
	switch r := p.Reactant; {
	case r == nil:
	case r.ChoosesByDriver():
		build = r.BuildFor(p.Node.DriverCUDA())
	case r.GPU == "cuda", r.GPU == "" && p.HasDriver:
		build, _ = prefs.ParseVersion(r.Version)
	}
	return build
}
