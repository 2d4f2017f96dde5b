package artifacts

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
)

// listing is one artifact of an Artifacts.toml, with an entry for each platform.
type listing struct {
	name    string
	entries []entry
	origin  prefs.Origin
}

// entry is the build of an artifact for one platform.
type entry struct {
	// tags is empty if the entry fits any platform.
	tags platform
	toml prefs.TOML
}

// download is one place that has an archive of the artifact.
type download struct {
	url string
	// sha256 is empty for the package server's.
	sha256 string
}

// readListings reads the artifacts file of the package in dir. A package need not have one.
func readListings(dir string) ([]listing, error) {
	for _, name := range []string{"JuliaArtifacts.toml", "Artifacts.toml"} {
		listings, err := readFile(filepath.Join(dir, name))
		if !errors.Is(err, fs.ErrNotExist) {
			return listings, err
		}
	}
	return nil, nil
}

// readFile reads an Artifacts.toml.
func readFile(path string) ([]listing, error) {
	root, err := prefs.ReadTOML(path)
	if err != nil {
		return nil, err
	}
	var listings []listing
	for name, value := range root.Members {
		l := listing{name: name, origin: value.Origin()}
		// A table is one entry for any platform, and an array has one for each.
		elements := value.Elements()
		if elements == nil {
			l.entries = []entry{{toml: value}}
		}
		for _, element := range elements {
			tags := readTags(element)
			if tags["os"] == "" || tags["arch"] == "" {
				return nil, invalid(element, "this entry of %s needs both os and arch", name)
			}
			l.entries = append(l.entries, entry{tags: tags, toml: element})
		}
		listings = append(listings, l)
	}
	return listings, nil
}

// readTags treats every string of an entry, except its hash, as a tag, as Julia does.
func readTags(table prefs.TOML) platform {
	tags := platform{}
	for key, value := range table.Members {
		if value.IsString() && key != "git-tree-sha1" {
			tags[strings.ToLower(key)] = strings.ToLower(value.Text())
		}
	}
	tags["arch"] = normalArch(tags["arch"])
	if tags["os"] == "linux" && tags["libc"] == "" {
		tags["libc"] = "glibc"
	}
	return tags
}

func invalid(at prefs.TOML, format string, args ...any) error {
	return &prefs.FileError{Origin: at.Origin(), Err: fmt.Errorf(format, args...)}
}

// tagged reports whether the choice of an entry depends on the CUDA version.
func (l listing) tagged() bool {
	return slices.ContainsFunc(l.entries, func(e entry) bool { return e.tags["cuda"] != "" })
}

// offers returns the CUDA versions that the host could have, oldest first.
func (l listing) offers(host platform) []cuda.Version {
	var versions []cuda.Version
	for _, e := range l.entries {
		version, err := prefs.ParseVersion(e.tags["cuda"])
		if err == nil && host.accepts(e.tags) {
			versions = append(versions, version)
		}
	}
	slices.SortFunc(versions, cuda.Version.Compare)
	return slices.Compact(versions)
}

// artifact describes what the entry names. It checks the hashes, because the
// tree's becomes part of a path and of a URL.
func (e *entry) artifact(pkg, name string) (Artifact, error) {
	origin := e.toml.Origin()
	a := Artifact{
		Package:  pkg,
		Name:     name,
		Tree:     strings.ToLower(e.toml.Get("git-tree-sha1").Text()),
		Origin:   origin,
		listedIn: origin.File,
	}
	if !isTreeHash(a.Tree) {
		return a, invalid(e.toml, "%s needs a git-tree-sha1 of 40 hex digits", name)
	}
	for _, table := range e.toml.Get("download").Elements() {
		d := download{
			url:    table.Get("url").Text(),
			sha256: strings.ToLower(table.Get("sha256").Text()),
		}
		if d.url == "" || !isHex(d.sha256, 64) {
			return a, invalid(table, "this download of %s needs a url and a sha256 of 64 hex digits", name)
		}
		a.downloads = append(a.downloads, d)
	}
	return a, nil
}

func isTreeHash(s string) bool { return isHex(s, 40) }

// isHex reports whether s has that many hex digits, in lower case.
func isHex(s string, length int) bool {
	return len(s) == length && strings.Trim(s, "0123456789abcdef") == ""
}
