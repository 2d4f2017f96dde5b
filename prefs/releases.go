package prefs

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/prefs/release"
	"github.com/cudapin/cudapin/prefs/toml"
)

// Releases says which releases of CUDA.jl's own packages Julia will load.
type Releases struct {
	// Manifest is the file that they come from, or "" if there is none.
	Manifest string
	// Julia is the version of the Julia that wrote it, or zero.
	Julia release.Version
	// Packages lists every entry of that file. With no file it has only Reactant and the add-ons, as far as [deps] names them.
	Packages []Package
	// Own maps the name of each of CUDA.jl's own packages and JLLs there to its
	// version as written. It is nil if there is no Manifest.
	Own map[string]string
	// Versions holds the releases that decide. One that the Manifest lacks is
	// inferred from CUDA.jl's, and is zero if that cannot be done. Where no
	// Manifest has CUDA.jl, it is the newest that [compat] allows, as Pkg would choose.
	Versions release.Packages
}

// The UUIDs of the packages whose release decides, beside the three JLLs.
const (
	uuidCUDA      = "052768ef-5323-5732-b1bb-66c8b64840ba"
	uuidCUDACore  = "bd0ed864-bdfe-4181-a5ed-ce625a5fdea2"
	uuidDiscovery = "1af6417a-86b4-443c-805f-a4643ffb695f"
)

// ownNames names the packages of JuliaGPU/CUDA.jl, its JLLs and its toolkit search.
var ownNames = []string{
	"CUDA", "CUDACore", "CUDATools", "CUDA_Runtime_Discovery", Runtime, Compiler, Driver,
	"cuBLAS", "cuFFT", "cuRAND", "cuSOLVER", "cuSPARSE", "CUPTI", "NVML",
	"cuDNN", "cuTENSOR", "cuTensorNet", "cuStateVec",
}

// Releases reads the project's Manifest. If the project neither has nor lists
// CUDA.jl, "using CUDA" goes on along the load path, and so does Releases. An
// error is a [*FileError] about the project's own Manifest.
func (c *Config) Releases() (Releases, error) {
	found, err := c.releasesOfManifests()
	if found.Manifest != "" {
		found.Julia = release.Parse(c.view.files.at(found.Manifest).asManifest().julia)
	}
	if err != nil || len(found.Own) > 0 {
		return found, err
	}
	compat := c.view.section(c.Project, "compat")
	allowed, _ := release.Allowed(cmp.Or(compat.Get("CUDA").Str(), compat.Get("CUDACore").Str()))
	if allowed == nil && c.view.dependsOnCUDA(c.Project) {
		allowed, _ = release.Allowed(">= 4")
	}
	if len(allowed) > 0 {
		found.Versions = release.Packages{CUDA: allowed[len(allowed)-1]}.Inferred()
	}
	if found.Manifest == "" {
		found.Packages = c.assumedPackages(found.Versions.CUDA)
	}
	return found, nil
}

// CuDNN is the package that holds cuDNN, and has its version.
const CuDNN = "CUDNN_jll"

// assumedPackages returns what Pkg will bring for those direct dependencies that have rules of their own. No version means the newest.
func (c *Config) assumedPackages(cudaJL release.Version) (list []Package) {
	for _, dep := range c.view.section(c.Project, "deps").Members() {
		origin := Origin{File: c.Project, Line: dep.Line}
		if addon, isAddon := release.AddonOf(dep.Key, release.Version{}); isAddon {
			list = append(list, Package{Name: dep.Key, Origin: origin}, Package{Name: addon.JLL, Version: release.FirstOf(addon.JLL, cudaJL), Origin: origin})
		} else if dep.Key == "Reactant" {
			list = append(list, Package{Name: dep.Key, Origin: origin}, Package{Name: Reactant, Origin: origin})
		}
	}
	return list
}

