package verify

import (
	"os"
	"path/filepath"

	"github.com/cudapin/cudapin/prefs"
)

// Provider returns the entry of the load path that lets Julia say "using CUDA", or "" if none does.
// A file that cannot be read counts, since Julia will say better what is wrong with it.
func Provider(config *prefs.Config) string {
	for _, layer := range config.Layers {
		if layer.Entry == "workspace" || layer.Path == "" {
			continue // a workspace lends its members no dependency
		}
		if layer.Exists {
			project, err := prefs.ReadTOML(layer.Path)
			if err != nil || project.Get("deps", "CUDA") != nil || project.Get("name").Str() == "CUDA" {
				return layer.Path
			}
		}
		// An entry may also be a directory of packages.
		for _, name := range []string{"CUDA", "CUDA.jl"} {
			if _, err := os.Stat(filepath.Join(layer.Path, name)); err == nil {
				return layer.Path
			}
		}
	}
	return ""
}
