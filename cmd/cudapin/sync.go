package main

import (
	"errors"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/cudapin/cudapin/artifacts"
	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/julia"
	"github.com/cudapin/cudapin/cmd/internal/plan"
	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/cmd/internal/prepare"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/prefs"
)

func (c *call) syncCommand() *cli.Command {
	return &cli.Command{
		Name:      "sync",
		ArgsUsage: "[FLAGS] [-- JULIA...]",
		Usage:     "pin, download, install and precompile, so that a job only has to run",
		Action:    c.action(runSync, 0, noLimit),
		Flags: c.checkFlags(
			toggle(&c.given.upgrade, "upgrade", "let Pkg move the packages that keep a node from working"),
			toggle(&c.given.noPrecompile, "no-precompile", "stop once all is installed"),
			toggle(&c.given.dryRun, "dry-run", "say what would be done; start no Julia and change nothing"),
			c.onFlag()),
	}
}

// syncReport is the output of sync --json.
type syncReport struct {
	fixReport
	Steps []prepare.Step `json:"steps"`
}

const juliaHint = "load Julia's module, or name the program after --. cudapin fix and cudapin fetch need no Julia"

func runSync(c *call) error {
	launch := c.juliaCommand()
	checked, policy, err := c.checkForSync(launch)
	if err != nil {
		return err
	}
	ctx, stop := interruptible()
	defer stop()
	display := newProgress(c.err)
	result, err := prepare.Run(ctx, checked, prepare.Options{
		Upgrade:      c.given.upgrade,
		NoPrecompile: c.given.noPrecompile,
		DryRun:       c.given.dryRun,
		Policy:       policy,
		Command:      launch.In(checked.Config),
		Environ:      c.environ,
		Scan:         c.scanForSync(checked),
		Began:        c.printWork,
		Ended:        func(step prepare.Step) { display.close(); c.printStep(step) },
		Output:       func(line string) { c.err.command(styled{text: "julia", colour: faint}, line) },
		Note:         func(message string) { c.say(noteLabel, "%s", message) },
		Warn:         func(message string) { c.say(warningLabel, "%s", message) },
		Progress:     display.update,
	})
	if errors.Is(err, prepare.ErrJulia) {
		return refusef("%w", err).with(juliaHint)
	}
	if err != nil {
		return err
	}

	left := report.Explain(plan.Make(result.Check), policy)
	failure := failureOfSteps(result.Steps)
	if failure == nil && !left.OK {
		failure = errNo
	}
	if c.given.json {
		c.out.json(c.reportSync(result, left, failure == nil))
	} else {
		c.printSynced(result, left, failure)
	}
	if failure == nil {
		return nil
	}
	return failure
}

// checkForSync checks the project that this Julia will have. It refuses where sync could do nothing.
func (c *call) checkForSync(launch julia.Command) (*check.Check, report.Policy, error) {
	opts, config, err := c.projectOf(launch)
	if err != nil {
		return nil, opts.policy, err
	}
	checked, err := opts.check(config, predict.ReadMachine(opts.search))
	if err != nil {
		return nil, opts.policy, err
	}

	const projectHint = "run sync in a project's directory, or name one with --project"
	switch _, lookErr := exec.LookPath(launch[0]); {
	case config.ProjectFrom == prefs.FromDefault || config.Project == "":
		err = refusef("there is no project here").with(projectHint)
	case slices.Contains(checked.Facts.Absent, config.Project):
		err = refusef("there is no project at %s", filepath.Dir(config.Project)).with(projectHint)
	case checked.Facts.IsSite:
		err = refusef("%s is a site, which has no packages", filepath.Dir(config.Project)).with(projectHint)
	case lookErr != nil && !errors.Is(lookErr, exec.ErrDot):
		err = refusef("sync needs Julia, and there is no program %s", launch[0]).with(juliaHint)
	}
	return checked, opts.policy, err
}

// failureOfSteps is that of the last step that failed, or nil. Its message has been printed.
func failureOfSteps(steps []prepare.Step) (last *failure) {
	for _, step := range steps {
		switch isOwnWork := step.Name == "pin" || step.Name == "fetch"; {
		case step.Err == nil:
		case errors.Is(step.Err, artifacts.ErrUnreachable):
			last = &failure{status: exitIO, hint: "run sync on a node with a network, or set https_proxy or JULIA_PKG_SERVER"}
		case errors.Is(step.Err, errInterrupted), isOwnWork && !errors.Is(step.Err, prepare.ErrUnfit):
			last = &failure{status: failureOf(step.Err).status}
		default:
			last = errNo
		}
	}
	return last
}

func (c *call) reportSync(result *prepare.Result, left *report.Summary, ok bool) syncReport {
	edit := &prefs.Edit{Config: result.Check.Config, Files: slices.Concat(result.Written, result.Fixed.Edit.Files)}
	return syncReport{fixReport: c.reportFix(edit, removedCaches(result.Fixed), left, ok), Steps: result.Steps}
}
