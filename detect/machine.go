// Package detect finds CUDA toolkits and the NVIDIA driver, however they were
// packaged, and tells their versions without a GPU.
//
// Start with [New], then ask the [Machine] for its [Machine.Toolkit] or
// [Machine.Driver]. The package only reads files. Where that is not enough it
// uses [Options.Probe], if there is one.
//
// It reads nothing from the process: the environment and the working directory
// come in through [Options].
package detect

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/detect/fspath"
)

// Options describes the process on whose behalf the search is made.
type Options struct {
	// Env is its environment.
	Env map[string]string
	// Dir is its working directory. If empty, relative paths are not found.
	Dir string
	// Roots, if any, are the prefixes of one toolkit, and nothing else is
	// searched. The first that has a component supplies it.
	Roots []string
	// Prefer chooses among the toolkits of one NVHPC installation. Without a match the newest wins.
	Prefer cuda.Version
	// SysRoot is put before system paths such as /usr/local/cuda and /etc/ld.so.cache.
	SysRoot string
	// Probe loads a library and calls into it. Since that may crash or hang, it
	// should do so in another process. If it is nil, files are only read.
	// If it gives up waiting, its error should match [os.ErrDeadlineExceeded].
	Probe func(library string, call Call) (Answer, error)
}

// Machine answers questions about one machine. It remembers what it has read,
// so it does not see later changes, and it is not safe for concurrent use.
type Machine struct {
	opts   Options
	disk   *disk
	places []Place
}

// New returns a Machine that has read nothing yet.
func New(opts Options) *Machine {
	d := &disk{dirs: map[string]*listing{}, infos: map[string]fs.FileInfo{}, objects: map[string]*object{}}
	return &Machine{opts: opts, disk: d}
}

// WithEnv returns the same machine as a process with another environment sees it.
func (m *Machine) WithEnv(env map[string]string) *Machine {
	opts := m.opts
	opts.Env = env
	return m.WithOptions(opts)
}

// WithOptions returns the same machine under other options, which must have the
// same SysRoot. What has been read from the disk is not read again.
func (m *Machine) WithOptions(opts Options) *Machine {
	return &Machine{opts: opts, disk: m.disk}
}

// abs returns "" for an empty path, and for a relative one when there is no working directory.
func (m *Machine) abs(path string) string {
	if path == "" {
		return ""
	}
	return fspath.Abs(m.opts.Dir, path)
}

// system returns where a system path such as /etc/ld.so.cache lies for this machine.
func (m *Machine) system(path string) string {
	return filepath.Join(m.opts.SysRoot, path)
}

// PathList returns the directories of a variable such as PATH, in which an empty entry is the working directory.
func (m *Machine) PathList(name string) []string {
	var dirs []string
	for _, dir := range filepath.SplitList(m.opts.Env[name]) {
		dir = m.abs(cmp.Or(dir, "."))
		if dir != "" {
			dirs = append(dirs, dir)
		}
	}
	return unique(dirs)
}

// unique drops repeats and keeps the order.
func unique[T comparable](list []T) []T {
	seen := make(map[T]bool, len(list))
	return slices.DeleteFunc(list, func(item T) bool {
		again := seen[item]
		seen[item] = true
		return again
	})
}
