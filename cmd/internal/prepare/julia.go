package prepare

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/julia"
	"github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/prefs"
)

// The head of each script says which one it follows.
var (
	//go:embed look.jl
	lookScript string
	//go:embed load.jl
	loadScript string
	//go:embed uncache.jl
	uncacheScript string
	//go:embed pkg.jl
	pkgFile   string
	pkgScript = uncacheScript + pkgFile
	//go:embed resolve.jl
	resolveScript string
)

const (
	cpuVariable = "JULIA_CPU_TARGET"
	// commonCPU is the oldest with AVX2. Code for it runs on nearly every GPU node, and as fast as native code.
	commonCPU = "haswell"
)

// ErrJulia is in the error for a Julia that cannot be started, or that is not the one which was named.
var ErrJulia = errors.New("sync cannot use this Julia")

// facts holds the values that a script has told, by their key.
type facts map[string][]string

// call runs a function of the scripts. What it told is returned even if it then failed.
func (r *run) call(ctx context.Context, script string, args ...string) (facts, error) {
	told := facts{}
	command, environ := slices.Clone(r.Command), append(slices.Clone(r.Environ), "JULIA_PKG_PRECOMPILE_AUTO=0")
	if r.cpu != "" {
		// The variable says what to build. Only -C, which takes one name, makes Julia reject a cache for a newer CPU.
		first, _, _ := strings.Cut(strings.ReplaceAll(r.cpu, ";", ","), ",")
		command, environ = append(command, "-C", first), append(environ, cpuVariable+"="+r.cpu)
	}
	if args[0] == "look" || args[0] == "uncache" {
		command = append(command, "--compile=min") // It runs once, and this flag has no say in which caches fit.
	} else {
		r.Began(strings.TrimSuffix(args[0], "_all"))
	}
	result, err := julia.Script{
		Name:    "sync",
		Command: command,
		Environ: environ,
		Code:    lookScript + script + "main()",
		Args:    args,
		Fact:    func(key, value string) { told[key] = append(told[key], value) },
		Output: func(line string) {
			told["printed"] = append(told["printed"], line)
			r.Output(line)
		},
	}.Run(ctx)
	// The script names the files that would make its work look finished to the next run.
	if err == nil && !result.OK {
		for _, file := range told["undo"] {
			_ = os.Remove(file)
		}
	}
	switch {
	case err != nil:
		return told, err
	case result.Stopped:
		return told, context.Cause(ctx)
	case result.OK:
		return told, nil
	case told["error"] != nil && r.lacks["gone"] != nil && !r.Upgrade:
		// That is no error in itself: Pkg passes over such an entry if the registry has the package and nothing loads it.
		return told, fmt.Errorf("%s\n%s; use that Julia, or run cudapin sync --upgrade", result.Reason, whatIsGone(r.lacks))
	case told["error"] != nil:
		return told, errors.New(result.Reason)
	}
	return told, errors.New(result.Message())
}

// look asks Julia what the project lacks, unless nothing has changed since it said.
func (r *run) look(ctx context.Context) (facts, error) {
	if r.lacks != nil {
		return r.lacks, nil
	}
	told, err := r.call(ctx, "", append([]string{"look"}, r.needs()...)...)
	if err == nil {
		r.lacks = told
	}
	return told, err
}

// needs returns the arguments of look and install: whether a node is offline, and the platforms.
func (r *run) needs() []string {
	args := []string{"online"}
	if slices.ContainsFunc(r.Check.Nodes.Taken, func(n *nodes.Node) bool { return n.Offline }) {
		args[0] = "offline"
	}
	for _, platform := range r.Check.Nodes.Platforms() {
		args = append(args, cmp.Or(platform, "host"))
	}
	return args
}

// meetJulia learns which Julia this is, and for which CPU it can precompile.
func (r *run) meetJulia(ctx context.Context) error {
	opts := r.Check.Facts.Options
	named := opts.Julia
	opts.Julia = ""
	config, err := prefs.Load(opts.Options)
	if err != nil {
		return err
	}
	version := config.Julia.Version
	r.cpu = r.chooseCPU()
	switch {
	case !r.DryRun:
		if version, err = r.askVersion(ctx); err != nil {
			return err
		}
	case config.Julia.Certainty == prefs.Guessed:
		return nil
	}

	if named != "" && !strings.HasPrefix(version+".", named+".") && !strings.HasPrefix(named, version+".") {
		return fmt.Errorf("%w: it is %s, but --julia says %s", ErrJulia, version, named)
	}
	// The files say nothing of a Julia behind a wrapper script.
	if named != "" || config.Julia.Certainty == prefs.Guessed || config.Julia.Version != version {
		opts.Julia = version
	}
	return r.gather(opts)
}

// askVersion leaves any trouble with the project to the steps.
func (r *run) askVersion(ctx context.Context) (string, error) {
	told, err := r.look(ctx)
	if told["julia"] == nil && r.cpu == commonCPU && ctx.Err() == nil {
		r.cpu = ""
		if told, err = r.look(ctx); told["julia"] != nil {
			r.Warn("this Julia does not start with -C " + commonCPU + ", so it precompiles for this machine's CPU, and a job on an older one will do so again")
		}
	}
	switch {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case told["julia"] == nil:
		return "", fmt.Errorf("%w: %w", ErrJulia, err)
	}
	return told["julia"][0], nil
}

func (r *run) chooseCPU() string {
	set := r.Check.Nodes
	isWorkstation := len(set.Taken) == 1 && set.Taken[0].IsHere && !set.Taken[0].Offline && r.Check.Facts.Machine.Driver.ListsGPU()
	switch target := r.Check.Facts.Options.Env[cpuVariable]; {
	case r.Command.CPU() != "":
		return r.Command.CPU()
	case target != "" && target != "native":
		return target
	case isWorkstation || runtime.GOARCH != "amd64":
		return ""
	}
	return commonCPU
}
