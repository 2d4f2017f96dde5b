package cache

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// hashLimit is the size above which an included file is compared by its size
// alone. The largest source of a JLL has 0.2 MiB, and a libcuda 90 MiB.
const hashLimit = 4 << 20

// DependsOnDriver reports whether Julia recompiles when the driver's library
// changes. A JLL asks for that when it has chosen by the driver.
func (f *File) DependsOnDriver() bool {
	return f.header != nil && slices.ContainsFunc(f.header.includes, func(inc include) bool {
		name := strings.ToLower(filepath.Base(inc.path))
		return strings.HasPrefix(name, "libcuda.so") || name == "nvcuda.dll"
	})
}

// checkEntryFile checks that the file was made from the source that this project loads.
func (s *Set) checkEntryFile(f *File) Verdict {
	packages, err := s.loadable()
	if err != nil {
		return unknown("a Manifest cannot be read")
	}
	p, listed := packages[f.module.uuid]
	if !listed {
		if manifest, _, _ := s.config.Manifest(); manifest == "" {
			return unknown("the project has no Manifest to say which %s it loads", f.Package)
		}
		return unused("the project does not load %s", f.Package)
	}

	dir := p.Path
	if dir == "" {
		dir = s.inDepots(filepath.Join("packages", p.Name, p.Slug()))
	}
	if dir == "" {
		return unused("the project's release of %s is not installed", f.Package)
	}

	// A Manifest may name the entry file instead of the directory.
	wanted, err := os.Stat(dir)
	if err == nil && wanted.IsDir() {
		wanted, _ = os.Stat(filepath.Join(dir, "src", p.Name+".jl"))
	}
	recorded, _ := os.Stat(s.resolve(f.header.includes[0].path))
	if !os.SameFile(wanted, recorded) {
		return unused("it was made from another copy of %s", f.Package)
	}
	return fits
}

// resolve replaces a leading @depot with the first depot that has the file. It
// returns "" if none has.
func (s *Set) resolve(path string) string {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path), "@depot/"); ok {
		return s.inDepots(rest)
	}
	return path
}

func (s *Set) inDepots(relative string) string {
	for _, depot := range s.config.Depots {
		path := filepath.Join(depot, relative)
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return ""
}

// checkInclude follows any_includes_stale in base/loading.jl.
func (s *Set) checkInclude(inc include) Verdict {
	path := s.resolve(inc.path)
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrPermission) {
		return unknown("it depends on %q, which cannot be read", inc.path)
	}
	if err != nil {
		return unused("it depends on %q, which is not here", inc.path)
	}
	changed := unused("%q has changed since", path)

	if inc.modified >= 0 {
		if !sameTime(info, inc.modified) {
			return changed
		}
		return fits
	}

	if !info.Mode().IsRegular() {
		return unknown("it depends on %q, which is not a regular file", path)
	}
	if uint64(info.Size()) != inc.size {
		return changed
	}
	if info.Size() > hashLimit {
		return fits
	}
	data, err := readStart(path, info.Size())
	if err != nil {
		return unknown("it depends on %q, which cannot be read", path)
	}
	if checksum(data) != inc.crc {
		return changed
	}
	return fits
}

// sameTime allows for what Docker, tar and some filesystems do to a file's
// time, as Julia does. Nix sets every time to 1.
func sameTime(info fs.FileInfo, recorded float64) bool {
	modified := info.ModTime()
	// The conversion keeps the compiler from fusing the two steps, which would round differently.
	actual := float64(modified.Unix()) + float64(float64(modified.Nanosecond())*1e-9)

	switch actual {
	case recorded, math.Floor(recorded), math.Ceil(recorded), math.Trunc(recorded*1e6) / 1e6, 1:
		return true
	}
	earlier := recorded - actual
	return earlier > 0 && earlier < 1e-6
}
