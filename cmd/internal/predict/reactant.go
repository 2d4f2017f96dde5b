package predict

import (
	"cmp"
	"path/filepath"

	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/prefs/release"
)

// ReactantGPUVariable beats the key gpu.
const ReactantGPUVariable = "REACTANT_GPU"

// Reactant is a release of Reactant_jll, with its own keys and variables.
type Reactant struct {
	release.Reactant
	Origin prefs.Origin
	// Caches lists its precompile caches in the first depot.
	Caches []string
	// GPU and Version are the settings as written, or "". Only a [Prediction] has them.
	GPU, Version string
	// HasOwnPtxas reports that ptxas_path replaces the compiler that it brings.
	HasOwnPtxas bool
}

func (f *Facts) readReactant() *Reactant {
	entry := f.Package(prefs.Reactant)
	if entry == nil {
		return nil
	}
	r := &Reactant{Reactant: release.ReactantOf(release.Parse(entry.Version)), Origin: entry.Origin}
	if depots := f.Prefs.Depots; len(depots) > 0 {
		r.Caches, _ = filepath.Glob(filepath.Join(depots[0], "compiled", "v*", prefs.Reactant, "*.ji"))
	}
	return r
}

// reactantUnder adds the settings, which an edit may change.
func (f *Facts) reactantUnder(pin *prefs.Config) *Reactant {
	if f.Reactant == nil {
		return nil
	}
	r := *f.Reactant
	r.GPU = cmp.Or(f.Machine.Env[ReactantGPUVariable], f.Preference(pin, prefs.ReactantUUID, "gpu").Value)
	r.Version = cmp.Or(f.Machine.Env[r.Variable], f.Preference(pin, prefs.ReactantUUID, r.Key).Value)
	r.HasOwnPtxas = f.Preference(pin, prefs.ReactantUUID, "ptxas_path").Value != ""
	if r.Version == "none" {
		r.Version = ""
	}
	return &r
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
