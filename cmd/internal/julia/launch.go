package julia

import (
	"cmp"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/detect/fspath"
)

// launchers run the command that follows their own arguments, with the same files.
var launchers = []string{"mpiexec", "mpiexecjl", "mpirun", "srun", "aprun", "jsrun", "ibrun", "env", "time", "timeout", "nice", "nohup", "numactl", "taskset", "stdbuf"}

// namingOptions are those of srun whose value people may spell "julia".
var namingOptions = []string{"-J", "--job-name", "-p", "--partition", "-A", "--account", "-o", "--output", "-e", "--error"}

// directoryOptions has, for each launcher, the options that name the directory to start in.
var directoryOptions = map[string][]string{
	"env": {"-C", "--chdir"}, "srun": {"-D", "--chdir"},
	"mpiexec": mpiDirectory, "mpiexecjl": mpiDirectory, "mpirun": mpiDirectory,
}

var (
	mpiDirectory = []string{"-wdir", "--wdir", "-wd", "--wd"}
	// mpiVariable has MPICH's options that take the name and the value of a variable.
	mpiVariable = []string{"-env", "-genv"}
)

// Launch is how a Julia is started.
type Launch struct {
	// Words are Julia's own, or nil if the command starts none.
	Words []string
	Env   map[string]string
	Dir   string
	// IsWrapped reports an unknown program before Julia, which may start it in a container.
	IsWrapped bool
}

// Behind finds julia in a command, which may start it through launchers such as mpiexec. Behind
// an unknown program, such as a profiler, the word julia counts only if --project follows it.
func Behind(argv []string, env map[string]string, dir string) Launch {
	launch := Launch{Env: maps.Clone(env), Dir: dir}
	launcher, previous := "", ""
	for i, word := range argv {
		name, value, hasValue := cutOption(word)
		// MPI's launchers have names such as mpiexec.hydra.
		program, _, _ := strings.Cut(filepath.Base(word), ".")
		switch {
		case slices.Contains(directoryOptions[launcher], previous):
			launch.Dir = fspath.Abs(launch.Dir, word)
		case slices.Contains(directoryOptions[launcher], name) && hasValue:
			launch.Dir = fspath.Abs(launch.Dir, value)
		case launcher == "mpiexecjl" && name == "--project":
			launch.Env["JULIA_PROJECT"] = cmp.Or(value, "@.")
		case launcher == "env" && (word == "-i" || word == "--ignore-environment"):
			launch.Env = map[string]string{}
		case launcher == "srun" && name == "--export" && hasValue:
			launch.export(strings.Split(value, ",")...)
		case launcher == "srun" && previous == "--export":
			launch.export(strings.Split(word, ",")...)
		case i >= 2 && slices.Contains(mpiVariable, argv[i-2]) && !strings.Contains(previous, "="):
			launch.Env[previous] = word
		case strings.HasPrefix(word, "-"), launcher != "time" && slices.Contains(namingOptions, previous):
		case hasValue && (launcher == "env" || previous == "-x" || slices.Contains(mpiVariable, previous)):
			launch.export(word)
		case launcher == "env" && previous == "-u":
			delete(launch.Env, word)
		case IsJulia(word) && (i == 0 || launcher != "" || parse(argv[i+1:]).hasProject):
			launch.Words, launch.IsWrapped = argv[i:], i > 0 && launcher == ""
			return launch
		case slices.Contains(launchers, program) && (i == 0 || launcher != ""):
			launcher = program
		}
		previous = word
	}
	return Launch{}
}

// cutOption splits NAME=VALUE, --NAME=VALUE, and the -C and -D that have their value attached.
func cutOption(word string) (name, value string, hasValue bool) {
	if len(word) > 2 && (word[:2] == "-C" || word[:2] == "-D") {
		return word[:2], word[2:], true
	}
	return strings.Cut(word, "=")
}

// export takes those of some words that have the form NAME=VALUE.
func (l Launch) export(words ...string) {
	for _, word := range words {
		if name, value, hasValue := strings.Cut(word, "="); hasValue {
			l.Env[name] = value
		}
	}
}

var installingCall = regexp.MustCompile(`instantiate|Pkg\.(precompile|add|update|resolve)\b`)

// MayInstall reports whether the code that Julia runs mentions a call with which Pkg installs a project.
func (l Launch) MayInstall() bool {
	return installingCall.MatchString(parse(l.Words[1:]).source(l.Dir).rest)
}

// NeedsNoCache reports whether Julia may load packages with no precompile
// cache of their own: from a system image, or because it is told not to make any.
func (l Launch) NeedsNoCache() bool {
	line := parse(l.Words[1:])
	return line.has('J') || line.writesNoCache
}

// CacheFlags returns the options that a precompile cache must match, as its header has them.
func (l Launch) CacheFlags() uint8 {
	options := parse(l.Words[1:]).options
	level := func(option byte, usual, bare uint8) uint8 {
		value, isGiven := options[option]
		switch {
		case !isGiven:
			return usual
		case len(value) == 1 && value >= "0" && value <= "3":
			return value[0] - '0'
		}
		return bare
	}
	flags := level('O', 2, 3)<<6 | level('g', 1, 2)<<1 | map[string]uint8{"yes": 1, "no": 2}[options['b']]<<3
	if options['i'] != "no" {
		flags |= 1 << 5
	}
	if options['k'] != "no" {
		flags |= 1
	}
	return flags
}
