package check

import (
	"fmt"

	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/prefs/release"
)

// What the tables of releases and of hardware leave open.

func (in input) uncheckedReleases() (list []string) {
	if !in.CUDAJL.ReadsPin {
		list = append(list, "the outcome: "+in.tooOldToCheck())
	}
	if newer := in.newerThanTable(); len(newer) > 0 {
		list = append(list, "the limits of "+wording.List(newer)+": this cudapin is older than the project, so the newest rules that it knows apply")
	}
	list = append(list, in.uncheckedReactant()...)

	choosesByDriver := in.Outcome != nil && in.Outcome.Source == report.SourceArtifact && in.Outcome.Because == report.BecauseDriver
	if choosesByDriver && !in.RuntimeJLL.NeedsWorkingDriver && in.BundledDriverMayServe(in.DriverCUDA().Major+1) {
		list = append(list, "the forward-compatible driver of CUDA_Driver_jll: if it starts on this node, Julia takes a newer CUDA; a pin settles it")
	}
	return list
}

// newerThanTable names the project's packages that get the newest rules because the table has none for them.
func (in input) newerThanTable() (names []string) {
	versions := in.Releases.Versions
	for _, p := range []struct {
		name    string
		version release.Version
		isNewer bool
	}{
		{"CUDA.jl", versions.CUDA, in.CUDAJL.NewerThanTable},
		{prefs.Runtime, versions.Runtime, in.RuntimeJLL.NewerThanTable},
		{prefs.Compiler, versions.Compiler, in.CompilerJLL.NewerThanTable},
		{prefs.Driver, versions.Driver, in.DriverJLL.NewerThanTable},
		{"CUDA_Runtime_Discovery", versions.Discovery, in.Pin.Local && in.SearchIsGuess()},
	} {
		if p.isNewer {
			names = append(names, p.name+" "+p.version.String())
		}
	}
	return names
}

func (in input) tooOldToCheck() string {
	return in.CUDAJLName() + " chooses when it runs, and cudapin can tell which CUDA it gets only from 4.0 on"
}

func (in input) uncheckedHardware() (list []string) {
	if in.Driver != nil && in.Driver.IsNewerThanTable() {
		list = append(list, fmt.Sprintf("driver %s: it is newer than this cudapin, which knows only that it runs CUDA %s; --driver also takes the CUDA version that nvidia-smi shows",
			in.Driver.Version, in.Driver.CUDA))
	}
	known := release.Toolkits()
	if version := in.VersionInUse(); version.Compare(known[len(known)-1]) > 0 {
		list = append(list, "the GPUs that CUDA "+version.String()+" supports: it is newer than this cudapin")
	}
	for _, gpu := range in.GPUs() {
		if !cuda.SupportOf(gpu).IsKnown() {
			list = append(list, gpu.SM()+": this cudapin does not know which toolkits support it")
		}
	}
	return list
}
