package prefs

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/cudapin/cudapin/prefs/internal/safefile"
	"github.com/cudapin/cudapin/prefs/internal/tomledit"
)

// editor changes a project's two files in memory, where the view sees each
// change at once. After the first failure its methods do nothing.
type editor struct {
	*view
	project, local *file
	dest           *file // where new values go
	listed         []string
	err            error
}

// ErrNoProject means that there is no project file to write to.
var ErrNoProject = errors.New("there is no project to write to")

func newEditor(opts Options) (*editor, error) {
	v, err := newView(opts)
	if err != nil {
		return nil, err
	}
	target := v.target()
	if target == "" {
		return nil, fmt.Errorf("%w: none is active, and no depot can hold a default environment", ErrNoProject)
	}
	if !slices.Contains(projectNames, filepath.Base(target)) {
		return nil, fmt.Errorf("%w: %s is neither a directory nor a Project.toml", ErrNoProject, target)
	}
	e := &editor{view: v, project: v.files.at(target)}
	if e.local = v.files.first(e.project.dir(), preferencesNames); e.local == nil {
		e.local = v.files.at(filepath.Join(e.project.dir(), "LocalPreferences.toml"))
	}
	e.dest = e.local
	for _, f := range []*file{e.project, e.local} {
		switch {
		case f.statErr != nil:
			return nil, fmt.Errorf("%s: %w", f.path, f.statErr)
		case f.isFile():
			if f.root(projectLimit) == nil {
				return nil, f.err
			}
		case f.info != nil:
			return nil, f.fail(0, safefile.ErrIrregular)
		}
	}
	// A project that the load path leaves out is still edited as if Julia saw it.
	v.assumeOnPath = true
	return e, nil
}

func (e *editor) dropBOMs() { e.project.err, e.local.err = nil, nil }

// check fails if Julia would throw: what the layers hold is then unknown.
func (e *editor) check() error {
	if e.err != nil {
		return e.err
	}
	for _, f := range []*file{e.project, e.local} {
		if f.err != nil {
			return f.err
		}
	}
	for _, err := range e.resolve().Invalid {
		if !errors.Is(err, ErrBOM) {
			return err
		}
	}
	return nil
}

// table returns pkg's own table, merged over all layers.
func (e *editor) table(pkg string) *merged { return e.run().merged[pkg] }

// edit applies a change to f, which is created if create says so and skipped if not.
func (e *editor) edit(f *file, create bool, change func(*tomledit.Doc) error) {
	if e.err != nil || f.doc == nil && !create {
		return
	}
	if f.doc == nil {
		f.doc, _ = tomledit.Parse(nil)
		f.read = true
	}
	if err := change(f.doc); err != nil {
		e.err = f.fail(0, err)
	}
}

func (e *editor) listedAs(pkg string) string {
	if !e.project.isFile() {
		return ""
	}
	return e.resolver().listedAs(e.project, pkg)
}

// list makes the project list pkg's UUID.
func (e *editor) list(pkg string) {
	if e.listedAs(pkg) != "" {
		return
	}
	e.edit(e.project, true, func(d *tomledit.Doc) error {
		if section, n := namesake(e.project, pkg); n != nil && section != "extras" {
			return &tomledit.Error{Line: n.Line, Cause: fmt.Sprintf("%s has the wrong UUID; it is %s", pkg, UUID(pkg))}
		}
		comment := ""
		if e.listed = append(e.listed, pkg); len(e.listed) == 1 {
			comment = "Julia ignores a package's preferences unless it is listed. This installs nothing."
		}
		return d.Set([]string{"extras", pkg}, UUID(pkg), comment)
	})
}

// path returns where key stands in f.
func (e *editor) path(f *file, pkg, key string) []string {
	if name := e.listedAs(pkg); name != "" {
		pkg = name
	}
	if f == e.project {
		return []string{"preferences", pkg, key}
	}
	return []string{pkg, key}
}

func (e *editor) set(pkg, key, value string) {
	e.edit(e.dest, true, func(d *tomledit.Doc) error { return d.Set(e.path(e.dest, pkg, key), value, "") })
	e.unmask(e.dest, pkg, key)
}

func (e *editor) remove(f *file, pkg, key string) {
	e.edit(f, false, func(d *tomledit.Doc) error { return d.Delete(e.path(f, pkg, key)) })
}

func (e *editor) mask(pkg, key string) {
	e.edit(e.dest, true, func(d *tomledit.Doc) error { return d.Include(e.path(e.dest, pkg, keyClear), key) })
}

func (e *editor) unmask(f *file, pkg, key string) {
	e.edit(f, false, func(d *tomledit.Doc) error { return d.Exclude(e.path(f, pkg, keyClear), key) })
}
