package check

// toolkitRules are about the system's toolkit.
var toolkitRules = []Rule{
	{
		Code: ToolkitMissing, Run: toolkitMissing, Usually: Risk,
		Doc:    "Local mode and no toolkit here, which is normal on a login node. Where a GPU answers, or with `--require-gpu`, it is an error.",
		Remedy: "On a compute node, load the toolkit's module or set `CUDA_HOME`.",
	},
	{
		Code: "toolkit-damaged", Run: toolkitDamaged, Usually: Risk,
		Doc:    "The toolkit's libcudart cannot be loaded here, or nothing tells its version, so it cannot be compared with the pin.",
		Remedy: "Install the toolkit again, or fix its permissions.",
	},
	{
		Code: "toolkit-conflict", Run: toolkitConflict, Usually: Risk,
		Doc: "`PATH`, the root variables and the loader point to different versions, a library of another toolkit would be " +
			"loaded, or the toolkit mixes CUDA majors.",
		Remedy: "Unload the other toolkit, or let `cudapin env` point everything to one.",
	},
	{
		Code: ToolkitUnreachable, Run: toolkitUnreachable, Usually: Risk,
		Doc:    "The toolkit exists, but the consumer's own search will not find it. With `--require-gpu` it is an error.",
		Remedy: "Run `eval \"$(cudapin env)\"`.",
	},
	{
		Code: ComponentMissing, Run: componentMissing, Usually: Risk,
		Doc:    "The consumer needs something that is absent or cannot load. With `--for` or `--require-gpu` it is an error.",
		Remedy: "Install the packages that the finding names.",
	},
	{
		Code: ComponentMisplaced, Run: componentMisplaced, Usually: Risk,
		Doc:    "The consumer needs something that lies where it does not look, or under a name that it does not try. With `--for` or `--require-gpu` it is an error.",
		Remedy: "Join the toolkit with `cudapin link`, and point to that with `cudapin env`.",
	},
	{
		Code: "library-shadowed", Run: libraryShadowed, Usually: Risk,
		Doc:    "Julia uses artifacts, or XLA its wheels, and a system toolkit's libraries are on `LD_LIBRARY_PATH`.",
		Remedy: "Unload the toolkit's module, or use that toolkit with `cudapin set --detect --local`.",
	},
}

// driverRules are about whether the driver starts, and goes with the version and the GPUs.
var driverRules = []Rule{
	{
		Code: DriverMissing, Run: driverMissing, Usually: Fails, holdsForAnyPin: true, holdsWithoutCUDA: true,
		Doc:    "`--require-gpu` is given, and there is no driver, no GPU device, or no GPU that `CUDA_VISIBLE_DEVICES` leaves visible.",
		Remedy: "Start the container with `--gpus` or `--nv`, or ask the scheduler for a GPU.",
	},
	{
		Code: "driver-stub", Run: driverStub, Usually: Risk, holdsForAnyPin: true,
		Doc:    "The loader would take a stub for the driver.",
		Remedy: "Take the `stubs` directory out of `LD_LIBRARY_PATH`.",
	},
	{
		Code: "driver-unusable", Run: driverUnusable, Usually: Fails, holdsForAnyPin: true, holdsWithoutCUDA: true,
		Doc: "libcuda does not fit the kernel's driver or the GPU (errors 803 and 804). Any other failure of `cuInit` or NVML" +
			" is a warning, and an error under `--require-gpu`. On WSL it is a warning that libcuda is not WSL's own.",
		Remedy: "Take a `compat` directory out of `LD_LIBRARY_PATH`. After an upgrade of the driver, reboot." +
			" For other errors, use another node and tell the admin.",
	},
	{
		Code: "driver-unreachable", Run: driverUnreachable, Usually: Risk, holdsForAnyPin: true, onlyForJulia: true,
		Doc:    "There is a driver, and Julia's loader will not find it, as on NixOS.",
		Remedy: "Put its directory on `LD_LIBRARY_PATH`.",
	},
	{
		Code: "driver-too-old", Run: driverTooOld, Usually: Fails, IsForFix: true, isAboutFit: true,
		Doc: "The version, Reactant's own CUDA or the GPU needs a newer driver than this one or the one given with `--driver`. It is only a " +
			"warning where the forward-compatible driver of the project's CUDA_Driver_jll may serve, or the driver is newer than cudapin.",
		Remedy: "`cudapin fix` pins an older version, if the project can use one. Otherwise upgrade the driver.",
	},
	{
		Code: GPUUnsupported, Run: gpuUnsupported, Usually: Fails, IsForFix: true, isAboutFit: true,
		Doc:    "The version, Reactant's own CUDA or the driver does not support a GPU here or one given with `--gpu`.",
		Remedy: "`cudapin fix` pins a version that does. A GPU that the driver has dropped needs an older driver.",
	},
}

// artifactRules are about what Julia will download.
var artifactRules = []Rule{
	{
		Code: ArtifactUnavailable, Run: artifactUnavailable, Usually: Fails, IsForFix: true, onlyForJulia: true, isAboutFit: true,
		Doc:    "One of the project's JLLs has no artifact for the version and platform, so Julia gets no CUDA from it.",
		Remedy: "`cudapin fix` pins a version that they all have. To keep this one, upgrade CUDA.jl.",
	},
	{
		Code: ArtifactMissing, Run: artifactMissing, Usually: Risk,
		Doc: "A needed artifact, or the source of its JLL, is in no depot, so an offline node will fail. One that is empty or " +
			"cannot be read fails on any node. With `--offline` it is an error.",
		Remedy: "Run `cudapin fetch` where there is a network.",
	},
	{
		Code: "local-starves-jll", Run: localStarvesJLL, Usually: Risk, onlyForJulia: true,
		Doc: "Local mode leaves a package in the Manifest, such as cuDNN, cuDSS or NCCL, without its library.",
		Remedy: "Load the library's module, or give it the name that the package tries with `cudapin link`. A package that only " +
			"uses its JLL, such as NCCL, needs artifacts.",
	},
	{
		Code: "download-remains", Run: downloadRemains, Usually: Note,
		Doc:    "What Julia will still download in local mode. With `--offline` it is an error.",
		Remedy: "Run `using CUDA` once in the project where there is a network.",
	},
}

// cacheRules are about what Julia has already precompiled.
var cacheRules = []Rule{
	{
		Code: CacheStale, Run: cacheStale, Usually: Risk, IsForFix: true,
		Doc: "Julia will reuse a precompile cache that holds no CUDA although there is a driver, another version than the pin " +
			"or the local toolkit, or the other mode. It is no error, since on another CPU Julia may recompile after all.",
		Remedy: "`cudapin fix` writes a pin, which makes Julia recompile. Where no pin does that, it removes the file from the " +
			"first depot. `Base.compilecache` does not always replace the file.",
	},
	{
		Code: "cache-damaged", Run: cacheDamaged, Usually: Risk, IsForFix: true, holdsForAnyPin: true,
		Doc:    "A precompile cache is cut off or corrupt in its header, so Julia throws until it is removed.",
		Remedy: "`cudapin fix` removes it from the first depot. In another depot, its owner must.",
	},
	{
		Code: CacheReadOnly, Run: cacheReadOnly, Usually: Risk,
		Doc:    "A JLL has precompile caches, none fits this pin, and the first depot cannot be written, so Julia will fail.",
		Remedy: "Precompile with this pin where the depot can be written, or put a writable directory first in `JULIA_DEPOT_PATH`.",
	},
}
