package artifacts

import (
	"bytes"
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/prefs/release"
)

// hook is what a JLL's .pkg/platform_augmentation.jl makes of the preferences.
// The sources are in JuliaPackaging/Yggdrasil: C/CUDA and platforms/cuda.jl.
type hook struct {
	pin prefs.Pin
	// isLocal reports that it is in local mode, and so selects no entry with a cuda tag.
	isLocal bool
	// noLibraryIfLocal reports that the package then has no library, rather than the system's.
	noLibraryIfLocal bool
	// fits compares an entry's tag with the pinned version.
	fits func(tag string, pinned prefs.Version) bool
	// fallsBack reports that it takes a default release for a version that it does not know.
	fallsBack bool
	// ignoresJetson reports that it sets no cuda_platform, so that a Jetson gets an Arm server's entry.
	ignoresJetson bool
}

func hookOf(p *jll, l listing, config *prefs.Config) hook {
	runtimePin := config.Runtime
	switch {
	case p.is(prefs.Runtime, l):
		return hook{pin: runtimePin, isLocal: runtimePin.Local.Value, fits: sameMinor}
	case p.is(prefs.Compiler, l):
		return compilerHook(p, l, config)
	case slices.Contains(p.Deps, prefs.Compiler) && !slices.Contains(p.Deps, prefs.Runtime):
		return hook{pin: config.Compiler, fits: notNewer}
	default:
		// These read the key "local" alone, so the legacy form without it still selects.
		isLocal := runtimePin.Local.Value && runtimePin.Local.Text != `"local"`
		return hook{pin: runtimePin, isLocal: isLocal, noLibraryIfLocal: isLocal, fits: notNewer}
	}
}

func compilerHook(p *jll, l listing, config *prefs.Config) hook {
	// The entries tell the releases apart even where the version is not known:
	// those that have no table of their own have one artifact for each major.
	if !slices.ContainsFunc(l.entries, func(e entry) bool { return strings.Contains(e.tags["cuda"], ".") }) {
		return hook{pin: config.Runtime, fits: sameMajor, ignoresJetson: true}
	}
	pin := config.Compiler
	if pin.Follows && !release.CompilerOf(release.Parse(p.Version)).FollowsRuntime {
		pin = prefs.Pin{}
	}
	return hook{pin: pin, isLocal: pin.Local.Value, fits: sameMinor, fallsBack: true}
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

func sameMajor(tag string, pinned prefs.Version) bool { return tag == strconv.Itoa(pinned.Major) }

func sameMinor(tag string, pinned prefs.Version) bool {
	v, err := prefs.ParseVersion(tag)
	return err == nil && v == pinned
}

// notNewer allows for the compatibility of minor versions, which began with CUDA 11.
func notNewer(tag string, pinned prefs.Version) bool {
	v, err := prefs.ParseVersion(tag)
	if err != nil || v.Major != pinned.Major {
		return false
	}
	if v.Major < 11 {
		return v.Minor == pinned.Minor
	}
	return v.Minor <= pinned.Minor
}

func compare(a, b prefs.Version) int {
	return cmp.Or(cmp.Compare(a.Major, b.Major), cmp.Compare(a.Minor, b.Minor))
}

// defaultRelease reads the compiler's fallback from its hook. Failing that, it is the newest known.
func defaultRelease(dir string) prefs.Version {
	source, _ := os.ReadFile(filepath.Join(dir, ".pkg", "platform_augmentation.jl"))
	_, rest, _ := bytes.Cut(source, []byte(`cuda_default_toolkit = v"`))
	text, _, _ := bytes.Cut(rest, []byte(`"`))
	if v, err := prefs.ParseVersion(string(text)); err == nil {
		return v
	}
	return prefs.Version(release.CompilerOf(release.Version{}).Default)
}
