package prefs

import (
	"encoding/hex"
	"hash/crc32"
	"slices"
	"strings"
)

// IsStandardLibrary reports whether the package comes with Julia, so that no depot has its source.
func (p Package) IsStandardLibrary() bool { return p.Tree == "" && p.Path == "" }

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

// Loadable returns the packages of the Manifests on the load path, by UUID in lower case.
// Where several have one, the first counts, as it does for Julia. An error is a [*FileError].
func (c *Config) Loadable() (map[string]Package, error) {
	byUUID := map[string]Package{}
	for _, layer := range slices.Backward(c.Layers) {
		if !layer.Exists {
			continue
		}
		_, list, err := c.view.manifestOf(layer.Path)
		if err != nil {
			return nil, err
		}
		for _, p := range list {
			byUUID[strings.ToLower(p.UUID)] = p
		}
	}
	return byUUID, nil
}
