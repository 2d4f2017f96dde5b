package artifacts

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/prefs"
)

// listing is one artifact of an Artifacts.toml, with an entry for each platform.
type listing struct {
	name    string
	entries []entry
	origin  prefs.Origin
}

type entry struct {
	tags platform // empty if it fits any platform
	toml prefs.TOML
}

type download struct{ url, sha256 string }

// readListings reads a package's artifacts file. A package need not have one.
func readListings(dir string) ([]listing, error) {
	for _, name := range []string{"JuliaArtifacts.toml", "Artifacts.toml"} {
		if list, err := readFile(filepath.Join(dir, name)); !errors.Is(err, fs.ErrNotExist) {
			return list, err
		}
	}
	return nil, nil
}

func readFile(path string) ([]listing, error) {
	root, err := prefs.ReadTOML(path)
	if err != nil {
		return nil, err
	}
	var list []listing
	for name, value := range root.Members {
		l := listing{name: name, origin: value.Origin()}
		if value.Elements() == nil {
			l.entries = []entry{{toml: value}}
		}
		for _, element := range value.Elements() {
			tags := platform{}
			for tag, value := range element.Members {
				if value.IsString() && tag != "git-tree-sha1" {
					tags[strings.ToLower(tag)] = strings.ToLower(value.Text())
				}
			}
			if tags["os"] == "" || tags["arch"] == "" {
				return nil, invalid(element, "this entry of %s needs both os and arch", name)
			}
			if tags["arch"] = normalArch(tags["arch"]); tags["os"] == "linux" && tags["libc"] == "" {
				tags["libc"] = "glibc"
			}
			l.entries = append(l.entries, entry{tags, element})
		}
		list = append(list, l)
	}
	return list, nil
}

func invalid(at prefs.TOML, format string, args ...any) error {
	return &prefs.FileError{Origin: at.Origin(), Err: fmt.Errorf(format, args...)}
}

func (l listing) tagged() bool {
	return slices.ContainsFunc(l.entries, func(e entry) bool { return e.tags["cuda"] != "" })
}

// offers returns the versions that the host could have, oldest first.
func (l listing) offers(host platform) []prefs.Version {
	var list []prefs.Version
	for _, e := range l.entries {
		if v, err := prefs.ParseVersion(e.tags["cuda"]); err == nil && host.accepts(e.tags) {
			list = append(list, v)
		}
	}
	slices.SortFunc(list, compare)
	return slices.Compact(list)
}

// artifact checks the hashes, of which the tree's becomes part of a path and a URL.
func (e *entry) artifact(pkg, name string) (Artifact, error) {
	origin := e.toml.Origin()
	a := Artifact{Package: pkg, Name: name, Tree: strings.ToLower(e.toml.Get("git-tree-sha1").Text()), Origin: origin, listedIn: origin.File}
	if !isTreeHash(a.Tree) {
		return a, invalid(e.toml, "%s needs a git-tree-sha1 of 40 hex digits", name)
	}
	for _, d := range e.toml.Get("download").Elements() {
		url, sum := d.Get("url").Text(), strings.ToLower(d.Get("sha256").Text())
		if url == "" || !isHex(sum, 64) {
			return a, invalid(d, "this download of %s needs a url and a sha256 of 64 hex digits", name)
		}
		a.downloads = append(a.downloads, download{url, sum})
	}
	return a, nil
}

func isTreeHash(s string) bool { return isHex(s, 40) }

func isHex(s string, length int) bool {
	return len(s) == length && strings.Trim(s, "0123456789abcdef") == ""
}
