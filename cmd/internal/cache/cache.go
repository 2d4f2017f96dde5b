// Package cache reads Julia's precompile caches, to tell which of them Julia
// will reuse for a project and which CUDA they have baked in.
//
// Start with [Open]. The package runs no code and writes nothing. Each file is
// read at most once, and only as far as an answer needs it, so the same [Set]
// can check many trial pins.
package cache

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cudapin/cudapin/prefs"
)

// Set is the cache files in a project's depots. It is not safe for concurrent use.
type Set struct {
	config   *prefs.Config
	julia    juliaVersion
	goarch   string
	loadable func() (map[string]prefs.Package, error)
	// files holds what was read from disk. Sets that derive from each other share it.
	files   map[module][]*File
	removed []string
}

// module names a Julia package.
type module struct {
	name, uuid string
}

// File is one .ji file.
type File struct {
	Package string
	Path    string
	// InFirstDepot reports whether the file lies where Julia writes. Later depots
	// usually belong to a site.
	InFirstDepot bool
	// Baked returns the tags in the file, or says why they are not known. The first
	// call reads the native image, of up to 1 MiB, so ask only when it matters.
	Baked func() (Tags, error)

	module   module
	modified time.Time
	size     int64

	// header is nil if err is set.
	header *header
	err    error
	// lacksImage reports that the native image which the header names is gone.
	lacksImage bool

	onDisk func() Verdict
}

// Open returns the caches that config's Julia would look at. It reads nothing yet.
func Open(config *prefs.Config) *Set {
	return &Set{
		config:   config,
		julia:    parseJulia(config.Julia.Version),
		goarch:   runtime.GOARCH,
		loadable: sync.OnceValues(config.Loadable),
		files:    map[module][]*File{},
	}
}

// Without returns the set as it would be if the files at these paths were removed.
func (s *Set) Without(paths ...string) *Set {
	fewer := *s
	fewer.removed = slices.Concat(s.removed, paths)
	return &fewer
}

// Files returns the caches of [prefs.Runtime] or [prefs.Compiler] in all
// depots, in the order in which Julia tries them.
func (s *Set) Files(pkg string) []*File {
	return s.filesOf(module{name: pkg, uuid: prefs.UUID(pkg)})
}

// FilesOf is [Set.Files] for any package.
func (s *Set) FilesOf(p prefs.Package) []*File {
	return s.filesOf(module{name: p.Name, uuid: strings.ToLower(p.UUID)})
}

func (s *Set) filesOf(m module) []*File {
	return slices.DeleteFunc(slices.Clone(s.listed(m)), func(f *File) bool {
		return slices.Contains(s.removed, f.Path)
	})
}

// listed reads a package's caches once, the removed ones included.
func (s *Set) listed(m module) []*File {
	if _, known := s.files[m]; !known {
		s.files[m] = s.list(m)
	}
	return s.files[m]
}

// list follows find_all_in_cache_path in base/loading.jl.
func (s *Set) list(m module) []*File {
	// The name of a dependency comes from a file, and must not point outside the depot.
	if !filepath.IsLocal(m.name) {
		return nil
	}

	// A file's name starts with a slug of the UUID alone.
	prefix := prefs.Package{UUID: m.uuid}.Slug() + "_"
	var files []*File
	for i, depot := range s.config.Depots {
		dir := s.directory(depot, m.name)
		entries, _ := os.ReadDir(dir) // Most depots have no such directory.
		for _, entry := range entries {
			if !strings.HasPrefix(entry.Name(), prefix) || filepath.Ext(entry.Name()) != ".ji" {
				continue
			}
			path := filepath.Join(dir, entry.Name())
			info, err := os.Stat(path)
			if err != nil || !info.Mode().IsRegular() {
				continue
			}
			f := &File{
				Package:      m.name,
				Path:         path,
				InFirstDepot: i == 0,
				module:       m,
				modified:     info.ModTime(),
				size:         info.Size(),
			}
			f.header, f.err = f.readHeader(s.julia)
			if f.hasImage() {
				image, err := os.Stat(f.imagePath())
				f.lacksImage = err != nil || !image.Mode().IsRegular()
			}
			f.onDisk = sync.OnceValue(func() Verdict { return s.checkOnDisk(f) })
			f.Baked = sync.OnceValues(func() (Tags, error) { return s.readTags(f) })
			files = append(files, f)
		}
	}
	slices.SortStableFunc(files, s.compareFiles)
	return files
}

// compareFiles puts the newest file first. From Julia 1.11, files with native
// code come before all others.
func (s *Set) compareFiles(a, b *File) int {
	if s.julia.minor >= 11 && a.hasImage() != b.hasImage() {
		if a.hasImage() {
			return -1
		}
		return 1
	}
	return b.modified.Compare(a.modified)
}

// directory returns the place of a package's caches in a depot.
func (s *Set) directory(depot, pkg string) string {
	return filepath.Join(depot, "compiled", fmt.Sprintf("v%d.%d", s.julia.major, s.julia.minor), pkg)
}

// Julias returns the versions of Julia, such as 1.12, that have precompiled a package in any depot.
func (s *Set) Julias(pkg string) []string {
	var versions []string
	for _, depot := range s.config.Depots {
		compiled := filepath.Join(depot, "compiled")
		entries, _ := os.ReadDir(compiled)
		for _, entry := range entries {
			if files, _ := os.ReadDir(filepath.Join(compiled, entry.Name(), pkg)); len(files) > 0 {
				versions = append(versions, strings.TrimPrefix(entry.Name(), "v"))
			}
		}
	}
	slices.Sort(versions)
	return slices.Compact(versions)
}

// Writable reports whether Julia could store a new cache of a package. It
// writes only to the first depot, and fails if it cannot.
func (s *Set) Writable(pkg string) bool {
	return len(s.config.Depots) > 0 && canCreateIn(s.directory(s.config.Depots[0], pkg))
}
