package predict

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/prefs/release"
)

// What the table of known faults has to be told about a project and a node.

// Faults returns the known faults that a release of CUDA.jl would have here, on any of the GPUs.
func (p *Prediction) Faults(cudaJL release.Version) []release.Fault {
	compat := p.Compat()
	setup := release.Setup{
		Release: func(name string) release.Version {
			switch {
			case name == "CUDA":
				return cudaJL
			case name == "CUDNN_jll" && p.Pin.Local:
				return release.Version{} // The system's library is used.
			}
			return p.ReleaseOf(name)
		},
		Driver:        p.DriverCUDA(),
		Unpinned:      !p.Pin.Local && p.Pin.Version.IsZero(),
		TriesBundled:  p.triesBundledDriver() && (len(p.GPUs()) == 0 || p.hasDataCentreGPUs()),
		ForcesBundled: compat != nil && *compat,
	}
	if p.Config.Julia.From != prefs.JuliaAssumed {
		setup.Julia = release.Parse(p.Config.Julia.Version)
	}
	// Each fault of a GPU is one of all older GPUs too.
	if gpus := p.GPUs(); len(gpus) > 0 {
		setup.GPU = gpus[0]
	}
	return release.Faults(setup)
}

// cannotChoose reports whether a known fault keeps the runtime's JLL from choosing a version.
func (p Packages) cannotChoose() bool {
	faults := release.Faults(release.Setup{Release: p.ReleaseOf, Unpinned: true})
	return slices.ContainsFunc(faults, func(fault release.Fault) bool { return fault.Kind == release.NoChoice })
}

// Certainty says how sure it is which Julia will run the project.
type Certainty int

// The degrees of certainty.
const (
	JuliaGuessed Certainty = iota // from a Manifest or a depot, or from nothing
	JuliaOnPath
	JuliaNamed // by --julia, or as the program that will be started
)

// JuliaCertainty says how Julia's version came to be known.
func (p *Prediction) JuliaCertainty() Certainty {
	from := p.Config.Julia.From
	isFromFiles := strings.HasSuffix(from, ".toml") || filepath.Base(from) == "environments" || filepath.Base(filepath.Dir(from)) == "environments"
	switch {
	case p.Project.Options.Julia != "":
		return JuliaNamed
	case from == prefs.JuliaAssumed || isFromFiles:
		return JuliaGuessed
	case p.Project.Options.Program != "":
		return JuliaNamed
	}
	return JuliaOnPath
}

// BundledDriverMayServe reports whether Julia may get a driver for a CUDA major from
// CUDA_Driver_jll's forward-compatible libcuda. Only starting that tells for certain.
func (p *Prediction) BundledDriverMayServe(major int) bool {
	jll, gpus := p.DriverJLL, p.GPUs()
	if !p.triesBundledDriver() || len(gpus) == 0 {
		return false
	}
	if cuda.SupportOf(gpus[0]).Embedded {
		jetPack5 := cuda.V(11, 4)
		return jll.ServesJetson && major == 12 && p.DriverCUDA().Compare(jetPack5) >= 0
	}

	shipped := jll.Libcuda
	if shipped.Major < major || p.DriverCUDA().Compare(jll.OldestSystem) < 0 || !p.hasDataCentreGPUs() {
		return false
	}
	return !slices.ContainsFunc(gpus, func(gpu cuda.Version) bool {
		row := cuda.SupportOf(gpu)
		keepsSystemDriver := jll.SparesOldGPUs && cuda.Version{Major: shipped.Major}.Exceeds(row.Last)
		return keepsSystemDriver || shipped.Exceeds(row.LastDriver)
	})
}

func (p *Prediction) triesBundledDriver() bool {
	compat := p.Compat()
	isOff := compat != nil && !*compat
	return !isOff && runtime.GOOS != "windows" && !strings.Contains(p.Node.Platform(), "mingw")
}

// hasDataCentreGPUs reports whether no GPU is known to be of another line. The bundled libcuda starts on no other.
func (p *Prediction) hasDataCentreGPUs() bool {
	products := p.Node.Declared.GPUs
	if products == nil && p.Driver != nil {
		for _, name := range p.Driver.GPUNames {
			product, _ := cuda.ProductOf(name)
			product.IsDesktop = product.IsDesktop || strings.Contains(name, "GeForce")
			products = append(products, product)
		}
	}
	return !slices.ContainsFunc(products, func(gpu cuda.GPU) bool { return gpu.IsDesktop }) &&
		!slices.ContainsFunc(p.GPUs(), func(gpu cuda.Version) bool { return cuda.SupportOf(gpu).Embedded })
}
