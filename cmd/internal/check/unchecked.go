package check

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/cudapin/cudapin/artifacts"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/prefs"
)

// Unchecked says what could not be judged, so that "no findings" is never more than is known.
func (r *Result) Unchecked() []string {
	f := r.facts
	var list []string
	if f.isForJulia() {
		list = append(list, f.uncheckedReleases()...)
	}
	if f.audit != nil && f.audit.LacksPython {
		list = append(list, "the Python environment: no Python on PATH has "+f.consumer.Title)
	}
	list = append(list, r.uncheckedCaches()...)
	return append(list, f.uncheckedNode()...)
}

// Caveat says why a silent check would mislead, or is "". The project's CUDA.jl may be too
// old to be judged, its only Manifest may be for another Julia, or Julia may be unable to precompile.
func (r *Result) Caveat() string {
	if !r.facts.cudaJL.ReadsPin {
		return r.facts.tooOldToJudge()
	}
	return cmp.Or(r.facts.unusedManifest(), r.facts.cannotPrecompile())
}

func (f *facts) tooOldToJudge() string {
	return f.cudaJLName() + " chooses when it runs, and cudapin can tell which CUDA it gets only from 4.0 on"
}

func (f *facts) unusedManifest() string {
	if !f.isForJulia() || f.releases.Manifest != "" {
		return ""
	}
	var names []string
	for _, path := range f.config.UnusedManifests() {
		names = append(names, filepath.Base(path))
	}
	if len(names) == 0 {
		return ""
	}
	return fmt.Sprintf(
		"Julia %s does not use %s, so the newest CUDA.jl is assumed; --julia names another Julia",
		f.config.Julia.Version, wording.List(names))
}

func (f *facts) uncheckedReleases() []string {
	var list []string
	switch unused := f.unusedManifest(); {
	case unused != "":
		list = append(list, "the project's releases: "+unused)
	case f.releases.Manifest == "":
		list = append(list, "the project's releases: there is no Manifest, so the newest CUDA.jl is assumed")
	case len(f.releases.Own) == 0:
		list = append(list, "the project's releases: the Manifest has no CUDA.jl, so the newest is assumed")
	case !f.cudaJL.ReadsPin:
		list = append(list, "the outcome: "+f.tooOldToJudge())
	case f.cudaJL.NewerThanTable:
		list = append(list, "the limits of "+f.cudaJLName()+": it is newer than this cudapin, so the newest rules known apply")
	case f.hook.NewerThanTable:
		list = append(list, "the limits of "+f.runtimeName()+": it is newer than this cudapin, so the newest rules known apply")
	}

	var notInstalled []string
	for _, source := range f.inventory.Sources {
		if source.State == artifacts.Missing {
			notInstalled = append(notInstalled, source.Package)
		}
	}
	if len(notInstalled) > 0 {
		list = append(list, "the artifacts of packages that are not installed: "+wording.List(notInstalled))
	}

	choosesByDriver := f.outcome != nil && f.outcome.Source == report.SourceArtifact && f.outcome.Because == report.BecauseDriver
	if choosesByDriver && !f.hook.LooksAtGPUs && f.forwardCompatibleMayServe(f.driverCUDA().Major+1) {
		list = append(list, "the forward-compatible driver of CUDA_Driver_jll: if it starts on this node, Julia takes a newer CUDA; a pin settles it")
	}
	return list
}

func (f *facts) uncheckedNode() []string {
	hasDriver, hasGPUs := !f.driverCUDA().IsZero(), len(f.gpus()) > 0
	var list []string
	switch {
	case !hasDriver && !hasGPUs:
		list = append(list, "the driver and the GPU: none is known here; --driver and --gpu name a compute node's")
	case !hasDriver:
		list = append(list, "the driver: none is known here; --driver names a compute node's")
	case !hasGPUs:
		list = append(list, "the GPU: none is known here; --gpu names a compute node's")
	}
	for _, gpu := range f.gpus() {
		if !supportOf(gpu).isKnown() {
			list = append(list, smName(gpu)+": this cudapin does not know which toolkits support it")
		}
	}
	return list
}

// uncheckedCaches gives each reason once for a package, since ten files often share it.
func (r *Result) uncheckedCaches() []string {
	var list []string
	for _, c := range r.Caches() {
		text := "a precompile cache of " + c.Package + ": " + c.Why
		if c.State == report.CacheUnknown && !slices.Contains(list, text) {
			list = append(list, text)
		}
	}
	if text := r.facts.cachesOfOtherJulias(); text != "" {
		list = append(list, text)
	}
	if text := r.facts.cannotPrecompile(); text != "" {
		list = append(list, "whether Julia can load its packages: "+text)
	}
	return list
}

// cachesOfOtherJulias is "" unless only other Julias have caches. The Julia that
// was judged may then be a wrong guess, as it is when julia is a wrapper script.
func (f *facts) cachesOfOtherJulias() string {
	if f.outcome == nil || len(f.caches) > 0 {
		return ""
	}
	others := f.project.caches.Julias(prefs.Runtime)
	if len(others) == 0 {
		return ""
	}
	return "the precompile caches of Julia " + wording.List(others) + ": this is Julia " + f.config.Julia.Version + "; --julia names another"
}

// cannotPrecompile says that an installed JLL has no cache and can get none, or is "".
// That is no finding, because the JLL may be built into a system image.
func (f *facts) cannotPrecompile() string {
	if f.inventory.Platform == "" || len(f.config.Depots) == 0 {
		return "" // No depot was looked at.
	}
	var uncached []string
	for _, pkg := range cachedPackages {
		_, isListed := f.releases.Own[pkg]
		isAbsent := slices.ContainsFunc(f.inventory.Sources, func(source artifacts.Artifact) bool { return source.Package == pkg })
		if isListed && !isAbsent && len(f.project.caches.Files(pkg)) == 0 && !f.project.caches.Writable(pkg) {
			uncached = append(uncached, pkg)
		}
	}
	if len(uncached) == 0 {
		return ""
	}
	return fmt.Sprintf("Julia %s has not precompiled %s, and the first depot (%s) cannot be written, so it will fail unless that is in its system image",
		f.config.Julia.Version, wording.List(uncached), f.config.Depots[0])
}
