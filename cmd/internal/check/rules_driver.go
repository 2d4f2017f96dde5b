package check

import (
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/detect"
)

// The rules about whether this machine's driver starts.

func driverMissing(p *Pass) {
	if !p.Node.NeedsGPU || !p.Node.UsesOwnDriver {
		return
	}
	noGPU := Finding{Effect: Fails, Fix: Fix{Advice: "a container needs --gpus or --nv, and a job must ask for a GPU"}}
	switch driver := p.Machine.Driver; {
	case driver == nil:
		p.Report(noGPU, "a GPU is required, but there is no driver here")
	case driver.Stub:
		p.Report(noGPU, "a GPU is required, but the only driver here is a stub (%s)", driver.Path)
	case driver.Unreachable && p.IsForJulia():
		p.Report(Finding{Effect: Fails, Fix: p.reachDriver()}, "a GPU is required, but Julia will not find the driver in %s", driver.Dir)
	case driver.GPUs == nil || driver.ListsGPU():
	case driver.Fault != detect.NoFault:
		// The reason is then the fault's, which driver-unusable gives.
		p.Report(noGPU, "a GPU is required, but none is visible")
	default:
		p.Report(noGPU, "a GPU is required, but %s", driver.Reason)
	}
}

// needsOwnDriver reports whether CUDA.jl is to use this machine's GPU. Elsewhere a job may run well without the driver.
func (p *Pass) needsOwnDriver() bool {
	return p.HasCUDAJL && p.Node.UsesOwnDriver && p.Machine.Driver.HasDevice
}

func driverUnusable(p *Pass) {
	driver := p.Machine.Driver
	if driver == nil || !p.Node.UsesOwnDriver || (p.UsesNoCUDA() && !p.Node.NeedsGPU) {
		return
	}
	fix := Fix{Env: p.withoutEntries(func(entry predict.LoaderEntry) bool { return entry.Dir == driver.Dir })}
	effect := failsIf(p.needsOwnDriver() || (p.Node.NeedsGPU && driver.Fault != detect.NoFault))
	switch {
	case driver.Fault == detect.GPUNotEligible:
		p.Report(Finding{Effect: Fails, Fix: fix}, "%s is a forward-compatible driver library, which cannot run on this GPU (error 804)", driver.Path)
	case driver.Fault == detect.KernelMismatch:
		if fix.Env == "" {
			fix.Advice = "after an upgrade of the driver the node needs a reboot"
		}
		p.Report(Finding{Effect: Fails, Fix: fix}, "%s does not fit %s (error 803)", driver.Path, strings.TrimSpace("the kernel's driver "+driver.Kernel))
	case driver.HidesWSL:
		p.Report(Finding{Effect: effect, Fix: fix}, "this is WSL, where only the driver in /usr/lib/wsl/lib works, but the loader takes %s", driver.Path)
	case driver.Fault == detect.NoAnswer:
		p.Report(Finding{Effect: effect}, "the driver does not work on this node: %s", driver.Reason)
	case driver.Fault != detect.NoFault:
		p.Report(Finding{Effect: effect}, "the driver does not work on this node: cuInit fails with error %d (%s)", driver.Fault, driver.Reason)
	}
}

func driverUnreachable(p *Pass) {
	if driver := p.Machine.Driver; driver != nil && driver.Unreachable {
		p.Report(Finding{Effect: failsIf(p.needsOwnDriver()), Fix: p.reachDriver()}, "the driver is in %s, where Julia's loader does not look", driver.Dir)
	}
}

// reachDriver proposes to put the driver's directory first on the loader's path. That keeps what other steps do to the path.
func (p *Pass) reachDriver() Fix {
	const name = predict.LoaderVariable
	return Fix{Run: export(name, p.Machine.Driver.Dir) + `"${` + name + `:+:$` + name + `}"`}
}

func driverStub(p *Pass) {
	if driver := p.Machine.Driver; driver != nil && driver.Stub {
		fix := Fix{Env: p.withoutEntries(func(entry predict.LoaderEntry) bool { return entry.HasDriver })}
		p.Report(Finding{Effect: failsIf(p.needsOwnDriver()), Fix: fix}, "the loader would take %s for the driver, but it is only a stub for linking", driver.Path)
	}
}
