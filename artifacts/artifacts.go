// Package artifacts downloads the CUDA artifacts that a Julia project's pin
// selects, so that Julia itself needs no network for them.
//
// [Select] makes a [Plan], and only a Plan can download. Local mode has no
// Plan. A [Catalog] works in any mode, and says what Julia needs and what is installed.
//
// The package reads nothing from the process: the environment comes in through [Options].
package artifacts

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/cudapin/cudapin/artifacts/internal/transfer"
	"github.com/cudapin/cudapin/artifacts/internal/treehash"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
)

// The reasons for which [Select] refuses.
var (
	ErrLocal      = errors.New("no toolkit is downloaded in local mode")
	ErrNoVersion  = errors.New("no CUDA version is pinned")
	ErrNoManifest = errors.New("the project has no Manifest")
	ErrPlatform   = errors.New("not a platform triplet, such as aarch64-linux-gnu")
)

// Options says for which machine and depot artifacts are chosen.
type Options struct {
	// Env supplies what Julia's downloads depend on: JULIA_PKG_SERVER and the variables
	// that begin so, those about TLS and proxies, and HOME for its .netrc.
	Env map[string]string
	// Depot, an absolute path, is the only depot that counts for artifacts. If it
	// is empty, all of Julia's are searched and the first is written.
	Depot string
	// Platform is a triplet such as aarch64-linux-gnu-cuda_platform+jetson. If it is empty, this machine's.
	Platform string
	// File, an absolute path, is an Artifacts.toml to use instead of the project's Manifest.
	File string
	// NoDepots asks [ReadCatalog] to look in no depot, so that only the Manifest counts.
	NoDepots bool
}

// Inventory is what the pin selects, and how much of it is there.
type Inventory struct {
	// Platform is the triplet for which artifacts were chosen.
	Platform  string
	Artifacts []Artifact
	// Gaps lists the artifacts for which the pin selects no build, or a build of another version.
	Gaps []Gap
	// Sources lists the CUDA packages whose source was in no depot. While one is
	// missing, its artifacts are unknown.
	Sources []Artifact
	// Offered lists the versions that the runtime has for the platform, oldest first.
	Offered []cuda.Version
	// Previews lists those of them that only a pin selects.
	Previews []cuda.Version
}

// State says where an artifact stands.
type State string

// The states of an artifact.
const (
	Present    State = "present"
	Missing    State = "missing"
	Installed  State = "installed"  // by Plan.Fetch
	Corrupt    State = "corrupt"    // found so by Plan.Verify
	Overridden State = "overridden" // by an Overrides.toml
	Unreadable State = "unreadable" // by this user, and no download would help; see Artifact.Denied
)

// Artifact is one directory that Julia wants.
type Artifact struct {
	Package string `json:"package"`
	// Name is empty for a package's source.
	Name string `json:"name"`
	// Tree is its git-tree-sha1.
	Tree  string `json:"tree"`
	State State  `json:"state"`
	// Path is where it is, or is to go.
	Path string `json:"path"`
	// Origin is the entry that selects it or, if it is Overridden, the override.
	Origin prefs.Origin `json:"-"`
	// IsLazy reports whether Julia downloads it at its first use. Otherwise only Pkg does.
	IsLazy bool `json:"-"`
	// Dangling reports whether an override points to nothing. It still hides the artifact.
	Dangling bool `json:"-"`
	// Empty is a directory that Julia will take for this artifact, although a purge
	// has emptied it or taken a file that Julia loads. The artifact is then Missing.
	Empty string `json:"-"`
	// Denied is a path that Julia needs for this artifact and that this user may
	// not read. The artifact is then never Present.
	Denied string `json:"-"`

	downloads []download
	// source is the package's directory, and tags are those of the entry.
	source string
	tags   platform
	// lacks is the first file that Julia loads from it and that Empty does not have.
	lacks string
	// listedIn is the Artifacts.toml that has its entry.
	listedIn string
	// uuid is that of the package.
	uuid string
}

// Title names it in a sentence.
func (a Artifact) Title() string { return cmp.Or(a.Name, "the source of "+a.Package) }

// Gap is an artifact that a package will lack.
type Gap struct {
	Package string
	// Reason is a sentence about the package, which it names.
	Reason string
	// Local reports whether local mode is the cause.
	Local  bool
	Origin prefs.Origin
}

// Plan is an inventory whose missing artifacts may be downloaded.
type Plan struct {
	Inventory
	// Warnings holds sentences about what went wrong in [Plan.Fetch] without stopping it.
	Warnings []string
	// Private lists the directories that [Plan.Fetch] made and that, because of the
	// umask, no other user can read.
	Private []string

	opts    Options
	catalog *Catalog
	config  *prefs.Config
	clock   transfer.Clock
}

// Select plans the download of what the pin selects. It touches no network.
//
// It returns [ErrLocal], with the place that asks for it, in local mode and also
// when local is invalid, since someone then meant to ask for it. An unreadable
// file gives a [*prefs.FileError].
func Select(config *prefs.Config, opts Options) (*Plan, error) {
	if err := refusal(config); err != nil {
		return nil, err
	}
	if _, err := ParsePlatform(opts.Platform); err != nil {
		return nil, err
	}
	plan := &Plan{opts: opts, config: config, clock: transfer.SystemClock{}}
	if err := plan.survey(); err != nil {
		return nil, err
	}
	return plan, nil
}

// survey takes the inventory from the depots as they are now.
func (p *Plan) survey() error {
	catalog, err := ReadCatalog(p.config, p.opts)
	switch {
	case err != nil:
		return err
	case catalog.releases.Manifest == "" && p.opts.File == "":
		return ErrNoManifest
	case len(catalog.depots) == 0:
		return errors.New("there is no depot to install into; set JULIA_DEPOT_PATH")
	}
	catalog.thorough = true
	inventory, err := catalog.Choose(p.config, p.opts.Platform, noVersion)
	if err != nil {
		return err
	}
	if err := catalog.Locate(inventory); err != nil {
		return err
	}
	p.catalog, p.Inventory = catalog, *inventory
	return nil
}

// refusal returns why the preferences allow no download, or nil.
func refusal(config *prefs.Config) error {
	// A Manifest that cannot be read is reported later, since local mode matters more.
	releases, _ := config.Releases()
	effective := config.Runtime.Effective(releases.Versions.Runtime)
	local := config.Runtime.Local
	switch {
	case local.Value:
		return fmt.Errorf("%s asks for the system's toolkit, and %w", local.Origin, ErrLocal)
	case effective.Local:
		return fmt.Errorf("%s asks for the system's toolkit, and %w", config.Runtime.Legacy, ErrLocal)
	case local.State == prefs.Invalid:
		return fmt.Errorf("%s: local = %s is invalid and may be meant as true, and %w", local.Origin, local.Text, ErrLocal)
	case len(config.Invalid) > 0:
		return config.Invalid[0]
	case effective.Version == (cuda.Version{}):
		return ErrNoVersion
	}
	return nil
}

// Verify hashes again each artifact that is there, and marks it Corrupt if it has changed.
// One that is not there stays Missing, which is no error.
func (p *Plan) Verify(ctx context.Context) error {
	var group errgroup.Group
	group.SetLimit(parallel)
	for i := range p.Artifacts {
		a := &p.Artifacts[i]
		if a.State != Present {
			continue
		}
		group.Go(func() error {
			tree, err := treehash.Dir(ctx, a.Path)
			if err != nil {
				return err
			}
			if tree.Hash() != a.Tree {
				a.State = Corrupt
			}
			return nil
		})
	}
	return group.Wait()
}
