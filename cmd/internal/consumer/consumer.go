// Package consumer knows what programs need of a toolkit, and follows each
// one's own search to see whether it will find that.
package consumer

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/shellenv"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/prefs/release"
)

// Consumer is a program that uses a toolkit.
type Consumer struct {
	// Name is the value of --for, and Title what messages call it.
	Name, Title string
	// needs lists components. The first decides which toolkit it is using.
	needs []string
	// search returns where it would find a component, or "".
	search func(World) func(component string) string
	// flags returns what it needs set beyond the usual variables.
	flags func(*detect.Toolkit) []shellenv.Setting
	// objects returns why it would reject what it finds, or "".
	objects func(w World, find func(string) string) string
}

// All lists the consumers, the default first. Each search names its source.
var All = []*Consumer{
	{Name: "cuda.jl", Title: "CUDA.jl", search: searchJulia, needs: []string{"cudart", "ptxas", "nvdisasm", "nvlink", "cufft", "cublas",
		"cublasLt", "cusparse", "cusolver", "cusolverMg", "curand", "cupti", "nvperf_host", "nvperf_target", "cudadevrt", "libdevice"}},
	{Name: "numba", Title: "Numba", search: searchNumba, needs: []string{"cudart", "nvvm", "nvrtc", "cudadevrt", "libdevice"}},
	{Name: "xla", Title: "XLA", search: searchXLA, needs: []string{"ptxas", "libdevice"}, flags: xlaFlags, objects: xlaObjects},
	{Name: "nvcc", Title: "nvcc", search: searchNVCC, objects: nvccObjects, needs: []string{"nvcc", "nvcc.profile", "cudafe++", "ptxas",
		"fatbinary", "nvlink", "link.stub", "cicc", "cuda_runtime.h", "host_config.h", "cudadevrt", "cudart_static"}},
}

// Julia is the default consumer.
var Julia = All[0]

// World is a machine as one process sees it.
type World struct {
	Machine *detect.Machine
	// Options made the machine.
	Options detect.Options
	// Discovery is the release of CUDA_Runtime_Discovery that searches for
	// CUDA.jl. If it is zero, the newest search is followed.
	Discovery release.Version
}

// NewWorld returns the world of a machine that has read nothing yet.
func NewWorld(opts detect.Options) World {
	return World{Machine: detect.New(opts), Options: opts}
}

// With returns the world after the settings are made.
func (w World) With(settings []shellenv.Setting) World {
	w.Options.Env = shellenv.Apply(w.Options.Env, settings)
	w.Machine = w.Machine.WithEnv(w.Options.Env)
	return w
}

// dirs returns those of the variables that are set, as absolute paths.
func (w World) dirs(variables ...string) []string {
	var dirs []string
	for _, name := range variables {
		if dir := w.Options.Env[name]; dir != "" {
			dirs = append(dirs, w.Abs(dir))
		}
	}
	return dirs
}

// Abs takes a relative path from the working directory.
func (w World) Abs(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(w.Options.Dir, path)
}

// system returns those of the patterns beneath a system directory that exist.
func (w World) system(dir string, patterns ...string) []string {
	return w.Machine.Glob(filepath.Join(w.Options.SysRoot, dir), patterns...)
}

// under looks for a component in the given places of each root.
func (w World) under(roots []string, component string, places ...string) string {
	for _, root := range roots {
		for _, place := range places {
			if path := w.Machine.Find(component, w.Machine.Glob(root, place)...); path != "" {
				return path
			}
		}
	}
	return ""
}

// orProgram returns found, and searches PATH only if that is empty.
func (w World) orProgram(found, name string) string {
	if found != "" {
		return found
	}
	return w.Machine.Program(name)
}

// The components that are found through PATH, and through the loader.
var (
	programs  = []string{"nvcc", "ptxas", "nvdisasm", "nvlink"}
	libraries = []string{"cudart", "nvrtc", "nvJitLink", "cublas", "cublasLt", "cufft", "curand", "cusparse",
		"cusolver", "cusolverMg", "cupti", "nvperf_host", "nvperf_target"}
)

// Libraries lists the components that Julia's artifacts hold and the loader finds.
func Libraries() []string { return libraries }

