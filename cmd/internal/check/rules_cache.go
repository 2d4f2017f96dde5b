package check

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/cache"
	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/cmd/internal/shell"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/prefs"
)

// The rules about what Julia has already precompiled.

func cacheStale(p *Pass) {
	for _, pkg := range predict.CachedPackages {
		stale := p.Caches.Of(pkg).In(predict.CacheStale)
		if len(stale) == 0 {
			continue
		}
		// Writing the version where Julia hashes it makes Julia recompile.
		version := p.Pin.Written
		if pkg == prefs.Compiler {
			version = cmp.Or(version, p.Config.Compiler.Version.Value)
		}
		fix := Fix{Edit: p.setVersion(version), Remove: p.removable(stale...)}
		if slices.Contains(p.Unwritable, pkg) {
			fix.Advice = "the first depot is read-only, so pin and precompile where it is built"
		}
		first, more := stale[0], ""
		if len(stale) > 1 {
			more = fmt.Sprintf(" in %d caches", len(stale))
		}
		p.Report(Finding{Effect: failsIf(slices.ContainsFunc(stale, p.cannotWork)), Subject: pkg, At: prefs.Origin{File: first.Path},
			Brief: "Julia will reuse a cache with " + predict.Content(first.Tags), Fix: fix},
			"%s was precompiled with %q%s, but %s, and Julia will reuse that",
			pkg, predict.Content(first.Tags), more, first.Why)
	}
}

// cannotWork reports whether a cache holds no CUDA, or a version that would be an error as a pin.
func (p *Pass) cannotWork(c predict.Cache) bool {
	// A cache that is stale in local mode names a version, and Julia loads the toolkit that is there all the same.
	isArtifact := c.Tags.Kind != cache.MajorOnly && !c.Tags.Local
	return c.Tags.Kind == cache.None || (isArtifact && p.isUnfit(c.Tags.Version) && !p.BundledDriverMayServe(c.Tags.Version.Major))
}

// mayLoad reports whether the project may load a package.
func (p *Pass) mayLoad(pkg string) bool {
	return p.Package(pkg) != nil || p.Releases.Manifest == ""
}

// removable returns the paths of those caches that lie in the user's own depot.
func (p *Pass) removable(caches ...predict.Cache) (paths []string) {
	for _, c := range caches {
		if c.InFirstDepot && !slices.Contains(p.Unwritable, c.Package) {
			paths = append(paths, c.Path)
		}
	}
	return paths
}

func cacheDamaged(p *Pass) {
	all := slices.Concat(p.Caches, p.OtherCaches)
	for i, c := range all {
		if c.Fit != cache.Damaged || !p.mayLoad(c.Package) {
			continue
		}
		// Julia 1.10 stops at the first file that fits. Later ones read them all, to sort them.
		isHidden := strings.HasPrefix(p.Config.Julia.Version, "1.10") &&
			slices.ContainsFunc(all[:i].Of(c.Package), func(newer predict.Cache) bool { return newer.Fit == cache.Fits })
		fix := Fix{Remove: p.removable(c)}
		if fix.Remove == nil {
			fix = Fix{Run: shell.Command("rm", "-f", c.Path), Advice: "that is for the owner of its depot to do"}
		}
		finding := Finding{Effect: failsIf(!isHidden), Subject: c.Path, At: prefs.Origin{File: c.Path}, Fix: fix}
		if isHidden {
			p.Report(finding, "%s, so Julia will throw once no newer cache fits", c.Why)
		} else {
			p.Report(finding, "%s, so Julia will throw until this file is removed", c.Why)
		}
	}
}

// uncached lists the installed packages that Julia has to precompile on this node. Of
// those in doubtful, it has to only if the node's CPU is older than that of their caches.
func (p *Pass) uncached() (sure, doubtful []string) {
	if p.Outcome == nil || p.Node.IsForeign || p.Options.DepotsUnknown || p.Options.NeedsNoCache {
		return nil, nil
	}
	for _, pkg := range predict.PrecompiledPackages {
		caches := slices.Concat(p.Caches, p.OtherCaches).Of(pkg)
		usable := slices.DeleteFunc(slices.Clone(caches), func(c predict.Cache) bool { return c.Fit == cache.Unused })
		switch {
		case !p.mayLoad(pkg) || (len(caches) == 0 && !slices.Contains(p.InstalledPackages, pkg)):
		case len(usable) == 0:
			sure = append(sure, pkg)
		case !p.Node.IsHere && !slices.ContainsFunc(usable, func(c predict.Cache) bool { return c.RunsOnHaswell() }):
			doubtful = append(doubtful, pkg)
		}
	}
	return sure, doubtful
}

func cacheReadOnly(p *Pass) {
	isWritable := func(pkg string) bool { return !slices.Contains(p.Unwritable, pkg) }
	sure, doubtful := p.uncached()
	sure, doubtful = slices.DeleteFunc(sure, isWritable), slices.DeleteFunc(doubtful, isWritable)
	if len(sure)+len(doubtful) == 0 || len(p.Config.Depots) == 0 {
		return
	}
	// The empty entry at the end keeps the depots that come with Julia.
	separator := string(filepath.ListSeparator)
	fix := Fix{Run: `export JULIA_DEPOT_PATH="$(mktemp -d)"` + shell.Command(separator+strings.Join(p.Config.Depots, separator)+separator)}
	if len(sure) > 0 {
		p.Report(Finding{Effect: Fails, Fix: fix},
			"no precompile cache of %s fits this project, pin, CPU and flags, and the first depot (%s) cannot be written, so Julia will fail to precompile",
			wording.List(sure), p.Config.Depots[0])
	} else {
		p.Report(Finding{Effect: Risk, Fix: fix},
			"%s precompiled for a newer CPU than Haswell, and the first depot (%s) cannot be written, so Julia will fail if this node's is older",
			wording.Are(doubtful), p.Config.Depots[0])
	}
}

func notPrecompiled(p *Pass) {
	isOther := func(pkg string) bool { return slices.Contains(p.Unwritable, pkg) || len(p.Caches.Of(pkg)) == 0 }
	cold := Finding{Effect: Note, Brief: "the project is not precompiled"}
	sure, doubtful := p.uncached()
	switch sure, doubtful = slices.DeleteFunc(sure, isOther), slices.DeleteFunc(doubtful, isOther); {
	case len(sure) > 0:
		p.Report(cold, "no precompile cache of %s fits this project, pin, CPU and flags, so the first job will precompile", wording.List(sure))
	case len(doubtful) > 0:
		p.Report(cold, "%s precompiled for a newer CPU than Haswell, so the first job on an older one will precompile again", wording.Are(doubtful))
	}
}
