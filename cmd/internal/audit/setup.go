package audit

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/cmd/internal/site"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/detect/fspath"
	"github.com/cudapin/cudapin/prefs"
)

// Setup is a state of the cluster: the node, and the environment in which users start Julia.
type Setup struct {
	Search detect.Options
	nodes.Request
}

// ForOthers takes out of the admin's setup what is the admin's alone. The
// loaded modules stay, since they stand for those that the users load.
func (s Setup) ForOthers() Setup {
	env := maps.Clone(s.Search.Env)
	if list, isSet := env[loadPathVariable]; isSet {
		env[loadPathVariable] = s.sharedLoadPath(list)
	}
	env["JULIA_DEPOT_PATH"] = s.sharedDepots(env["JULIA_DEPOT_PATH"])
	for _, name := range []string{"JULIA_PROJECT", "HOME", "USERPROFILE"} {
		delete(env, name)
	}
	s.Search.Env = env
	return s
}

const loadPathVariable = "JULIA_LOAD_PATH"

// isShared reports whether a path, as a variable spells it, means the same for every user and is not the admin's own.
func (s Setup) isShared(path string) bool {
	home := s.Search.Env["HOME"]
	isInHome := home != "" && fspath.IsWithin(path, home)
	return filepath.IsAbs(path) && !isInHome
}

// sharedDepots keeps the depots whose environments, such as @site, all users see.
// The first depot is always the admin's own, since Julia writes to it.
func (s Setup) sharedDepots(list string) string {
	var shared []string
	for i, depot := range filepath.SplitList(list) {
		if i > 0 && s.isShared(depot) {
			shared = append(shared, depot)
		}
	}
	return strings.Join(shared, string(os.PathListSeparator))
}

// sharedLoadPath makes the sites on a load path absolute, and drops the other
// entries that point into the admin's home or depend on the working directory.
func (s Setup) sharedLoadPath(list string) string {
	home := s.Search.Env["HOME"]
	var shared []string
	for _, entry := range filepath.SplitList(list) {
		if entry == "" || strings.HasPrefix(entry, "@") {
			shared = append(shared, entry)
			continue
		}
		path := entry
		switch {
		case entry == "~", strings.HasPrefix(entry, "~/"):
			path = filepath.Join(home, entry[1:])
		case !filepath.IsAbs(entry):
			path = filepath.Join(s.Search.Dir, entry)
		}
		if s.isShared(entry) || site.IsEntry(path) {
			shared = append(shared, path)
		}
	}

	// An empty list has no entries. It takes a separator to spell one empty entry.
	if len(shared) == 1 && shared[0] == "" {
		shared = append(shared, "")
	}
	return strings.Join(shared, string(os.PathListSeparator))
}

// state is a setup with what has been read of it. Each worker needs its own.
type state struct {
	Setup
	machine *predict.Machine
	nodes   nodes.Set
}

// newState returns nil for a nil setup.
func newState(setup *Setup) (s *state, err error) {
	if setup == nil {
		return nil, nil
	}
	s = &state{Setup: *setup, machine: predict.ReadMachine(setup.Search)}
	s.nodes, err = nodes.Choose(setup.Request, s.machine.Driver)
	return s, err
}

func (s *state) clone() *state {
	if s == nil {
		return nil
	}
	return &state{Setup: s.Setup, machine: s.machine.Clone(), nodes: s.nodes}
}

// options loads the project in dir as a Julia that is started there sees it.
func (s *state) options(dir, julia string) prefs.Options {
	return prefs.Options{Env: s.Search.Env, Dir: dir, Project: dir, Julia: julia, JuliaOfManifest: true}
}

// needingToolkit returns the nodes for a check after a change. A login node
// may well have no toolkit, but a change that takes one away breaks the project.
func (s *state) needingToolkit(before *check.Check) nodes.Set {
	set := s.nodes
	if before == nil || !slices.ContainsFunc(before.Results, (*check.Result).HasWholeToolkit) {
		return set
	}
	set.Taken = nil
	for _, n := range s.nodes.Taken {
		needy := *n
		needy.NeedsToolkit = true
		set.Taken = append(set.Taken, &needy)
		if n == s.nodes.Here {
			set.Here = &needy
		}
	}
	return set
}
