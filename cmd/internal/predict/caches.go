package predict

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/cache"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
)

// CachedPackages are the JLLs that choose a CUDA when they are precompiled.
var CachedPackages = []string{prefs.Runtime, prefs.Compiler}

// PrecompiledPackages adds CUDA.jl, of whose caches it matters only that there is one which goes with theirs.
var PrecompiledPackages = []string{prefs.Runtime, prefs.Compiler, "CUDA"}

// CacheState says what a cache means for the project.
type CacheState string

// The states of a cache.
const (
	CacheCurrent CacheState = "current" // Julia will reuse it, and it is right
	CacheStale   CacheState = "stale"   // Julia will reuse it, and it is wrong
	CacheUnused  CacheState = "unused"  // Julia will not take it for this project
	CacheUnknown CacheState = "unknown" // it could not be checked
)

// Cache is a precompile cache, as this project and node see it.
type Cache struct {
	*cache.File
	Fit   cache.Fit
	State CacheState
	// Why gives the reason for the state. For a stale cache that is what it is at odds with, such as "there is a driver".
	Why string
	// Tags is what it holds. It is read only if the cache fits.
	Tags cache.Tags
}

// Content puts what a cache holds in a few words, such as "CUDA 12.4, local".
func Content(tags cache.Tags) string {
	switch tags.Kind {
	case cache.MajorOnly:
		return fmt.Sprintf("CUDA %d, artifacts", tags.Version.Major)
	case cache.Unversioned:
		return "local mode"
	}
	return outcomeOf(tags).String()
}

// Caches lists precompile caches in the order in which Julia tries them.
type Caches []Cache

// Of returns the caches of a package.
func (list Caches) Of(pkg string) Caches {
	return slices.DeleteFunc(slices.Clone(list), func(c Cache) bool { return c.Package != pkg })
}

// In returns the caches that are in a state.
func (list Caches) In(state CacheState) Caches {
	return slices.DeleteFunc(slices.Clone(list), func(c Cache) bool { return c.State != state })
}

// cacheCheck compares the caches with what precompiling now would give.
type cacheCheck struct {
	*Prediction
	fresh *Outcome
}

func (c cacheCheck) all() (list Caches) {
	for _, pkg := range CachedPackages {
		for _, file := range c.caches.Files(pkg) {
			list = append(list, c.one(file))
		}
	}
	return list
}

// ofOthers returns the caches of CUDA.jl and of the other packages that it loads.
func (c cacheCheck) ofOthers() (list Caches) {
	for _, entry := range c.loadedWithCUDA {
		if slices.Contains(CachedPackages, entry.Name) || entry.IsStandardLibrary() {
			continue
		}
		for _, file := range c.caches.FilesOf(entry) {
			list = append(list, c.onThisNode(file, c.caches.CheckDependent(file, c.Config)))
		}
	}
	return list
}

// onThisNode adds to a verdict what the node's CPU and Julia's flags make of the file.
func (c cacheCheck) onThisNode(file *cache.File, verdict cache.Verdict) Cache {
	checked := Cache{File: file, Fit: verdict.Fit, State: CacheUnknown, Why: verdict.Why}
	switch flags := c.Options.CacheFlags; {
	case checked.Fit != cache.Fits:
	case c.Node.IsHere && !file.RunsHere():
		checked.Fit, checked.Why = cache.Unused, "it was made for a CPU with more features"
	case flags != nil && !file.Serves(*flags):
		checked.Fit, checked.Why = cache.Unused, "it was made with other flags, such as -O or --check-bounds"
	}
	return checked
}

func (c cacheCheck) one(file *cache.File) Cache {
	checked := c.onThisNode(file, c.caches.Check(file, c.Config))
	if len(c.Config.Invalid) > 0 && checked.Fit != cache.Damaged {
		checked.Fit, checked.Why = cache.Unknown, "the preferences cannot be read"
	}
	if checked.Fit == cache.Unused {
		checked.State = CacheUnused
	}
	if checked.Fit != cache.Fits {
		return checked
	}

	tags, err := file.Baked()
	if err != nil {
		checked.Fit, checked.Why = cache.Unknown, err.Error()
		return checked
	}
	checked.State, checked.Tags = CacheCurrent, tags
	if why := c.contradiction(file, tags); why != "" {
		checked.State, checked.Why = CacheStale, why
	}
	return checked
}

