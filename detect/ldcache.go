package detect

import (
	"bytes"
	"encoding/binary"
)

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
	return &loaderCache{data, data[cacheHeaderSize:][:size]}
}

// lookup returns the paths of this processor's libraries whose names start with prefix.
func (c *loaderCache) lookup(prefix string) []string {
	text := func(offset []byte) []byte {
		return c.data[min(uint64(binary.NativeEndian.Uint32(offset)), uint64(len(c.data))):]
	}
	flags := host.cacheFlags
	var paths []string
	for e := c.entries; len(e) > 0; e = e[cacheEntrySize:] {
		if binary.NativeEndian.Uint32(e) != flags || !bytes.HasPrefix(text(e[4:]), []byte(prefix)) {
			continue
		}
		rest := text(e[8:])
		if path, _, ended := bytes.Cut(rest[:min(len(rest), 4096)], []byte{0}); ended {
			paths = append(paths, string(path))
		}
	}
	return paths
}

func (m *Machine) cached(prefix string) []string {
	if m.disk.cache == nil {
		m.disk.cache = parseCache(m.disk.read(m.system(cachePath), cacheLimit))
	}
	paths := m.disk.cache.lookup(prefix)
	for i, path := range paths {
		paths[i] = m.system(path)
	}
	return paths
}
