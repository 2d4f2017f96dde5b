package check

import (
	"maps"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/artifacts"
	"github.com/cudapin/cudapin/cmd/internal/consumer"
	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/cmd/internal/shell"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/prefs"
)

// The rules about what Julia will download.

// Downloads names the packages with an artifact or a source that Julia would have to download.
func Downloads(p *predict.Prediction) (packages []string) {
	for _, artifact := range slices.Concat(p.Inventory.Sources, p.Inventory.Artifacts) {
		isAbsent := artifact.State == artifacts.Missing && artifact.Empty == "" && artifact.Denied == ""
		if isAbsent && !slices.Contains(packages, artifact.Package) {
			packages = append(packages, artifact.Package)
		}
	}
	return packages
}

func artifactMissing(p *Pass) {
	isNeededNow := p.Node.Offline || (p.Node.StartsJob && !p.Options.MayInstall)
	names := slices.Clone(p.NotInstalled)
	if i := slices.Index(names, "CUDA"); i >= 0 {
		names = slices.Insert(slices.Delete(names, i, i+1), 0, "CUDA.jl")
	}
	packages := Finding{Effect: failsIf(isNeededNow || p.IsPurged), Subject: "packages", Brief: "the project is not installed", Fix: Fix{Fetch: true}}
	if p.OtherEnvironment != "" {
		packages.Brief = "the environment that has CUDA.jl is not installed"
		packages.Fix = Fix{Run: shell.Command("cudapin", "sync", "--project", p.OtherEnvironment)}
	}
	switch {
	case len(names) > 0 && p.IsPurged:
		p.Report(packages, "%s not installed whole: files are gone from the depot, as after a purge", wording.Are(names[:min(len(names), 3)]))
	case len(names) > 3:
		p.Report(packages, "%s and %d more packages are not installed", names[0], len(names)-1)
	case len(names) > 0:
		p.Report(packages, "%s not installed", wording.Are(names))
	}

	// fetch refuses without a pinned version, and whenever the files ask for local mode.
	canFetch := !p.Pin.Written.IsZero() && !p.Config.Runtime.Local.Value && !p.Pin.Local
	absent := slices.DeleteFunc(Downloads(p.Prediction), func(name string) bool { return slices.Contains(p.NotInstalled, name) })
	if len(absent) > 0 && p.Outcome.Source == predict.FromArtifact {
		// Julia downloads a lazy artifact when it needs it, and nothing else.
		needsPkg := slices.ContainsFunc(slices.Concat(p.Inventory.Sources, p.Inventory.Artifacts), func(a artifacts.Artifact) bool {
			return a.State == artifacts.Missing && !a.IsLazy
		})
		effect := failsIf(p.Node.Offline || (isNeededNow && needsPkg))
		fix, platform := Fix{Fetch: canFetch}, p.Node.OtherPlatform()
		if p.Pin.Written.IsZero() {
			fix.Advice = "cudapin fetch needs a pinned version"
		}
		where := " on a node with no network"
		if effect == Fails {
			where = ""
		}
		brief := wording.Join(" for ", "CUDA is not downloaded", platform)
		p.Report(Finding{Effect: effect, Subject: platform, At: p.Config.Runtime.Version.Origin, Brief: brief, Fix: fix},
			"%s not downloaded yet for CUDA %s, so Julia will fail%s",
			wording.Are(absent), strings.TrimSuffix(p.Outcome.Version.String()+" on "+platform, " on "), where)
	}

	for _, a := range slices.Concat(p.Inventory.Sources, p.Inventory.Artifacts) {
		finding := Finding{Effect: Fails, Subject: a.Tree, At: a.Origin, Fix: Fix{Fetch: canFetch && a.State == artifacts.Missing}}
		switch {
		case a.Denied != "":
			finding.Fix.Advice = "its owner can open it with chmod -R go+rX"
			p.Report(finding, "Julia cannot load %s: %s: permission denied", a.Package, a.Denied)
		case a.Empty != "":
			if !finding.Fix.Fetch {
				finding.Fix.Run = shell.Command("rm", "-r", a.Empty)
			}
			p.Report(finding, "%s, but Julia takes it for an installed part of %s, and will fail to load it", a.Damage(), a.Package)
		case a.Dangling:
			p.Report(finding, "%s is overridden with %s, which does not exist", a.Name, a.Path)
		}
	}
}

// downloadRemains advises sync, which also loads CUDA.jl. Pkg.instantiate passes over the
// lazy artifact of an old driver JLL, and may take another major of the compiler.
func downloadRemains(p *Pass) {
	absent := Downloads(p.Prediction)
	if !p.Pin.Local || absent == nil {
		return
	}
	effect := Note
	if p.Node.Offline {
		effect = Fails
	}
	fix := Fix{Advice: "where there is a network, run " + p.commands().Cudapin("sync")}
	p.Report(Finding{Effect: effect, At: p.Config.Runtime.Local.Origin, Fix: fix}, "even in local mode Julia will download for %s", wording.List(absent))
}

// localStarvesJLL finds the packages that local mode leaves without their library.
// Local mode is deliberate, so leaving it is named as a way out and never proposed.
func localStarvesJLL(p *Pass) {
	if !p.Pin.Local {
		return
	}
	for _, gap := range p.Inventory.Gaps {
		if problem := consumer.WhyNoLibrary(gap.Package, p.Releases.Packages); gap.Local && problem != "" {
			fix := Fix{Advice: "no module, link or variable can help, only " + p.commands().Cudapin("set", "--no-local")}
			p.Report(Finding{Effect: failsIf(p.Toolkit != nil && p.directlyNeeds(gap.Package)), Subject: gap.Package, At: gap.Origin,
				Brief: "local mode leaves " + gap.Package + " with no library", Fix: fix}, "%s", problem)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.Addons)) {
		problem := p.Addons[name]
		effect := failsIf(p.Toolkit != nil && slices.Contains(p.Deps, name) && !problem.MayWork)
		p.Report(Finding{Effect: effect, Subject: name, At: p.originOf(name),
			Brief: name + ".jl lacks its library in local mode", Fix: p.fixFor(*problem)}, "%s", problem.Message)
	}
}

// directlyNeeds reports whether the project depends on a JLL, or on a package that has no library without it.
func (p *Pass) directlyNeeds(jll string) bool {
	return slices.ContainsFunc(p.Deps, func(name string) bool {
		dep := p.Package(name)
		return name == jll || (dep != nil && slices.Contains(dep.Deps, jll) && consumer.WhyNoLibrary(jll, []prefs.Package{*dep}) != "")
	})
}