// contradiction says what a cache that fits is at odds with, or is "".
func (c cacheCheck) contradiction(file *cache.File, tags cache.Tags) string {
	switch {
	case c.hashSettles(file.Package):
		return ""
	case file.Package == prefs.Runtime:
		return c.runtimeContradiction(tags)
	case c.CompilerJLL.ReadsOwnTable:
		return c.compilerContradiction(file, tags)
	}
	return c.oldCompilerContradiction(tags)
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
	// A node with a GPU has a driver, although its version may not be known.
	hasOnlyGPU := len(c.Node.GPUs) > 0 && !c.Node.IsHere && c.Node.DriverCUDA().IsZero()
	switch {
	case cached.equal(fresh) && fresh.Source == NoCUDA && fresh.Because == ByDriver && hasOnlyGPU:
		return "there is a GPU"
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
	case cached.Source == NoCUDA:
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
	fallsBack := !tags.Local && cached == jll.Default && !c.Offers(pinned)
	switch {
	case tags.Local != pin.Local.Value:
		return modeContradiction(pin.Local.Value)
	case !pinned.IsZero() && cached != pinned && !fallsBack:
		return "the pin is " + pinned.String()
	case pinned.IsZero() && tags.Local && !c.HookSees.IsZero() && cached != c.HookSees:
		return c.toolkitContradiction(cached)
	case pinned.IsZero() && !tags.Local && tags.Kind == cache.None && c.fresh.Source == FromArtifact:
		// A compiler that has no default takes nothing where it finds no driver.
		return "there is a driver"
	case pinned.IsZero() && !tags.Local && !file.DependsOnDriver() && c.Node.Driver.NeededFor(cached) != "":
		// Where the runtime takes no CUDA because there is no driver, the compiler takes its default.
		return "the driver is " + c.Node.Driver.Describe()
	}
	return ""
}

// oldCompilerContradiction is for a compiler that has one artifact for each CUDA major.
func (c cacheCheck) oldCompilerContradiction(tags cache.Tags) string {
	followsPin := !c.CompilerJLL.IgnoresPin && c.hashSettles(prefs.Runtime) && c.Offers(c.Pin.Written)
	switch {
	case followsPin && tags.Version.Major != c.Pin.Written.Major:
		return "the pin is " + c.Pin.Written.String()
	case tags.Kind == cache.None && c.fresh.Because == ByDriver && c.fresh.Source != NoCUDA:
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
	own := p.Caches.Of(prefs.Runtime)
	reused := slices.Concat(own.In(CacheStale), own.In(CacheCurrent))
	if len(reused) == 0 || p.hashSettles(prefs.Runtime) {
		return nil
	}
	chosen := reused[0]
	if chosen.State == CacheCurrent && !p.Node.UsesOwnDriver && chosen.DependsOnDriver() {
		return nil // It fits this machine's driver, and another node's is checked.
	}

	outcome := outcomeOf(chosen.Tags)
	if outcome.equal(fresh) {
		return nil
	}
	outcome.Why = "from the precompile cache"
	if chosen.State == CacheStale {
		outcome.Why += ", although " + chosen.Why
	}
	return outcome
}

func outcomeOf(tags cache.Tags) *Outcome {
	outcome := &Outcome{Source: FromArtifact, Version: tags.Version, Because: ByCache}
	if tags.Local {
		outcome.Source = FromLocal
	} else if tags.Kind == cache.None {
		outcome.Source = NoCUDA
	}
	return outcome
}

// equal leaves aside how the two outcomes come about.
func (o *Outcome) equal(other *Outcome) bool {
	return o.Source == other.Source && o.Version == other.Version
}
