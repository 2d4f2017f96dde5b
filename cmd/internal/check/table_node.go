package check

import "github.com/cudapin/cudapin/cmd/internal/report"

// toolkitRules are about the system's toolkit.
var toolkitRules = []Rule{
	{
		Code:     ToolkitMissing,
		Severity: report.Warning,
		Doc:      "Local mode and no toolkit here, which is normal on a login node. With `--require-gpu` it is an error.",
		Cure:     "On a compute node, load the toolkit's module or set `CUDA_HOME`.",
		find:     toolkitMissing,
	},
	{
		Code:     "toolkit-damaged",
		Severity: report.Warning,
		Doc:      "The toolkit's libcudart cannot be loaded here, or nothing tells its version, so drift cannot be judged.",
		Cure:     "Install the toolkit again, or mend its permissions.",
		find:     toolkitDamaged,
	},
	{
		Code:     "toolkit-conflict",
		Severity: report.Warning,
		Doc: "`PATH`, the root variables and the loader lead to different versions, a library of another toolkit would be " +
			"loaded, or the toolkit mixes CUDA majors.",
		Cure: "Unload the other toolkit, or let `cudapin env` lead everything to one.",
		find: toolkitConflict,
	},
	{
		Code:     toolkitUnreachableCode,
		Severity: report.Warning,
		Doc:      "The toolkit exists, but the consumer's own search will not find it. With `--require-gpu` it is an error.",
		Cure:     "Run `eval \"$(cudapin env)\"`.",
		find:     toolkitUnreachable,
	},
	{
		Code:     componentMissingCode,
		Severity: report.Warning,
		Doc:      "The consumer needs something that is absent or cannot load. With `--for` or `--require-gpu` it is an error.",
		Cure:     "Install the packages that the finding names.",
		find:     componentMissing,
	},
	{
		Code:     componentMisplacedCode,
		Severity: report.Warning,
		Doc:      "The consumer needs something that lies where it does not look, or under a name that it does not try. With `--for` or `--require-gpu` it is an error.",
		Cure:     "Join the toolkit with `cudapin link`, and lead to that with `cudapin env`.",
		find:     componentMisplaced,
	},
	{
		Code:     "library-shadowed",
		Severity: report.Warning,
		Doc:      "Julia uses artifacts, or XLA its wheels, and a system toolkit's libraries are on `LD_LIBRARY_PATH`.",
		Cure:     "Unload the toolkit's module, or use that toolkit with `cudapin set --detect --local`.",
		find:     libraryShadowed,
	},
}

// nodeRules are about the driver and the GPUs.
var nodeRules = []Rule{
	{
		Code:           "driver-missing",
		Severity:       report.Error,
		Doc:            "`--require-gpu` is given, and there is no driver, or the driver sees no GPU.",
		Cure:           "Start the container with `--gpus` or `--nv`, or ask the scheduler for a GPU.",
		find:           driverMissing,
		holdsForAnyPin: true,
	},
	{
		Code:           "driver-stub",
		Severity:       report.Warning,
		Doc:            "The loader would take a stub for the driver.",
		Cure:           "Take the `stubs` directory out of `LD_LIBRARY_PATH`.",
		find:           driverStub,
		holdsForAnyPin: true,
	},
	{
		Code:     "driver-unusable",
		Severity: report.Error,
		Doc: "libcuda does not fit the kernel's driver or the GPU (errors 803 and 804). On WSL it is a warning that libcuda is" +
			" not WSL's own.",
		Cure:           "Take a `compat` directory out of `LD_LIBRARY_PATH`. After an upgrade of the driver, reboot.",
		find:           driverUnusable,
		holdsForAnyPin: true,
	},
	{
		Code:           "driver-unreachable",
		Severity:       report.Warning,
		Doc:            "There is a driver, and Julia's loader will not find it, as on NixOS.",
		Cure:           "Put its directory on `LD_LIBRARY_PATH`.",
		find:           driverUnreachable,
		holdsForAnyPin: true,
		onlyForJulia:   true,
	},
	{
		Code:     "driver-too-old",
		Severity: report.Error,
		Doc: "The version, or the GPU, needs a newer driver than this one or the one given with `--driver`. It is only a " +
			"warning where the forward-compatible driver of the project's CUDA_Driver_jll may serve.",
		Cure:       "`cudapin fix` pins an older version, if the project can use one. Otherwise upgrade the driver.",
		find:       driverTooOld,
		defeatsPin: true,
	},
	{
		Code:       gpuUnsupportedCode,
		Severity:   report.Error,
		Doc:        "The version, or the driver, does not support a GPU here or one given with `--gpu`.",
		Cure:       "`cudapin fix` pins a version that does. A GPU that the driver has dropped needs an older driver.",
		find:       gpuUnsupported,
		defeatsPin: true,
	},
}

// artifactRules are about what Julia will download.
var artifactRules = []Rule{
	{
		Code:         "artifact-unavailable",
		Severity:     report.Error,
		Doc:          "One of the project's JLLs has no artifact for the version and platform, so Julia gets no CUDA from it.",
		Cure:         "`cudapin fix` pins a version that they all have. To keep this one, upgrade CUDA.jl.",
		find:         artifactUnavailable,
		onlyForJulia: true,
		defeatsPin:   true,
	},
	{
		Code:     ArtifactMissing,
		Severity: report.Warning,
		Doc: "A needed artifact, or the source of its JLL, is in no depot, so an offline node will fail. One that is empty or " +
			"cannot be read fails on any node.",
		Cure: "Run `cudapin fetch` where there is a network.",
		find: artifactMissing,
	},
	{
		Code:     "local-starves-jll",
		Severity: report.Warning,
		Doc:      "Local mode leaves a package in the Manifest, such as cuDNN, cuDSS or NCCL, without its library.",
		Cure: "Load the library's module, or give it the name that the package tries with `cudapin link`. A package that only " +
			"uses its JLL, such as NCCL, needs artifacts.",
		find: localStarves,
	},
	{
		Code:     "download-remains",
		Severity: report.Note,
		Doc:      "What Julia will still download in local mode.",
		Cure:     "Run `using CUDA` once in the project where there is a network.",
		find:     downloadRemains,
	},
}
