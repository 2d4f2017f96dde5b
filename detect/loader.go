package detect

import (
	"bytes"
	"encoding/binary"
	"iter"
	"os"
	"path/filepath"
	"runtime"
	"slices"
)

// loaderVariable names the variable whose directories the loader searches first.
var loaderVariable = func() string {
	if runtime.GOOS == "windows" {
		return "PATH"
	}
	return "LD_LIBRARY_PATH"
}()

// Program returns the path of a program on PATH, or "".
func (m *Machine) Program(name string) string {
	for _, dir := range m.PathList("PATH") {
		if path := m.programIn(dir, name); path != "" {
			return path
		}
	}
	return ""
}

// programIn returns the first of the programs that dir has, or "". It asks for
// each name, since listing /usr/bin would cost more.
func (m *Machine) programIn(dir string, names ...string) string {
	for _, name := range names {
		if runtime.GOOS == "windows" {
			name += ".exe"
		}
		if path := filepath.Join(dir, name); m.disk.isProgram(path) {
			return path
		}
	}
	return ""
}

// Library returns the file that the system's loader would take for a name such
// as libcublas.so.12, or "". It searches LD_LIBRARY_PATH, the loader's cache and
// the system's directories, and skips files for other processors.
func (m *Machine) Library(name string) string {
	for _, path := range m.candidates(name) {
		if m.isNative(path) {
			return path
		}
	}
	return ""
}

// isNative reports whether the loader would accept a file, and not skip it.
func (m *Machine) isNative(path string) bool {
	return m.disk.isFile(path) && !m.disk.inspect(path).foreign
}

// Loadable returns a file of a library component, whatever its version, that
// LD_LIBRARY_PATH or the loader's cache points to, or "".
func (m *Machine) Loadable(component string) string {
	dirs := m.PathList(loaderVariable)
	for _, path := range m.cached("lib" + component + ".so") {
		dirs = append(dirs, filepath.Dir(path))
	}
	for _, dir := range dirs {
		if path := m.Find(component, dir); path != "" && !m.disk.inspect(path).foreign {
			return path
		}
	}
	return m.Library("lib" + component + ".so")
}

// LoaderNames returns the file names of a library component that are worth
// passing to [Machine.Library]: those in LD_LIBRARY_PATH and in the loader's cache.
// The system's directories are large and the cache covers them, so they are
// listed only on a machine that has no cache.
func (m *Machine) LoaderNames(component string) []string {
	var names []string
	for _, path := range m.cached("lib" + component + ".so") {
		names = append(names, filepath.Base(path))
	}
	dirs := m.PathList(loaderVariable)
	if !m.hasCache() {
		dirs = append(dirs, m.systemLibraryDirs()...)
	}
	for _, dir := range dirs {
		names = append(names, m.disk.list(dir).files(component)...)
	}
	return unique(names)
}

// candidates yields each path at which the loader tries a name, with the source that points there.
func (m *Machine) candidates(name string) iter.Seq2[string, string] {
	return func(yield func(via, path string) bool) {
		for _, dir := range m.PathList(loaderVariable) {
			m.disk.list(dir) // which then answers for every name
			if !yield(loaderVariable, filepath.Join(dir, name)) {
				return
			}
		}
		for _, path := range m.cached(name) {
			if filepath.Base(path) == name && !yield("ld.so.cache", path) {
				return
			}
		}
		for _, dir := range m.systemLibraryDirs() {
			if !yield("default", filepath.Join(dir, name)) {
				return
			}
		}
	}
}

// systemLibraryDirs returns the directories that are built into one loader or another and exist here.
func (m *Machine) systemLibraryDirs() []string {
	if runtime.GOOS == "windows" {
		return m.Glob(m.abs(m.opts.Env["SYSTEMROOT"]), "[Ss]ystem32")
	}
	var dirs []string
	multiarch := "/lib/" + host.name + "-linux-gnu"
	for _, dir := range []string{"/usr" + multiarch, multiarch, "/usr/lib64", "/lib64", "/usr/lib", "/lib"} {
		dir = m.system(dir)
		info := m.disk.stat(dir)
		// On many systems /lib is a link to /usr/lib.
		isRepeat := slices.ContainsFunc(dirs, func(seen string) bool { return os.SameFile(m.disk.stat(seen), info) })
		if info != nil && !isRepeat {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

const (
	cachePath  = "/etc/ld.so.cache"
	cacheLimit = 16 << 20
)

// loaderCache is glibc's ld.so.cache; see sysdeps/generic/dl-cache.h there.
type loaderCache struct {
	data    []byte // from the header on, which is what string offsets count from
	entries []byte
}

const (
	cacheMagic      = "glibc-ld.so.cache1.1"
	cacheHeaderSize = 48
	cacheEntrySize  = 24
)

// parseCache returns an empty cache for anything that it cannot read, as the loader would.
func parseCache(data []byte) *loaderCache {
	// Before glibc 2.32 a table in an older format comes first.
	start := bytes.Index(data, []byte(cacheMagic))
	if start < 0 || len(data)-start < cacheHeaderSize {
		return &loaderCache{}
	}
	data = data[start:]
	size := uint64(binary.NativeEndian.Uint32(data[len(cacheMagic):])) * cacheEntrySize
	if size > uint64(len(data)-cacheHeaderSize) {
		return &loaderCache{}
	}
	return &loaderCache{data: data, entries: data[cacheHeaderSize:][:size]}
}

// lookup returns the paths of this processor's libraries whose names start with prefix.
func (c *loaderCache) lookup(prefix string) []string {
	const longestPath = 4096
	var paths []string
	for entry := range slices.Chunk(c.entries, cacheEntrySize) {
		flags, nameOffset, pathOffset := entry[0:4], entry[4:8], entry[8:12]
		if binary.NativeEndian.Uint32(flags) != host.cacheFlags || !bytes.HasPrefix(c.from(nameOffset), []byte(prefix)) {
			continue
		}
		rest := c.from(pathOffset)
		path, _, ended := bytes.Cut(rest[:min(len(rest), longestPath)], []byte{0})
		if ended {
			paths = append(paths, string(path))
		}
	}
	return paths
}

// from returns the cache from an offset on, or nothing if that is beyond its end.
func (c *loaderCache) from(offset []byte) []byte {
	start := uint64(binary.NativeEndian.Uint32(offset))
	if start > uint64(len(c.data)) {
		return nil
	}
	return c.data[start:]
}

// cached is lookup in this machine's cache.
func (m *Machine) cached(prefix string) []string {
	paths := m.loaderCache().lookup(prefix)
	for i, path := range paths {
		paths[i] = m.system(path)
	}
	return paths
}

func (m *Machine) hasCache() bool { return len(m.loaderCache().entries) > 0 }

func (m *Machine) loaderCache() *loaderCache {
	if m.disk.cache == nil {
		m.disk.cache = parseCache(m.disk.read(m.system(cachePath), cacheLimit))
	}
	return m.disk.cache
}
