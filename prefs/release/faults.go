package release

import (
	"slices"

	"github.com/cudapin/cudapin/detect/cuda"
)

// Setup is a project on one GPU. A zero field is unknown, and no fault that depends on it is claimed.
type Setup struct {
	// Release returns the release of a package by its name, or zero if it is not in use. For "CUDA" it is CUDACore's too.
	Release func(name string) Version
	Julia   Version
	// Driver is the CUDA version of the system's driver, and GPU a compute capability.
	Driver, GPU cuda.Version
	// Unpinned reports whether the runtime's JLL chooses an artifact by itself.
	Unpinned bool
	// TriesBundled reports whether the forward-compatible libcuda is not turned off, and may start on this GPU.
	// ForcesBundled reports whether compat = true asks for it too.
	TriesBundled, ForcesBundled bool
}

// FaultKind says what a known fault depends on, and so what avoids it.
type FaultKind int

// The kinds of fault.
const (
	BundledDriver FaultKind = iota // compat = "false" avoids it
	NoChoice                       // the runtime's JLL selects nothing, and a pin avoids it
	NoKernel                       // no kernel compiles
	SomeKernels                    // some kernels do not compile with this Julia
	NoLoad                         // the package does not work in this Julia
	NoLibraryCode                  // a library has no code for the GPU
)

// Fault is a combination that fails although each part is supported.
type Fault struct {
	Kind FaultKind
	// Package is the one at fault, and Problem completes a sentence about it.
	Package, Problem string
	// Source is the public report.
	Source string
	// FixedIn is the first later release of Package without the fault, or zero.
	FixedIn Version
	// MayWork reports that not every program meets the fault, or that it is not certain.
	MayWork bool
}

// faultRow applies when all its conditions are met. A zero condition is always met.
type faultRow struct {
	Fault
	// first and end bound the releases of Package, from first up to but not including end.
	first, end string
	// with is another package that must be in use, in a release from withFirst up to withEnd.
	with, withFirst, withEnd string
	juliaFrom, juliaEnd      string
	gpuBelow, driverFrom     cuda.Version
	onlyIfForced             bool
}

const (
	cudaJLIssues     = "https://github.com/JuliaGPU/CUDA.jl/issues/"
	gpuCompilerIssue = "https://github.com/JuliaGPU/GPUCompiler.jl/issues/687"

	driverJLL   = "CUDA_Driver_jll"
	llvmExtra   = "LLVMExtra_jll"
	gpuCompiler = "GPUCompiler"
)

var bundledDropsGPU = Fault{
	Kind: BundledDriver, Package: driverJLL, Source: cudaJLIssues + "3079",
	Problem: "loads its own forward-compatible driver, which has dropped GPUs below sm_75 and fails with error 999",
}

// lacksLLVM comes from the tag llvm_version in that JLL's Artifacts.toml.
var lacksLLVM = Fault{
	Kind: NoLoad, Package: llvmExtra, Source: "https://github.com/JuliaBinaryWrappers/LLVMExtra_jll.jl",
	Problem: "has no build for that Julia's LLVM",
}

var usesOldInternals = Fault{
	Kind: NoLoad, Package: gpuCompiler, Source: cudaJLIssues + "2519",
	Problem: "does not precompile in that Julia",
}

