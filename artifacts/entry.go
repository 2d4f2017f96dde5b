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
	"github.com/cudapin/cudapin/prefs/toml"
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
	// table is the entry as it stands in file.
	table *toml.Node
	file  string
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
	for _, value := range root.Members() {
		l := listing{name: value.Key, origin: prefs.Origin{File: path, Line: value.Line}}
		// A table is one entry for any platform, and an array has one for each.
		if value.Kind != toml.Array {
			l.entries = []entry{{table: value, file: path}}
		}
		for _, element := range value.Elements() {
			tags := readTags(element)
			if tags["os"] == "" || tags["arch"] == "" {
				return nil, prefs.ErrorAt(path, element.Line, fmt.Errorf("this entry of %s needs both os and arch", l.name))
			}
			l.entries = append(l.entries, entry{tags: tags, table: element, file: path})
		}
		listings = append(listings, l)
	}
	return listings, nil
}

// readTags treats every string of an entry, except its hash, as a tag, as Julia does.
func readTags(table *toml.Node) platform {
	tags := platform{}
	for _, value := range table.Members() {
		if value.Kind == toml.String && value.Key != "git-tree-sha1" {
			tags[strings.ToLower(value.Key)] = strings.ToLower(value.Text)
		}
	}
	tags["arch"] = normalArch(tags["arch"])
	if tags["os"] == "linux" && tags["libc"] == "" {
		tags["libc"] = "glibc"
	}
	return tags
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
func (e *entry) artifact(p *jll, name string) (Artifact, error) {
	a := Artifact{
		Package:  p.nameFor(name),
		Name:     name,
		Tree:     strings.ToLower(e.table.Get("git-tree-sha1").Str()),
		Origin:   prefs.Origin{File: e.file, Line: e.table.Line},
		listedIn: e.file,
		uuid:     strings.ToLower(p.UUID),
	}
	if lazy := e.table.Get("lazy"); lazy != nil {
		a.IsLazy = lazy.Text == "true"
	}
	if !isTreeHash(a.Tree) {
		return a, prefs.ErrorAt(e.file, e.table.Line, fmt.Errorf("%s needs a git-tree-sha1 of 40 hex digits", name))
	}
	for _, table := range e.table.Get("download").Elements() {
		d := download{
			url:    table.Get("url").Str(),
			sha256: strings.ToLower(table.Get("sha256").Str()),
		}
		if d.url == "" || !isHex(d.sha256, 64) {
			return a, prefs.ErrorAt(e.file, table.Line, fmt.Errorf("this download of %s needs a url and a sha256 of 64 hex digits", name))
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
