package site

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/consumer"
	"github.com/cudapin/cudapin/cmd/internal/shell"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/prefs"
)

// Update is what a request changes.
type Update struct {
	// Site is what the directory becomes.
	Site *Site
	// Before holds its old preferences.
	Before *prefs.Config
	// Change is the request's, completed from the old preferences. Edit is its result.
	Change prefs.Change
	Edit   *prefs.Edit
	// Toolkit is the one that the scripts point to, or nil.
	Toolkit *detect.Toolkit
	// Files are the scripts and then the record.
	Files []File
}

// State says what becomes of a file.
type State string

// The states of a file.
const (
	Written   State = "written"
	Unchanged State = "unchanged"
	// Kept is a script that the admin edited, and that needs no change.
	Kept State = "kept"
	// Conflict is an edited script that does. What it should now hold goes beside it, into NAME.new.
	Conflict State = "conflict"
	// Removed is a precompile cache that "cudapin fix" has taken away.
	Removed State = "removed"
)

const pendingSuffix = ".new"

// File is one file, before and after.
type File struct {
	Path  string `json:"path"`
	State State  `json:"state"`
	// Target is the real file, where a symbolic link takes the write elsewhere.
	Target   string `json:"target,omitempty"`
	Old, New string `json:"-"`
	// Blocked says that the NAME.new of a conflict was edited too and is out of date, and so stays as it is.
	Blocked bool `json:"-"`
	// pending is what that NAME.new holds, and replacePending whether it is to be written.
	pending        string
	replacePending bool
}

var (
	// ErrNoPin means that the request would make a site without a pin.
	ErrNoPin = errors.New("a new site needs a version, or a flag such as --local")
	// ErrNoToolkit means that there is no toolkit at the site's roots.
	ErrNoToolkit = errors.New("there is no CUDA toolkit")
)

// Refusal is the error for something that the scripts cannot carry.
type Refusal struct{ error }

// Plan works out what [Apply] would do. It writes nothing.
func Plan(ctx context.Context, r Request) (*Update, error) {
	old, err := Read(r.Dir)
	if err != nil {
		return nil, err
	}
	u := &Update{Site: r.applyTo(old)}
	if err := u.planPin(ctx, r); err != nil {
		return nil, err
	}
	settings, toolkit, err := u.Site.settings(u.Edit.Config, r.Search, false)
	if err != nil {
		return nil, err
	}
	if err := u.Site.checkToolkit(toolkit, u.Edit.Config, r.Search); err != nil {
		return nil, err
	}
	u.Toolkit = toolkit
	for _, sc := range scripts {
		if err := u.planScript(sc, settings, r.Force); err != nil {
			return nil, err
		}
	}
	if err := u.planRecord(); err != nil {
		return nil, err
	}
	return u, nil
}

func (u *Update) planPin(ctx context.Context, r Request) (err error) {
	u.Before, err = Config(r.Dir)
	if err != nil {
		return err
	}
	old := u.Before.Runtime
	change := r.Pin
	change.Export = true
	change.DryRun = true

	namesPin := change.Version != nil || change.NoVersion || change.Local != nil || change.Legacy
	staysLocal := change.Local == nil || *change.Local
	switch {
	case r.NoLegacy && change.Local == nil:
		change.Local = &old.Local.Value
	case !r.NoLegacy && old.Legacy.File != "" && namesPin && staysLocal && change.Only != prefs.Compiler:
		change.Legacy = true // or an update would cut off the users of CUDA.jl 4
	}
	u.Change = change
	// This comes first, because a file that cannot be read looks like one without a pin.
	u.Edit, err = prefs.Write(ctx, options(r.Dir), change)
	if err != nil {
		return err
	}
	hasPin := old.Version.State != prefs.Unset || old.Local.State != prefs.Unset || u.Before.Compat.State != prefs.Unset
	if !hasPin && !namesPin && change.Compat == nil {
		return ErrNoPin
	}
	return nil
}

