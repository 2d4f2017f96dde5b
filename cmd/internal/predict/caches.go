package predict

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/cache"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
)

// CachedPackages are the JLLs that choose a CUDA when they are precompiled.
var CachedPackages = []string{prefs.Runtime, prefs.Compiler}

// Cache is a precompile cache, as this project and node see it.
type Cache struct {
	*cache.File
	cache.Verdict
	// Contradiction is empty unless the cache is stale. It then says what the
	// cache is at odds with, such as "there is a driver".
	Contradiction string
}

// IsStale reports whether Julia will reuse the cache although it is wrong.
func (c Cache) IsStale() bool { return c.Contradiction != "" }

// Content puts what the cache holds in a few words, such as "CUDA 12.4, local". It is "" if that cannot be read.
func (c Cache) Content() string {
	tags, err := c.Baked()
	switch {
	case err != nil:
		return ""
	case tags.Kind == cache.MajorOnly:
		return fmt.Sprintf("CUDA %d, artifacts", tags.Version.Major)
	case tags.Kind == cache.Unversioned:
		return "local mode"
	}
	return outcomeOf(tags).String()
}

// State returns what the cache means for the project, and the reason for any state but current.
// It reads the native image, which a prediction does only where it must.
func (c Cache) State() (state report.CacheState, why string) {
	if c.Fit == cache.Unused {
		return report.CacheUnused, c.Why
	}
	if c.Fit != cache.Fits {
		return report.CacheUnknown, c.Why
	}
	if _, err := c.Baked(); err != nil {
		return report.CacheUnknown, err.Error()
	}
	if c.IsStale() {
		return report.CacheStale, c.Contradiction
	}
	return report.CacheCurrent, c.Why
}

// Report returns the cache in the shape of its JSON.
func (c Cache) Report() report.Cache {
	shaped := report.Cache{Package: c.Package, File: c.Path}
	shaped.State, _ = c.State()
	if tags, err := c.Baked(); err == nil {
		shaped.Version, shaped.Local = new(tags.CUDA()), &tags.Local
	}
	return shaped
}

// Caches lists precompile caches in the order in which Julia tries them.
type Caches []Cache

// Where returns the caches of a package for which keep holds.
func (list Caches) Where(pkg string, keep func(Cache) bool) Caches {
	return slices.DeleteFunc(slices.Clone(list), func(c Cache) bool { return c.Package != pkg || !keep(c) })
}

// CanPrecompile reports whether Julia may write a package's cache into the first depot.
func (p *Prediction) CanPrecompile(pkg string) bool { return p.Project.caches.Writable(pkg) }

// JuliasWithCaches lists the versions of Julia that have precompiled the runtime's JLL.
func (p *Prediction) JuliasWithCaches() []string { return p.Project.caches.Julias(prefs.Runtime) }

// cacheCheck compares the caches with what precompiling now would give.
type cacheCheck struct {
	*Prediction
	fresh *Outcome
}

func (c cacheCheck) all() (list Caches) {
	for _, pkg := range CachedPackages {
		for _, file := range c.Project.caches.Files(pkg) {
			list = append(list, c.one(file))
		}
	}
	return list
}

func (c cacheCheck) one(file *cache.File) Cache {
	checked := Cache{File: file, Verdict: c.Project.caches.Check(file, c.Config)}
	if len(c.Config.Invalid) > 0 && checked.Fit != cache.Damaged {
		checked.Verdict = cache.Verdict{Fit: cache.Unknown, Why: "the preferences cannot be read"}
	}
	if checked.Fit != cache.Fits || c.hashSettles(file.Package) {
		return checked
	}

	tags, err := file.Baked()
	switch {
	case err != nil:
		checked.Verdict = cache.Verdict{Fit: cache.Unknown, Why: err.Error()}
	case file.Package == prefs.Runtime:
		checked.Contradiction = c.runtimeContradiction(tags)
	case c.CompilerJLL.ReadsOwnTable:
		checked.Contradiction = c.compilerContradiction(file, tags)
	default:
		checked.Contradiction = c.oldCompilerContradiction(tags)
	}
	return checked
}

// hashSettles reports whether a JLL chooses by its own keys version and local alone.
// Julia hashes those, so a cache that fits holds what precompiling would give.
func (p *Prediction) hashSettles(pkg string) bool {
	pin := p.Config.Runtime
	if pkg == prefs.Compiler {
		pin = p.Config.Compiler
		if pin.Follows || !p.CompilerJLL.ReadsOwnTable {
			return false
		}
	}
	return pin.Version.State == prefs.Set && pin.Legacy == prefs.Origin{}
}

