package check

import (
	"cmp"
	"slices"

	"github.com/cudapin/cudapin/artifacts"
	"github.com/cudapin/cudapin/cmd/internal/consumer"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/prefs/release"
)

// facts is all that the rules may look at.
type facts struct {
	node    *Node
	project *Project
	policy  Policy
	config  *prefs.Config

	consumer *consumer.Consumer
	world    consumer.World

	releases prefs.Releases
	// packages lists the entries of the Manifest.
	packages []prefs.Package
	cudaJL   release.CUDAJL
	hook     release.Runtime
	// offered lists the versions for which the runtime has an artifact, oldest first.
	offered []detect.Version

	// pinned is the version that the files give the runtime, or zero.
	pinned  detect.Version
	reading reading
	// localMode reports that Julia takes the system's toolkit and not an artifact.
	localMode bool
	// hookSees is the version that the JLL detects by itself, where it does so.
	hookSees detect.Version
	// outcome is nil for CUDA.jl 3 and older, and for another consumer.
	outcome *Outcome

	// toolkit is the one in effect on the node, or nil.
	toolkit *detect.Toolkit
	// ownDriver is this machine's driver, and driver the one that is judged. Either may be nil.
	ownDriver, driver *detect.Driver

	toolkitFacts

	// caches holds the precompile caches of the runtime, and then the compiler's.
	caches []judgedCache

	inventory *artifacts.Inventory
	// unreadable is the error for a Manifest or an Artifacts.toml that cannot be read.
	unreadable error
}

func gather(node *Node, project *Project, policy Policy) *facts {
	f := &facts{
		node:      node,
		project:   project,
		policy:    policy,
		config:    project.Config,
		consumer:  cmp.Or(policy.For, consumer.Julia),
		pinned:    detect.Version(project.Config.Runtime.Version.Value),
		inventory: &artifacts.Inventory{},
	}
	f.gatherReleases()
	f.gatherNode()
	if f.isForJulia() && f.cudaJL.ReadsPin {
		f.gatherOutcome()
	}
	f.gatherToolkit()
	f.qualifyLocalOutcome()
	if f.outcome != nil && !policy.SkipDepots {
		f.gatherCaches()
	}
	return f
}

func (f *facts) gatherReleases() {
	if f.isForJulia() {
		f.releases, f.unreadable = f.config.Releases()
	}
	f.packages = f.releases.Packages
	f.cudaJL = release.CUDAJLOf(f.releases.Versions.CUDA)
	f.hook = release.RuntimeOf(f.releases.Versions.Runtime)
	f.offered = versionsOf(f.hook.Toolkits(f.node.platform))
	if f.cudaJL.ReadsPin {
		f.reading = readPin(f.config.Runtime, f.hook)
		f.localMode = f.reading.local
	}
}

func (f *facts) gatherNode() {
	f.world = f.node.world(f.pinned, f.releases.Versions.Discovery)
	f.world.Program = f.policy.Program
	f.toolkit = f.node.toolkit(f.world)

	// The JLL detects CUDA 11 only where the driver works, which the GPUs here tell.
	judgesOwnGPUs := f.node.declared.GPUs == nil && !slices.Contains(f.policy.Ignore, gpuUnsupportedCode)
	f.ownDriver = f.node.ownDriver(judgesOwnGPUs || f.hookDetects() || f.policy.RequireGPU)
	f.driver = f.node.judgedDriver(f.ownDriver)
	if f.hookDetects() {
		f.hookSees = consumer.HookVersion(f.world, f.ownDriver)
	}
}

// gatherOutcome predicts from the table, and again from the JLL's own list of
// artifacts if its source is installed, since that is the better witness.
func (f *facts) gatherOutcome() {
	f.outcome = f.predict()
	choosesNothing := f.outcome.Source == report.SourceNone && f.outcome.Because == report.BecauseDriver
	if f.unreadable != nil || choosesNothing {
		return
	}
	if f.policy.SkipDepots {
		f.surveyManifest()
		return
	}
	f.surveyDepots()
	if len(f.inventory.Offered) == 0 {
		return
	}
	surveyed := f.surveyedVersion()
	f.offered = versionsOf(f.inventory.Offered)
	f.outcome = f.predict()
	if f.surveyedVersion() != surveyed {
		f.surveyDepots()
	}
}

