package prefs

import (
	"bytes"
	"context"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/cudapin/cudapin/prefs/safefile"
	"github.com/cudapin/cudapin/prefs/toml"
)

// Removal says how far [Reset] goes.
type Removal struct {
	// NoInherit also masks the pin of weaker layers, with __clear__.
	NoInherit bool
	// Compat also removes the driver's compat.
	Compat bool
	DryRun bool
}

// Reset removes the pin from both files of [Config.Project], with the guarantees of [Write].
// It also removes a preferences file that this leaves empty, and the entries of
// [Change.Tests] that are then of no use. The project's own listing stays.
func Reset(ctx context.Context, opts Options, removal Removal) (*Edit, error) {
	return transact(ctx, opts, removal.DryRun, func(e *editor) error { return e.reset(removal) })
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
	e.resetReactant()
	if e.preferences.isEdited() || e.project.isEdited() {
		e.unlistForTests()
	}
	if e.preferencesAreUseless() {
		e.removed = e.preferences
	}
	return e.check()
}

// preferencesAreUseless reports whether the edit has emptied the preferences file, and its absence would mean the same.
func (e *editor) preferencesAreUseless() bool {
	f := e.preferences
	if !f.isEdited() || f.link || len(bytes.TrimSpace(f.doc.Bytes())) > 0 {
		return false
	}
	hidden := e.files.at(filepath.Join(f.dir(), "LocalPreferences.toml"))
	if hidden != f && (hidden.info != nil || hidden.link) {
		return false
	}
	return !isLinked(e.files.first(filepath.Join(f.dir(), "test"), PreferencesNames), f)
}

// unlistForTests undoes listForTests for the packages that the tests have no use for.
func (e *editor) unlistForTests() {
	tests := e.testEnvironment()
	if tests == nil || tests.inWorkspace || tests.invalid() != nil {
		return
	}
	project := tests.layers[0].project
	isOwn := project == e.project || !project.link
	if !isOwn || project.info.Mode()&0o222 == 0 {
		return
	}
	var useless []string
	for _, pkg := range packages {
		if name := tests.listedAs(pkg); name != "" && !e.hasPreferences(tests, pkg) && !tests.relyOn(name) {
			useless = append(useless, name)
		}
	}
	switch {
	case tests.testProject == nil:
		for _, name := range useless {
			e.edit(project, func(doc *toml.Doc) error { return doc.Exclude([]string{"targets", "test"}, name) })
		}
	case project != e.project:
		e.testFiles = []*file{project}
		e.edit(project, func(doc *toml.Doc) error { return removeExtras(doc, useless) })
	}
}

// hasPreferences reports whether the project or its tests still have a value that concerns pkg, from any layer.
func (e *editor) hasPreferences(tests *testEnvironment, pkg string) bool {
	tables := func(pkg string) []*merged { return []*merged{e.table(pkg), tests.merge(pkg, testTrial{listed: true})} }
	for _, table := range tables(pkg) {
		for key, value := range table.keys {
			if key != keyClear && value.node != nil {
				return true
			}
		}
	}
	// The compiler may follow the runtime's pin.
	return pkg == Compiler && slices.ContainsFunc(tables(Runtime), (*merged).hasPin)
}

// relyOn reports whether the tests may need a package's entry for more than its preferences:
// their project file has more to say about it, or their code names it, or cannot be read.
func (t *testEnvironment) relyOn(name string) bool {
	root := t.layers[0].project.root()
	if root.Get("compat", name) != nil || root.Get("sources", name) != nil || root.Get("weakdeps", name) != nil {
		return true
	}
	if t.testProject != nil {
		// An entry of [extras] cannot be loaded, so the code does not matter.
		isTarget := func(target *toml.Node) bool { return slices.Contains(target.Strings(), name) }
		return slices.ContainsFunc(root.Get("targets").Members(), isTarget)
	}
	isNamed := false
	_ = filepath.WalkDir(t.dir+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || (filepath.Ext(path) == ".jl" && !entry.IsDir() && mayName(path, name)) {
			isNamed = true
			return fs.SkipAll
		}
		return nil
	})
	return isNamed
}

// mayName reports whether a file has a name in it, or cannot be read.
func mayName(path, name string) bool {
	code, err := safefile.ReadFile(path, projectLimit)
	return err != nil || bytes.Contains(code, []byte(name))
}

// removeExtras takes names out of [extras], and with the last CUDA entry the comment that addExtra wrote.
func removeExtras(doc *toml.Doc, names []string) error {
	stays := func(n *toml.Node) bool {
		isJLL := slices.ContainsFunc(packages, func(pkg string) bool { return n.Str() == UUID(pkg) })
		return isJLL && !slices.Contains(names, n.Key)
	}
	if !slices.ContainsFunc(doc.Root.Get("extras").Members(), stays) {
		comment := regexp.MustCompile(`(?m)^[ \t]*# ` + regexp.QuoteMeta(listingComment) + `\r?\n`)
		plain, err := toml.Parse(comment.ReplaceAll(doc.Bytes(), nil))
		if err != nil {
			return err
		}
		*doc = *plain
	}
	for _, name := range names {
		if err := doc.Delete([]string{"extras", name}); err != nil {
			return err
		}
	}
	return nil
}