func (c cacheCheck) runtimeContradiction(tags cache.Tags) string {
	cached, fresh := outcomeOf(tags), c.fresh
	switch {
	case cached.equal(fresh):
		return ""
	case tags.Local != c.Pin.Local:
		return modeContradiction(c.Pin.Local)
	case !c.Pin.Version.IsZero():
		if cached.Version != c.Pin.Version {
			return "the pin is " + c.Pin.Version.String()
		}
	case c.Pin.Local:
		return c.toolkitContradiction(cached.Version)
	case cached.Source == report.SourceNone:
		return "there is a driver"
	}
	// With no pin, one artifact is as good as another. The other rules check whether it runs.
	return ""
}

// compilerContradiction is for a compiler that chooses as the runtime does.
func (c cacheCheck) compilerContradiction(file *cache.File, tags cache.Tags) string {
	pin, jll := c.Config.Compiler, c.CompilerJLL
	if pin.Follows && !jll.FollowsRuntime {
		pin = prefs.Pin{}
	}
	pinned := pin.Version.Value
	cached := tags.Version

	// For a version that has no artifact, precompiling again would give the default again.
	fallsBack := !tags.Local && cached == jll.Default && !c.Offer.Has(pinned)
	switch {
	case tags.Local != pin.Local.Value:
		return modeContradiction(pin.Local.Value)
	case !pinned.IsZero() && cached != pinned && !fallsBack:
		return "the pin is " + pinned.String()
	case pinned.IsZero() && tags.Local && !c.HookSees.IsZero() && cached != c.HookSees:
		return c.toolkitContradiction(cached)
	case pinned.IsZero() && !tags.Local && tags.Kind == cache.None && c.fresh.Source == report.SourceArtifact:
		// A compiler that has no default takes nothing where it finds no driver.
		return "there is a driver"
	case pinned.IsZero() && !tags.Local && !file.DependsOnDriver() && c.Driver.NeededFor(cached) != "":
		// Where the runtime takes no CUDA because there is no driver, the compiler takes its default.
		return "the driver is " + c.Driver.Describe()
	}
	return ""
}

// oldCompilerContradiction is for a compiler that has one artifact for each CUDA major.
func (c cacheCheck) oldCompilerContradiction(tags cache.Tags) string {
	followsPin := !c.CompilerJLL.IgnoresPin && c.hashSettles(prefs.Runtime) && c.Offer.Has(c.Pin.Written)
	switch {
	case followsPin && tags.Version.Major != c.Pin.Written.Major:
		return "the pin is " + c.Pin.Written.String()
	case tags.Kind == cache.None && c.fresh.Because == report.BecauseDriver && c.fresh.Source != report.SourceNone:
		return "there is a driver"
	}
	return ""
}

func modeContradiction(wantsLocal bool) string {
	if wantsLocal {
		return "the pin asks for local mode"
	}
	return "the pin asks for artifacts"
}

// toolkitContradiction compares a version that was detected in local mode with today's toolkit.
func (c cacheCheck) toolkitContradiction(cached cuda.Version) string {
	toolkit := cmp.Or(c.Installed(), c.HookSees)
	if toolkit.IsZero() || toolkit == cached {
		return ""
	}
	return "the toolkit is " + toolkit.String()
}

// cachedOutcome returns the outcome that a cache of the runtime gives, if that
// is not what precompiling now would give. A stale cache comes first, because a
// package that depends on the JLL may load any file that fits.
func (p *Prediction) cachedOutcome(fresh *Outcome) *Outcome {
	reused := p.Caches.Where(prefs.Runtime, func(c Cache) bool { return c.Fit == cache.Fits })
	if len(reused) == 0 || p.hashSettles(prefs.Runtime) {
		return nil
	}
	chosen := reused[0]
	if i := slices.IndexFunc(reused, Cache.IsStale); i >= 0 {
		chosen = reused[i]
	} else if !p.Node.UsesOwnDriver() && chosen.DependsOnDriver() {
		return nil // It fits this machine's driver, and another node's is checked.
	}

	tags, _ := chosen.Baked() // It has been read without error.
	outcome := outcomeOf(tags)
	if outcome.equal(fresh) {
		return nil
	}
	outcome.Why = "from the precompile cache"
	if chosen.IsStale() {
		outcome.Why += ", although " + chosen.Contradiction
	}
	return outcome
}

func outcomeOf(tags cache.Tags) *Outcome {
	outcome := &Outcome{Source: report.SourceArtifact, Version: tags.Version, Because: report.BecauseCache}
	if tags.Local {
		outcome.Source = report.SourceLocal
	} else if tags.Kind == cache.None {
		outcome.Source = report.SourceNone
	}
	return outcome
}

// equal leaves aside how the two outcomes come about.
func (o *Outcome) equal(other *Outcome) bool {
	return o.Source == other.Source && o.Version == other.Version
}
