package consumer

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/shell"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/detect/fspath"
)

// rootVariables are set together, or one left over from another toolkit would win somewhere.
var rootVariables = []string{"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT"}

// Settings returns the variables that point the consumer to a toolkit. Without withLoader
// the toolkit's libraries stay off the loader's path. The list is empty, and
// not nil, if the toolkit needs no setting.
func (c *Consumer) Settings(w World, t *detect.Toolkit, withLoader bool) []shell.Setting {
	before := c.search(w)

	paths := slices.DeleteFunc(w.prependDirs("PATH", t, programs), func(setting shell.Setting) bool {
		return w.hidesPython(setting.Value, before)
	})
	hidesWheels := before.wheels != "" && !fspath.IsWithin(t.Root, before.wheels)
	if withLoader && !hidesWheels {
		for _, setting := range w.prependDirs(loaderVariable(t), t, libraries) {
			paths = appendNew(paths, setting)
		}
	}
	if c.flags != nil {
		paths = append(paths, c.flags(w, t)...)
	}

	usual := append(c.rootSettings(w, t), paths...)
	after := c.search(w.With(usual))
	losesSomething := slices.ContainsFunc(after.lacking(), func(name string) bool { return before.found[name] != "" })
	if !losesSomething {
		return usual
	}

	// No one root holds everything, and the variables as they are find more.
	// Setting them would break what works.
	keeping := append(w.presentRoots(), paths...)
	kept := c.search(w.With(keeping))
	if len(kept.lacking()) < len(after.lacking()) && !w.skipsToolkit(kept, t) {
		return keeping
	}
	return usual
}

// skipsToolkit reports whether a search takes the component that decides from elsewhere, although t has it.
func (w World) skipsToolkit(s *search, t *detect.Toolkit) bool {
	deciding := s.needs[0]
	if t.Find(deciding) == "" {
		return false
	}
	used := w.toolkitOf(s.found[deciding])
	return used == nil || used.Root != t.Root
}

// After returns the world as it is after "cudapin env" for a toolkit.
func (c *Consumer) After(w World, t *detect.Toolkit) World {
	return w.With(c.Settings(w, t, true))
}

// rootSettings points the root variables at the toolkit.
func (c *Consumer) rootSettings(w World, t *detect.Toolkit) []shell.Setting {
	if t.Layout == "debian" {
		return c.debianRootSettings(w, t)
	}
	var settings []shell.Setting
	for _, name := range rootVariables {
		settings = append(settings, shell.Setting{Name: name, Op: shell.Set, Value: t.Root})
	}
	return settings
}

// debianRootSettings points to a toolkit that is spread over /usr, and so has no
// root. Consumers know its places, but look there only when no variable names a
// root, so those that are set are unset.
func (c *Consumer) debianRootSettings(w World, t *detect.Toolkit) []shell.Setting {
	names := rootVariables
	if c == Julia {
		names = slices.Concat(names, []string{"NVHPC_ROOT"})
	}
	unset := []shell.Setting{}
	for _, name := range names {
		if _, isSet := w.Options.Env[name]; isSet {
			unset = append(unset, shell.Setting{Name: name, Op: shell.Unset})
		}
	}

	after := w.With(unset)
	s := c.search(after)
	consumerStrays := s.found[s.needs[0]] != "" && w.skipsToolkit(s, t)
	inEffect := after.Machine.Toolkit()
	anotherWins := consumerStrays || (inEffect != nil && inEffect.Root != t.Root)
	if !anotherWins || t.Libcudart == "" {
		return unset
	}

	// Each variable then names a part. CUDA.jl searches all three, and Numba takes libdevice from the first.
	return []shell.Setting{
		{Name: "CUDA_HOME", Op: shell.Set, Value: filepath.Join(t.Root, "lib", "cuda")},
		{Name: "CUDA_PATH", Op: shell.Set, Value: filepath.Dir(t.Libcudart)},
		{Name: "CUDA_ROOT", Op: shell.Set, Value: t.Root},
	}
}

// presentRoots returns the settings that give the root variables the values which they have.
func (w World) presentRoots() []shell.Setting {
	settings := []shell.Setting{}
	for _, name := range rootVariables {
		for _, dir := range w.dirs(name) {
			settings = append(settings, shell.Setting{Name: name, Op: shell.Set, Value: dir})
		}
	}
	return settings
}

// prependDirs returns the settings that put the directories of the toolkit's
// components at the front of a variable, in the order of the components.
func (w World) prependDirs(variable string, t *detect.Toolkit, components []string) []shell.Setting {
	var dirs []string
	for _, component := range components {
		path := t.Find(component)
		if path != "" && !w.isSystem(filepath.Dir(path)) {
			dirs = appendNew(dirs, filepath.Dir(path))
		}
	}

	var settings []shell.Setting
	for _, dir := range slices.Backward(dirs) {
		settings = append(settings, shell.Setting{Name: variable, Op: shell.Prepend, Value: dir})
	}
	return settings
}

// loaderVariable returns the variable in which the loader looks for the toolkit's libraries.
func loaderVariable(t *detect.Toolkit) string {
	if runtime.GOOS == "windows" || strings.HasSuffix(t.Libcudart, ".dll") {
		return "PATH"
	}
	return "LD_LIBRARY_PATH"
}
