// Package predict works out which CUDA Julia will use for a project on a node.
//
// [ReadMachine] and [Gather] do the reading, once. [Facts.Predict] then answers
// for any pin and node, and looks at nothing more but the depots. Nothing here
// decides whether the answer is good, writes a file or touches the network.
package predict

import (
	"cmp"

	"github.com/cudapin/cudapin/cmd/internal/consumer"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/prefs/release"
)

// Options says which project and which program are asked about.
type Options struct {
	prefs.Options
	// For is the consumer that the user named, or nil.
	For *consumer.Consumer
	// Command is the path of the program that will run the consumer, or "" if it is taken from PATH.
	Command string
	// Expected, if not nil, is the project that the user may think Julia has.
	Expected *prefs.Config
	// IsElsewhere reports that a launcher gives Julia another directory or JULIA_PROJECT than the user's shell has.
	IsElsewhere bool
	// Doubt, if not empty, says why Julia may have another project than this one.
	Doubt string
	// MayInstall reports that the job may install what is missing, and NeedsNoCache that its Julia can do without precompiling.
	MayInstall, NeedsNoCache bool
	// CacheFlags, if not nil, is the byte in which the job's Julia has the flags that a cache must match.
	CacheFlags *uint8
	// DepotsUnknown leaves out artifacts and caches, for a project of another user.
	DepotsUnknown bool
}

// Facts is all that is read for a check. No pin changes it.
type Facts struct {
	Options  Options
	Machine  *Machine
	Consumer *consumer.Consumer
	// Prefs is the pin as the files give it now.
	Prefs *prefs.Config
	// Try makes a change to a pin in memory.
	Try func(*prefs.Config, prefs.Change) (*prefs.Edit, error)
	// Preference reads a key of another package from a pin's files.
	Preference func(pin *prefs.Config, uuid, key string) prefs.Setting[string]
	// ForJulia is nil unless another consumer is asked about. It then holds the facts for CUDA.jl.
	ForJulia *Facts

	Releases prefs.Releases
	// Unreadable is the error for a Manifest or an Artifacts.toml that cannot be read.
	Unreadable error
	Files
	// Searches has one for each pinned version that makes a difference. The first stands for any that is not listed.
	Searches []Search
	Depots
}

// Gather reads what there is to know about a project whose preferences have been loaded with opts.
func Gather(config *prefs.Config, machine *Machine, opts Options) *Facts {
	if opts.For == consumer.Julia && config.Runtime.Local.Value && config.HasCUDAJL() {
		opts.For = nil // That is what local mode is checked for anyway.
	}
	f := &Facts{Options: opts, Machine: machine, Consumer: cmp.Or(opts.For, consumer.Julia), Prefs: config, Try: (*prefs.Config).Try}
	f.Preference = (*prefs.Config).Preference
	if f.IsForJulia() {
		f.Releases, f.Unreadable = config.Releases()
	} else {
		opts.For, opts.Command = nil, ""
		f.ForJulia = Gather(config, machine, opts)
	}
	f.readFiles()
	f.followSearches()
	f.openDepots()
	return f
}

// IsForJulia reports whether the consumer is CUDA.jl.
func (f *Facts) IsForJulia() bool { return f.Consumer == consumer.Julia }

// Package returns the Manifest's entry of the first of these names that it has, or nil.
func (f *Facts) Package(names ...string) *prefs.Package {
	for _, name := range names {
		for i := range f.Releases.Packages {
			if entry := &f.Releases.Packages[i]; entry.Name == name {
				return entry
			}
		}
	}
	return nil
}

// HasOnlyReactant reports whether the project has Reactant and none of CUDA.jl's packages, so that nothing reads the runtime's pin.
func (f *Facts) HasOnlyReactant() bool {
	return len(f.Releases.Own) == 0 && f.Releases.Versions.CUDA.IsZero() && f.Package(prefs.Reactant) != nil
}

// ReadsPin reports whether the project has a CUDA.jl that takes its toolkit from the pin, as it does from 4.0 on.
func (f *Facts) ReadsPin() bool {
	return release.CUDAJLOf(f.Releases.Versions.CUDA).ReadsPin && !f.HasOnlyReactant()
}
