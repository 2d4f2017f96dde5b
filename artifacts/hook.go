package artifacts

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/cudapin/cudapin/prefs"
)

// hook is what a JLL's .pkg/platform_augmentation.jl makes of the preferences.
// The sources are in JuliaPackaging/Yggdrasil: C/CUDA and platforms/cuda.jl.
type hook struct {
	pin prefs.Pin
	// local reports that it selects no entry with a cuda tag.
	local bool
	// starves reports that the package then has no library, rather than the system's.
	starves bool
	// fits compares an entry's tag with the pinned version.
	fits func(tag string, pinned prefs.Version) bool
	// fallsBack reports that it takes a default release for a version that it does not know.
	fallsBack bool
}

func hookOf(p *jll, l listing, config *prefs.Config) hook {
	run, own := config.Runtime, config.Compiler
	switch {
	case p.is(prefs.Runtime, l):
		return hook{pin: run, local: run.Local.Value, fits: sameMinor}
	case p.is(prefs.Compiler, l) && !slices.ContainsFunc(l.entries, func(e entry) bool { return strings.Contains(e.tags["cuda"], ".") }):
		// Before 0.5 it has one artifact for each major, and no local mode.
		return hook{pin: run, fits: func(tag string, v prefs.Version) bool { return tag == strconv.Itoa(v.Major) }}
	case p.is(prefs.Compiler, l):
		if own.Follows && strings.HasPrefix(p.Version, "0.5.0") {
			own = prefs.Pin{} // only 0.5.1 and later fall back on the runtime's table
		}
		return hook{pin: own, local: own.Local.Value, fits: sameMinor, fallsBack: true}
	case slices.Contains(p.Deps, prefs.Compiler) && !slices.Contains(p.Deps, prefs.Runtime):
		return hook{pin: own, fits: notNewer}
	default:
		// These read the key "local" alone, so the legacy form without it still selects.
		local := run.Local.Value && run.Local.Text != `"local"`
		return hook{pin: run, local: local, starves: local, fits: notNewer}
	}
}

func sameMinor(tag string, pinned prefs.Version) bool {
	v, err := prefs.ParseVersion(tag)
	return err == nil && v == pinned
}

// notNewer allows for the compatibility of minor versions, which began with CUDA 11.
func notNewer(tag string, pinned prefs.Version) bool {
	v, err := prefs.ParseVersion(tag)
	return err == nil && v.Major == pinned.Major && (v.Minor == pinned.Minor || v.Major >= 11 && v.Minor < pinned.Minor)
}

func compare(a, b prefs.Version) int {
	return cmp.Or(cmp.Compare(a.Major, b.Major), cmp.Compare(a.Minor, b.Minor))
}

// defaultRelease reads the compiler's fallback from its hook. Release 0.5.1 has 13.3.
func defaultRelease(dir string) prefs.Version {
	source, _ := os.ReadFile(filepath.Join(dir, ".pkg", "platform_augmentation.jl"))
	_, rest, _ := bytes.Cut(source, []byte(`cuda_default_toolkit = v"`))
	text, _, _ := bytes.Cut(rest, []byte(`"`))
	if v, err := prefs.ParseVersion(string(text)); err == nil {
		return v
	}
	return prefs.Version{Major: 13, Minor: 3}
}
