package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/cudapin/cudapin/cmd/internal/consumer"
	"github.com/cudapin/cudapin/cmd/internal/julia"
	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/prefs"
)

func (c *call) execCommand() *cli.Command {
	return &cli.Command{
		Name:      "exec",
		ArgsUsage: "[FLAGS] -- COMMAND...",
		Usage:     "check this node, then start a command: for a job or a container",
		Action:    c.action(runExec, 1, noLimit),
		Flags:     c.checkFlags(either(&c.given.warn, "warn", "only print what check would, and start the command whatever is found [$CUDAPIN_WARN]")),
	}
}

func runExec(c *call) error {
	argv := c.args
	onlyWarns, err := c.switchedOn(c.given.warn, "CUDAPIN_WARN")
	if err != nil {
		return err
	}
	if onlyWarns {
		c.warnBefore(argv)
	} else if ok, err := c.checkBefore(argv, false); !ok || err != nil {
		return cmp.Or[error](err, refusef("the check failed, so %s was not started", argv[0]))
	}
	if err := c.out.buffer.Flush(); err != nil && !onlyWarns {
		return err
	}
	return start(argv, c.environ)
}

// mustStart reports whether this is "exec --warn", whose command starts even if cudapin's own words are wrong.
func (c *call) mustStart() bool {
	warns, err := c.switchedOn(nil, "CUDAPIN_WARN")
	for _, flag := range c.flagsNamed("warn") {
		warns, err = strconv.ParseBool(cmp.Or(strings.TrimLeft(flag[len("--warn"):], "="), "true"))
	}
	return c.name == "exec" && len(c.args) > 0 && (warns || err != nil)
}

// optionsFor returns check's options for the program that argv starts.
func (c *call) optionsFor(argv []string) (checkOptions, error) {
	opts, err := c.checkOptions()
	if err != nil {
		return opts, err
	}
	launch := julia.Behind(argv, c.env, c.dir)
	opts.project.MayInstall = launch.Words == nil || launch.MayInstall()
	if words := launch.Words; words != nil {
		var expected *prefs.Options
		c.follow(launch, &opts)
		opts.project.Options, expected = julia.View(opts.project.Options, words)
		if c.given.julia == "" && opts.project.Julia != "" && !launch.IsWrapped {
			opts.project.Julia = versionIfUnseen(opts.project.Options)
		}
		if expected != nil {
			// If it cannot be loaded, the user cannot have meant it.
			opts.project.Expected, _ = prefs.Load(*expected)
		}
		if julia.ActivatesUnknown(launch.Dir, words) {
			opts.project.Doubt = "the script calls Pkg.activate, and cudapin cannot tell for which directory"
		}
		opts.project.NeedsNoCache, opts.project.CacheFlags = launch.NeedsNoCache(), new(launch.CacheFlags())
	}
	if filepath.Base(argv[0]) != argv[0] {
		opts.project.Command = argv[0]
	}
	return opts, nil
}

// follow takes the variables and the directory that launchers give Julia.
func (c *call) follow(launch julia.Launch, opts *checkOptions) {
	opts.project.Env, opts.search.Env, opts.project.Dir = launch.Env, launch.Env, launch.Dir
	opts.project.IsElsewhere = launch.Dir != c.dir || launch.Env["JULIA_PROJECT"] != c.env["JULIA_PROJECT"]
}

// versionIfUnseen returns the version that CUDAPIN_JULIA names, or "" if the program's own files tell. Jobs inherit the variable.
func versionIfUnseen(opts prefs.Options) string {
	inherited := opts.Julia
	opts.Julia = ""
	if config, err := prefs.Load(opts); err == nil && config.Julia.Certainty != prefs.Guessed {
		return ""
	}
	return inherited
}

// checkBefore prints what check would, and reports whether it passes.
func (c *call) checkBefore(argv []string, onlyWarns bool) (ok bool, err error) {
	opts, err := c.optionsFor(argv)
	if err != nil {
		return false, err
	}
	config, err := prefs.Load(opts.project.Options)
	// Ask this first, so that other Julias do not wait for the driver to start.
	if err != nil || (onlyWarns && opts.project.For == nil && !config.LoadsCUDA()) {
		return false, err
	}
	if !onlyWarns {
		c.startsJob(&opts)
		isDecided := c.given.requireGPU != nil || c.env["CUDAPIN_REQUIRE_GPU"] != ""
		isForJulia := cmp.Or(opts.project.For, consumer.Julia) == consumer.Julia
		opts.nodes.NeedsGPU = opts.nodes.NeedsGPU || (!isDecided && isForJulia && config.HasCUDAJL())
	}
	summary, err := opts.explain(config, predict.ReadMachine(opts.search))
	if err != nil {
		return false, err
	}
	if c.given.json {
		c.out.json(summary.Report(hostName()))
		return summary.OK, nil
	}
	c.noteUnchecked(summary)
	printPlan(c.err, summary)
	// --warn stands before every Julia of a site, where a node with no GPU is no news.
	if summary.OK && summary.Verdict == report.Unknown && (!onlyWarns || summary.Troubles() != nil) {
		printVerdict(c.err, summary)
	}
	return summary.OK, nil
}

// warnBefore prints what check would. It cannot fail, since every start of Julia at a site goes through it.
func (c *call) warnBefore(argv []string) {
	defer func() {
		if cause := recover(); cause != nil {
			c.say(warningLabel, "the check crashed: %v", cause)
		}
	}()
	if _, err := c.checkBefore(argv, true); err != nil {
		c.say(warningLabel, "nothing was checked: %v", err)
	}
}

// start returns only on failure, with the status that a shell would give.
func start(argv, environ []string) error {
	path, err := exec.LookPath(argv[0])
	// A shell also runs a program that it finds through a relative entry of PATH.
	if err == nil || errors.Is(err, exec.ErrDot) {
		err = become(path, argv, environ)
	}

	// The outer errors only repeat the program's name.
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	isAbsent := path == "" && errors.Is(err, fs.ErrNotExist)
	if isAbsent || errors.Is(err, exec.ErrNotFound) {
		return &failure{status: exitNotFound, err: fmt.Errorf("%s: command not found", argv[0])}
	}
	return &failure{status: exitCannotRun, err: fmt.Errorf("%s cannot run: %w", argv[0], err)}
}

// become returns only on failure. Windows cannot replace a process, so there the command runs as a child.
func become(path string, argv, environ []string) error {
	if runtime.GOOS != "windows" {
		return syscall.Exec(path, argv, environ)
	}
	streams := []*os.File{os.Stdin, os.Stdout, os.Stderr}
	child, err := os.StartProcess(path, argv, &os.ProcAttr{Env: environ, Files: streams})
	if err != nil {
		return err
	}
	_, stop := interruptible() // Ctrl-C is the child's to handle
	state, err := child.Wait()
	stop()
	if err == nil {
		os.Exit(state.ExitCode())
	}
	return err
}
