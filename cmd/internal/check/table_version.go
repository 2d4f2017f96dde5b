package check

// versionRules are about the version, and what the project's releases make of it on a node.
var versionRules = []Rule{
	{
		Code: PinUnread, Run: pinUnread, Usually: Fails, IsForFix: true, onlyForJulia: true, isAboutFit: true,
		Doc: "CUDA.jl 3 or older has a pin; or the project's JLL will not use the mode that the pin asks for, since it does " +
			"not read that form.",
		Remedy: "`cudapin fix` writes the form that this release reads. CUDA.jl 3 must be upgraded.",
	},
	{
		Code: "version-unreleased", Run: versionUnreleased, Usually: Risk, IsForFix: true,
		Doc:    "No CUDA has this number, such as 12.7. It is only a note if the number may be a release newer than cudapin.",
		Remedy: "`cudapin fix` pins the newest version that works.",
	},
	{
		Code: VersionUnpinned, Run: versionUnpinned, Usually: Risk, IsForFix: true,
		Doc:    "There is no version, so Julia will cache whatever it finds first: in local mode, with no driver here, or with another than the declared one. Or it has a cache that cudapin cannot read.",
		Remedy: "`cudapin fix` pins one. On a login node give it the compute node's `--driver` and `--gpu`.",
	},
	{
		Code: "version-unknown", Run: versionUnknown, Usually: Fails, IsForFix: true, isAboutFit: true,
		Doc:    "Local mode, no version, and Julia's own hook can detect none.",
		Remedy: "Pin the toolkit's version: `cudapin fix` where it is installed, else `cudapin set VERSION`.",
	},
	{
		Code: Drift, Run: drift, Usually: Risk, IsForFix: true,
		Doc:    "Local mode, and the installed toolkit's major.minor is not the pinned one.",
		Remedy: "Load the pinned toolkit, or pin the installed one with `cudapin fix`.",
	},
	{
		Code: PackageUnsupported, Run: packageUnsupported, Usually: Fails, IsForFix: true, onlyForJulia: true, isAboutFit: true,
		Doc: "The Manifest's CUDA.jl refuses the driver, the version or the GPU, its JLLs do not work together, or it cannot load in this Julia. " +
			"It is only a warning for an old driver where a forward-compatible one may serve, for a Julia that is only on `PATH`, " +
			"and for a CUDA.jl that is newer than cudapin.",
		Remedy: "Run the `Pkg` command of the plan. If another version will do, `cudapin fix` pins it.",
	},
	{
		Code: "compiler-too-old", Run: compilerTooOld, Usually: Fails, IsForFix: true, onlyForJulia: true, isAboutFit: true,
		Doc:    "The ptxas of the project's CUDA_Compiler_jll cannot read the PTX that CUDA.jl writes for this runtime, so no kernel compiles.",
		Remedy: "`cudapin fix` pins a version that fits. To keep this one, update CUDA_Compiler_jll.",
	},
	{
		Code: "known-fault", Run: knownFault, Usually: Risk, IsForFix: true, onlyForJulia: true,
		Doc:    "These releases are known to fail on this node, although each is supported. The finding names the public report.",
		Remedy: "Where the forward-compatible driver is the cause, `cudapin fix` writes `compat = \"false\"`. Otherwise the finding says what to change.",
	},
	{
		Code: "jll-unpinned", Run: jllUnpinned, Usually: Risk, onlyForJulia: true,
		Doc:    "A package in the Manifest (Reactant) chooses its own CUDA, has no pin of its own, and there is no driver here.",
		Remedy: "Add the lines that the finding gives.",
	},
}

// otherRules have findings that --require, several nodes together, or Julia itself give.
var otherRules = []Rule{
	{
		Code: RequireUnmet, Usually: Fails, IsForFix: true, isAboutFit: true,
		Doc:    "The pin, or the version that will be used, is outside `--require`, or there is neither.",
		Remedy: "`cudapin fix` with the same `--require` pins a version in the range. In local mode, load another toolkit.",
	},
	{
		Code: NodeUnfit, Usually: Note,
		Doc:    "The project does not work on some node types. That is an error only if it works on none, or if `--on` asks for them.",
		Remedy: "Run it on the other types, or follow the advice. `cudapin versions` shows what each CUDA version would change.",
	},
	{
		Code: VerifyFailed, Usually: Fails,
		Doc:    "In `verify`, a step failed in Julia, or Julia was not started. It cannot be ignored.",
		Remedy: "Fix the other findings first. If there are none, give the message and `cudapin status` to your help desk.",
	},
	{
		Code: PredictionWrong, Usually: Risk,
		Doc:    "In `verify`, Julia used another version or mode than predicted, worked despite an error, or failed where `check` saw nothing wrong.",
		Remedy: "Trust Julia, and report it to cudapin's maintainers with the output of `cudapin status`.",
	},
}
