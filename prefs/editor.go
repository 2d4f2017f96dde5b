package prefs

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/cudapin/cudapin/prefs/safefile"
	"github.com/cudapin/cudapin/prefs/toml"
)

// editor changes a project's files in memory, where the view sees each change
// at once. After the first failure its methods do nothing.
type editor struct {
	*view
	project     *file
	preferences *file   // LocalPreferences.toml, or the file that hides it
	dest        *file   // where new values go: one of the two above
	testFiles   []*file // the files in the test directory that may be changed too
	// listed names the packages that were added to the project's [extras].
	listed []string
	// removed is the file that is to go, because the edit has emptied it, or nil.
	removed *file
	// commented holds the project files in which a comment now explains the new [extras].
	commented map[*file]bool
	err       error
}

// ErrNoProject means that there is no project file to write to.
var ErrNoProject = errors.New("there is no project to write to")

func newEditor(v *view) (*editor, error) {
	target := v.target()
	if target == "" {
		return nil, fmt.Errorf("%w: none is active, and there is no depot for a default environment", ErrNoProject)
	}
	if !isProjectName(target) {
		return nil, fmt.Errorf("%w: %s is neither a directory nor a Project.toml", ErrNoProject, target)
	}
	project := v.files.at(target)
	preferences := v.files.first(project.dir(), PreferencesNames)
	if preferences == nil {
		preferences = v.files.at(filepath.Join(project.dir(), "LocalPreferences.toml"))
	}
	for _, f := range []*file{project, preferences} {
		if err := checkEditable(f); err != nil {
			return nil, err
		}
	}
	// A project that the load path leaves out is still edited as if Julia saw it.
	v.assumeOnPath = true
	return &editor{
		view:        v,
		project:     project,
		preferences: preferences,
		dest:        preferences,
		commented:   map[*file]bool{},
	}, nil
}

// checkEditable fails unless f is absent or is a file that can be parsed.
func checkEditable(f *file) error {
	switch {
	case f.statErr != nil:
		return fmt.Errorf("%s: %w", f.path, f.statErr)
	case f.isFile():
		if f.root() == nil {
			return f.err
		}
	case f.info != nil:
		return f.fail(0, safefile.ErrIrregular)
	}
	return nil
}

// editedFiles returns the files that may have changed, in the order in which
// they are to be locked and written. Each project file comes after its
// preferences, so that a crash in between lists nothing too early.
func (e *editor) editedFiles() []*file {
	return append([]*file{e.preferences, e.project}, e.testFiles...)
}

// dropBOMs accepts files that start with a byte order mark. They are written
// without it. That is the only error which a file can have once it is parsed.
func (e *editor) dropBOMs() {
	for _, f := range e.editedFiles() {
		f.err = nil
	}
}

// check fails if Julia would throw: what the layers hold is then unknown.
func (e *editor) check() error {
	if e.err != nil {
		return e.err
	}
	for _, f := range []*file{e.project, e.preferences} {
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
func (e *editor) table(pkg string) *merged {
	return e.mergeLayers().merged[pkg]
}

// edit applies a change to f. It does nothing if there is no such file.
func (e *editor) edit(f *file, change func(*toml.Doc) error) {
	if e.err != nil || f.doc == nil {
		return
	}
	if err := change(f.doc); err != nil {
		e.err = f.fail(0, err)
	}
}

// editOrCreate applies a change to f, which starts empty if there is no such file.
func (e *editor) editOrCreate(f *file, change func(*toml.Doc) error) {
	if e.err == nil && f.doc == nil {
		f.doc, _ = toml.Parse(nil)
		f.read = true
	}
	e.edit(f, change)
}

// listedAs returns the name under which the project lists pkg's UUID, or "".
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
	e.addExtra(e.project, pkg, pkg)
	e.listed = append(e.listed, pkg)
}

const listingComment = "Julia ignores a package's preferences unless it is listed. This installs nothing."

// addExtra puts pkg's UUID into the [extras] of a project file, under the name given.
func (e *editor) addExtra(project *file, name, pkg string) {
	e.editOrCreate(project, func(doc *toml.Doc) error {
		// A wrong UUID in [extras] is corrected. A dependency is not ours to change.
		if section, wrong := namesake(project, name); wrong != nil && section != "extras" {
			return &toml.Error{Line: wrong.Line, Reason: fmt.Sprintf("%s has the wrong UUID; it is %s", name, UUID(pkg))}
		}
		comment := ""
		if !e.commented[project] {
			comment = listingComment
			e.commented[project] = true
		}
		return doc.Set([]string{"extras", name}, UUID(pkg), comment)
	})
}

// path returns where pkg's key stands in one of the project's two files.
func (e *editor) path(f *file, pkg, key string) []string {
	return keyPath(f, cmp.Or(e.listedAs(pkg), pkg), key)
}

// keyPath returns where a key of the named table stands in a project file or a preferences file.
func keyPath(f *file, table, key string) []string {
	if isProjectName(f.path) {
		return []string{"preferences", table, key}
	}
	return []string{table, key}
}

// isProjectName reports whether path has one of the two names of a project file.
func isProjectName(path string) bool {
	return slices.Contains(ProjectNames, filepath.Base(path))
}

// set gives key a value in the file where new values go.
func (e *editor) set(pkg, key, value string) {
	e.setIn(e.dest, pkg, key, value)
	// An equal value that stayed in the preferences file would hide every later change to the exported one.
	if e.dest == e.project && e.textIn(e.preferences, pkg, key) == value {
		e.remove(e.preferences, pkg, key)
	}
}

// textIn returns the string that a key has in one of the project's two files, or "".
func (e *editor) textIn(f *file, pkg, key string) string {
	if !f.isFile() {
		return ""
	}
	return f.root().Get(e.path(f, pkg, key)...).Str()
}

func (e *editor) setIn(f *file, pkg, key, value string) {
	e.editOrCreate(f, func(doc *toml.Doc) error {
		return doc.Set(e.path(f, pkg, key), value, "")
	})
	e.unmask(f, pkg, key)
}

func (e *editor) remove(f *file, pkg, key string) {
	e.edit(f, func(doc *toml.Doc) error {
		return doc.Delete(e.path(f, pkg, key))
	})
}

// mask adds key to __clear__, which hides the value that a weaker layer has.
func (e *editor) mask(pkg, key string) {
	e.editOrCreate(e.dest, func(doc *toml.Doc) error {
		return doc.Include(e.path(e.dest, pkg, keyClear), key)
	})
}

// unmask takes key out of __clear__.
func (e *editor) unmask(f *file, pkg, key string) {
	e.edit(f, func(doc *toml.Doc) error {
		return doc.Exclude(e.path(f, pkg, keyClear), key)
	})
}
