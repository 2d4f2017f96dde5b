package prefs

import (
	"context"
	"strconv"
)

// Change names what [Write] is to change. What it leaves at the zero value stays as it is.
type Change struct {
	Version *Version
	// NoVersion removes the version, and masks one that a weaker layer has.
	NoVersion bool
	Local     *bool
	Compat    *bool
	// Detect supplies the version when local mode is asked for and none is in
	// effect. Its error ends the write. If it is nil the version stays unset.
	Detect func() (Version, error)

	// Only is [Runtime] or [Compiler]. If it is empty, both get the same pin.
	Only string
	// Export writes into the project file instead of LocalPreferences.toml.
	Export bool
	// Legacy asks for local mode in the form that CUDA.jl 4 reads too.
	Legacy bool
	// Tests also makes Pkg.test see the pin: it lists the packages for the
	// tests, and removes a different pin from the test directory. It is no
	// error if that cannot be done; [Config.Tests] then says why.
	Tests  bool
	DryRun bool
}

// Write changes the pin of [Config.Project], creating the files if need be and
// listing the packages there so that Julia reads it. No other byte changes.
//
// Each file is replaced atomically, and parallel writers lose nothing. A file
// that Julia would reject gives a [*FileError], and then nothing is written.
func Write(ctx context.Context, opts Options, change Change) (*Edit, error) {
	return transact(ctx, opts, change.DryRun, func(e *editor) error {
		if err := e.write(change); err != nil || !change.Tests {
			return err
		}
		return e.reachTests()
	})
}

// Removal says how far [Reset] goes.
type Removal struct {
	// NoInherit also masks the pin of weaker layers, with __clear__.
	NoInherit bool
	// Compat also removes the driver's compat.
	Compat bool
	DryRun bool
}

// Reset removes the pin from both files of [Config.Project], with the guarantees of [Write].
func Reset(ctx context.Context, opts Options, removal Removal) (*Edit, error) {
	return transact(ctx, opts, removal.DryRun, func(e *editor) error { return e.reset(removal) })
}

// wish is the pin that a package is to end up with.
type wish struct {
	version                  *Version
	local                    bool
	namedVersion, namedLocal bool
}

func (e *editor) write(c Change) error {
	e.dropBOMs()
	if c.Export {
		e.dest = e.project
	}
	if c.Compat != nil {
		e.list(Driver)
		e.set(Driver, keyCompat, strconv.FormatBool(*c.Compat))
	}
	w := wish{namedVersion: c.Version != nil || c.NoVersion, namedLocal: c.Local != nil || c.Legacy}
	if !w.namedVersion && !w.namedLocal {
		return e.check()
	}
	// Listing comes first, since it may bring settings to life that were ignored.
	e.list(Runtime)
	e.list(Compiler)
	if err := e.check(); err != nil {
		return err
	}
	config := e.resolve()
	now := config.Runtime
	if c.Only == Compiler {
		now = config.Compiler
	}
	w.version, w.local = c.Version, c.Legacy || now.Local.Value
	if c.Local != nil {
		w.local = *c.Local
	}
	if !w.namedVersion && now.Version.State == Set {
		w.version = &now.Version.Value
	} else if !w.namedVersion && w.local && c.Detect != nil {
		version, err := c.Detect()
		if err != nil {
			return err
		}
		w.version, w.namedVersion = &version, true
	}

	if c.Only != Compiler && c.Legacy {
		e.set(Runtime, keyVersion, "local")
		e.setVersion(Runtime, keyActual, w.version)
		e.set(Runtime, keyLocal, "true")
	} else if c.Only != Compiler {
		e.grant(Runtime, w)
	}
	// The compiler's table is written even where it could follow the runtime's:
	// release 0.5.0 does not follow, and 0.5.1 does not recompile when it does.
	if c.Only != Runtime {
		e.grant(Compiler, w)
	}
	return e.err
}

// grant writes what was named, and then whatever else pkg's own table needs to match the wish.
func (e *editor) grant(pkg string, w wish) {
	own := e.table(pkg).pin()
	differs := (own.Version.State == Set) != (w.version != nil) || w.version != nil && *w.version != own.Version.Value
	if w.namedVersion || differs || own.Legacy != (Origin{}) {
		e.setVersion(pkg, keyVersion, w.version)
		e.remove(e.dest, pkg, keyActual)
	}
	if w.namedLocal || e.table(pkg).pin().Local.Value != w.local {
		e.set(pkg, keyLocal, strconv.FormatBool(w.local))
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

func (e *editor) reset(r Removal) error {
	if err := e.check(); err != nil {
		return err
	}
	keys := map[string][]string{Runtime: pinKeys, Compiler: pinKeys}
	if r.Compat {
		keys[Driver] = []string{keyCompat}
	}
	for _, pkg := range packages {
		for _, key := range keys[pkg] {
			if r.NoInherit {
				e.list(pkg)
				e.mask(pkg, key)
			} else {
				e.unmask(e.preferences, pkg, key)
			}
			e.remove(e.preferences, pkg, key)
			e.remove(e.project, pkg, key)
			e.unmask(e.project, pkg, key)
		}
	}
	return e.check()
}
