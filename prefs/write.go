package prefs

import (
	"context"
	"strconv"

	"github.com/cudapin/cudapin/prefs/release"
)

// Change names what [Write] is to change. What it leaves at the zero value stays as it is.
type Change struct {
	Version *Version
	// NoVersion removes the version, and masks one that a weaker layer has.
	NoVersion bool
	Local     *bool
	Compat    *bool
	// Reactant is the CUDA build for Reactant_jll, which has preferences of its own.
	Reactant *Version
	// Detect supplies the version when local mode is asked for and none is in
	// effect. Its error ends the write. If it is nil the version stays unset.
	Detect func() (Version, error)

	// Only is [Runtime] or [Compiler]. If it is empty, both get the same pin.
	Only string
	// Export writes into the project file instead of LocalPreferences.toml.
	Export bool
	// Legacy asks for local mode in the form that CUDA.jl 4 reads too. A project
	// whose Manifest has CUDA.jl 4 gets that form without asking.
	Legacy bool
	// DropKeys names keys, such as misspelt ones, to remove from the CUDA
	// packages' tables in both of the project's files.
	DropKeys []string
	// Tests also makes Pkg.test see the pin: it lists the packages for the
	// tests, and removes a different pin from the test directory. It is no
	// error if that cannot be done; [Config.Tests] then says why.
	Tests bool
	// Unchanged, unless it is nil, is the Config on which the change was decided. If the
	// project's project or preferences files no longer hold what it read, even once they
	// are locked, the error is [ErrChanged] and nothing is written.
	Unchanged *Config
	DryRun    bool
}

// IsEmpty reports whether a change asks for nothing.
func (c Change) IsEmpty() bool {
	setsVersion := c.Version != nil || c.NoVersion
	setsMode := c.Local != nil || c.Legacy
	return !setsVersion && !setsMode && c.Compat == nil && c.Reactant == nil && !c.Tests && len(c.DropKeys) == 0
}

// Write changes the pin of [Config.Project], creating the files if necessary and
// listing the packages there so that Julia reads it. No other byte changes.
//
// Each file is replaced atomically, and parallel writers lose nothing. A file
// that Julia would reject gives a [*FileError], and then nothing is written.
func Write(ctx context.Context, opts Options, change Change) (*Edit, error) {
	return transact(ctx, opts, change.DryRun, change.apply)
}

func (c Change) apply(e *editor) error {
	if c.Unchanged != nil {
		if err := e.checkUnchanged(c.Unchanged); err != nil {
			return err
		}
	}
	if err := e.write(c); err != nil || !c.Tests {
		return err
	}
	return e.reachTests()
}

// targetPin is the pin that a package is to end up with.
type targetPin struct {
	version *Version
	local   bool
	// legacy asks for the form version = "local".
	legacy bool
	// What was named is written even where a weaker layer already gives it.
	namedVersion, namedLocal bool
}

func (e *editor) write(c Change) error {
	e.dropBOMs()
	if c.Export {
		e.dest = e.project
	}
	e.dropKeys(c.DropKeys)
	if c.Compat != nil {
		e.list(Driver)
		e.set(Driver, keyCompat, strconv.FormatBool(*c.Compat))
	}
	if c.Reactant != nil {
		e.writeReactant(*c.Reactant)
	}
	if c.Version == nil && !c.NoVersion && c.Local == nil && !c.Legacy {
		return e.check()
	}

	// Listing comes first, since it may bring settings to life that were ignored.
	e.list(Runtime)
	e.list(Compiler)
	if err := e.check(); err != nil {
		return err
	}
	target, err := e.targetOf(c)
	if err != nil {
		return err
	}
	switch {
	case c.Only == Compiler:
	case target.legacy:
		e.set(Runtime, keyVersion, "local")
		e.setVersion(Runtime, keyActual, target.version)
		e.set(Runtime, keyLocal, "true")
	default:
		e.writePin(Runtime, target)
	}
	// The compiler's table is written even where it could follow the runtime's:
	// release 0.5.0 does not follow, and 0.5.1 does not recompile when it does.
	if c.Only != Runtime {
		e.writePin(Compiler, target)
	}
	return e.err
}

func (e *editor) dropKeys(keys []string) {
	for _, pkg := range packages {
		for _, key := range keys {
			e.remove(e.preferences, pkg, key)
			e.remove(e.project, pkg, key)
		}
	}
}

// targetOf completes a change with the pin that is in effect.
func (e *editor) targetOf(c Change) (targetPin, error) {
	config := e.resolve()
	current := config.Runtime
	if c.Only == Compiler {
		current = config.Compiler
	}
	target := targetPin{
		version:      c.Version,
		local:        c.Legacy || current.Local.Value,
		namedVersion: c.Version != nil || c.NoVersion,
		namedLocal:   c.Local != nil || c.Legacy,
	}
	if c.Local != nil {
		target.local = *c.Local
	}
	onlyLegacyWorks := target.local && !readsLocalKey(config)
	target.legacy = c.Legacy || onlyLegacyWorks

	switch {
	case target.namedVersion:
	case current.Version.State == Set:
		target.version = &current.Version.Value
	case target.local && !onlyLegacyWorks && c.Detect != nil:
		version, err := c.Detect()
		if err != nil {
			return target, err
		}
		target.version, target.namedVersion = &version, true
	}
	return target, nil
}

// readsLocalKey reports whether the project's runtime JLL reads the key "local".
// With a Manifest that cannot be read, it is taken to be the newest, which does.
func readsLocalKey(config *Config) bool {
	releases, _ := config.Releases()
	return release.RuntimeOf(releases.Versions.Runtime).ReadsLocal
}

// writePin writes what was named, and then whatever else pkg's own table needs to match the target.
func (e *editor) writePin(pkg string, target targetPin) {
	own := e.table(pkg).pin()
	versionDiffers := own.Version.State == Set
	if target.version != nil {
		versionDiffers = own.Version.State != Set || own.Version.Value != *target.version
	}
	if target.namedVersion || versionDiffers || own.Legacy != (Origin{}) {
		e.setVersion(pkg, keyVersion, target.version)
		e.remove(e.dest, pkg, keyActual)
	}
	if target.namedLocal || e.table(pkg).pin().Local.Value != target.local {
		e.set(pkg, keyLocal, strconv.FormatBool(target.local))
	}
}

func (e *editor) setVersion(pkg, key string, version *Version) {
	if version != nil {
		e.set(pkg, key, version.String())
		return
	}
	e.remove(e.dest, pkg, key)
	if e.table(pkg).keys[key].node != nil {
		e.mask(pkg, key)
	}
}
