package prefs

import (
	"encoding/hex"
	"hash/crc32"
	"slices"
	"strings"
)

// Slug returns the name of the directory, under packages/NAME in a depot, that
// holds this release of the package. It follows Base.version_slug.
func (p Package) Slug() string {
	const digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

	uuid, _ := hex.DecodeString(strings.ReplaceAll(p.UUID, "-", ""))
	slices.Reverse(uuid) // Julia holds a UUID as a little-endian number.
	tree, _ := hex.DecodeString(p.Tree)
	sum := crc32.Checksum(slices.Concat(uuid, tree), crc32.MakeTable(crc32.Castagnoli))

	var slug [5]byte
	for i := range slug {
		slug[i] = digits[sum%62]
		sum /= 62
	}
	return string(slug[:])
}

// Loadable returns a function that finds a package, by its UUID, in the
// Manifests on the load path. Where several have it, the first counts, as it
// does for Julia. An error is a [*FileError], and the function then finds nothing.
func (c *Config) Loadable() (find func(uuid string) (Package, bool), err error) {
	var manifests [][]Package
	for _, layer := range c.Layers {
		if !layer.Exists {
			continue
		}
		var list []Package
		if _, list, err = c.view.manifestOf(layer.Path); err != nil {
			manifests = nil
			break
		}
		manifests = append(manifests, list)
	}

	// Only a few packages are asked for, so searching is quicker than making a map.
	find = func(uuid string) (Package, bool) {
		for _, list := range manifests {
			for i := range list {
				if strings.EqualFold(list[i].UUID, uuid) {
					return list[i], true
				}
			}
		}
		return Package{}, false
	}
	return find, err
}
