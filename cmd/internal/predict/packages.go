package predict

import (
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/prefs/release"
)

// What the project's releases make of the pin.

// ReleaseOf returns the release of a package by its name, or zero.
func (f *Facts) ReleaseOf(name string) release.Version {
	switch versions := f.Releases.Versions; name {
	case "CUDA":
		return versions.CUDA
	case prefs.Runtime:
		return versions.Runtime
	case prefs.Driver:
		return versions.Driver
	}
	if entry := f.Package(name); entry != nil {
		return release.Parse(entry.Version)
	}
	return release.Version{}
}

// SearchIsGuess reports whether the package that looks for a local toolkit is newer than the table, and may need less.
func (f *Facts) SearchIsGuess() bool {
	return release.SearchOf(f.Releases.Versions.Discovery).NewerThanTable
}

// CUDAJLName names CUDA.jl with its release.
func (f *Facts) CUDAJLName() string { return "CUDA.jl " + f.Releases.Versions.CUDA.String() }

// RuntimeName names the runtime's JLL, with its release if that is known.
func (f *Facts) RuntimeName() string {
	if version := f.Releases.Versions.Runtime; !version.IsZero() {
		return prefs.Runtime + " " + version.String()
	}
	return prefs.Runtime
}

// Assumption says which CUDA.jl is taken where no Manifest has one.
func (f *Facts) Assumption() string {
	if f.Releases.Versions.CUDA.IsZero() {
		return "the newest CUDA.jl is assumed"
	}
	return f.CUDAJLName() + " is assumed, the newest that the project allows"
}

// CompilerTableIsRead reports whether the project's compiler JLL has preferences of its own.
func (p *Prediction) CompilerTableIsRead() bool {
	versions := p.Releases.Versions
	// Where the other releases are known, a compiler that is not is one that the project does not use.
	_, isListed := p.Releases.Own[prefs.Compiler]
	othersAreKnown := !versions.Runtime.IsZero() || !p.CUDAJL.ReadsPin
	if versions.Compiler.IsZero() && !isListed && othersAreKnown {
		return false
	}
	return p.CompilerJLL.ReadsOwnTable
}

// Pin is the runtime's pin as the project's JLL reads it.
type Pin struct {
	// Written is the version that the files give, or zero.
	Written cuda.Version
	prefs.Effective
	// Detects reports whether the JLL asks the loader's libcudart for the version.
	Detects bool
}

func (p *Prediction) readPin() Pin {
	pin := Pin{Written: p.Config.Runtime.Version.Value}
	if p.ReadsPin() {
		pin.Effective = p.Config.Runtime.Effective(p.Releases.Versions.Runtime)
		pin.Detects = pin.Local && pin.Version.IsZero() && p.RuntimeJLL.ReadsLocal
	}
	return pin
}

// CompatVariable turns the forward-compatible driver on or off where no preference does.
const CompatVariable = "JULIA_CUDA_USE_COMPAT"

// CompatKeyDecides reports whether CUDA_Driver_jll goes by its key compat, and not by the variable.
func (p *Prediction) CompatKeyDecides() bool {
	state := p.Config.Compat.State
	return (state == prefs.Set || state == prefs.Invalid) && p.DriverJLL.ReadsCompat
}

// Compat returns whether the forward-compatible driver was turned on or off, or nil if neither.
func (p *Prediction) Compat() *bool {
	if p.CompatKeyDecides() {
		if p.Config.Compat.State == prefs.Invalid {
			return nil
		}
		return &p.Config.Compat.Value
	}
	if value, ok := prefs.ParseBool(p.Machine.Env[CompatVariable]); ok {
		return &value
	}
	return nil
}

// RunsLocalCompiler reports whether CUDA.jl runs the system's ptxas, and not an artifact's.
func (p *Prediction) RunsLocalCompiler() bool {
	return p.Pin.Local && p.CUDAJL.RunsLocalCompiler(p.WantsLocalCompiler, p.Config.Compiler.Local.Value)
}
