package predict

import (
	"path/filepath"
	"slices"

	"github.com/cudapin/cudapin/artifacts"
	"github.com/cudapin/cudapin/cmd/internal/cache"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
)

// Depots is what Julia has installed and precompiled. It alone is read on demand, since the pin says where to look.
type Depots struct {
	// NotInstalled names CUDA.jl, Reactant and the packages that they depend on, as far as Pkg has yet to install them.
	// IsPurged reports that one of them has lost its files.
	NotInstalled []string
	IsPurged     bool
	// OtherEnvironment is the directory of the entry of the load path that has them, unless that is the project.
	OtherEnvironment string
	// InstalledPackages lists those of [PrecompiledPackages] that the project loads and whose source is there.
	// Unwritable lists those whose cache Julia cannot write into the first depot.
	InstalledPackages, Unwritable []string
	// Julias lists the versions of Julia that have precompiled the runtime's JLL.
	Julias []string

	// catalog and caches are nil where the depots are not looked at.
	catalog *artifacts.Catalog
	caches  *cache.Set
	// loadedWithCUDA is CUDA.jl, Reactant and all that they depend on.
	loadedWithCUDA []prefs.Package
	// isDownloaded takes it that whatever the pin needs is there.
	isDownloaded bool
}

func (f *Facts) openDepots() {
	if f.IsForJulia() && !f.Options.DepotsUnknown && f.Unreadable == nil {
		f.findNotInstalled()
	}
	if !f.IsForJulia() || !f.ReadsPin() {
		return
	}
	if f.Unreadable == nil {
		catalog, err := artifacts.ReadCatalog(f.Prefs, artifacts.Options{NoDepots: f.Options.DepotsUnknown})
		// With no depots, an error is about a package in development, which like a depot is the owner's concern.
		if err == nil {
			f.catalog = catalog
		} else if !f.Options.DepotsUnknown {
			f.Unreadable = err
		}
	}
	if f.Options.DepotsUnknown {
		return
	}
	f.caches = cache.Open(f.Prefs)
	f.Julias = f.caches.Julias(prefs.Runtime)
	for _, pkg := range PrecompiledPackages {
		needsIt := func(other prefs.Package) bool { return slices.Contains(other.Deps, pkg) }
		isLoaded := pkg == prefs.Runtime || slices.Contains(f.Deps, pkg) || slices.ContainsFunc(f.Releases.Packages, needsIt)
		if entry := f.Package(pkg); entry != nil && isLoaded && f.isInstalled(*entry) {
			f.InstalledPackages = append(f.InstalledPackages, pkg)
		}
		if !f.caches.Writable(pkg) {
			f.Unwritable = append(f.Unwritable, pkg)
		}
	}
}

func (f *Facts) findNotInstalled() {
	for _, name := range f.Deps {
		if prefs.BringsCUDA(name) && (f.Releases.Manifest == "" || f.Package(name) == nil) {
			f.NotInstalled = append(f.NotInstalled, name)
		}
	}
	if own, _, _ := f.Prefs.Manifest(); f.Releases.Manifest != own && f.Releases.Manifest != "" {
		f.OtherEnvironment = filepath.Dir(f.Releases.Manifest)
	}
	f.loadedWithCUDA = f.Releases.ForCUDA()
	lacking, isPurged := artifacts.Lacking(f.Prefs, f.loadedWithCUDA)
	f.NotInstalled, f.IsPurged = append(f.NotInstalled, lacking...), isPurged
}

func (f *Facts) isInstalled(p prefs.Package) bool {
	lacking, _ := artifacts.Lacking(f.Prefs, []prefs.Package{p})
	return lacking == nil
}

// Downloaded returns the facts as they are once all that a pin needs is downloaded.
func (f Facts) Downloaded() *Facts {
	f.isDownloaded, f.NotInstalled = true, nil
	return &f
}

// WithoutCaches returns the facts as they are once these precompile caches are removed.
func (f Facts) WithoutCaches(paths []string) *Facts {
	if f.caches != nil {
		f.caches = f.caches.Without(paths...)
	}
	return &f
}

// survey returns the artifacts that Julia wants for a version, which is zero if it is not known. It is never nil.
func (p *Prediction) survey(version cuda.Version) *artifacts.Inventory {
	if p.catalog == nil {
		return &artifacts.Inventory{}
	}
	inventory, err := p.catalog.Choose(p.Config, p.Node.OtherPlatform(), version)
	switch {
	case err == nil && p.Options.DepotsUnknown:
		// All that needs no depot is which JLLs local mode leaves without an artifact.
		return &artifacts.Inventory{Gaps: slices.DeleteFunc(inventory.Gaps, func(gap artifacts.Gap) bool { return !gap.Local })}
	case err == nil && p.isDownloaded:
		inventory.Artifacts, inventory.Sources = nil, nil
	case err == nil:
		err = p.catalog.Locate(inventory)
	}
	if err != nil {
		p.Unreadable = err
		return &artifacts.Inventory{}
	}
	return inventory
}
