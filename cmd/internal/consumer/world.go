package consumer

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/shell"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs/release"
)

// World is a machine as one process sees it. Like its machine, it is not safe for concurrent use.
type World struct {
	Machine *detect.Machine
	// Options made the machine.
	Options detect.Options
	// Discovery is the release of CUDA_Runtime_Discovery that searches for
	// CUDA.jl. If it is zero, the newest search is followed.
	Discovery release.Version
	// PinText is the runtime's version as its file spells it, where that may
	// differ from Options.Prefer. Discovery takes it for a directory's name.
	PinText string
	// Program is the path of the program that is about to be started, or "".
	Program string
}

// NewWorld returns the world of a machine that has read nothing yet.
func NewWorld(opts detect.Options) World {
	return World{Machine: detect.New(opts), Options: opts}
}

// Pinned returns the world as a project with this pin sees it. The pin
// chooses among the toolkits of an NVHPC installation.
func (w World) Pinned(pin cuda.Version) World {
	w.Options.Prefer = pin
	w.Machine = w.Machine.WithOptions(w.Options)
	return w
}

// With returns the world after the settings are made.
func (w World) With(settings []shell.Setting) World {
	w.Options.Env = shell.Apply(w.Options.Env, settings)
	w.Machine = w.Machine.WithEnv(w.Options.Env)
	return w
}

// FirstToolkit returns the first toolkit of a version that cudapin's own search finds, or nil.
func (w World) FirstToolkit(version cuda.Version) *detect.Toolkit {
	for _, toolkit := range w.Machine.Toolkits() {
		if toolkit.Version == version {
			return toolkit
		}
	}
	return nil
}

// Abs takes a relative path from the working directory.
func (w World) Abs(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(w.Options.Dir, path)
}

// dirs returns the values of those variables that are set, as absolute paths.
func (w World) dirs(variables ...string) []string {
	var dirs []string
	for _, name := range variables {
		if dir := w.Options.Env[name]; dir != "" {
			dirs = append(dirs, w.Abs(dir))
		}
	}
	return dirs
}

// system returns what the patterns name beneath a system directory.
func (w World) system(dir string, patterns ...string) []string {
	return w.Machine.Glob(filepath.Join(w.Options.SysRoot, dir), patterns...)
}

// globUnder returns what the patterns name beneath each root, root by root.
func (w World) globUnder(roots []string, patterns ...string) []string {
	var dirs []string
	for _, root := range roots {
		dirs = append(dirs, w.Machine.Glob(root, patterns...)...)
	}
	return dirs
}

// under returns the first path of a component in the given places of each root, or "".
func (w World) under(roots []string, component string, patterns ...string) string {
	return w.Machine.FindUnder(roots, component, patterns...)
}

// toolkitOf returns the toolkit that a file belongs to, or nil.
func (w World) toolkitOf(path string) *detect.Toolkit {
	if path == "" {
		return nil
	}
	if strings.Contains(filepath.Base(path), "cudart") {
		return w.Machine.At(path)
	}

	// A libcudart beside it answers without resolving any link.
	if cudart := w.Machine.Find("cudart", filepath.Dir(path)); cudart != "" {
		return w.Machine.At(cudart)
	}
	// Each wheel has a directory of its own, as in nvidia/cublas/lib, and NVVM lies one deeper.
	for _, dir := range []string{parent(path, 3), parent(path, 4)} {
		if filepath.Base(dir) == "nvidia" && len(w.Machine.Glob(dir, "cuda_runtime")) > 0 {
			return w.Machine.At(dir)
		}
	}
	if filepath.Base(parent(path, 2)) == "nvvm" {
		return w.Machine.At(parent(path, 3))
	}
	return w.Machine.At(path)
}

// systemDirs are searched by the shell or the loader without being asked.
var systemDirs = []string{"/usr/bin", "/usr/lib", "/usr/lib64", "/usr/lib/*-linux-gnu", "/lib/*-linux-gnu", "/lib64"}

// isSystem reports whether a directory is searched anyway, and would hide much else if it came first.
func (w World) isSystem(dir string) bool {
	dir = strings.TrimPrefix(dir, w.Options.SysRoot)
	return slices.ContainsFunc(systemDirs, func(pattern string) bool {
		matches, _ := filepath.Match(pattern, dir)
		return matches
	})
}

// parent returns the directory that lies some levels above path.
func parent(path string, levels int) string {
	for range levels {
		path = filepath.Dir(path)
	}
	return path
}

// appendNew appends an item unless the list has it.
func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