// Settings returns what leads the consumer to a toolkit. Without withLoader
// the toolkit's libraries stay off the loader's path.
func (c *Consumer) Settings(w World, t *detect.Toolkit, withLoader bool) []shellenv.Setting {
	var settings []shellenv.Setting
	// All three, or one left over from another toolkit would win somewhere.
	for _, name := range []string{"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT"} {
		settings = append(settings, shellenv.Setting{Name: name, Op: shellenv.Set, Value: t.Root})
	}
	prepend := func(name string, components []string) {
		var dirs []string
		for _, component := range components {
			if path := t.Find(component); path != "" && !slices.Contains(dirs, filepath.Dir(path)) && !w.isSystem(filepath.Dir(path)) {
				dirs = append(dirs, filepath.Dir(path))
			}
		}
		for _, dir := range slices.Backward(dirs) {
			if s := (shellenv.Setting{Name: name, Op: shellenv.Prepend, Value: dir}); !slices.Contains(settings, s) {
				settings = append(settings, s)
			}
		}
	}
	prepend("PATH", programs)
	if withLoader && (runtime.GOOS == "windows" || strings.HasSuffix(t.Libcudart, ".dll")) {
		prepend("PATH", libraries)
	} else if withLoader {
		prepend("LD_LIBRARY_PATH", libraries)
	}
	if c.flags != nil {
		settings = append(settings, c.flags(t)...)
	}
	return settings
}

// isSystem holds for directories that are searched anyway, and would hide much else if they came first.
func (w World) isSystem(dir string) bool {
	return slices.ContainsFunc([]string{"/usr/bin", "/usr/lib", "/usr/lib64", "/usr/lib/*-linux-gnu", "/lib/*-linux-gnu", "/lib64"}, func(pattern string) bool {
		ok, _ := filepath.Match(pattern, strings.TrimPrefix(dir, w.Options.SysRoot))
		return ok
	})
}

// Audit is what a consumer's search makes of a toolkit.
type Audit struct {
	// Runtime is the toolkit whose libcudart the consumer really loads, or nil if it loads none.
	Runtime *detect.Toolkit
	// Unreachable reports that it finds nothing of the toolkit, though the right settings would lead it there.
	Unreachable bool
	// Instead is the toolkit of another version that it then finds, if any.
	Instead *detect.Toolkit
	// Missing lists what it needs and neither it nor the toolkit has.
	Missing []detect.Component
	// Unseen lists what the toolkit has and the right settings would reveal, unless it is Unreachable.
	Unseen []detect.Component
	// Misplaced lists what the toolkit has where no setting makes it look.
	Misplaced []detect.Component
	// Objection says why it rejects what it finds, or is "".
	Objection string
}

// Audit follows the consumer's search. t may be nil.
func (c *Consumer) Audit(w World, t *detect.Toolkit) *Audit {
	a, find := &Audit{}, c.search(w)
	if slices.Contains(c.needs, "cudart") {
		a.Runtime = w.Machine.At(find("cudart"))
	}
	var lacking []string
	for _, name := range c.needs {
		if find(name) == "" {
			lacking = append(lacking, name)
		}
	}
	if t != nil {
		a.Instead = other(w, t, c.needs[0], find(c.needs[0]))
	}
	if t != nil && (len(lacking) > 0 || a.Instead != nil) {
		find = c.search(w.With(c.Settings(w, t, true)))
	}
	for _, component := range components(lacking) {
		if t != nil {
			component.Path = t.Find(component.Name)
		}
		switch {
		case find(component.Name) != "":
			a.Unseen = append(a.Unseen, component)
		case component.Path != "":
			a.Misplaced = append(a.Misplaced, component)
		default:
			a.Missing = append(a.Missing, component)
		}
	}
	if a.Unreachable = a.Instead != nil || len(a.Unseen) > 0 && len(lacking) == len(c.needs); a.Unreachable {
		a.Unseen = nil
	}
	if c.objects != nil {
		a.Objection = c.objects(w, find)
	}
	return a
}

func components(names []string) []detect.Component {
	if len(names) == 0 {
		return nil // the usual case, which need not build the catalog
	}
	return slices.DeleteFunc(detect.Catalog(), func(c detect.Component) bool { return !slices.Contains(names, c.Name) })
}

// other returns the toolkit that found belongs to, if t has that component too and is of another version.
func other(w World, t *detect.Toolkit, component, found string) *detect.Toolkit {
	if own := t.Find(component); found == "" || own == "" || own == found {
		return nil
	}
	if u := w.Machine.At(found); u != nil && u.Version != t.Version && !u.Version.IsZero() && !t.Version.IsZero() {
		return u
	}
	return nil
}

func resolve(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	return path
}

func parent(path string, levels int) string {
	return filepath.Join(path, strings.Repeat(".."+string(os.PathSeparator), levels))
}
