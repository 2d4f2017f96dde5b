package predict

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/consumer"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/detect/fspath"
)

// LoaderVariable lists the directories that the loader tries first.
const LoaderVariable = "LD_LIBRARY_PATH"

// Machine is what this machine has, whatever the project. It is not safe for concurrent use.
type Machine struct {
	Env map[string]string
	// Roots are the prefixes that the user named with --toolkit.
	Roots []string
	// Driver is nil if there is none.
	Driver *detect.Driver
	// Loader describes each entry of [LoaderVariable].
	Loader []LoaderEntry
	// Versions has the version of each toolkit that is installed.
	Versions []cuda.Version

	world consumer.World
}

// LoaderEntry is a directory on the loader's path.
type LoaderEntry struct {
	// Text is the entry as it is written, and Dir its absolute path.
	Text, Dir string
	// HasDriver reports whether it holds the file that the loader takes for the driver, and HasOnlyDriver that there is no other.
	HasDriver, HasOnlyDriver bool
	// HasLibraries reports whether it holds a library that Julia's artifacts have too.
	HasLibraries bool
	// Toolkit is the version of its libcudart, or zero.
	Toolkit cuda.Version
}

// ReadMachine looks for toolkits, and starts the driver. The options' Prefer is not used.
func ReadMachine(opts detect.Options) *Machine {
	m := &Machine{Env: opts.Env, Roots: opts.Roots, world: consumer.NewWorld(opts)}
	m.Driver = m.world.Machine.Driver()
	for _, toolkit := range m.world.Machine.Toolkits() {
		if !toolkit.Version.IsZero() && !slices.Contains(m.Versions, toolkit.Version) {
			m.Versions = append(m.Versions, toolkit.Version)
		}
	}
	for _, text := range filepath.SplitList(m.Env[LoaderVariable]) {
		m.Loader = append(m.Loader, m.readLoaderEntry(text))
	}
	if slices.ContainsFunc(m.Loader, func(entry LoaderEntry) bool { return entry.HasDriver }) && !m.hasSecondDriver() {
		for i := range m.Loader {
			m.Loader[i].HasOnlyDriver = m.Loader[i].HasDriver && m.Driver.IsLoadable()
		}
	}
	return m
}

// Clone returns the same machine for another goroutine.
func (m Machine) Clone() *Machine {
	m.world = consumer.NewWorld(m.world.Options)
	return &m
}

func (m *Machine) readLoaderEntry(text string) LoaderEntry {
	files := m.world.Machine
	entry := LoaderEntry{Text: text, Dir: m.world.Abs(text)}
	for _, path := range files.Glob(entry.Dir, "libcuda.so*") {
		entry.HasDriver = entry.HasDriver || (m.Driver != nil && fspath.Real(path) == m.Driver.Path)
	}
	entry.HasLibraries = slices.ContainsFunc(consumer.Libraries(), func(name string) bool { return files.Find(name, entry.Dir) != "" })
	if toolkit := files.At(files.Find("cudart", entry.Dir)); toolkit != nil {
		entry.Toolkit = toolkit.Version
	}
	return entry
}

// hasSecondDriver reports whether the loader would find a driver without the entries that hold this one.
func (m *Machine) hasSecondDriver() bool {
	var rest []string
	for _, entry := range m.Loader {
		if !entry.HasDriver {
			rest = append(rest, entry.Text)
		}
	}
	opts := m.world.Options
	opts.Probe = nil
	opts.Env = maps.Clone(m.Env)
	opts.Env[LoaderVariable] = strings.Join(rest, string(filepath.ListSeparator))
	return m.world.Machine.WithOptions(opts).Driver().IsLoadable()
}
