package prefs

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/cudapin/cudapin/prefs/toml"
)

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
		if f.root(projectLimit) == nil {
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
	if tests = e.testEnvironment(); tests.state() == TestsOverridden {
		e.removeOwnPin(tests)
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
