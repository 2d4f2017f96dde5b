package prepare

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/cudapin/cudapin/artifacts"
	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/prefs"
)

// The steps that fill the depot.

// fetch comes before Pkg installs anything: it is faster, and some hooks ignore the pin on Pkg's first pass.
func (r *run) fetch(ctx context.Context) Step {
	var names []string
	for _, platform := range r.Check.Nodes.Platforms() {
		plan, err := artifacts.Select(r.Check.Config, artifacts.Options{Env: r.Check.Facts.Options.Env, Platform: platform})
		switch {
		case errors.Is(err, artifacts.ErrLocal):
			return step(Skipped, "local mode needs no toolkit to be downloaded")
		case errors.Is(err, artifacts.ErrNoVersion):
			return step(Skipped, "%v", err)
		case errors.Is(err, artifacts.ErrNoManifest) && r.DryRun:
			return step(Planned, "the CUDA artifacts")
		case err != nil:
			return failed(err)
		}
		if !r.DryRun {
			err = plan.Fetch(ctx, artifacts.FetchOptions{Progress: r.Progress})
		}
		for _, warning := range plan.Warnings {
			r.Warn(warning)
		}
		if plan.Private != nil {
			r.Warn("because of your umask, other users cannot read what was installed")
		}
		if err != nil {
			return failed(err)
		}
		for _, a := range slices.Concat(plan.Sources, plan.Artifacts) {
			if a.State == artifacts.Installed || a.State == artifacts.Missing {
				names = append(names, cmp.Or(a.Name, a.Package))
			}
		}
	}

	slices.Sort(names)
	switch list := wording.List(slices.Compact(names)); {
	case names == nil:
		return step(Unchanged, "the CUDA artifacts are there")
	case r.DryRun:
		return step(Planned, "%s", list)
	default:
		return step(Done, "%s", list)
	}
}

func (r *run) install(ctx context.Context) Step {
	var small []string
	for _, result := range r.Check.Results {
		for _, name := range check.Downloads(result.Prediction) {
			if result.Pin.Local && (name == prefs.Driver || name == prefs.Compiler) && !slices.Contains(small, name) {
				small = append(small, name)
			}
		}
	}
	if small != nil {
		r.Note("even in local mode CUDA.jl cannot load without the small artifacts of " + wording.List(small) + ", so Pkg installs those")
	}
	if r.DryRun {
		return step(Planned, "the packages and artifacts that Julia finds missing")
	}

	lacks, err := r.look(ctx)
	if err != nil {
		return failed(err)
	}
	// A preference that calls for precompiling may also make a hook choose another artifact, and precompiling gets only this machine's.
	mayChooseAnew := lacks["uncached"] != nil && !r.NoPrecompile && len(r.Check.Nodes.Platforms()) > 1
	if len(small)+len(lacks["package"])+len(lacks["artifact"])+len(lacks["unbuilt"]) == 0 && !mayChooseAnew {
		return step(Unchanged, "the packages and their artifacts are there")
	}
	if _, err := r.call(ctx, pkgScript, append([]string{"install"}, r.needs()...)...); err != nil {
		return failed(err)
	}
	r.hasNewPackages = lacks["package"] != nil
	return step(Done, "what the project lacked of its %d packages and their artifacts", len(r.Check.Facts.Releases.Packages))
}

func (r *run) precompile(ctx context.Context) Step {
	if r.NoPrecompile {
		return step(Skipped, "--no-precompile was given")
	}
	var foreign []string
	for _, n := range r.Check.Nodes.Taken {
		if n.IsForeign {
			foreign = append(foreign, n.Name)
		}
	}
	if foreign != nil {
		r.Note("Julia cannot precompile for another architecture; run cudapin sync once on " + strings.Replace(nodes.List(foreign), "this node", "that node", 1))
	}
	if !slices.Contains(r.Check.Nodes.Platforms(), "") {
		return step(Skipped, "no node has this machine's architecture")
	}
	if r.wouldCacheNoCUDA() {
		const why = `Julia would cache "no CUDA" here, and jobs would reuse that`
		r.Warn("nothing is precompiled, since " + why)
		return step(Skipped, why)
	}
	target := "for " + cmp.Or(r.cpu, "this machine's CPU")
	if r.cpu == commonCPU {
		target = "for Haswell and later"
	}
	if r.DryRun {
		return step(Planned, "what Julia finds stale, %s", target)
	}

	installed := r.Steps[len(r.Steps)-1].State
	if !r.hasNewPackages {
		lacks, err := r.look(ctx)
		if err != nil {
			return failed(err)
		}
		if lacks["uncached"] == nil {
			return step(Unchanged, "%s", target)
		}
	}
	_, err := r.call(ctx, pkgScript, "precompile_all", string(installed))
	if err == nil {
		err = r.load(ctx)
	}
	if err != nil {
		// With every cache there, the next run would not load. So one goes, even after an interrupt.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
		defer cancel()
		_, _ = r.call(ctx, uncacheScript, "uncache")
		return failed(err)
	}
	return step(Done, "%s", target)
}

// load has a Julia of its own load the packages as a job does, without Pkg.
func (r *run) load(ctx context.Context) error {
	told, err := r.call(ctx, loadScript, "load")
	// Julia only logs what an extension throws.
	for _, line := range slices.Concat(told["warning"], told["printed"]) {
		if strings.Contains(line, "Unable to automatically download") {
			return errors.New(strings.TrimLeft(line, "│ "))
		}
	}
	for _, warning := range told["warning"] {
		// The package has called Downloads itself.
		if strings.Contains(warning, "RequestError") {
			return errors.New(warning)
		}
		r.Warn(warning)
	}
	if err != nil && told["error"] == nil && ctx.Err() == nil {
		r.Warn("a package does not start here: " + err.Error())
		return nil
	}
	return err
}

// wouldCacheNoCUDA asks about this machine as it is, whichever nodes were declared.
func (r *run) wouldCacheNoCUDA() bool {
	set, _ := nodes.Choose(nodes.Request{}, r.Check.Facts.Machine.Driver)
	here := r.Check.On(set).Results[0]
	if here.Findings.Has(check.JLLUnpinned) {
		return true
	}
	if here.Outcome == nil || (here.Package(prefs.Runtime) == nil && !r.DryRun) {
		return false
	}
	return here.Outcome.Source == predict.NoCUDA || (here.Pin.Detects && here.Outcome.Version.IsZero())
}
