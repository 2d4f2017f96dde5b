// Package prefs reads and writes the CUDA preferences of a Julia project
// exactly as Julia 1.10 and later do, without running Julia.
//
// Start with [Load], whose [Config] holds the pin in effect and the file and
// line of every value. [Write] and [Reset] change it.
//
// The package reads nothing from the process: the environment and the working
// directory come in through [Options].
package prefs

import (
	"errors"
	"fmt"
	"slices"

	"github.com/cudapin/cudapin/prefs/toml"
)

// The packages whose preferences choose a CUDA toolkit.
const (
	Runtime  = "CUDA_Runtime_jll"
	Compiler = "CUDA_Compiler_jll"
	Driver   = "CUDA_Driver_jll"
)

var uuids = map[string]string{
	Runtime:  "76a88914-d11a-5bdc-97e0-2f5a05c973a2",
	Compiler: "d1e2174e-dfdc-576e-b43e-73b79eb1aca8",
	Driver:   "4ee394cb-3365-5eb0-8335-949819d2adfc",
}

// UUID returns the UUID of [Runtime], [Compiler] or [Driver], and "" for any other name.
func UUID(pkg string) string { return uuids[pkg] }

var packages = []string{Runtime, Compiler, Driver}

// Options describes the Julia process whose view is wanted.
type Options struct {
	// Env is its environment. As in Julia, an empty value differs from a missing one.
	Env map[string]string
	// Dir is its working directory, an absolute path. If empty, relative paths are not found.
	Dir string
	// Project is the value of julia's --project. If empty, JULIA_PROJECT
	// counts, and then the nearest project at or above Dir.
	Project string
	// NoSearch leaves out that last step, as plain julia does.
	NoSearch bool
	// Julia is the version whose rules apply, X.Y or X.Y.Z. If empty, it is
	// read from the installation of Program, else guessed; see [Julia].
	Julia string
	// JuliaOfManifest takes an empty Julia from the project's Manifest alone, as
	// suits another user's project. One that is older than 1.10, or unnamed, is 1.10.
	JuliaOfManifest bool
	// Program is the julia command: a path, or a name to find on PATH. If empty, "julia".
	Program string
	// Waiting, unless it is nil, is called when a write has to wait for another
	// process. The message names the lock and its holder.
	Waiting func(message string)
}

// Config is what Julia sees. It is not safe for concurrent use.
type Config struct {
	Runtime, Compiler Pin
	// Compat is the driver's preference for the forward-compatible libcuda.
	Compat Setting[bool]

	Julia Julia
	// Project is the project file that [Write] would edit: the active project,
	// else Julia's default environment. It may not exist, and is empty if there is neither.
	Project string
	// ProjectFrom is [FromFlag], [FromVariable], [FromSearch] or [FromDefault].
	ProjectFrom string
	Depots      []string

	// Layers lists the load path, strongest first.
	Layers []Layer
	// Skipped lists CUDA settings that Julia will not read.
	Skipped []Skipped
	// Invalid lists the files on which Julia would throw. While there are any,
	// the pins say only what the other files hold.
	Invalid []*FileError

	view *view
}

// The values of [Config.ProjectFrom].
const (
	FromFlag     = "--project"
	FromVariable = "JULIA_PROJECT"
	FromSearch   = "search"  // the nearest project at or above the working directory
	FromDefault  = "default" // no project is active
)

// OnLoadPath reports whether Julia would read what is written to [Config.Project].
func (c *Config) OnLoadPath() bool {
	return c.Project != "" && slices.ContainsFunc(c.Layers, func(l Layer) bool { return l.Path == c.Project })
}

// Layer is one entry of the load path, or a workspace above the first entry.
type Layer struct {
	// Entry is the load path entry as written, or "workspace".
	Entry string
	// Path is where the entry points: a project file, or a place that has none.
	// It is empty for @stdlib.
	Path string
	// Exists reports whether Path is a project file that exists.
	Exists bool
	// Values are the CUDA settings that Julia reads here, strongest first.
	Values []Value
}

