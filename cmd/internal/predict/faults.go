package predict

import (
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
			case name == prefs.CuDNN && p.Pin.Local:
				return p.SystemCuDNN
			}
			return p.ReleaseOf(name)
		},
		Driver:        p.Node.DriverCUDA(),
		Unpinned:      !p.Pin.Local && p.Pin.Version.IsZero(),
		TriesBundled:  p.triesBundledDriver() && (len(p.Node.GPUs) == 0 || p.hasDataCentreGPUs()),
		ForcesBundled: compat != nil && *compat,
	}
	if p.Config.Julia.From != prefs.JuliaAssumed {
		setup.Julia = release.Parse(p.Config.Julia.Version)
	}
	// Each fault of a GPU is one of all older GPUs too.
	if gpus := p.Node.GPUs; len(gpus) > 0 {
		setup.GPU = gpus[0]
	}
	return release.Faults(setup)
}

// HasFault reports whether one of the faults is of a kind.
func HasFault(faults []release.Fault, kind release.FaultKind) bool {
	return slices.ContainsFunc(faults, func(fault release.Fault) bool { return fault.Kind == kind })
}

// BundledDriverMayServe reports whether Julia may get a driver for a CUDA major from
// CUDA_Driver_jll's forward-compatible libcuda. Only starting that tells for certain.
func (p *Prediction) BundledDriverMayServe(major int) bool {
	jll, gpus := p.DriverJLL, p.Node.GPUs
	if !p.triesBundledDriver() || len(gpus) == 0 {
		return false
	}
	if cuda.SupportOf(gpus[0]).Embedded {
		jetPack5 := cuda.V(11, 4)
		return jll.ServesJetson && major == 12 && p.Node.DriverCUDA().Compare(jetPack5) >= 0
	}

	shipped := jll.Libcuda
	if shipped.Major < major || !jll.StartsOn(p.Node.DriverCUDA()) || !p.hasDataCentreGPUs() {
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
	return !isOff && runtime.GOOS != "windows" && !strings.Contains(p.Node.Platform, "mingw")
}

// hasDataCentreGPUs reports whether no GPU is known to be of another line. The bundled libcuda starts on no other.
func (p *Prediction) hasDataCentreGPUs() bool {
	return !p.Node.HasDesktopGPU && !slices.ContainsFunc(p.Node.GPUs, func(gpu cuda.Version) bool { return cuda.SupportOf(gpu).Embedded })
}
