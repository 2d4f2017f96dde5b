package site

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/detect/fspath"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/prefs/safefile"
)

// The marks that identify a site.
const (
	// loadedVariable holds the directory of the site whose script ran last. The scripts of the first release do not set it.
	loadedVariable = "CUDAPIN_LOADED_SITE"
	// recordName names the site's record, and stamp stands in each of its scripts.
	recordName = ".cudapin-site.json"
	stamp      = "Written by cudapin site, which will not overwrite your edits."
)

// IsGenerated reports whether dir has a file that only cudapin site writes. The first release wrote no record.
func IsGenerated(dir string) bool {
	if _, err := os.Stat(filepath.Join(dir, recordName)); err == nil {
		return true
	}
	return slices.ContainsFunc([]string{"modulefile.lua", "modulefile.tcl", "activate.sh"}, func(script string) bool {
		text, _ := readFile(filepath.Join(dir, script))
		return strings.Contains(text, stamp)
	})
}

// readFile returns "" for a file that is not there.
func readFile(path string) (string, error) {
	data, err := safefile.ReadFile(path, 1<<20)
	if errors.Is(err, safefile.ErrIrregular) {
		return "", fmt.Errorf("cannot read %s: %w", path, err)
	}
	if err != nil {
		return "", prefs.ErrorAt(path, 0, fspath.Cause(err))
	}
	return string(data), nil
}

// WhyIgnored says why Julia will not use the pin of the site that is loaded in
// env, and what to do about it. Both are empty if it will, or if none is loaded.
// A user's own pin is no such reason: it is meant to win.
func WhyIgnored(env map[string]string, config *prefs.Config) (why, advice string) {
	loaded := env[loadedVariable]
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

// layerOf returns the index of the layer that is in dir, or -1. The load path may reach the directory by another name.
func layerOf(config *prefs.Config, dir string) int {
	want, _ := os.Stat(dir)
	return slices.IndexFunc(config.Layers, func(layer prefs.Layer) bool {
		path := layer.Path
		if layer.Exists {
			path = filepath.Dir(path)
		}
		info, _ := os.Stat(path)
		return path == dir || os.SameFile(info, want)
	})
}

// overrides reports whether Julia takes a value from strong where weak has another.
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
