// Package inmemory builds facts and nodes for tests, with no file behind them.
package inmemory

import (
	"cmp"
	"strconv"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/cmd/internal/consumer"
	"github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/prefs/release"
	"github.com/cudapin/cudapin/testdata/fixture"
)

const project = "/app/Project.toml"

// Facts returns a project with the keys version and local, either of which
// may be "". The Manifest holds NAME=VERSION words. If it is "", there is none.
func Facts(version, local, manifest string) *predict.Facts {
	config := &prefs.Config{
		Project: project, ProjectFrom: prefs.FromSearch, Julia: prefs.Julia{Version: "1.10.4", Certainty: prefs.Named},
		Layers: []prefs.Layer{{Entry: "@", Path: project, Exists: true}},
	}
	at := prefs.Origin{File: "/app/LocalPreferences.toml", Line: 2}
	if parsed, err := prefs.ParseVersion(version); err == nil {
		config.Runtime.Version = set(parsed, version)
	}
	if version == "local" {
		config.Runtime.Legacy, config.Runtime.Local = at, set(true, version)
	}
	if local != "" {
		config.Runtime.Local = set(local == "true", local)
	}
	config.Compiler = config.Runtime
	config.Compiler.Follows = true

	facts := &predict.Facts{Machine: &predict.Machine{}, Consumer: consumer.Julia, Prefs: config, Try: try, Releases: releases(manifest)}
	facts.Preference = func(*prefs.Config, string, string) prefs.Setting[string] { return prefs.Setting[string]{} }
	facts.Options.Dir, facts.LoadsCUDA = "/app", true
	if entry := facts.Package(prefs.Reactant); entry != nil {
		facts.Reactant = &predict.Reactant{Reactant: release.ReactantOf(release.Parse(entry.Version))}
	}
	return facts
}

func set[T any](value T, text string) prefs.Setting[T] {
	return prefs.Setting[T]{Value: value, State: prefs.Set, Text: strconv.Quote(text), Origin: prefs.Origin{File: "/app/LocalPreferences.toml", Line: 2}}
}

func releases(manifest string) prefs.Releases {
	if manifest == "" {
		return prefs.Releases{}
	}
	found := prefs.Releases{Manifest: "/app/Manifest.toml", Own: map[string]string{}}
	for word := range strings.FieldsSeq(manifest) {
		name, version, _ := strings.Cut(word, "=")
		found.Packages = append(found.Packages, prefs.Package{Name: name, Version: version})
		if strings.HasPrefix(name, "CUDA") {
			found.Own[name] = version
		}
	}
	of := func(name string) release.Version { return release.Parse(found.Own[name]) }
	found.Versions = release.Packages{CUDA: of("CUDA"), Runtime: of(prefs.Runtime), Driver: of(prefs.Driver), Compiler: of(prefs.Compiler)}.Inferred()
	return found
}

// try changes the version, the mode and compat.
func try(config *prefs.Config, change prefs.Change) (*prefs.Edit, error) {
	changed := *config
	if change.NoVersion {
		changed.Runtime.Version = prefs.Setting[cuda.Version]{}
	}
	if change.Version != nil {
		changed.Runtime.Version = set(*change.Version, change.Version.String())
	}
	if change.Local != nil {
		changed.Runtime.Local = set(*change.Local, strconv.FormatBool(*change.Local))
	}
	if change.Compat != nil {
		changed.Compat = set(*change.Compat, strconv.FormatBool(*change.Compat))
	}
	changed.Compiler = changed.Runtime
	return &prefs.Edit{Config: &changed}, nil
}

// Node returns a node type, by default on x86-64. Its driver and GPUs may be "".
func Node(t *testing.T, name, driver, gpus, platform string) *nodes.Node {
	t.Helper()
	declared := nodes.Declared{Platform: cmp.Or(platform, "x86_64-linux-gnu")}
	var err error
	if driver != "" {
		declared.Driver, err = nodes.ParseDriver(driver)
		fixture.Must(t, err)
	}
	declared.GPUs, err = nodes.ParseGPUs(gpus)
	fixture.Must(t, err)
	n := declared.AsType(name)
	n.IsForeign = platform != ""
	return n
}
