package check

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/prefs/release"
)

// The rules about the releases in the Manifest.

func pinUnread(f *facts) []Finding {
	pin := f.config.Runtime
	if !f.cudaJL.ReadsPin {
		if f.pinned.IsZero() && !pin.Local.Value {
			return nil
		}
		at := cmp.Or(pin.Version.Origin, pin.Local.Origin)
		findings := one(at, Fix{}, "%s reads no preference, so the pin (%s) does nothing; it takes JULIA_CUDA_VERSION and JULIA_CUDA_USE_BINARYBUILDER",
			f.cudaJLName(), f.fileLine(at))
		findings[0].Needs = "CUDA.jl 4 or later"
		return findings
	}
	if pin.Local.Value == f.localMode {
		return nil
	}

	at := pin.Local.Origin
	if f.localMode {
		return one(at, f.setMode(false), `the pin asks for artifacts (%s), but %s reads only version = "local" (%s), and will use the system's toolkit`,
			f.fileLine(at), f.runtimeName(), f.fileLine(pin.Legacy))
	}
	reads := `local = "true", in quotes`
	if !f.hook.ReadsLocal {
		reads = `version = "local"`
	}
	return one(at, f.setMode(true), "the pin asks for local mode (%s), but %s reads only %s, and will not use the system's toolkit",
		f.fileLine(at), f.runtimeName(), reads)
}

func (f *facts) cudaJLName() string { return "CUDA.jl " + f.cudaJL.Version.String() }

func packageUnsupported(f *facts) []Finding {
	if f.cudaJL.Version.IsZero() || !f.cudaJL.ReadsPin {
		return nil
	}
	var findings []Finding
	add := func(problem string, accepts func(release.CUDAJL) bool) *Finding {
		needs := f.releasesThat(accepts)
		message := f.cudaJLName() + " " + problem
		if needs != "" {
			message += "; " + needs + " would do"
		}
		findings = append(findings, Finding{Message: message, At: f.cudaJLOrigin(), Needs: needs})
		return &findings[len(findings)-1]
	}

	if problem := f.driverRefusal(f.cudaJL); problem != "" {
		finding := add(problem, f.acceptsNode)
		isTooOld := f.driverCUDA().Compare(detect.Version(f.cudaJL.OldestDriver)) < 0
		// A newer driver is the smaller step, if the GPUs can have one.
		if isTooOld && f.acceptsGPUs(f.cudaJL) {
			finding.Needs = driverNeeded(f.driver, detect.Version(f.cudaJL.OldestDriver)) + " or later"
		}
		if isTooOld && f.forwardCompatibleMayServe(f.cudaJL.OldestDriver.Major) {
			finding.Severity = report.Warning
			finding.Message = f.cudaJLName() + " " + problem + forwardCompatibleCaveat
		}
	}
	for _, gpu := range f.gpus() {
		if problem := gpuRefusal(f.cudaJL, gpu); problem != "" {
			add(problem, f.acceptsNode)
		}
	}
	if problem := f.versionRefusal(f.cudaJL); problem != "" {
		finding := add(problem, func(other release.CUDAJL) bool { return f.acceptsNode(other) && f.versionRefusal(other) == "" })
		finding.Fix, finding.Cause = Fix{AnyVersion: true}, CauseVersion
		finding.Brief = f.cudaJLName() + " " + problem
	}
	return findings
}

// cudaJLOrigin returns CUDA.jl's entry in the Manifest.
func (f *facts) cudaJLOrigin() prefs.Origin {
	for _, p := range f.packages {
		if p.Name == "CUDA" || p.Name == "CUDACore" {
			return p.Origin
		}
	}
	return nowhere
}

// driverRefusal says why a release refuses the judged driver, or is "".
func (f *facts) driverRefusal(cudaJL release.CUDAJL) string {
	driver := f.driverCUDA()
	switch {
	case driver.IsZero():
	case driver.Compare(detect.Version(cudaJL.OldestDriver)) < 0:
		return fmt.Sprintf("needs a driver for CUDA %s or later, but the driver is %s", cudaJL.OldestDriver, describeDriver(f.driver))
	case cudaJL.NewestDriverMajor != 0 && driver.Major > cudaJL.NewestDriverMajor:
		return fmt.Sprintf("refuses any driver newer than CUDA %d's, but the driver is %s", cudaJL.NewestDriverMajor, describeDriver(f.driver))
	}
	return ""
}

// gpuRefusal says why a release refuses a GPU, or is "".
func gpuRefusal(cudaJL release.CUDAJL, gpu detect.Version) string {
	switch oldest := detect.Version(cudaJL.OldestGPU); {
	case gpu.Compare(oldest) < 0:
		return fmt.Sprintf("needs %s or later, but the GPU is %s", smName(oldest), smName(gpu))
	case !cudaJL.KnowsGPU(release.CUDA(gpu)):
		return "cannot compile for " + smName(gpu)
	}
	return ""
}

