package predict

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/site"
	"github.com/cudapin/cudapin/detect/fspath"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/prefs/safefile"
)

// Files is what the project's files say besides the pin and the releases.
type Files struct {
	// Absent lists those paths that do not exist, of the project file, its directory and the absolute entries of the load path.
	Absent []string
	// ManifestFault is an entry of the Manifest on which "using CUDA" throws, or nil.
	ManifestFault *prefs.FileError
	// UnusedManifests lists the Manifests for other Julias, if this one has none.
	UnusedManifests []string
	// Bounds holds the [compat] of the project and of its workspaces, by file and package.
	Bounds map[string]map[string]string
	// HasJuliaup reports whether "julia +1.11" chooses a Julia. It is looked for only where --julia names one.
	HasJuliaup bool
	// DependsOnCUDA is about the project itself, and LoadsCUDA about the whole load path.
	DependsOnCUDA, LoadsCUDA bool
	// HasCUDAJL reports whether the load path has CUDA.jl or Reactant, and not only a pin.
	HasCUDAJL bool
	// MissesCUDAJL reports that only the project which the user expects has them.
	MissesCUDAJL bool
	// Deps names the project's direct dependencies.
	Deps []string
	// WantsLocalCompiler is CUDA.jl's key local_compiler.
	WantsLocalCompiler bool
	// Reactant is nil unless the Manifest has Reactant_jll.
	Reactant *Reactant
	Tests    prefs.Tests

	// IsSite reports whether the project is a site that cudapin wrote.
	IsSite bool
	// SiteIgnored says why Julia will not use the pin of the site that is loaded, and SiteAdvice what to do. Both are empty if it will.
	SiteIgnored, SiteAdvice string
	// SharedLinks maps each of the project's files that is a link into another project to its target.
	SharedLinks map[string]string
}

func (f *Facts) readFiles() {
	config := f.Prefs
	f.Absent = absentPaths(config)
	f.ManifestFault = config.ManifestFault()
	f.UnusedManifests = config.UnusedManifests()
	f.Bounds = config.Bounds()
	f.HasJuliaup = f.Options.Julia != "" && slices.ContainsFunc(filepath.SplitList(f.Options.Env["PATH"]), func(dir string) bool {
		return !fspath.IsAbsent(filepath.Join(dir, "juliaup"))
	})
	f.DependsOnCUDA, _ = config.UsesCUDA()
	f.LoadsCUDA = config.LoadsCUDA()
	f.HasCUDAJL = f.IsForJulia() && config.HasCUDAJL()
	f.MissesCUDAJL = f.Options.Expected != nil && !config.HasCUDAJL() && f.Options.Expected.HasCUDAJL()
	f.Deps = config.Deps()
	if owner := f.Package("CUDACore", "CUDA"); owner != nil {
		f.WantsLocalCompiler, _ = prefs.ParseBool(config.Preference(owner.UUID, "local_compiler").Value)
	}
	f.Reactant = f.readReactant()
	f.Tests = config.Tests()
	f.SiteIgnored, f.SiteAdvice = site.WhyIgnored(f.Options.Env, config)
	if config.Project != "" {
		f.IsSite = site.IsGenerated(filepath.Dir(config.Project))
		f.SharedLinks = sharedLinks(filepath.Dir(config.Project))
	}
}

func absentPaths(config *prefs.Config) []string {
	paths := []string{config.Project, filepath.Dir(config.Project)}
	for _, layer := range config.Layers {
		if filepath.IsAbs(layer.Entry) && !layer.Exists {
			paths = append(paths, layer.Path)
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !fspath.IsAbsent(path) })
}

// sharedLinks finds the links to a file that lies outside the project, or in another project within it.
func sharedLinks(dir string) map[string]string {
	links := map[string]string{}
	for _, name := range slices.Concat(prefs.ProjectNames, prefs.PreferencesNames) {
		path := filepath.Join(dir, name)
		if _, err := os.Readlink(path); err != nil {
			continue
		}
		own, target := safefile.Target(dir), safefile.Target(path)
		isBeside := func(name string) bool { return !fspath.IsAbsent(filepath.Join(filepath.Dir(target), name)) }
		isOutside := !fspath.IsWithin(target, own)
		if isOutside || (filepath.Dir(target) != own && slices.ContainsFunc(prefs.ProjectNames, isBeside)) {
			links[path] = target
		}
	}
	return links
}
