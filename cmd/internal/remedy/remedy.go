// Package remedy holds the steps that fix a finding, as values. It is the one
// place that spells them for sh, so a step's text cannot differ from its effect.
package remedy

import (
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/shell"
	"github.com/cudapin/cudapin/prefs"
)

// Step is one thing to do. [Shell.Spell] turns it into a command.
type Step interface {
	spell(Shell) string
}

// Set changes the preferences.
type Set struct {
	Change prefs.Change
	// Project is the project file to change, if that is not the one being checked.
	Project string
}

// ChooseVersion asks for a version, or for another one, and leaves the choice to the plan. It has no command.
type ChooseVersion struct{}

// Env changes the shell's environment. [Export], [Prepend], [Unset] and [UseToolkit] make one.
type Env struct {
	Settings []shell.Setting
	// toolkit is not nil if "cudapin env" makes the settings.
	toolkit *Toolkit
}

// Toolkit names a toolkit, and the program that is to use it.
type Toolkit struct {
	Roots []string
	// Consumer is the value of --for, or "" for CUDA.jl.
	Consumer string
}

// Link joins a toolkit into a tree of links, and then uses the tree.
type Link struct {
	Tree    string
	Toolkit Toolkit
}

// Keeping returns the step for a tree that has some toolkits already.
// If the tree is itself among the roots, those take its place.
func (l Link) Keeping(recorded []string) Link {
	var roots []string
	for _, root := range slices.Concat(l.Toolkit.Roots, []string{l.Tree}) {
		parts := []string{root}
		if root == l.Tree {
			parts = recorded
		}
		for _, part := range parts {
			if !slices.Contains(roots, part) {
				roots = append(roots, part)
			}
		}
	}
	l.Toolkit.Roots = roots
	return l
}

// Reset removes the project's pin. With NoInherit it also masks a site's.
type Reset struct{ NoInherit bool }

// RemoveCaches removes the precompile caches at these paths.
type RemoveCaches []string

// Fetch downloads the artifacts.
type Fetch struct {
	// Platform is a triplet, and On a list of node types. Both are empty for the usual platforms.
	Platform, On string
}

// Run is any other command for sh. Its effect cannot be tried beforehand.
type Run string

// Export sets a variable.
func Export(name, value string) Env { return change(name, shell.Set, value) }

// Prepend puts an entry first in a list such as PATH.
func Prepend(name, entry string) Env { return change(name, shell.Prepend, entry) }

// Unset removes a variable.
func Unset(name string) Env { return change(name, shell.Unset, "") }

func change(name string, op shell.Op, value string) Env {
	return Env{Settings: []shell.Setting{{Name: name, Op: op, Value: value}}}
}

// UseToolkit runs "cudapin env", which makes these settings.
func UseToolkit(toolkit Toolkit, settings []shell.Setting) Env {
	return Env{Settings: settings, toolkit: &toolkit}
}

// Command runs a program with these arguments.
func Command(words ...string) Run { return Run(shell.Command(words...)) }

// Find returns the first step of one type, or nil.
func Find[T Step](steps []Step) *T {
	for _, step := range steps {
		if found, ok := step.(T); ok {
			return &found
		}
	}
	return nil
}

// IsManual reports whether a step is for the user alone, and its effect cannot be tried beforehand.
func IsManual(step Step) bool {
	switch step.(type) {
	case Run, Link, Move:
		return true
	}
	return false
}