// surveyedVersion is the version whose artifacts Julia will look for, or zero.
func (f *facts) surveyedVersion() detect.Version {
	return cmp.Or(f.reading.version, f.outcome.Version)
}

// surveyDepots finds the artifacts of the pin as this release reads it, or of the JLL's own choice.
func (f *facts) surveyDepots() {
	inventory, err := artifacts.Survey(f.configAsRead(), artifacts.Options{Env: f.project.opts.Env})
	if err != nil {
		f.unreadable = err
		return
	}
	f.inventory = inventory
}

// surveyManifest finds what needs no depot: the JLLs that local mode leaves without an artifact.
func (f *facts) surveyManifest() {
	if !f.localMode {
		return
	}
	config := f.configAsRead()
	config.Depots = nil
	// It can fail only on a package in development, which like a depot is the owner's concern.
	if inventory, err := artifacts.Survey(config, artifacts.Options{}); err == nil {
		f.inventory.Gaps = slices.DeleteFunc(inventory.Gaps, func(gap artifacts.Gap) bool { return !gap.Local })
	}
}

// configAsRead returns a copy of the preferences with the mode and version that this release takes from them.
func (f *facts) configAsRead() *prefs.Config {
	asRead := *f.config
	asRead.Runtime.Local.Value = f.localMode
	if version := f.surveyedVersion(); !version.IsZero() {
		asRead.Runtime.Version.Value = prefs.Version(version)
		asRead.Runtime.Version.State = prefs.Set
	}
	if asRead.Compiler.Follows {
		asRead.Compiler.Version = asRead.Runtime.Version
	}
	return &asRead
}

func versionsOf[Version prefs.Version | release.CUDA](list []Version) []detect.Version {
	converted := make([]detect.Version, len(list))
	for i, version := range list {
		converted[i] = detect.Version(version)
	}
	return converted
}

func (f *facts) isForJulia() bool { return f.consumer == consumer.Julia }

// usesSystem reports whether the consumer takes its toolkit from this machine
// and not from Julia's artifacts. Naming CUDA.jl with no pin asks whether it could.
func (f *facts) usesSystem() bool {
	asksWhetherItCould := f.policy.For != nil && f.pinned.IsZero()
	return f.localMode || !f.isForJulia() || asksWhetherItCould
}

// installed returns the toolkit's version, or zero.
func (f *facts) installed() detect.Version {
	if f.toolkit == nil {
		return detect.Version{}
	}
	return f.toolkit.Version
}

// hasOwnDriver reports whether a Julia that is started on this machine finds a driver.
func (f *facts) hasOwnDriver() bool {
	return f.ownDriver != nil && !f.ownDriver.Stub && !f.ownDriver.Unreachable
}

// juliaHasDriver reports the same of the judged node.
func (f *facts) juliaHasDriver() bool { return f.node.declared.Driver != nil || f.hasOwnDriver() }

// gpus returns the compute capabilities of the judged node, each once.
func (f *facts) gpus() []detect.Version {
	if f.driver == nil {
		return nil
	}
	return slices.Compact(slices.SortedFunc(slices.Values(f.driver.GPUs), detect.Version.Compare))
}

// driverCUDA returns the CUDA version of the judged node's driver, or zero.
func (f *facts) driverCUDA() detect.Version {
	if f.driver == nil {
		return detect.Version{}
	}
	return f.driver.CUDA
}

// fileLine spells a place in a file for a message.
func (f *facts) fileLine(origin prefs.Origin) string {
	return wording.FileLine(f.project.opts.Dir, origin)
}
