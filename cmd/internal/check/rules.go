package check

import (
	"fmt"

	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/prefs"
)

// Rule is one kind of finding.
type Rule struct {
	Code     string
	Severity report.Severity
	// Doc says when it applies, in Markdown.
	Doc  string
	find func(*facts) []Finding
	// holdsForAnyPin marks a rule that holds whatever the pin is.
	holdsForAnyPin bool
}

// one returns a single finding of the rule's own severity.
func one(at prefs.Origin, fix Fix, format string, args ...any) []Finding {
	return []Finding{{Message: fmt.Sprintf(format, args...), At: at, Fix: fix}}
}

var nowhere prefs.Origin

// Rules lists the rules in the order in which findings are reported.
var Rules = []Rule{
	{"file-invalid", report.Error, "Julia would throw on a file that it reads: bad syntax, a byte order mark, a duplicate key, TOML 1.1, a malformed UUID. " +
		"Rules that depend on the pin wait until it is mended.", fileInvalid, true},
	{"prefs-ignored", report.Error, "CUDA settings lie where Julia will not read them: the JLL is not listed, there is no project file, the table is " +
		"the wrong one, or another file or environment hides them. Hidden or misplaced settings that would change nothing are shown only by `status --explain`.", prefsIgnored, false},
	{"project-missed", report.Warning, "`exec` is about to start a Julia with no project, although the project here has a pin.", projectMissed, false},
	{"version-invalid", report.Error, "The JLL would log an error and drop the `version`.", versionInvalid, false},
	{"local-invalid", report.Error, "The JLL would log an error and drop `local`.", localInvalid, false},
	{"compat-invalid", report.Warning, "The driver's `compat` is not a boolean.", compatInvalid, false},
	{"key-unknown", report.Warning, "Nothing reads this key, such as `local_toolkit`. The finding names the nearest real one.", keyUnknown, false},
	{"local-boolean", report.Warning, "`local` is not quoted, which crashes the hooks of dependent JLLs.", localBoolean, false},
	{"legacy-local", report.Warning, "`version = \"local\"`. It is only a note when `actual_version` and `local` stand beside it.", legacyLocal, false},
	{"local-cancelled", report.Warning, "A weaker layer's local mode is lost through `__clear__` or a bare version. An explicit `local = \"false\"` is a choice.", localCancelled, false},
	{"compiler-mismatch", report.Warning, "The compiler's pin differs from the runtime's.", compilerMismatch, false},
	{"version-unpinned", report.Warning, "There is no version, so Julia will cache whatever it finds first: in local mode, or with no driver here.", versionUnpinned, false},
	{"version-unknown", report.Error, "Local mode, no version, and Julia's own hook can detect none.", versionUnknown, false},
	{"load-path-defaults", report.Warning, "`JULIA_LOAD_PATH` leaves out the project or the standard library.", loadPathDefaults, true},
	{"env-retired", report.Warning, "`JULIA_CUDA_VERSION` is set, or `JULIA_CUDA_USE_BINARYBUILDER` without local mode. CUDA.jl reads neither any more.", envRetired, false},
	{"drift", report.Warning, "Local mode, and the installed toolkit's major.minor is not the pinned one.", drift, false},
	{"require-unmet", report.Error, "The pin, or the system's toolkit where that is used, is outside `--require`, or there is neither.", requireUnmet, false},
	{"toolkit-missing", report.Warning, "Local mode and no toolkit here, which is normal on a login node.", toolkitMissing, false},
	{"toolkit-damaged", report.Warning, "The toolkit's libcudart cannot be loaded here, or nothing tells its version, so drift cannot be judged.", toolkitDamaged, false},
	{"toolkit-conflict", report.Warning, "`PATH`, the root variables and the loader lead to different versions.", toolkitConflict, false},
	{"toolkit-unreachable", report.Warning, "The toolkit exists, but the consumer's own search will not find it.", toolkitUnreachable, false},
	{"component-missing", report.Warning, "The consumer needs something that is absent. With `--for` it is an error.", componentMissing, false},
	{"component-misplaced", report.Warning, "The consumer needs something that lies where it does not look. With `--for` it is an error.", componentMisplaced, false},
	{"library-shadowed", report.Warning, "Julia uses artifacts, and a system toolkit's libraries are on `LD_LIBRARY_PATH`.", libraryShadowed, false},
	{"driver-stub", report.Warning, "The loader would take a stub for the driver.", driverStub, true},
	{"driver-too-old", report.Error, "The version cannot run on this driver, or on the one given with `--driver`.", driverTooOld, false},
	{"gpu-unsupported", report.Error, "The version cannot run on a GPU here, or on one given with `--gpu`.", gpuUnsupported, false},
	{"artifact-unavailable", report.Error, "One of the project's JLLs has no artifact for the pin and platform.", artifactUnavailable, false},
	{"artifact-missing", report.Warning, "A needed artifact, or the source of its JLL, is in no depot, so an offline node will fail.", artifactMissing, false},
	{"local-starves-jll", report.Warning, "Local mode leaves a JLL in the Manifest, such as NCCL, cuDNN or cuDSS, without its library.", localStarves, false},
	{"download-remains", report.Note, "What Julia will still download in local mode.", downloadRemains, false},
}

// Codes lists the codes of [Rules].
func Codes() []string {
	codes := make([]string, len(Rules))
	for i, rule := range Rules {
		codes[i] = rule.Code
	}
	return codes
}
