package predict

import (
	"errors"
	"io/fs"
	"os"

	"github.com/cudapin/cudapin/cmd/internal/site"
	"github.com/cudapin/cudapin/prefs"
)

// What only some rules ask about the project's files, and is therefore read only then.

// IsAbsent reports whether there is certainly nothing at a path.
func (p *Prediction) IsAbsent(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// Preference returns a key of any package's table, by the package's UUID, or "".
func (p *Prediction) Preference(uuid, key string) string { return p.Config.Preference(uuid, key).Value }

// Tests says whether Pkg.test sees the pin.
func (p *Prediction) Tests() prefs.Tests { return p.Config.Tests() }

// ManifestFault returns an entry of the Manifest on which "using CUDA" throws, or nil.
func (p *Prediction) ManifestFault() *prefs.FileError { return p.Config.ManifestFault() }

// UnusedManifests lists the Manifests for other Julias, if this one has none.
func (p *Prediction) UnusedManifests() []string { return p.Config.UnusedManifests() }

// IgnoredSite says why Julia will not use the pin of the site that is loaded, and what to do. Both are empty if it will.
func (p *Prediction) IgnoredSite() (why, advice string) {
	return site.WhyIgnored(p.Project.Options.Env, p.Config)
}