// versionRefusal says why a release refuses the version in use, or is "".
func (f *facts) versionRefusal(cudaJL release.CUDAJL) string {
	version := f.versionInUse()
	if version.IsZero() {
		return ""
	}
	if version.Compare(detect.Version(cudaJL.OldestToolkit)) < 0 {
		return fmt.Sprintf("needs CUDA %s or later, but would get %s", cudaJL.OldestToolkit, version)
	}
	// Where it refuses the driver that is there, that has been said.
	needsRefusedDriver := cudaJL.NewestDriverMajor != 0 && version.Major > cudaJL.NewestDriverMajor
	if needsRefusedDriver && f.driverCUDA().Major <= cudaJL.NewestDriverMajor {
		return fmt.Sprintf("refuses every driver that can run CUDA %s", version)
	}
	for _, gpu := range f.gpus() {
		if cudaJL.RefusesPair(release.CUDA(gpu), release.CUDA(version)) {
			return fmt.Sprintf("refuses CUDA %s on %s", version, smName(gpu))
		}
	}
	return ""
}

func (f *facts) acceptsNode(cudaJL release.CUDAJL) bool {
	return f.acceptsGPUs(cudaJL) && f.driverRefusal(cudaJL) == ""
}

func (f *facts) acceptsGPUs(cudaJL release.CUDAJL) bool {
	return !slices.ContainsFunc(f.gpus(), func(gpu detect.Version) bool { return gpuRefusal(cudaJL, gpu) != "" })
}

// cudaJLReleases reads the table once. The list is shared, and must not be changed.
var cudaJLReleases = sync.OnceValue(release.CUDAJLs)

// releasesThat names the newest run of CUDA.jl's releases for which accepts holds, or is "".
func (f *facts) releasesThat(accepts func(release.CUDAJL) bool) string {
	all := cudaJLReleases()
	end := len(all)
	for end > 0 && !accepts(all[end-1]) {
		end--
	}
	start := end
	for start > 0 && accepts(all[start-1]) {
		start--
	}
	switch {
	case start == end:
		return ""
	case end == len(all):
		return fmt.Sprintf("CUDA.jl %s or later", all[start].Version)
	case start == 0:
		return fmt.Sprintf("a CUDA.jl older than %s", all[end].Version)
	}
	return fmt.Sprintf("a CUDA.jl from %s on and older than %s", all[start].Version, all[end].Version)
}

// releasesWithArtifact names the releases of CUDA.jl whose JLL has a version, or is "".
func (f *facts) releasesWithArtifact(version detect.Version) string {
	return f.releasesThat(func(cudaJL release.CUDAJL) bool {
		hook := release.RuntimeOf(release.Packages{CUDA: cudaJL.Version}.Inferred().Runtime)
		takesIt := version.Compare(detect.Version(cudaJL.OldestToolkit)) >= 0
		return takesIt && slices.Contains(hook.Toolkits(f.node.platform), release.CUDA(version))
	})
}

func versionUnreleased(f *facts) []Finding {
	pinned := release.CUDA(f.pinned)
	if f.pinned.IsZero() || pinned.Exists() || f.installed() == f.pinned || slices.Contains(f.offered, f.pinned) {
		return nil
	}
	if slices.ContainsFunc(f.world.Machine.Toolkits(), func(toolkit *detect.Toolkit) bool { return toolkit.Version == f.pinned }) {
		return nil
	}
	at := f.config.Runtime.Version.Origin
	if f.mayBeNew(f.pinned) {
		findings := one(at, Fix{}, "CUDA %s (%s) is newer than any release that this cudapin knows", f.pinned, f.fileLine(at))
		findings[0].Severity = report.Note
		return findings
	}
	findings := one(at, Fix{AnyVersion: true}, "there is no CUDA %s (%s)", f.pinned, f.fileLine(at))
	findings[0].Cause = CauseVersion
	return findings
}

// Reactant_jll chooses its own CUDA, from keys and variables of its own. This
// follows that package's .pkg/platform_augmentation.jl.
const (
	reactant     = "Reactant_jll"
	reactantUUID = "0192cb87-2b54-54ad-80e0-3be72ad8a3c0"
)

func jllUnpinned(f *facts) []Finding {
	index := slices.IndexFunc(f.packages, func(p prefs.Package) bool { return p.Name == reactant })
	if index < 0 {
		return nil
	}
	gpu := cmp.Or(f.node.env("REACTANT_GPU"), f.config.Preference(reactantUUID, "gpu").Value)
	gpuVersion := cmp.Or(f.node.env("REACTANT_GPU_VERSION"), f.config.Preference(reactantUUID, "gpu_version").Value)
	var problem string
	switch {
	case gpu == "" && !f.hasOwnDriver():
		problem = "with no driver here it will cache that there is no GPU"
	case gpu == "cuda" && gpuVersion == "":
		problem = `gpu = "cuda" is not enough without gpu_version`
	default:
		return nil
	}
	// It has one build for each CUDA major.
	build := "12.9"
	if f.versionInUse().Major >= 13 {
		build = "13.0"
	}
	return one(f.packages[index].Origin, Fix{}, "%s chooses its own CUDA, and %s; "+
		`add gpu = "cuda" and gpu_version = %q under [%s] in LocalPreferences.toml, and %s = %q under [extras] in Project.toml`,
		reactant, problem, build, reactant, reactant, reactantUUID)
}
