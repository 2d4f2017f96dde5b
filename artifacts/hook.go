package artifacts

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/prefs/release"
)

var noVersion cuda.Version

// hook is what a JLL's .pkg/platform_augmentation.jl makes of the preferences.
// The sources are in JuliaPackaging/Yggdrasil: C/CUDA and platforms/cuda.jl.
type hook struct {
	// version is the one that it asks for, or zero.
	version cuda.Version
	// isLocal reports whether it is in local mode, and so selects no entry with a cuda tag.
	isLocal bool
	// noLibraryIfLocal reports whether the package then has no library, rather than the system's.
	noLibraryIfLocal bool
	// takesCPUBuild reports whether it cannot load the runtime's JLL, and so takes the entry with cuda = "none" whatever the pin.
	takesCPUBuild bool
	// fits compares an entry's tag with the pinned version.
	fits func(tag string, pinned cuda.Version) bool
	// fallback is the release that it takes for a version that it does not know, or zero.
	fallback cuda.Version
	// ignoresJetson reports whether it sets no cuda_platform, so that a Jetson gets an Arm server's entry.
	ignoresJetson bool
}

func (s *survey) hookOf(p *jll, l listing) hook {
	switch {
	case p.is(prefs.Runtime, l):
		return hook{version: s.runtime.Version, isLocal: s.runtime.Local, fits: sameMinor}
	case p.is(prefs.Compiler, l):
		return s.compilerHook(p, l)
	case len(p.Deps) > 0 && !p.dependsOnCUDA():
		return hook{takesCPUBuild: true, fits: notNewer}
	case slices.Contains(p.Deps, prefs.Compiler) && !slices.Contains(p.Deps, prefs.Runtime):
		return hook{version: s.compilerVersion(), fits: notNewer}
	}
	// These read the key "local" alone, so the legacy form without it still
	// selects. Before there was such a key they took the runtime's own answer.
	hasKey := s.config.Runtime.Local.Text != `"local"`
	isLocal := s.runtime.Local && (hasKey || !release.RuntimeOf(s.releases.Versions.Runtime).ReadsLocal)
	return hook{version: s.runtime.Version, isLocal: isLocal, noLibraryIfLocal: isLocal, fits: notNewer}
}

func (s *survey) compilerVersion() cuda.Version {
	if s.config.Compiler.Follows {
		return s.runtime.Version
	}
	return s.config.Compiler.Version.Value
}

func (s *survey) compilerHook(p *jll, l listing) hook {
	// The entries tell the releases apart even where the version is not known:
	// those that have no table of their own have one artifact for each major.
	if !slices.ContainsFunc(l.entries, func(e entry) bool { return strings.Contains(e.tags["cuda"], ".") }) {
		return hook{version: s.runtime.Version, fits: sameMajor, ignoresJetson: true}
	}
	pin, table := s.config.Compiler, release.CompilerOf(release.Parse(p.Version))
	h := hook{version: s.compilerVersion(), isLocal: pin.Local.Value, fits: sameMinor, fallback: p.fallback(table.Default)}
	switch {
	case pin.Follows && !table.FollowsRuntime:
		h.version, h.isLocal = noVersion, false
	case pin.Version.State != prefs.Set && s.config.Runtime.Version.State != prefs.Set:
		// It chooses by the runtime's rule, but from its own list, which may be ahead.
		h.version = s.runtime.Version
		previews := p.previews(table.Preview)
		own := slices.DeleteFunc(l.offers(s.host), func(v cuda.Version) bool { return slices.Contains(previews, v) })
		if len(own) > 0 && own[len(own)-1].Major == h.version.Major {
			h.version = own[len(own)-1]
		}
	}
	return h
}

// platformOn returns the tags with which the hook selects on a host.
func (h hook) platformOn(host platform) platform {
	if !h.ignoresJetson {
		return host
	}
	tags := maps.Clone(host)
	delete(tags, "cuda_platform")
	return tags
}

func sameMajor(tag string, pinned cuda.Version) bool { return tag == strconv.Itoa(pinned.Major) }

func sameMinor(tag string, pinned cuda.Version) bool {
	v, err := prefs.ParseVersion(tag)
	return err == nil && v == pinned
}

// notNewer allows for the compatibility of minor versions, which began with CUDA 11.
func notNewer(tag string, pinned cuda.Version) bool {
	v, err := prefs.ParseVersion(tag)
	if err != nil || v.Major != pinned.Major {
		return false
	}
	if v.Major < 11 {
		return v.Minor == pinned.Minor
	}
	return v.Minor <= pinned.Minor
}

var (
	previewsLine = regexp.MustCompile(`(?m)^\s*const\s+cuda_prerelease_toolkits\s*=\s*\w*\[([^\]]*)\]`)
	defaultLine  = regexp.MustCompile(`(?m)^\s*(?:const\s+)?cuda_default_toolkit\s*=\s*(v"[^"]*")`)
	versionText  = regexp.MustCompile(`v"([^"]*)"`)
)

// previews returns the toolkits that only a pin selects: those that the package's hook lists, else the table's.
func (p *jll) previews(table cuda.Version) []cuda.Version {
	if match := previewsLine.FindStringSubmatch(p.hookSource); match != nil {
		return versionsIn(match[1])
	}
	if table == (cuda.Version{}) {
		return nil
	}
	return []cuda.Version{table}
}

// fallback returns the compiler's fallback, or zero if it has none. The table counts only if its hook cannot be read.
func (p *jll) fallback(table cuda.Version) cuda.Version {
	if p.hookSource == "" {
		return table
	}
	if match := defaultLine.FindStringSubmatch(p.hookSource); match != nil {
		return cmp.Or(versionsIn(match[1])...)
	}
	return noVersion
}

// versionsIn reads the literals such as v"13.4.0" in a piece of Julia.
func versionsIn(source string) []cuda.Version {
	var versions []cuda.Version
	for _, match := range versionText.FindAllStringSubmatch(source, -1) {
		if v, err := prefs.ParseVersion(match[1]); err == nil {
			versions = append(versions, v)
		}
	}
	return versions
}
