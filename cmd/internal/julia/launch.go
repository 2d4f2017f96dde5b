package julia

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// launchers run the command that follows their own arguments, with the same files.
var launchers = []string{"mpiexec", "mpiexecjl", "mpirun", "srun", "aprun", "jsrun", "env", "time", "timeout", "nice", "nohup", "numactl", "taskset", "stdbuf"}

// namingOptions are those of srun whose value people may spell "julia".
var namingOptions = []string{"-J", "--job-name", "-p", "--partition", "-A", "--account", "-o", "--output", "-e", "--error"}

// Behind returns Julia's own words in a command that is julia, or that starts it through launchers such
// as mpiexec. It is nil if there are none. It also returns the environment that env leaves Julia with.
func Behind(argv []string, env map[string]string) (words []string, changed map[string]string) {
	changed = maps.Clone(env)
	if !IsJulia(argv[0]) && !slices.Contains(launchers, filepath.Base(argv[0])) {
		return nil, changed
	}
	isInEnv, previous := false, ""
	for i, word := range argv {
		name, value, isSetting := strings.Cut(word, "=")
		switch {
		case strings.HasPrefix(word, "-"), slices.Contains(namingOptions, previous):
		case isInEnv && isSetting:
			changed[name] = value
		case isInEnv && previous == "-u":
			delete(changed, word)
		case IsJulia(word):
			return argv[i:], changed
		default:
			isInEnv = filepath.Base(word) == "env"
		}
		previous = word
	}
	return nil, changed
}

// MayInstall reports whether the code that a julia command line runs, starting in dir, mentions instantiate.
func MayInstall(dir string, argv []string) bool {
	return strings.Contains(parse(argv[1:]).source(dir).rest, "instantiate")
}

// NeedsNoCache reports whether a julia command line may load packages with no precompile
// cache of their own: from a system image, or because it is told not to make any.
func NeedsNoCache(argv []string) bool { return parse(argv[1:]).needsNoCache }
