package check

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/cache"
	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/cmd/internal/remedy"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/prefs"
)

// cacheRules are about what Julia has already precompiled.
var cacheRules = []Rule{
	{
		Code:     "cache-stale",
		Severity: report.Warning,
		Doc: "Julia will reuse a precompile cache that holds no CUDA although there is a driver, another version than the pin " +
			"or the local toolkit, or the other mode. It is no error, since on another CPU Julia may recompile after all.",
		Remedy: "`cudapin fix` writes a pin, which makes Julia recompile. Where no pin does that, it removes the file from the " +
			"first depot. `Base.compilecache` does not always replace the file.",
		find: cacheStale,
	},
	{
		Code:           "cache-damaged",
		Severity:       report.Warning,
		Doc:            "A precompile cache is cut off or corrupt in its header, so Julia throws until it is removed.",
		Remedy:         "`cudapin fix` removes it from the first depot. In another depot, its owner must.",
		find:           cacheDamaged,
		holdsForAnyPin: true,
	},
	{
		Code:     CacheReadOnly,
		Severity: report.Warning,
		Doc:      "A JLL has precompile caches, none fits this pin, and the first depot cannot be written, so Julia will fail.",
		Remedy:   "Precompile with this pin where the depot can be written, or put a writable directory first in `JULIA_DEPOT_PATH`.",
		find:     cacheReadOnly,
	},
}

func cacheStale(in input) (findings Findings) {
	for _, pkg := range predict.CachedPackages {
		stale := in.Caches.Where(pkg, predict.Cache.IsStale)
		if len(stale) == 0 {
			continue
		}
		first := stale[0]
		files := in.shortPath(first.Path)
		if len(stale) > 1 {
			files += fmt.Sprintf(" and %d more", len(stale)-1)
		}
		message := fmt.Sprintf("%s was precompiled with %q (%s), but %s; Julia will reuse that unless it has to recompile for another reason",
			pkg, first.Content(), files, first.Contradiction)
		if !in.CanPrecompile(pkg) {
			message += "; the first depot is read-only, so pin and precompile where it is built"
		}

		fix := slices.Concat(in.recompilingPin(pkg), in.removal(stale...))
		findings = append(findings, Finding{ID: ID{Subject: pkg}, Message: message, At: prefs.Origin{File: first.Path}, Fix: fix})
	}
	return findings
}

// recompilingPin proposes to write a version where Julia hashes it. If the
// files already give one, that stays.
func (in input) recompilingPin(pkg string) Fix {
	version := in.Pin.Written
	if pkg == prefs.Compiler {
		version = cmp.Or(version, in.Config.Compiler.Version.Value)
	}
	if version.IsZero() {
		return anyVersion
	}
	return in.setVersion(version)
}

// removal proposes to remove those caches that lie in the user's own depot. It is nil if none does.
func (in input) removal(caches ...predict.Cache) Fix {
	var paths []string
	for _, c := range caches {
		if c.InFirstDepot && in.CanPrecompile(c.Package) {
			paths = append(paths, c.Path)
		}
	}
	if paths == nil {
		return nil
	}
	return Fix{remedy.RemoveCaches(paths)}
}

func cacheDamaged(in input) (findings Findings) {
	for _, c := range in.Caches {
		if c.Fit != cache.Damaged {
			continue
		}
		message := fmt.Sprintf("Julia will throw on %s until that file is removed: %s", in.shortPath(c.Path), c.Why)
		fix := in.removal(c)
		if fix == nil {
			message += "; that is for the owner of its depot to do"
			fix = Fix{remedy.Command("rm", "-f", c.Path)}
		}
		findings = append(findings, Finding{ID: ID{Subject: c.Path}, Message: message, At: prefs.Origin{File: c.Path}, Fix: fix})
	}
	return findings
}

func cacheReadOnly(in input) Findings {
	failing := slices.DeleteFunc(slices.Clone(predict.CachedPackages), func(pkg string) bool {
		return !in.mustRecompile(pkg) || in.CanPrecompile(pkg)
	})
	if len(failing) == 0 {
		return nil
	}

	// The empty entry at the end keeps the depots that come with Julia.
	separator := string(filepath.ListSeparator)
	depots := separator + strings.Join(in.Config.Depots, separator) + separator
	fix := Fix{`export JULIA_DEPOT_PATH="$(mktemp -d)"` + remedy.Command(depots)}
	return one(nowhere, fix,
		"no precompile cache of %s fits this project and pin, and the first depot (%s) cannot be written, so Julia will fail to precompile",
		wording.List(failing), in.Config.Depots[0])
}

// mustRecompile reports whether the project may load a package that has caches, and Julia is sure to take none of them.
func (in input) mustRecompile(pkg string) bool {
	if _, isListed := in.Releases.Own[pkg]; in.Releases.Manifest != "" && !isListed {
		return false
	}
	hasCaches := false
	for _, c := range in.Caches {
		if c.Package != pkg {
			continue
		}
		if c.Fit == cache.Fits || c.Fit == cache.Unknown {
			return false
		}
		hasCaches = true
	}
	return hasCaches
}

func (in input) shortPath(path string) string { return wording.ShortPath(in.Project.Options.Dir, path) }