// settings returns all that the scripts set besides the load path, and the toolkit that this points to, if any.
func (s *Site) settings(config *prefs.Config, search detect.Options, asArtifacts bool) ([]shell.Setting, *detect.Toolkit, error) {
	if len(s.Toolkits) == 0 {
		return s.variables(), nil, nil
	}
	search.Env = nil // the scripts are for every user, whatever the admin has loaded
	search.Roots = s.Toolkits
	search.Prefer = config.Runtime.Version.Value
	world := consumer.NewWorld(search)
	toolkit := world.Machine.Toolkit()
	if toolkit == nil {
		return nil, nil, ErrNoToolkit
	}
	settings := consumer.Julia.Settings(world, toolkit, !asArtifacts && !config.UsesArtifacts())
	if !slices.ContainsFunc(settings, func(s shell.Setting) bool { return s.Name == "CUDA_HOME" }) {
		// Julia finds a toolkit such as Debian's only where no variable names another.
		for _, name := range append(homeVariables(), "NVHPC_ROOT") {
			settings = append(settings, shell.Setting{Name: name, Op: shell.Unset})
		}
	}
	for _, setting := range settings {
		if _, both := s.Env[setting.Name]; both {
			return nil, nil, Refusal{fmt.Errorf("the toolkit sets %s, so --env cannot; drop one with --no-env or --no-toolkit", setting.Name)}
		}
	}
	return append(s.variables(), settings...), toolkit, nil
}

// checkToolkit refuses a toolkit whose libcudart is a link to nothing, or is absent in local mode.
// Roots count as a toolkit as soon as they hold any component. The toolkit may be nil.
func (s *Site) checkToolkit(toolkit *detect.Toolkit, config *prefs.Config, search detect.Options) error {
	if toolkit == nil || toolkit.Libcudart != "" {
		return nil
	}
	machine := detect.New(search)
	for _, prefix := range toolkit.Prefixes {
		for _, dir := range machine.Glob(prefix, ".", "lib*", "lib/*-linux-gnu", "targets/*/lib") {
			if names := machine.Names("cudart", dir); len(names) > 0 {
				return Refusal{fmt.Errorf("%s cannot be read, or is a link to nothing", filepath.Join(dir, names[0]))}
			}
		}
	}
	if !config.UsesArtifacts() {
		return Refusal{fmt.Errorf("there is no libcudart at %s, and Julia needs it in local mode", strings.Join(s.Toolkits, " or "))}
	}
	return nil
}

func (u *Update) planScript(sc script, settings []shell.Setting, force bool) error {
	body, err := sc.render(u.Site, settings)
	if err != nil {
		return Refusal{err}
	}
	f := File{Path: filepath.Join(u.Site.Dir, sc.name), New: sc.file(body)}
	f.Old, err = readFile(f.Path)
	if err != nil {
		return err
	}
	switch {
	case f.Old == f.New:
		f.State = Unchanged
	case force || f.Old == "" || sc.unedited(f.Old):
		f.State = Written
	case strings.Contains(f.Old, sc.stamp(body)):
		f.State = Kept
	default:
		f.State = Conflict
		f.pending, err = readFile(f.Path + pendingSuffix)
		if err != nil {
			return err
		}
		f.replacePending = f.pending == "" || sc.unedited(f.pending)
		f.Blocked = !f.replacePending && !strings.Contains(f.pending, sc.stamp(body))
	}
	u.Files = append(u.Files, f)
	return nil
}

func (u *Update) planRecord() (err error) {
	f := File{Path: filepath.Join(u.Site.Dir, recordName), State: Written}
	f.New, err = u.Site.record()
	if err != nil {
		return Refusal{err}
	}
	f.Old, err = readFile(f.Path)
	if err != nil {
		return err
	}
	if f.Old == f.New {
		f.State = Unchanged
	}
	u.Files = append(u.Files, f)
	return nil
}

// Writes reports whether the preferences, a script or the record change.
func (u *Update) Writes() bool {
	return len(u.Edit.Files) > 0 || slices.ContainsFunc(u.Files, func(f File) bool { return f.State == Written })
}

// CausesDrift reports whether jobs that have the site loaded are left with a pin and a toolkit that differ.
func (u *Update) CausesDrift() bool {
	old, now := u.Before.Runtime, u.Edit.Config.Runtime
	bothPinned := old.Version.State == prefs.Set && now.Version.State == prefs.Set
	return bothPinned && now.Local.Value && old.Version.Value != now.Version.Value
}