var faults = []faultRow{
	// A system driver for CUDA 12 is kept for these GPUs, except by the builds of the second row.
	{Fault: bundledDropsGPU, first: "13.1.0", end: "13.2.1+2", gpuBelow: cuda.V(7, 5), driverFrom: cuda.V(13, 0)},
	{Fault: bundledDropsGPU, first: "13.2.1+2", end: "13.3.0+1", gpuBelow: cuda.V(7, 5)},
	{Fault: bundledDropsGPU, first: "13.3.0+1", gpuBelow: cuda.V(7, 5), onlyIfForced: true},
	{
		Fault: Fault{
			Kind: BundledDriver, Package: driverJLL, Source: cudaJLIssues + "2879",
			Problem: "throws at load wherever its own forward-compatible driver starts",
		},
		first: "13.0.0+2", end: "13.0.0+3",
	},
	{
		Fault: Fault{
			Kind: BundledDriver, Package: driverJLL, Source: cudaJLIssues + "2496", MayWork: true,
			Problem: "breaks cuRAND wherever its own forward-compatible driver starts",
		},
		first: "0.10.0", end: "0.10.2",
	},
	{
		Fault: Fault{
			Kind: NoChoice, Package: driverJLL, Source: "https://github.com/JuliaRegistries/General/pull/164676", FixedIn: Parse("13.3.0"),
			Problem: "lacks a function that CUDA_Runtime_jll needs to choose a version, so with no pin Julia has no CUDA",
		},
		end: "13.2.1+2", with: "CUDA_Runtime_jll", withFirst: "0.22.0", withEnd: "0.24.0",
	},
	{
		Fault: Fault{
			Kind: NoKernel, Package: "CUDA", Source: cudaJLIssues + "2940", FixedIn: Parse("5.9.2"),
			Problem: "cannot compile for a GPU below sm_75 on a driver for CUDA 13, with any pin",
		},
		first: "5.9.0", end: "5.9.2", gpuBelow: cuda.V(7, 5), driverFrom: cuda.V(13, 0),
	},
	{
		// 5.9.1 has one workaround, and 5.9.7 another.
		Fault: Fault{
			Kind: SomeKernels, Package: "CUDA", Source: cudaJLIssues + "2946", FixedIn: Parse("5.9.7"),
			Problem: "emits instructions that need sm_80 from Julia 1.12 on, so some kernels, such as maximum, do not compile",
		},
		end: "5.9.1", juliaFrom: "1.12", gpuBelow: cuda.V(8, 0),
	},
	{Fault: lacksLLVM, end: "0.0.27", juliaFrom: "1.11"},
	{Fault: lacksLLVM, end: "0.0.32", juliaFrom: "1.12"},
	{Fault: lacksLLVM, end: "0.0.36", juliaFrom: "1.13"},
	{Fault: usesOldInternals, end: "0.26.7", juliaFrom: "1.11"},
	{Fault: usesOldInternals, end: "0.26.8", juliaFrom: "1.12"},
	{
		Fault: Fault{
			Kind: NoLoad, Package: gpuCompiler, Source: gpuCompilerIssue,
			Problem: "cannot compile common kernels in that Julia, such as one that calls cos",
		},
		first: "0.26.8", end: "1.4.0", juliaFrom: "1.12",
	},
	{
		Fault: Fault{
			Kind: NoLoad, Package: gpuCompiler, Source: gpuCompilerIssue, MayWork: true,
			Problem: "is older than the registry allows for that Julia, so kernels may not compile",
		},
		first: "1.4.0", end: "1.6.0", juliaFrom: "1.12", juliaEnd: "1.13",
	},
	{
		Fault: Fault{Kind: NoLoad, Package: gpuCompiler, Source: cudaJLIssues + "3019", Problem: "does not support that Julia"},
		first: "1.4.0", end: "1.7.6", juliaFrom: "1.13",
	},
	{
		Fault: Fault{Kind: NoLoad, Package: "CUDA", Source: cudaJLIssues + "3019", FixedIn: Parse("5.10.0"), Problem: "throws at load in that Julia"},
		end:   "5.10.0", juliaFrom: "1.13",
	},
	{
		Fault: Fault{
			Kind: NoLoad, Package: "PrecompileTools", Source: "https://github.com/JuliaLang/PrecompileTools.jl/releases/tag/v1.3.0",
			Problem: "throws at load before Julia 1.12",
		},
		first: "1.3.0", juliaEnd: "1.12",
	},
	{
		// The reports differ on 9.11.
		Fault: Fault{
			Kind: NoLibraryCode, Package: "CUDNN_jll", Source: cudaJLIssues + "2890",
			Problem: "has no code for a GPU below sm_75, so calls to cuDNN fail with any pin. A project that never calls cuDNN is not affected. " +
				"To use it, hold CUDNN_jll at 9.10, which needs CUDA.jl 5.8, which on this GPU needs Julia 1.11 or older",
		},
		first: "9.12.0", gpuBelow: cuda.V(7, 5),
	},
}

// The oldest and the newest Julia for which the faults are known.
var (
	OldestJulia = Version{Major: 1, Minor: 10}
	NewestJulia = Version{Major: 1, Minor: 13}
)

// Faults returns the known faults of a setup, each once.
func Faults(setup Setup) []Fault {
	var found []Fault
	for i := range faults {
		if row := &faults[i]; row.holds(&setup) && !slices.Contains(found, row.Fault) {
			found = append(found, row.Fault)
		}
	}
	return found
}

func (r *faultRow) holds(s *Setup) bool {
	switch {
	case !r.gpuBelow.IsZero() && (s.GPU.IsZero() || !s.GPU.Before(r.gpuBelow)), s.Driver.Before(r.driverFrom):
		return false
	case r.Kind == BundledDriver && (!s.TriesBundled || !DriverOf(s.Release(driverJLL), X86).StartsOn(s.Driver)):
		return false
	case r.onlyIfForced && !s.ForcesBundled, r.Kind == NoChoice && !s.Unpinned:
		return false
	case r.juliaFrom+r.juliaEnd != "" && !s.Julia.isKnownWithin(r.juliaFrom, r.juliaEnd):
		return false
	case r.with != "" && !s.Release(r.with).isKnownWithin(r.withFirst, r.withEnd):
		return false
	}
	return s.Release(r.Package).isKnownWithin(r.first, r.end)
}
