package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/cache"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/prefs/release"
)

// cachedPackages are the JLLs that choose a CUDA when they are precompiled.
var cachedPackages = []string{prefs.Runtime, prefs.Compiler}

// judgedCache is a precompile cache, as this project and node see it.
type judgedCache struct {
	*cache.File
	cache.Verdict
	// contradiction is empty unless the cache is stale. It then says what the
	// cache is at odds with, such as "there is a driver".
	contradiction string
}

func (c judgedCache) isStale() bool { return c.contradiction != "" }

// gatherCaches judges the caches, and lets the runtime's decide the outcome.
// Until it has run, f.outcome is what precompiling now would give.
func (f *facts) gatherCaches() {
	for _, pkg := range cachedPackages {
		for _, file := range f.project.caches.Files(pkg) {
			f.caches = append(f.caches, f.judgeCache(file))
		}
	}

	cached := f.cachedOutcome()
	if cached == nil {
		return
	}
	f.outcome = cached
	if cached.Source == report.SourceArtifact && f.unreadable == nil {
		f.surveyDepots()
	}
}

func (f *facts) judgeCache(file *cache.File) judgedCache {
	judged := judgedCache{File: file, Verdict: f.project.caches.Judge(file, f.config)}
	if len(f.config.Invalid) > 0 && judged.Fit != cache.Damaged {
		judged.Verdict = cache.Verdict{Fit: cache.Unknown, Why: "the preferences cannot be read"}
	}
	if judged.Fit != cache.Fits || f.hashSettles(file.Package) {
		return judged
	}

	tags, err := file.Baked()
	switch {
	case err != nil:
		judged.Verdict = cache.Verdict{Fit: cache.Unknown, Why: err.Error()}
	case file.Package == prefs.Runtime:
		judged.contradiction = f.runtimeContradiction(tags)
	case f.compilerJLL().ReadsOwnTable:
		judged.contradiction = f.compilerContradiction(file, tags)
	default:
		judged.contradiction = f.oldCompilerContradiction(tags)
	}
	return judged
}

func (f *facts) compilerJLL() release.Compiler {
	return release.CompilerOf(f.releases.Versions.Compiler)
}

// hashSettles is true if a JLL chooses by its own keys version and local alone.
// Julia hashes those, so a cache that fits holds what precompiling would give.
func (f *facts) hashSettles(pkg string) bool {
	pin := f.config.Runtime
	if pkg == prefs.Compiler {
		pin = f.config.Compiler
		if pin.Follows || !f.compilerJLL().ReadsOwnTable {
			return false
		}
	}
	return pin.Version.State == prefs.Set && pin.Legacy == nowhere
}

func (f *facts) runtimeContradiction(tags cache.Tags) string {
	cached, fresh := outcomeOf(tags), f.outcome
	switch {
	case cached.equal(fresh):
		return ""
	case tags.Local != f.localMode:
		return modeContradiction(f.localMode)
	case !f.reading.version.IsZero():
		if cached.Version != f.reading.version {
			return "the pin is " + f.reading.version.String()
		}
	case f.localMode:
		return f.toolkitContradiction(cached.Version)
	case cached.Source == report.SourceNone:
		return "there is a driver"
	}
	// With no pin, one artifact is as good as another. The other rules judge whether it runs.
	return ""
}

// compilerContradiction is for a compiler that chooses as the runtime does.
func (f *facts) compilerContradiction(file *cache.File, tags cache.Tags) string {
	pin, jll := f.config.Compiler, f.compilerJLL()
	if pin.Follows && !jll.FollowsRuntime {
		pin = prefs.Pin{}
	}
	pinned := detect.Version(pin.Version.Value)
	cached := detect.Version(tags.Version)

	// For a version that has no artifact, precompiling again would give the default again.
	fallsBack := !tags.Local && cached == detect.Version(jll.Default) && !f.offers(pinned)
	switch {
	case tags.Local != pin.Local.Value:
		return modeContradiction(pin.Local.Value)
	case !pinned.IsZero() && cached != pinned && !fallsBack:
		return "the pin is " + pinned.String()
	case pinned.IsZero() && tags.Local && !f.hookSees.IsZero() && cached != f.hookSees:
		return f.toolkitContradiction(cached)
	case pinned.IsZero() && !tags.Local && !file.DependsOnDriver() && driverNeeded(f.driver, cached) != "":
		// Where the runtime takes no CUDA for want of a driver, the compiler takes its default.
		return "the driver is " + describeDriver(f.driver)
	}
	return ""
}