// Value is one key of a CUDA package's table.
type Value struct {
	Package string `json:"package"`
	Key     string `json:"key"`
	// Text is the value in TOML syntax: strings have their quotes.
	Text string `json:"toml"`
	Origin
	// Lost reports whether a stronger layer replaces or clears it.
	Lost bool `json:"lost"`
}

func newValue(pkg, file string, n *toml.Node) Value {
	return Value{Package: pkg, Key: n.Key, Text: n.String(), Origin: Origin{File: file, Line: n.Line}}
}

// Origin is a place in a file. Line is 0 where the whole file is meant.
type Origin struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

// String returns FILE:LINE.
func (o Origin) String() string {
	if o.Line == 0 {
		return o.File
	}
	return fmt.Sprintf("%s:%d", o.File, o.Line)
}

// FileError says why Julia would reject a file, or why it cannot be edited.
type FileError struct {
	Origin Origin
	Err    error
}

// ErrorAt returns cause as an error at a line of a file. A [*toml.Error] brings its own line.
func ErrorAt(path string, line int, cause error) *FileError {
	if syntax, ok := errors.AsType[*toml.Error](cause); ok {
		line = syntax.Line
		cause = errors.New(syntax.Reason)
	}
	return &FileError{Origin: Origin{File: path, Line: line}, Err: cause}
}

// Error returns FILE:LINE: CAUSE.
func (e *FileError) Error() string { return e.Origin.String() + ": " + e.Err.Error() }

// Unwrap returns the cause.
func (e *FileError) Unwrap() error { return e.Err }

// ErrBOM is the cause of a [FileError] for a file that is valid but for its
// byte order mark. Its values are read all the same, and [Write] drops the mark.
var ErrBOM = errors.New("the file starts with a byte order mark, which Julia rejects")

// ErrOptions is in the error for an [Options] that cannot be used.
var ErrOptions = errors.New("unusable options")

type optionsError struct{ error }

func (optionsError) Is(target error) bool { return target == ErrOptions }

// Load resolves the preferences. Faults in files are part of the answer, in
// [Config.Invalid], so the only error is [ErrOptions].
func Load(opts Options) (*Config, error) {
	v, err := newView(files{}, opts)
	if err != nil {
		return nil, err
	}
	return v.resolve(), nil
}

// Reload is [Load] for other options. It does not read again what c has read,
// and so does not see later changes to those files.
func (c *Config) Reload(opts Options) (*Config, error) {
	v, err := newView(c.view.clone().files, opts)
	if err != nil {
		return nil, err
	}
	return v.resolve(), nil
}

// Preference returns a key of any package's table, by the package's UUID, as
// Julia merges it over the layers. A value that is no string is [Invalid].
func (c *Config) Preference(uuid, key string) Setting[string] {
	r := c.view.resolver()
	var table merged
	for _, layer := range slices.Backward(c.Layers) {
		if !layer.Exists {
			continue
		}
		project := r.files.at(layer.Path)
		name := r.nameOfUUID(project, uuid, "")
		if name == "" {
			continue
		}
		table.apply(project.path, project.root().Get("preferences", name))
		if preferences := r.files.first(project.dir(), PreferencesNames); preferences != nil {
			table.apply(preferences.path, preferences.root().Get(name))
		}
	}
	return setting(table.keys[key], func(n *toml.Node) (string, bool) { return n.Str(), n.Kind == toml.String })
}

// ReadOnly returns the place where the project file says readonly = true, which
// makes Pkg refuse to change the project. It is zero if there is none.
func (c *Config) ReadOnly() Origin {
	if c.Project == "" || !c.view.files.at(c.Project).isFile() {
		return Origin{}
	}
	flag := c.view.files.at(c.Project).root().Get("readonly")
	if flag == nil || flag.Kind != toml.Bool || flag.Text != "true" {
		return Origin{}
	}
	return Origin{File: c.Project, Line: flag.Line}
}
