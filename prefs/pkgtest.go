package prefs

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"

	"github.com/cudapin/cudapin/prefs/release"
	"github.com/cudapin/cudapin/prefs/toml"
)

// Tests says whether Pkg.test sees the project's pin. Pkg runs the tests in an
// environment of their own, which often drops the pin silently.
type Tests struct {
	State TestsState
	// Reason says why the tests do not get the pin, as a clause in lower case.
	// It is empty for [NoTests] and [TestsPinned].
	Reason string
	// Origin is the place that Reason is about.
	Origin Origin
	// Runtime is the pin that the tests see.
	Runtime Pin
	// OwnPin is where the test directory has a pin of its own. It is zero if there is none.
	OwnPin Origin
}

// TestsState is the state in a [Tests].
type TestsState int

// The states of a project's tests.
const (
	NoTests           TestsState = iota // the project is no package, or has no test/runtests.jl
	TestsPinned                         // the tests see the project's pin
	TestsNothingToSee                   // the project has no pin, or the tests do not load the runtime
	TestsUnpinned                       // they lose the pin, and Change.Tests fixes that by adding lines
	TestsOverridden                     // they have another pin, which Change.Tests removes
	TestsUnreachable                    // the pin is in a layer that they never get, such as a site
	TestsInvalid                        // Pkg.test would throw on a file
)

// Tests reports what Pkg.test would see in [Config.Project]. For a project with
// no tests it looks at one path at most.
func (c *Config) Tests() Tests {
	t := newTestEnvironment(c)
	if t == nil {
		return Tests{State: NoTests}
	}
	tests := Tests{Runtime: t.pins(testTrial{})[Runtime], OwnPin: t.ownPin()}
	tests.State, tests.Origin, tests.Reason = t.state()
	return tests
}

// state tries ever larger changes, until one would bring the pin to the tests.
func (t *testEnvironment) state() (state TestsState, at Origin, reason string) {
	switch invalid := t.invalid(); {
	case invalid != nil:
		return TestsInvalid, invalid.Origin, invalid.Err.Error()
	case !isPinned(t.config.Runtime):
		return TestsNothingToSee, Origin{File: t.project.path}, "the project has no pin"
	case !t.canList(Runtime):
		return TestsNothingToSee, Origin{File: t.project.path}, "the Manifest has no " + Runtime
	}

	pkg := t.firstDifference(t.pins(testTrial{}))
	if pkg == "" {
		return TestsPinned, Origin{}, ""
	}
	if t.firstUnfixable(t.pins(testTrial{listed: true})) == "" {
		at, reason = t.whyUnpinned(pkg)
		return TestsUnpinned, at, reason
	}
	pkg = t.firstUnfixable(t.pins(testTrial{listed: true, withoutOwnPin: true}))
	if pkg == "" {
		return TestsOverridden, t.ownPin(), "the tests have a pin of their own"
	}

	want := t.projectPin(pkg)
	at = cmp.Or(want.Version.Origin, want.Local.Origin, Origin{File: t.project.path})
	if t.inWorkspace {
		return TestsUnreachable, at, "tests in a workspace read only the projects above them, and never a site or the default environment"
	}
	return TestsUnreachable, at, "Pkg.test merges preferences from different environments than Julia does, or in a different order"
}

// pinnedPackages are those that have a pin. The runtime comes first, because the compiler may follow it.
var pinnedPackages = []string{Runtime, Compiler}

// projectPin returns pkg's pin outside the tests.
func (t *testEnvironment) projectPin(pkg string) Pin {
	if pkg == Compiler {
		return t.config.Compiler
	}
	return t.config.Runtime
}

// differs reports whether the tests would see another pin for pkg than the project does.
func (t *testEnvironment) differs(pkg string, seen Pin) bool {
	want := t.projectPin(pkg)
	// The form counts too, because old releases read only the legacy one.
	same := seen.Equal(want) && (seen.Legacy == Origin{}) == (want.Legacy == Origin{})
	if pkg == Compiler {
		releases, _ := t.config.Releases() // unknown releases count as the newest
		compiler := release.CompilerOf(releases.Versions.Compiler)
		if !compiler.ReadsOwnTable {
			return false
		}
		if !compiler.FollowsRuntime && seen.Follows != want.Follows {
			same = false
		}
	}
	return !same && t.canList(pkg)
}

// firstDifference returns the first package whose pin differs from the project's, or "".
func (t *testEnvironment) firstDifference(seen map[string]Pin) string {
	for _, pkg := range pinnedPackages {
		if t.differs(pkg, seen[pkg]) {
			return pkg
		}
	}
	return ""
}

