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
		p.Report(Finding{Effect: Risk, Subject: pkg, At: prefs.Origin{File: first.Path}, Fix: fix},
			"%s was precompiled with %q%s, but %s, and Julia will reuse that unless it has to recompile for another reason",
			pkg, predict.Content(first.Tags), more, first.Why)
	}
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
	for _, c := range p.Caches {
		if c.Fit != cache.Damaged {
			continue
		}
		fix := Fix{Remove: p.removable(c)}
		if fix.Remove == nil {
			fix = Fix{Run: shell.Command("rm", "-f", c.Path), Advice: "that is for the owner of its depot to do"}
		}
		p.Report(Finding{Effect: Risk, Subject: c.Path, At: prefs.Origin{File: c.Path}, Fix: fix}, "%s, so Julia will throw until this file is removed", c.Why)
	}
}

func cacheReadOnly(p *Pass) {
	var failing []string
	for _, pkg := range p.Unwritable {
		_, isListed := p.Releases.Own[pkg]
		caches := p.Caches.Of(pkg)
		mayFit := slices.ContainsFunc(caches, func(c predict.Cache) bool { return c.Fit == cache.Fits || c.Fit == cache.Unknown })
		if (isListed || p.Releases.Manifest == "") && len(caches) > 0 && !mayFit {
			failing = append(failing, pkg)
		}
	}
	if failing == nil {
		return
	}
	// The empty entry at the end keeps the depots that come with Julia.
	separator := string(filepath.ListSeparator)
	depots := separator + strings.Join(p.Config.Depots, separator) + separator
	p.Report(Finding{Effect: Risk, Fix: Fix{Run: `export JULIA_DEPOT_PATH="$(mktemp -d)"` + shell.Command(depots)}},
		"no precompile cache of %s fits this project and pin, and the first depot (%s) cannot be written, so Julia will fail to precompile",
		wording.List(failing), p.Config.Depots[0])
}
