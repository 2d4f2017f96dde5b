package predict

import (
	"slices"

	node "github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/prefs/release"
)

// Packages is the project's releases, each with what the table says of it.
type Packages struct {
	Releases    prefs.Releases
	Platform    release.Platform
	CUDAJL      release.CUDAJL
	RuntimeJLL  release.Runtime
	CompilerJLL release.Compiler
	DriverJLL   release.Driver

	// toolkits lists the versions for which the table gives the runtime an artifact.
	toolkits []cuda.Version
	// entries holds the answers of Package, by name.
	entries map[string]*prefs.Package
}

func packagesOf(releases prefs.Releases, n *node.Node) Packages {
	platform, versions := release.PlatformOf(n.Platform()), releases.Versions
	runtime := release.RuntimeOf(versions.Runtime)
	return Packages{
		Releases:    releases,
		Platform:    platform,
		CUDAJL:      release.CUDAJLOf(versions.CUDA),
		RuntimeJLL:  runtime,
		CompilerJLL: release.CompilerOf(versions.Compiler),
		DriverJLL:   release.DriverOf(versions.Driver, platform),
		toolkits:    runtime.Toolkits(platform),
		entries:     map[string]*prefs.Package{},
	}
}

// Package returns the Manifest's entry of the first of these names that it has, or nil.
func (p Packages) Package(names ...string) *prefs.Package {
	list := p.Releases.Packages
	for _, name := range names {
		entry, isKnown := p.entries[name]
		if !isKnown {
			if i := slices.IndexFunc(list, func(entry prefs.Package) bool { return entry.Name == name }); i >= 0 {
				entry = &list[i]
			}
			p.entries[name] = entry
		}
		if entry != nil {
			return entry
		}
	}
	return nil
}

// ReleaseOf returns the release of a package by its name, or zero.
func (p Packages) ReleaseOf(name string) release.Version {
	switch versions := p.Releases.Versions; name {
	case "CUDA":
		return versions.CUDA
	case prefs.Runtime:
		return versions.Runtime
	case prefs.Driver:
		return versions.Driver
	}
	if entry := p.Package(name); entry != nil {
		return release.Parse(entry.Version)
	}
	return release.Version{}
}

// SearchIsGuess reports whether the package that looks for a local toolkit is newer than the table, and may need less.
func (p Packages) SearchIsGuess() bool {
	return release.SearchOf(p.Releases.Versions.Discovery).NewerThanTable
}

// CUDAJLName names CUDA.jl with its release.
func (p Packages) CUDAJLName() string { return "CUDA.jl " + p.CUDAJL.Version.String() }

// RuntimeName names the runtime's JLL, with its release if that is known.
func (p Packages) RuntimeName() string {
	if version := p.Releases.Versions.Runtime; !version.IsZero() {
		return prefs.Runtime + " " + version.String()
	}
	return prefs.Runtime
}

// CompilerTableIsRead reports whether the project's compiler JLL has preferences of its own.
func (p Packages) CompilerTableIsRead() bool {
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
	// Written is the version that the files give, or zero. Text is its key as written.
	Written cuda.Version
	Text    string
	// Version, Local and Rejected are those of [prefs.Effective].
	Version         cuda.Version
	Local, Rejected bool
	// Detects reports whether the JLL asks the loader's libcudart for the version.
	Detects bool
}

func pinOf(config *prefs.Config, packages Packages) Pin {
	written := config.Runtime.Version
	pin := Pin{Written: written.Value, Text: written.Text}
	if !packages.CUDAJL.ReadsPin || packages.HasOnlyReactant() {
		return pin
	}
	read := config.Runtime.Effective(packages.Releases.Versions.Runtime)
	pin.Version, pin.Local, pin.Rejected = read.Version, read.Local, read.Rejected
	pin.Detects = pin.Local && pin.Version.IsZero() && packages.RuntimeJLL.ReadsLocal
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
	if value, ok := prefs.ParseBool(p.Node.Env()[CompatVariable]); ok {
		return &value
	}
	return nil
}

// RunsLocalCompiler reports whether CUDA.jl runs the system's ptxas, and not an artifact's.
func (p *Prediction) RunsLocalCompiler() bool {
	optsIn := false
	if owner := p.Package("CUDACore", "CUDA"); owner != nil && p.Pin.Local {
		optsIn, _ = prefs.ParseBool(p.Preference(owner.UUID, "local_compiler"))
	}
	return p.Pin.Local && p.CUDAJL.RunsLocalCompiler(optsIn, p.Config.Compiler.Local.Value)
}
