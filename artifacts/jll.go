package artifacts

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/prefs"
)

// jll is a package that may have CUDA artifacts.
type jll struct {
	prefs.Package
	dir string // of its source, or "" if that is nowhere
	// named reports that the user named its artifacts file, so all of that counts.
	named bool
}

var corePackages = []string{prefs.Runtime, prefs.Compiler, prefs.Driver}

// is goes by the artifact's name where a file comes with no package.
func (p *jll) is(pkg string, l listing) bool {
	return strings.EqualFold(p.UUID, prefs.UUID(pkg)) || p.UUID == "" && l.name+"_jll" == pkg
}

func (p *jll) isCore() bool {
	return slices.ContainsFunc(corePackages, func(pkg string) bool { return p.is(pkg, listing{}) })
}

// dependsOnCUDA holds for every registered JLL with a cuda tag, since its hook needs one of these.
func (p *jll) dependsOnCUDA() bool {
	return slices.ContainsFunc(corePackages, func(pkg string) bool { return slices.Contains(p.Deps, pkg) })
}

// fromFile describes the package that an Artifacts.toml lies in, as far as a project file beside it tells.
func fromFile(path string) *jll {
	p := &jll{dir: filepath.Dir(path), named: true}
	project, _ := prefs.ReadTOML(filepath.Join(p.dir, "Project.toml"))
	if name := project.Get("name").Text(); strings.HasSuffix(name, "_jll") {
		p.Name, p.UUID, p.Version = name, project.Get("uuid").Text(), project.Get("version").Text()
		for dep := range project.Get("deps").Members {
			p.Deps = append(p.Deps, dep)
		}
	}
	return p
}

// locate finds a package's source as Julia's code loading does.
func (s *survey) locate(p *jll) error {
	if p.Path != "" {
		if isDir(p.Path) {
			p.dir = p.Path
		}
		return nil
	}
	if p.Tree = strings.ToLower(p.Tree); !isTreeHash(p.Tree) || !filepath.IsLocal(p.Name) || filepath.Base(p.Name) != p.Name {
		return &prefs.FileError{Origin: p.Origin, Err: errors.New("the package needs a plain name and a git-tree-sha1 of 40 hex digits")}
	}
	name := p.Slug()
	for _, name := range []string{name, name[:4]} { // Julia 1.0 made shorter ones
		for _, depot := range s.sourceDepots {
			if dir := filepath.Join(depot, "packages", p.Name, name); s.hasPackage(depot, p.Name) && isDir(dir) {
				p.dir = dir
				return nil
			}
		}
	}
	return nil
}

// hasPackage lists a depot's packages once, which spares a call for each that it lacks.
func (s *survey) hasPackage(depot, name string) bool {
	names := s.packageNames[depot]
	if names == nil {
		names = map[string]bool{}
		entries, err := os.ReadDir(filepath.Join(depot, "packages"))
		for _, e := range entries {
			names[e.Name()] = true
		}
		names[""] = errors.Is(err, os.ErrPermission) // it may still be entered
		s.packageNames[depot] = names
	}
	return names[name] || names[""]
}