func (c *Config) releasesOfManifests() (Releases, error) {
	path, list, err := c.view.manifestOf(c.Project)
	if err != nil {
		return Releases{}, err
	}
	own := releasesIn(path, list)
	if c.view.dependsOnCUDA(c.Project) || slices.ContainsFunc(list, isCUDAJL) {
		return own, nil
	}
	for _, layer := range c.Layers {
		if !layer.Exists || !c.view.dependsOnCUDA(layer.Path) {
			continue
		}
		stackedPath, stacked, err := c.view.manifestOf(layer.Path)
		if err != nil || !slices.ContainsFunc(stacked, isCUDAJL) {
			continue
		}
		// Of a package that both have, Julia loads the project's.
		stacked = slices.DeleteFunc(slices.Clone(stacked), func(p Package) bool {
			return slices.ContainsFunc(list, func(other Package) bool { return other.UUID == p.UUID })
		})
		return releasesIn(stackedPath, slices.Concat(list, stacked)), nil
	}
	return own, nil
}

func isCUDAJL(p Package) bool {
	return strings.EqualFold(p.UUID, uuidCUDA) || strings.EqualFold(p.UUID, uuidCUDACore)
}

func releasesIn(manifest string, list []Package) Releases {
	if manifest == "" {
		return Releases{}
	}
	found := Releases{Manifest: manifest, Packages: list, Own: map[string]string{}}
	byUUID := map[string]release.Version{}
	for _, p := range list {
		if slices.Contains(ownNames, p.Name) {
			found.Own[p.Name] = p.Version
			byUUID[strings.ToLower(p.UUID)] = release.Parse(p.Version)
		}
	}
	found.Versions = release.Packages{
		CUDA:      cmp.Or(byUUID[uuidCUDACore], byUUID[uuidCUDA]),
		Runtime:   byUUID[UUID(Runtime)],
		Driver:    byUUID[UUID(Driver)],
		Compiler:  byUUID[UUID(Compiler)],
		Discovery: byUUID[uuidDiscovery],
	}.Inferred()
	return found
}

// UsesCUDA reports whether the project's own Manifest has CUDA.jl, the runtime's JLL or
// Reactant. For a member of a workspace, only what it depends on counts, directly or not.
// With no Manifest that can be read, it reports whether the project file depends on
// CUDA.jl or Reactant. An error is a [*FileError] that leaves the answer open.
func (c *Config) UsesCUDA() (bool, error) {
	path, list, manifestErr := c.view.manifestOf(c.Project)
	if path != "" && manifestErr == nil {
		isMember := slices.ContainsFunc(c.Layers, func(l Layer) bool { return l.Entry == "workspace" })
		if isMember {
			list = reachable(list, c.view.depsOf(c.Project))
		}
		return slices.ContainsFunc(list, bringsCUDA), nil
	}
	if c.view.dependsOnCUDA(c.Project) || slices.Contains(c.view.depsOf(c.Project), "Reactant") {
		return true, nil
	}
	project := c.view.files.at(c.Project)
	switch {
	case project.statErr != nil:
		return false, project.fail(0, project.statErr)
	case project.err != nil:
		return false, project.err
	}
	return false, manifestErr
}

func bringsCUDA(p Package) bool {
	return isCUDAJL(p) || strings.EqualFold(p.UUID, UUID(Runtime)) || isReactant(p.Name)
}

func isReactant(name string) bool { return name == "Reactant" || name == "Reactant_jll" }

// reachable returns the packages that have one of these names, and all that they depend on.
func reachable(list []Package, names []string) (found []Package) {
	byName := map[string][]Package{}
	for _, p := range list {
		byName[p.Name] = append(byName[p.Name], p)
	}
	for i := 0; i < len(names); i++ {
		for _, p := range byName[names[i]] {
			found = append(found, p)
			names = append(names, p.Deps...)
		}
		delete(byName, names[i])
	}
	return found
}

