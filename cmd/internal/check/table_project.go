package check

// fileRules are about where the settings stand.
var fileRules = []Rule{
	{
		Code: FileInvalid, Run: fileInvalid, Usually: Fails, holdsForAnyPin: true,
		Doc: "Julia would throw on a file that it reads: bad syntax, a byte order mark, a duplicate key, TOML 1.1, a malformed" +
			" UUID. Rules that depend on the pin wait until it is corrected.",
		Remedy: "Correct the line that the finding names.",
	},
	{
		Code: "manifest-damaged", Run: manifestDamaged, Usually: Fails, holdsForAnyPin: true, onlyForJulia: true,
		Doc: "The Manifest has a malformed UUID, or has a package twice, as after a merge. Julia still finds the JLLs and " +
			"their pin, but `using CUDA` throws.",
		Remedy: "Correct or remove the entry that the finding names, or delete the Manifest and run `Pkg.instantiate()`.",
	},
	{
		Code: PrefsIgnored, Run: prefsIgnored, Usually: Fails, IsForFix: true,
		Doc: "CUDA settings lie where Julia will not read them: the JLL is not listed, there is no project file, the table is " +
			"the wrong one, another file or environment hides them, or a loaded site is not on the load path. Hidden or " +
			"misplaced settings that would change nothing are shown only by `status --explain`.",
		Remedy: "`cudapin fix` writes the project's settings where Julia reads them. A site must be fixed by its admin, or loaded " +
			"again after whatever sets `JULIA_LOAD_PATH`.",
	},
	{
		Code: ProjectMissing, Run: projectMissing, Usually: Risk, holdsForAnyPin: true,
		Doc: "The project that was named, or an absolute entry of `JULIA_LOAD_PATH`, does not exist. Julia says nothing, and " +
			"goes on without its pin.",
		Remedy: "Correct the path, or mount the directory.",
	},
	{
		Code: ProjectMissed, Run: projectMissed, Usually: Risk,
		Doc:    "`exec` is about to start a Julia with no project, although the project here has a pin.",
		Remedy: "Give julia `--project`, or set `JULIA_PROJECT`.",
	},
	{
		Code: "key-unknown", Run: keyUnknown, Usually: Risk, IsForFix: true,
		Doc:    "Nothing reads this key, such as `local_toolkit`. The finding names the nearest real one.",
		Remedy: "`cudapin fix` moves a misspelt key's value to the real key. Remove any other.",
	},
	{
		Code: LoadPathDefaults, Run: loadPathDefaults, Usually: Risk, holdsForAnyPin: true,
		Doc:    "`JULIA_LOAD_PATH` leaves out the project or the standard library.",
		Remedy: "Start the variable with a colon: an empty entry brings Julia's defaults.",
	},
	{
		Code: "env-retired", Run: envRetired, Usually: Risk,
		Doc: "`JULIA_CUDA_VERSION` is set, or `JULIA_CUDA_USE_BINARYBUILDER` without local mode. CUDA.jl 4 and later read " +
			"neither.",
		Remedy: "Say the same with `cudapin set VERSION` or `cudapin set --local`, and unset the variable.",
	},
}

// pinRules are about what the settings say.
var pinRules = []Rule{
	{
		Code: "version-invalid", Run: versionInvalid, Usually: Fails, IsForFix: true,
		Doc:    "The JLL cannot read the `version`.",
		Remedy: "`cudapin fix` writes it as a string such as \"12.4\".",
	},
	{
		Code: "local-invalid", Run: localInvalid, Usually: Fails, IsForFix: true,
		Doc:    "The JLL would log an error and drop `local`.",
		Remedy: "`cudapin fix` writes \"true\" or \"false\".",
	},
	{
		Code: "compat-invalid", Run: compatInvalid, Usually: Risk,
		Doc:    "The driver's `compat`, or else `JULIA_CUDA_USE_COMPAT`, is not a boolean.",
		Remedy: "Make it true or false.",
	},
	{
		Code: "local-boolean", Run: localBoolean, Usually: Risk, IsForFix: true,
		Doc:    "`local` is not quoted, which crashes the hooks of dependent JLLs.",
		Remedy: "`cudapin fix` quotes it.",
	},
	{
		Code: "legacy-local", Run: legacyLocal, Usually: Risk,
		Doc: "`version = \"local\"` in a project that is past CUDA.jl 4. It is only a note when `actual_version` and `local` " +
			"stand beside it.",
		Remedy: "`cudapin set --local` writes the present form.",
	},
	{
		Code: "local-cancelled", Run: localCancelled, Usually: Risk,
		Doc: "A weaker layer's local mode is lost through `__clear__` or a bare version. An explicit `local = \"false\"` is a " +
			"choice.",
		Remedy: "Choose with `cudapin set --local` or `cudapin set --no-local`.",
	},
	{
		Code: "compiler-mismatch", Run: compilerMismatch, Usually: Risk, IsForFix: true,
		Doc:    "The compiler's pin differs from the runtime's, in a release that reads the compiler's own table.",
		Remedy: "`cudapin fix` gives both the same pin.",
	},
	{
		Code: "test-unpinned", Run: testUnpinned, Usually: Note, onlyForJulia: true,
		Doc:    "The project has tests, and `Pkg.test` will not see its pin.",
		Remedy: "Run `cudapin set --tests`.",
	},
}
