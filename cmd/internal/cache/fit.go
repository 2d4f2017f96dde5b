package cache

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/cudapin/cudapin/prefs"
)

// Fit says what Julia will do with a file.
type Fit int

// What Julia may do with a file.
const (
	// Unknown is for a file that cannot be read or checked.
	Unknown Fit = iota
	// Fits means that Julia will reuse the file, unless its system image makes it recompile,
	// which is not known here, or the CPU or its flags do: see [File.RunsHere] and [File.Serves].
	Fits
	// Unused means that Julia will not take the file for this project.
	Unused
	// Damaged means that Julia throws when it reads the file.
	Damaged
)

// Verdict is a file's [Fit]. Unless the file fits, Why is a clause that gives
// the reason, such as "it was made for other preferences".
type Verdict struct {
	Fit Fit
	Why string
}

var fits = Verdict{Fit: Fits}

func unused(format string, args ...any) Verdict {
	return Verdict{Fit: Unused, Why: fmt.Sprintf(format, args...)}
}

func unknown(format string, args ...any) Verdict {
	return Verdict{Fit: Unknown, Why: fmt.Sprintf(format, args...)}
}

// Check says what Julia would do with a file under config's preferences. All
// else comes from the Config given to [Open], so config may be that of a trial
// pin. It follows stale_cachefile in base/loading.jl, and opens no native image.
func (s *Set) Check(f *File, config *prefs.Config) Verdict {
	own := s.checkAlone(f, config)
	if own.Fit != Fits {
		return own
	}
	return s.checkRequired(f, config)
}

// CheckDependent is [Set.Check] for a package with too many sources and dependencies to look at.
// Of those it takes only CUDA's JLLs, which a pin changes.
func (s *Set) CheckDependent(f *File, config *prefs.Config) Verdict {
	if header := s.checkHeader(f); header.Fit != Fits {
		return header
	}
	for _, r := range f.header.required {
		if prefs.UUID(r.module.name) != "" && s.bestFit(r, config) == Unused {
			return unused("it was made with another build of %s", r.module.name)
		}
	}
	return fits
}

// checkHeader says only whether Julia throws on a file, or passes it over as another Julia's or for lack of its native image.
func (s *Set) checkHeader(f *File) Verdict {
	if fatal, ok := errors.AsType[*fatalError](f.err); ok {
		// Julia stops reading as soon as it sees that a file is another Julia's.
		if origin := s.checkOrigin(fatal.julia); origin.Fit != Fits {
			return origin
		}
		return Verdict{Fit: Damaged, Why: fatal.Error()}
	}
	if f.err != nil {
		return unknown("%v", f.err)
	}
	origin := s.checkOrigin(f.header.preamble)
	if origin.Fit == Fits && f.lacksImage {
		return unused("its native image is missing")
	}
	return origin
}

// Serves reports whether a Julia with these flags accepts the file. From the lowest bit they
// are --pkgimages, two each for -g and --check-bounds, --inline, and two for -O.
func (f *File) Serves(wanted uint8) bool {
	const images, debug, opt = 0b1, 0b110, 0b11000000
	has := f.header.flags
	if (has|wanted)&images == 0 {
		return true // With no native code the others do not matter.
	}
	if f.header.julia.minor >= 12 && has&debug > wanted&debug {
		wanted = wanted&^debug | has&debug
	}
	return has&^opt == wanted&^opt && has&opt >= wanted&opt
}

// checkAlone leaves out the packages that the file depends on.
func (s *Set) checkAlone(f *File, config *prefs.Config) Verdict {
	if header := s.checkHeader(f); header.Fit != Fits {
		return header
	}

	// The preferences come first, because they need no further look at the disk.
	preferences := checkPreferences(f, config)
	if preferences.Fit == Unused {
		return preferences
	}
	if onDisk := f.onDisk(); onDisk.Fit != Fits {
		return onDisk
	}
	return preferences
}

// juliaArchs has Julia's names for the architectures that cudapin is released for.
var juliaArchs = map[string]string{"x86_64": "amd64", "aarch64": "arm64"}

// checkOrigin compares the Julia that wrote a file with the one that will run.
func (s *Set) checkOrigin(p preamble) Verdict {
	if arch, known := juliaArchs[p.arch]; known && arch != s.goarch {
		return unused("it was made on %s", p.arch)
	}
	if p.julia.major != s.julia.major || p.julia.minor != s.julia.minor {
		return unused("it was made by Julia %q", p.juliaText)
	}
	if s.julia.patch < 0 || p.julia.patch == s.julia.patch {
		return fits
	}

	// A Manifest names the Julia that last resolved it, and people upgrade
	// without resolving again.
	fromManifest := filepath.Ext(s.config.Julia.From) == ".toml"
	switch {
	case !fromManifest:
		return unused("it was made by Julia 1.%d.%d", p.julia.minor, p.julia.patch)
	case p.julia.patch > s.julia.patch:
		return fits
	default:
		return unknown("it was made by Julia 1.%d.%d, which is older than the Manifest's; name yours with --julia", p.julia.minor, p.julia.patch)
	}
}

func checkPreferences(f *File, config *prefs.Config) Verdict {
	// Only the tables of the CUDA packages are read. The others seldom have any.
	if prefs.UUID(f.Package) == "" {
		return fits
	}
	hash, known := preferenceHash(config, f.Package, f.header.preferenceKeys)
	switch {
	case !known:
		return unknown("a preference of %s has a value whose hash is not known", f.Package)
	case hash != f.header.preferenceHash:
		return unused("it was made for other preferences")
	default:
		return fits
	}
}

// checkOnDisk makes the checks that no preference can change.
func (s *Set) checkOnDisk(f *File) Verdict {
	if _, err := f.content(); err != nil {
		return unknown("%v", err)
	}
	if f.header.module != f.module || len(f.header.includes) == 0 {
		return unused("it is the cache of another package")
	}

	entry := s.checkEntryFile(f)
	if entry.Fit == Unused {
		return entry
	}
	for _, inc := range f.header.includes {
		if verdict := s.checkInclude(inc); verdict.Fit != Fits {
			return verdict
		}
	}
	return entry
}

// checkRequired looks for the exact build of each package that the file was
// made with. The list is transitive, so there is no need to recurse.
func (s *Set) checkRequired(f *File, config *prefs.Config) Verdict {
	packages, _ := s.loadable() // An error has already made the file's entry unknown.
	verdict := fits
	for _, r := range f.header.required {
		// Core, Base and the standard libraries come with Julia.
		if packages[r.module.uuid].IsStandardLibrary() {
			continue
		}
		switch s.bestFit(r, config) {
		case Unused:
			return unused("it was made with another build of %s", r.module.name)
		case Unknown:
			verdict = unknown("the cache of its dependency %s cannot be checked", r.module.name)
		}
	}
	return verdict
}

// bestFit returns Fits, Unknown or Unused for the caches that may meet a requirement.
func (s *Set) bestFit(r requirement, config *prefs.Config) Fit {
	best := Unused
	for _, f := range s.filesOf(r.module) {
		if f.header != nil && f.header.build != r.build {
			continue
		}
		switch s.checkAlone(f, config).Fit {
		case Fits:
			return Fits
		case Unknown:
			best = Unknown
		}
	}
	return best
}