// firstUnfixable is like firstDifference, but skips a pin that only lacks its mode.
func (t *testEnvironment) firstUnfixable(seen map[string]Pin) string {
	for _, pkg := range pinnedPackages {
		if t.differs(pkg, seen[pkg]) && !t.lacksOnlyMode(pkg, seen[pkg]) {
			return pkg
		}
	}
	return ""
}

// lacksOnlyMode reports whether the tests see the project's own version, but
// not the mode that the project inherits. Writing the mode beside the version
// fixes that. An inherited version is never copied in this way, because the
// copy would stay behind when the site moves on.
func (t *testEnvironment) lacksOnlyMode(pkg string, seen Pin) bool {
	version := t.projectPin(pkg).Version
	if version.State != Set || version.Origin != seen.Version.Origin {
		return false
	}
	ownVersion := filepath.Dir(version.Origin.File) == t.project.dir()
	modeFromTests := filepath.Dir(seen.Local.Origin.File) == t.dir
	return ownVersion && !modeFromTests
}

func (t *testEnvironment) whyUnpinned(pkg string) (Origin, string) {
	switch {
	case t.inWorkspace || t.listedAs(pkg) != "":
		return Origin{File: t.project.path}, "the project inherits local mode from an environment that the tests do not see"
	case t.testProject != nil:
		name := filepath.Base(t.testProject.path)
		return Origin{File: t.testProject.path}, fmt.Sprintf("test/%s does not list %s", name, pkg)
	default:
		return Origin{File: t.project.path}, pkg + " is neither in [deps] nor in the test list of [targets]"
	}
}

func isPinned(pin Pin) bool {
	return pin.Version.State == Set || pin.Local.Value
}

// reachTests makes Pkg.test see the project's pin, as far as that can be done.
// It never copies the pin into the test directory, so that the tests follow
// every later change by themselves.
func (e *editor) reachTests() error {
	tests := e.testEnvironment()
	if tests == nil {
		return nil
	}
	e.testFiles = tests.ownFiles()
	for _, f := range e.testFiles {
		if f.root() == nil {
			return f.err
		}
	}
	e.dropBOMs()
	if invalid := tests.invalid(); invalid != nil {
		return invalid
	}

	for _, pkg := range packages {
		wanted := pkg != Driver || tests.config.Compat.State == Set
		if wanted && !tests.inWorkspace && tests.listedAs(pkg) == "" && tests.canList(pkg) {
			e.listForTests(tests, pkg)
		}
	}
	if e.resolve().Tests().State == TestsOverridden {
		e.removeOwnPin(e.testEnvironment())
	}
	for _, pkg := range pinnedPackages {
		tests = e.testEnvironment()
		seen := tests.pins(testTrial{})[pkg]
		if tests.differs(pkg, seen) && tests.lacksOnlyMode(pkg, seen) {
			e.writeMode(pkg, tests.projectPin(pkg))
		}
	}
	return e.check()
}

// testEnvironment describes the tests after the edits so far. It is nil if there are none.
func (e *editor) testEnvironment() *testEnvironment {
	return newTestEnvironment(e.resolve())
}

// listForTests makes the sandbox's project list pkg.
func (e *editor) listForTests(tests *testEnvironment, pkg string) {
	if tests.testProject != nil {
		e.addExtra(tests.layers[0].project, tests.tableName(pkg), pkg)
		return
	}
	e.list(pkg)
	name := e.listedAs(pkg)
	e.edit(e.project, func(doc *toml.Doc) error {
		if old := doc.Root.Get("targets", "test"); old != nil && old.Strings() == nil {
			return &toml.Error{Line: old.Line, Reason: fmt.Sprintf("the test target must be a list of names, not %s", old)}
		}
		return doc.Include([]string{"targets", "test"}, name)
	})
}

// removeOwnPin takes the pin out of the files in the test directory.
func (e *editor) removeOwnPin(tests *testEnvironment) {
	for _, f := range e.testFiles {
		for _, pkg := range pinnedPackages {
			name := tests.tableName(pkg)
			for _, key := range pinKeys {
				e.edit(f, func(doc *toml.Doc) error {
					size := len(doc.Bytes())
					if err := doc.Delete(keyPath(f, name, key)); err != nil {
						return err
					}
					if err := doc.Exclude(keyPath(f, name, keyClear), key); err != nil {
						return err
					}
					if f.link && len(doc.Bytes()) != size {
						return errors.New("the tests have another pin through this link, and others may share its target; remove the link")
					}
					return nil
				})
			}
		}
	}
}

// writeMode writes the mode that pkg inherits into the file that holds its version.
func (e *editor) writeMode(pkg string, pin Pin) {
	e.setIn(e.files.at(pin.Version.Origin.File), pkg, keyLocal, strconv.FormatBool(pin.Local.Value))
}
