package site

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/cudapin/cudapin/prefs"
)

// loadedVariable holds the directory of the site whose script ran last.
const loadedVariable = "CUDAPIN_LOADED_SITE"

// Loaded returns the directory of the site that is loaded in env, or "". The
// scripts of the first release do not say so, and go unnoticed.
func Loaded(env map[string]string) string { return env[loadedVariable] }

// Ignored says why Julia will not use the pin of the site that is loaded in
// env, and what to do about it. Both are empty if it will, or if none is loaded.
// A user's own pin is no such reason: it is meant to win.
func Ignored(env map[string]string, config *prefs.Config) (why, advice string) {
	loaded := Loaded(env)
	if loaded == "" {
		return "", ""
	}
	position := layerOf(config, loaded)
	if position < 0 {
		why = fmt.Sprintf("the site %s is loaded, but it is not on JULIA_LOAD_PATH, so Julia ignores its pin", loaded)
		return why, "unload the site and load it again, after whatever sets JULIA_LOAD_PATH"
	}
	for _, layer := range config.Layers[:position] {
		other := filepath.Dir(layer.Path)
		if layer.Path != config.Project && overrides(layer, config.Layers[position]) && IsGenerated(other) {
			why = fmt.Sprintf("the site %s is loaded, but the site %s comes before it on JULIA_LOAD_PATH and overrides its pin", loaded, other)
			return why, "unload the other site, or take it out of JULIA_LOAD_PATH"
		}
	}
	return "", ""
}

// layerOf returns the index of the layer that is in dir, or -1.
func layerOf(config *prefs.Config, dir string) int {
	for i, layer := range config.Layers {
		if layerDir(layer) == dir {
			return i
		}
	}
	// The load path may reach the directory by another name.
	want, err := os.Stat(dir)
	if err != nil {
		return -1
	}
	for i, layer := range config.Layers {
		if info, err := os.Stat(layerDir(layer)); err == nil && os.SameFile(info, want) {
			return i
		}
	}
	return -1
}

func layerDir(layer prefs.Layer) string {
	if layer.Exists {
		return filepath.Dir(layer.Path)
	}
	return layer.Path
}

// overrides is true if Julia takes a value from strong where weak has another.
func overrides(strong, weak prefs.Layer) bool {
	for _, winner := range strong.Values {
		for _, loser := range weak.Values {
			sameKey := winner.Package == loser.Package && winner.Key == loser.Key
			if sameKey && !winner.Lost && winner.Text != loser.Text {
				return true
			}
		}
	}
	return false
}
