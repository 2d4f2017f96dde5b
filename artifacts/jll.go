package artifacts

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/prefs"
)

// jll is a package that may have CUDA artifacts.
type jll struct {
	prefs.Package
	// dir holds its source. It is "" if the source is nowhere.
	dir string
	// denied is a directory that may hold its source, but that this user cannot enter.
	denied string
	// empty is a directory without files that Julia takes for its source. dir is then "".
	empty string
	// named reports whether the user named its artifacts file, so that all of that file counts.
	named bool

	listings []listing
	// hookSource is the text of its hook, or "" if that was not read.
	hookSource string
}

func (p *jll) readHook() {
	source, _ := os.ReadFile(filepath.Join(p.dir, ".pkg", "platform_augmentation.jl"))
	p.hookSource = string(source)
}

var corePackages = []string{prefs.Runtime, prefs.Compiler, prefs.Driver}

// is reports whether this is the package pkg. An artifacts file that comes
// without a package has no UUID, and then the name of its artifact decides.
func (p *jll) is(pkg string, l listing) bool {
	if p.UUID == "" {
		return l.name+"_jll" == pkg
	}
	return strings.EqualFold(p.UUID, prefs.UUID(pkg))
}

// nameFor returns the package's name. An artifacts file that comes without one is named after its artifact.
func (p *jll) nameFor(artifact string) string { return cmp.Or(p.Name, artifact+"_jll") }

func (p *jll) isCore() bool {
	return slices.ContainsFunc(corePackages, func(pkg string) bool { return p.is(pkg, listing{}) })
}

// dependsOnCUDA reports whether a package lists one of the JLLs that know the pin.
func (p *jll) dependsOnCUDA() bool {
	return slices.ContainsFunc(corePackages, func(pkg string) bool { return slices.Contains(p.Deps, pkg) })
}

// findSource finds a package's source as Julia's code loading does, and sets p.dir.
func (c *Catalog) findSource(p *jll) error {
	if p.Path != "" {
		if isDir(p.Path) {
			p.dir = p.Path
		}
		return nil
	}
	// The name and the hash become parts of a path and of a URL.
	p.Tree = strings.ToLower(p.Tree)
	isPlainName := filepath.IsLocal(p.Name) && filepath.Base(p.Name) == p.Name
	if !isPlainName || !isTreeHash(p.Tree) {
		return &prefs.FileError{Origin: p.Origin, Err: errors.New("the package needs a plain name and a git-tree-sha1 of 40 hex digits")}
	}
	fullSlug := p.Slug()
	for _, slug := range []string{fullSlug, fullSlug[:4]} { // Julia 1.0 made shorter ones
		for _, depot := range c.sourceDepots {
			dir := filepath.Join(depot, "packages", p.Name, slug)
			info, err := os.Stat(dir)
			if err == nil && info.IsDir() {
				p.dir = dir
				return nil
			}
			if errors.Is(err, fs.ErrPermission) {
				p.denied = closedAncestor(dir)
			}
		}
	}
	return nil
}