// oldCompilerContradiction is for a compiler that has one artifact for each CUDA major.
func (f *facts) oldCompilerContradiction(tags cache.Tags) string {
	followsPin := !f.compilerJLL().IgnoresPin && f.hashSettles(prefs.Runtime) && f.offers(f.pinned)
	switch {
	case followsPin && tags.Version.Major != f.pinned.Major:
		return "the pin is " + f.pinned.String()
	case tags.Kind == cache.None && f.outcome.Because == report.BecauseDriver && f.outcome.Source != report.SourceNone:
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
func (f *facts) toolkitContradiction(cached detect.Version) string {
	toolkit := cmp.Or(f.installed(), f.hookSees)
	if toolkit.IsZero() || toolkit == cached {
		return ""
	}
	return "the toolkit is " + toolkit.String()
}

// cachedOutcome returns the outcome that a cache of the runtime gives, if that
// is not what precompiling now would give. A stale cache comes first, because a
// package that depends on the JLL may load any file that fits.
func (f *facts) cachedOutcome() *Outcome {
	reused := f.cachesWhere(prefs.Runtime, func(c judgedCache) bool { return c.Fit == cache.Fits })
	if len(reused) == 0 || f.hashSettles(prefs.Runtime) {
		return nil
	}
	chosen := reused[0]
	if i := slices.IndexFunc(reused, judgedCache.isStale); i >= 0 {
		chosen = reused[i]
	} else if f.node.declared.Driver != nil && chosen.DependsOnDriver() {
		return nil // It fits this machine's driver, and another node's is judged.
	}

	tags, _ := chosen.Baked() // judgeCache has read it without error.
	outcome := outcomeOf(tags)
	if outcome.equal(f.outcome) {
		return nil
	}
	outcome.Why = "from the precompile cache"
	if chosen.isStale() {
		outcome.Why += ", although " + chosen.contradiction
	}
	return outcome
}

func outcomeOf(tags cache.Tags) *Outcome {
	outcome := &Outcome{Source: report.SourceArtifact, Version: detect.Version(tags.Version), Because: report.BecauseCache}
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

// cachesWhere returns the caches of a package for which keep holds, in Julia's order.
func (f *facts) cachesWhere(pkg string, keep func(judgedCache) bool) []judgedCache {
	return slices.DeleteFunc(slices.Clone(f.caches), func(c judgedCache) bool {
		return c.Package != pkg || !keep(c)
	})
}

// describeTags puts the content of a cache in a few words, such as "CUDA 12.4, local".
func describeTags(tags cache.Tags) string {
	switch tags.Kind {
	case cache.MajorOnly:
		return fmt.Sprintf("CUDA %d, artifacts", tags.Version.Major)
	case cache.Unversioned:
		return "local mode"
	default:
		return outcomeOf(tags).String()
	}
}

// Cache is a precompile cache as it is reported, with words for people.
type Cache struct {
	report.Cache
	// Content is "" if the file cannot be read.
	Content string
	// Why gives the reason for any state but current.
	Why string
}

// Caches returns the caches of both JLLs in Julia's order. Unlike [Evaluate],
// it reads every native image.
func (r *Result) Caches() []Cache {
	var list []Cache
	for _, judged := range r.facts.caches {
		c := Cache{
			Cache: report.Cache{Package: judged.Package, File: judged.Path},
			Why:   cmp.Or(judged.contradiction, judged.Why),
		}
		tags, err := judged.Baked()
		if err == nil {
			c.Version = new(tags.CUDA())
			c.Local = &tags.Local
			c.Content = describeTags(tags)
		}

		switch {
		case judged.Fit == cache.Unused:
			c.State = report.CacheUnused
		case judged.Fit != cache.Fits:
			c.State = report.CacheUnknown
		case err != nil:
			c.State = report.CacheUnknown
			c.Why = err.Error()
		case judged.isStale():
			c.State = report.CacheStale
		default:
			c.State = report.CacheCurrent
		}
		list = append(list, c)
	}
	return list
}

func (r *Result) reportCaches() []report.Cache {
	list := []report.Cache{}
	for _, c := range r.Caches() {
		list = append(list, c.Cache)
	}
	return list
}