// LoadsCUDA reports whether any environment on the load path has one of CUDA.jl's
// packages or JLLs, or Reactant. It is also true if a Manifest there cannot be read.
// A site that lists the JLLs only so that Julia reads its pin does not count.
func (c *Config) LoadsCUDA() bool {
	isOfCUDA := func(name string) bool { return slices.Contains(ownNames, name) || isReactant(name) }
	return slices.ContainsFunc(c.Layers, func(layer Layer) bool {
		if !layer.Exists {
			return false
		}
		_, list, err := c.view.manifestOf(layer.Path)
		if err != nil || slices.ContainsFunc(list, func(p Package) bool { return isOfCUDA(p.Name) }) {
			return true
		}
		return slices.ContainsFunc(c.view.depsOf(layer.Path), func(name string) bool {
			return isOfCUDA(name) && (layer.Path == c.Project || UUID(name) == "")
		})
	})
}

// HasCUDAJL reports whether an environment on the load path has CUDA.jl or Reactant, and not only a pin or a JLL.
func (c *Config) HasCUDAJL() bool {
	return slices.ContainsFunc(c.Layers, func(layer Layer) bool {
		if !layer.Exists {
			return false
		}
		_, list, _ := c.view.manifestOf(layer.Path)
		return slices.ContainsFunc(c.view.depsOf(layer.Path), BringsCUDA) || slices.ContainsFunc(list, func(p Package) bool { return BringsCUDA(p.Name) })
	})
}

// BringsCUDA reports whether a package is CUDA.jl, an add-on such as cuDNN that loads it, or Reactant.
func BringsCUDA(name string) bool {
	_, isAddon := release.AddonOf(name, release.Version{})
	return name == "CUDA" || name == "CUDACore" || isAddon || isReactant(name)
}

// Deps names the direct dependencies of the project.
func (c *Config) Deps() []string { return c.view.depsOf(c.Project) }

// ForCUDA returns CUDA.jl and Reactant, with all that they depend on.
func (r Releases) ForCUDA() []Package {
	return reachable(r.Packages, []string{"CUDA", "CUDACore", "Reactant"})
}

// section returns a table of a project file, or nil.
func (v *view) section(project, name string) *toml.Node {
	if project == "" || !v.files.at(project).isFile() {
		return nil
	}
	return v.files.at(project).root().Get(name)
}

func (v *view) depsOf(project string) (names []string) {
	for _, dep := range v.section(project, "deps").Members() {
		names = append(names, dep.Key)
	}
	return names
}

// dependsOnCUDA reports whether a project file lets Julia load CUDA.jl by name.
func (v *view) dependsOnCUDA(project string) bool {
	deps := v.section(project, "deps")
	return strings.EqualFold(deps.Get("CUDA").Str(), uuidCUDA) || strings.EqualFold(deps.Get("CUDACore").Str(), uuidCUDACore)
}

// UnusedManifests lists the files beside the project that are named like a
// Manifest for one version of Julia, if this Julia uses no Manifest at all.
func (c *Config) UnusedManifests() []string {
	if c.Project == "" || !c.view.files.at(c.Project).isFile() || c.view.manifestFile(c.Project) != nil {
		return nil
	}
	dir := filepath.Dir(c.Project)
	entries, _ := os.ReadDir(dir)
	var paths []string
	for _, entry := range entries {
		name := strings.TrimPrefix(entry.Name(), "Julia")
		if strings.HasPrefix(name, "Manifest-v") && strings.HasSuffix(name, ".toml") {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// Bounds returns the entries of [compat] by package, for the project and for each workspace above it.
func (c *Config) Bounds() map[string]map[string]string {
	bounds := map[string]map[string]string{}
	for _, layer := range c.Layers {
		if layer.Path != c.Project && layer.Entry != "workspace" {
			continue
		}
		bounds[layer.Path] = map[string]string{}
		for _, entry := range c.view.section(layer.Path, "compat").Members() {
			bounds[layer.Path][entry.Key] = entry.Str()
		}
	}
	return bounds
}
