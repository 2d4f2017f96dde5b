package check

// The rules, in the order in which they report. findings.md says what each code means.

// fileRules are about where the settings stand.
var fileRules = []Rule{
	{Code: FileInvalid, Run: fileInvalid, Usually: Fails, holdsForAnyPin: true},
	{Code: "manifest-damaged", Run: manifestDamaged, Usually: Fails, holdsForAnyPin: true, onlyForJulia: true},
	{Code: PrefsIgnored, Run: prefsIgnored, Usually: Fails, IsForFix: true},
	{Code: ProjectMissing, Run: projectMissing, Usually: Fails, holdsForAnyPin: true},
	{Code: ProjectMissed, Run: projectMissed, Usually: Risk},
	{Code: "key-unknown", Run: keyUnknown, Usually: Risk, IsForFix: true},
	{Code: LoadPathDefaults, Run: loadPathDefaults, Usually: Risk, holdsForAnyPin: true},
	{Code: "env-retired", Run: envRetired, Usually: Risk},
}

// pinRules are about what the settings say.
var pinRules = []Rule{
	{Code: "version-invalid", Run: versionInvalid, Usually: Fails, IsForFix: true},
	{Code: "local-invalid", Run: localInvalid, Usually: Fails, IsForFix: true},
	{Code: "compat-invalid", Run: compatInvalid, Usually: Risk},
	{Code: "local-boolean", Run: localBoolean, Usually: Risk, IsForFix: true},
	{Code: "legacy-local", Run: legacyLocal, Usually: Risk},
	{Code: "local-cancelled", Run: localCancelled, Usually: Risk},
	{Code: "compiler-mismatch", Run: compilerMismatch, Usually: Risk, IsForFix: true},
	{Code: "test-unpinned", Run: testUnpinned, Usually: Note, onlyForJulia: true},
}

// versionRules are about the version, and what the project's releases make of it on a node.
var versionRules = []Rule{
	{Code: PinUnread, Run: pinUnread, Usually: Fails, IsForFix: true, onlyForJulia: true, isAboutFit: true},
	{Code: "version-unreleased", Run: versionUnreleased, Usually: Risk, IsForFix: true},
	{Code: VersionUnpinned, Run: versionUnpinned, Usually: Risk, IsForFix: true},
	{Code: "version-unknown", Run: versionUnknown, Usually: Fails, IsForFix: true, isAboutFit: true},
	{Code: Drift, Run: drift, Usually: Risk, IsForFix: true},
	{Code: PackageUnsupported, Run: packageUnsupported, Usually: Fails, IsForFix: true, onlyForJulia: true, isAboutFit: true},
	{Code: "compiler-too-old", Run: compilerTooOld, Usually: Fails, IsForFix: true, onlyForJulia: true, isAboutFit: true},
	{Code: KnownFault, Run: knownFault, Usually: Risk, IsForFix: true, onlyForJulia: true},
	{Code: JLLUnpinned, Run: jllUnpinned, Usually: Risk, IsForFix: true, onlyForJulia: true},
}

// toolkitRules are about the system's toolkit.
var toolkitRules = []Rule{
	{Code: ToolkitMissing, Run: toolkitMissing, Usually: Risk},
	{Code: "toolkit-damaged", Run: toolkitDamaged, Usually: Risk},
	{Code: "toolkit-conflict", Run: toolkitConflict, Usually: Risk},
	{Code: ToolkitUnreachable, Run: toolkitUnreachable, Usually: Fails},
	{Code: ComponentMissing, Run: componentMissing, Usually: Fails},
	{Code: ComponentMisplaced, Run: componentMisplaced, Usually: Fails},
	{Code: "library-shadowed", Run: libraryShadowed, Usually: Risk},
}

// driverRules are about whether the driver starts, and goes with the version and the GPUs.
var driverRules = []Rule{
	{Code: DriverMissing, Run: driverMissing, Usually: Fails, holdsForAnyPin: true, holdsWithoutCUDA: true},
	{Code: "driver-stub", Run: driverStub, Usually: Fails, holdsForAnyPin: true},
	{Code: "driver-unusable", Run: driverUnusable, Usually: Fails, holdsForAnyPin: true, holdsWithoutCUDA: true},
	{Code: "driver-unreachable", Run: driverUnreachable, Usually: Fails, holdsForAnyPin: true, onlyForJulia: true},
	{Code: "driver-too-old", Run: driverTooOld, Usually: Fails, IsForFix: true, isAboutFit: true},
	{Code: GPUUnsupported, Run: gpuUnsupported, Usually: Fails, IsForFix: true, isAboutFit: true},
}

// artifactRules are about what Julia will download.
var artifactRules = []Rule{
	{Code: ArtifactUnavailable, Run: artifactUnavailable, Usually: Fails, IsForFix: true, onlyForJulia: true, isAboutFit: true},
	{Code: ArtifactMissing, Run: artifactMissing, Usually: Risk},
	{Code: LocalStarvesJLL, Run: localStarvesJLL, Usually: Risk, onlyForJulia: true},
	{Code: "download-remains", Run: downloadRemains, Usually: Note},
}

// cacheRules are about what Julia has already precompiled.
var cacheRules = []Rule{
	{Code: CacheStale, Run: cacheStale, Usually: Fails, IsForFix: true},
	{Code: CacheDamaged, Run: cacheDamaged, Usually: Fails, IsForFix: true, holdsForAnyPin: true},
	{Code: CacheReadOnly, Run: cacheReadOnly, Usually: Fails},
	{Code: NotPrecompiled, Run: notPrecompiled, Usually: Note},
}

// otherRules have findings that --require, several nodes together, or Julia itself give.
var otherRules = []Rule{
	{Code: RequireUnmet, Usually: Fails, IsForFix: true, isAboutFit: true},
	{Code: NodeUnfit, Usually: Risk},
	{Code: VerifyFailed, Usually: Fails},
	{Code: PredictionWrong, Usually: Risk},
}
